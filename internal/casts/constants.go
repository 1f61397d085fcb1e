package casts

import (
	"regexp"
	"slices"
	"strings"

	"github.com/refract/refract/internal/source/tokens"
)

// A constantCast is an explicit conversion to an integer of what looks like a constant float,
// which a compiler may fold away. Its fields are indices of tokens.
type constantCast struct {
	start, operand, end int // the operand is from operand up to end, with its parentheses if it has any
}

var (
	integerType = regexp.MustCompile(`^(unsigned|signed|char|short|long|size_t|` +
		`u?int(\d+_t)?[1-4]?|u?char|[iu]\d*vec[2-4])$`)
	floatType = regexp.MustCompile(`^(float\d*(_t)?|double\d?|half\d?|(d|f\d+)?(vec|mat)\d.*)$`)
)

func isFloatLiteral(t tokens.Token) bool {
	return t.Kind == tokens.Number && strings.ContainsAny(t.Text, ".eE") && !strings.ContainsAny(t.Text, "xX")
}

// constantNames returns the names of a file's constants and macros, and whether each holds a float.
func constantNames(all, code []tokens.Token) map[string]bool {
	names := map[string]bool{}
	for _, t := range all {
		if t.Kind == tokens.Directive {
			if words := tokens.Split(t.Text[1:]); len(words) > 2 && words[0].Text == "define" {
				names[words[1].Text] = slices.ContainsFunc(words[2:], isFloatLiteral)
			}
		}
	}
	for i, t := range code {
		if t.Text != "const" && t.Text != "constexpr" {
			continue
		}
		isFloat := false
		for j := i + 1; j+1 < len(code) && !code[j].Is(";", "(", ")", "{"); j++ {
			if code[j+1].Text == "=" || code[j+1].Text == "[" {
				names[code[j].Text] = isFloat
			}
			isFloat = isFloat || code[j].Kind == tokens.Word && floatType.MatchString(code[j].Text)
		}
	}
	return names
}

// constantCasts finds T(x), static_cast<T>(x) and (T)x among the code of all.
func constantCasts(all, code []tokens.Token) (found []constantCast) {
	names := constantNames(all, code)
	for i := 1; i+2 < len(code); i++ {
		c := constantCast{start: i, operand: i + 1}
		switch next := code[i+1].Text; {
		case next != "(" && next != ")" && next != ">" || !integerType.MatchString(code[i].Text):
			continue
		case next != "(":
			c.operand++
		}
		last := c.operand
		if code[last].Text == "-" && last+1 < len(code) {
			last++
		}
		if code[last].Text == "(" {
			last = tokens.Closing(code, last)
		} else if code[i+1].Text == ">" || last+1 < len(code) && code[last+1].Is("(", "[", ".") {
			continue
		}
		if c.end = last + 1; isConstantFloat(code[c.operand:c.end], names) {
			found = append(found, c)
		}
	}
	return found
}

func isConstantFloat(operand []tokens.Token, names map[string]bool) (isFloat bool) {
	for i, t := range operand {
		holdsFloat, constant := names[t.Text]
		isCallOrSwizzle := i+1 < len(operand) && operand[i+1].Text == "(" || i > 0 && operand[i-1].Text == "."
		if t.Kind == tokens.Word && !constant && !isCallOrSwizzle {
			return false
		}
		isFloat = isFloat || holdsFloat || isFloatLiteral(t)
	}
	return isFloat
}
