package casts

import (
	"slices"
	"strings"

	"github.com/refract/refract/internal/casts/form"
	"github.com/refract/refract/internal/source/tokens"
)

// A coverage says which parts of a source file were compiled.
type coverage struct {
	*sourceFile
	name     string
	code     []tokens.Token
	compiled map[int]bool      // the lines that gave code
	absent   []tokens.Function // those that gave none
}

func newCoverage(name string, file *sourceFile, compiled map[int]bool) coverage {
	c := coverage{sourceFile: file, name: name, code: tokens.Code(file.tokens), compiled: compiled}
	c.absent = slices.DeleteFunc(tokens.Functions(c.code), func(f tokens.Function) bool {
		first, last := f.Lines()
		for line := first; line <= last; line++ {
			if compiled[line] {
				return true
			}
		}
		return len(f.Body) <= len("{}")
	})
	return c
}

func (c coverage) inAbsentFunction(line int) bool {
	return slices.ContainsFunc(c.absent, func(f tokens.Function) bool {
		first, last := f.Lines()
		return first <= line && line <= last
	})
}

// judged reports whether any conversion on a line would have been found.
func (c coverage) judged(line int) bool {
	if c.compiled[line] {
		return true
	}
	depth := 0
	for _, t := range c.tokens {
		if t.Kind == tokens.Directive && t.Line < line {
			if word := strings.TrimLeft(t.Text, "# \t"); strings.HasPrefix(word, "if") {
				depth++
			} else if strings.HasPrefix(word, "endif") {
				depth--
			}
		}
	}
	return len(c.compiled) > 0 && depth == 0 && !c.inAbsentFunction(line)
}

// gaps returns what was not checked in the file, given its findings by line.
func (c coverage) gaps(findings map[int][]Finding) (gaps []Remark) {
	for _, f := range c.absent {
		gaps = append(gaps, Remark{
			form.Position{File: c.name, Line: f.Name.Line},
			f.Name.Text + " gave no code: nothing instantiates or calls it, or an #if leaves it out",
		})
	}
	for _, cast := range constantCasts(c.tokens, c.code) {
		line := c.code[cast.start].Line
		seen := slices.ContainsFunc(findings[line], func(f Finding) bool { return f.Rule == form.FloatToInt })
		if !seen && c.judged(line) {
			gaps = append(gaps, Remark{form.Position{File: c.name, Line: line},
				"the compiler folded a conversion of a constant"})
		}
	}
	return gaps
}
