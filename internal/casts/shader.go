package casts

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/refract/refract/internal/source"
	"github.com/refract/refract/internal/source/tokens"
)

// compileShader compiles each entry point of GLSL or HLSL. If keep is set, the result
// keeps every conversion, and need not be fit for a driver.
func compileShader(ctx context.Context, path string, text []byte, given []string, keep bool) (in input, err error) {
	in.text = text
	for _, entry := range source.Entries(path, text) {
		flags := slices.DeleteFunc(append([]string{"-g"}, given...), ignoresNaN)
		if keep && entry.HLSL { // which glslang would optimise
			flags = append(flags, "-Od")
		}
		binary, refusal := compileUnfolded(ctx, entry, path, text, flags)
		if binary == nil {
			if binary, err = entry.Compile(ctx, path, text, 0, flags...); err != nil {
				return in, err // the shader's own error, which is the one to report
			}
		}
		if refusal != nil {
			in.skipped = append(in.skipped, fmt.Sprint("its conversions of constants, which glslang folds: ", refusal))
		}
		in.jobs = append(in.jobs, job{Path: path, Data: binary})
	}
	return in, nil
}

// compileUnfolded compiles a shader so that its conversions of constants stay. It returns nil if there are none.
func compileUnfolded(ctx context.Context, e source.Entry, path string, text []byte, flags []string) ([]byte, error) {
	all := tokens.Split(string(text))
	expands := slices.ContainsFunc(flags, definesMacro) || slices.ContainsFunc(all, func(t tokens.Token) bool {
		return t.Kind == tokens.Directive && (strings.Contains(t.Text, "include") || strings.Contains(t.Text, "define"))
	})
	if !expands && foldable(all, tokens.Code(all), e.HLSL) == nil {
		return nil, nil
	}
	expanded, err := e.Preprocess(ctx, path, text, flags...)
	if err != nil {
		return nil, err
	}
	unfolded := unfold(string(expanded), e.HLSL)
	if unfolded == string(expanded) {
		return nil, nil
	}
	return e.Compile(ctx, path, []byte(unfolded), 0, flags...)
}

func definesMacro(flag string) bool { return strings.HasPrefix(flag, "-D") }

// ignoresNaN reports whether a flag of clang's lets a compiler delete tests for NaN. Shaders take these too.
func ignoresNaN(flag string) bool { return flag == "-ffast-math" || flag == "-ffinite-math-only" }

// foldable returns the conversions of constants that a shader may have.
func foldable(all, code []tokens.Token, hlsl bool) []constantCast {
	if hlsl {
		return append(constantCasts(all, code), implicitCasts(all, code)...)
	}
	return constantCasts(all, code)
}

// unfold writes uint(-3.0) as uint((0, -3.0)), because the result of a comma is not a constant.
// The declaration of a constant must stay as it is, so it gets a variable beside it.
func unfold(text string, hlsl bool) string {
	all := tokens.Split(text)
	code, insertions := tokens.Code(all), map[int]string{}
	for n, c := range foldable(all, code, hlsl) {
		first, last := statementAround(code, c.start)
		switch before := code[first:c.start]; {
		case tokens.Has(before, "layout", "case") || depthAfter(before, "[", "]") > 0:
		case tokens.Has(before, "const") && integerType.MatchString(code[c.start].Text):
			storage := ""
			if tokens.Has(before, "static") {
				storage = "static"
			}
			from, to := code[c.operand].Offset, code[c.end-1].End()
			operand := insert(text[from:to], commas(code, c, -from))
			if !isParenthesised(code[c.operand:c.end]) {
				operand = "(" + operand + ")"
			}
			insertions[code[last].End()] += fmt.Sprintf("%s %s refract_%d = %[2]s%[4]s;",
				storage, code[c.start].Text, n,
				strings.ReplaceAll(operand, "\n", " "))
		default:
			for offset, piece := range commas(code, c, 0) {
				insertions[offset] += piece
			}
		}
	}
	return insert(text, insertions)
}

// commas returns what to insert, by offset plus shift, to put "(0, …)" round each argument of c.
func commas(code []tokens.Token, c constantCast, shift int) map[int]string {
	operand := code[c.operand:c.end]
	if isParenthesised(operand) {
		operand = operand[1 : len(operand)-1]
	}
	pieces := map[int]string{operand[0].Offset + shift: "(0,", operand[len(operand)-1].End() + shift: ")"}
	for i, t := range operand {
		if t.Text == "," && depthAfter(operand[:i], "(", ")") == 0 {
			pieces[t.Offset+shift], pieces[t.End()+shift] = ")", "(0,"
		}
	}
	return pieces
}

func isParenthesised(code []tokens.Token) bool {
	return code[0].Text == "(" && tokens.Closing(code, 0) == len(code)-1
}

func depthAfter(code []tokens.Token, opener, closer string) (depth int) {
	for _, t := range code {
		switch t.Text {
		case opener:
			depth++
		case closer:
			depth--
		}
	}
	return depth
}

// statementAround returns the first and the last token of the statement that holds code[i].
func statementAround(code []tokens.Token, i int) (first, last int) {
	for first = i; first > 0 && !code[first-1].Is(";", "{", "}"); {
		first--
	}
	for last = i; last < len(code)-1 && code[last].Text != ";"; {
		last++
	}
	return first, last
}

func insert(text string, pieces map[int]string) string {
	var out strings.Builder
	done := 0
	for _, offset := range slices.Sorted(maps.Keys(pieces)) {
		out.WriteString(text[done:offset] + pieces[offset])
		done = offset
	}
	return out.String() + text[done:]
}
