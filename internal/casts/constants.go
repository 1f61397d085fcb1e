package casts

import (
	"regexp"
	"slices"
	"strings"

	"github.com/refract/refract/internal/casts/form"
	"github.com/refract/refract/internal/source/tokens"
)

// A constantCast is a conversion to an integer of what looks like a constant float,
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
		for j := i + 1; j+1 < len(code) && !code[j].Is(";", ")", "{"); j++ {
			if code[j].Text == "(" {
				j = tokens.Closing(code, j)
			} else if code[j+1].Is("=", "[") && !code[j-1].Is("=", ".") {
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
		c, next := constantCast{start: i, operand: i + 1}, code[i+1].Text
		switch {
		case !integerType.MatchString(code[i].Text):
			continue
		case next == ")" || next == ">" && code[i+2].Text == "(":
			c.operand++
		case next != "(":
			continue
		}
		if c.end = operandEnd(code, c.operand); isConstantFloat(code[c.operand:c.end], names) {
			found = append(found, c)
		} else if next == "(" { // as in uvec2(-1.0, x)
			found = append(found, constantItems(code, i, c.operand, names)...)
		}
	}
	return found
}

// operandEnd returns the index after the operand of a cast, which starts at code[i].
func operandEnd(code []tokens.Token, i int) int {
	if code[i].Text == "-" && i+1 < len(code) {
		i++
	}
	if code[i].Text == "(" {
		return tokens.Closing(code, i) + 1
	}
	for name := code[i]; i+2 < len(code); {
		switch next := code[i+1].Text; {
		case next == "[" || next == "(" && makesFloat(name):
			i = tokens.Closing(code, i+1)
		case next == ".":
			i += 2
		default:
			return i + 1
		}
	}
	return i + 1
}

// makesFloat reports whether a call of name gives a float, even from integers.
func makesFloat(name tokens.Token) bool {
	return name.Kind == tokens.Word && (floatType.MatchString(name.Text) || form.InLibrary(name.Text))
}

// constantItems returns a cast from start for each constant float in the list that code[open] opens.
func constantItems(code []tokens.Token, start, open int, names map[string]bool) (found []constantCast) {
	for end := open; end+1 < len(code) && (end == open || code[end].Text == ","); {
		first := end + 1
		if end = expressionEnd(code, first); isConstantFloat(code[first:end], names) {
			found = append(found, constantCast{start, first, end})
		}
	}
	return found
}

// expressionEnd returns the index after the expression that starts at code[i].
func expressionEnd(code []tokens.Token, i int) int {
	for ; i < len(code) && !code[i].Is(",", ";", ")", "]", "}"); i++ {
		if code[i].Is("(", "[", "{") {
			i = tokens.Closing(code, i)
		}
	}
	return i
}

// implicitCasts finds the constant floats that HLSL may convert unasked: those that are assigned,
// returned, or given to a function of the shader's own.
func implicitCasts(all, code []tokens.Token) (found []constantCast) {
	names, functions, defined := constantNames(all, code), tokens.Functions(code), map[string]bool{}
	for _, f := range functions {
		defined[f.Name.Text] = true
	}
	for i := 2; i+1 < len(code); i++ {
		for len(functions) > 0 && functions[0].Body[len(functions[0].Body)-1].Offset < code[i].Offset {
			functions = functions[1:]
		}
		inBody := len(functions) > 0 && functions[0].Body[0].Offset < code[i].Offset
		start := i
		switch {
		case inBody && code[i].Text == "(" && defined[code[i-1].Text]:
			found = append(found, constantItems(code, i, i, names)...)
			continue
		case code[i].Text == "return":
		case code[i].Text != "=" || code[i-1].Is("=", "!", "<", ">") || code[i+1].Text == "=":
			continue
		default:
			first, _ := statementAround(code, i)
			isConst := tokens.Has(code[first:i], "const")
			if isConst && integerType.MatchString(code[i-2].Text) {
				start = i - 2
			} else if isConst || !inBody && !tokens.Has(code[first:i], "static") {
				continue // where only a constant will do
			}
		}
		if code[i+1].Text == "{" {
			found = append(found, constantItems(code, start, i+1, names)...)
		} else if end := expressionEnd(code, i+1); isConstantFloat(code[i+1:end], names) {
			found = append(found, constantCast{start, i + 1, end})
		}
	}
	return found
}

func isConstantFloat(operand []tokens.Token, names map[string]bool) (isFloat bool) {
	for i, t := range operand {
		holdsFloat, constant := names[t.Text]
		isCall, isSwizzle := i+1 < len(operand) && operand[i+1].Text == "(", i > 0 && operand[i-1].Text == "."
		if t.Kind == tokens.Word && !constant && !isCall && !isSwizzle || t.Text == "{" {
			return false
		}
		isFloat = isFloat || holdsFloat || isFloatLiteral(t) || isCall && makesFloat(t)
	}
	return isFloat
}
