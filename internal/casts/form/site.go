package form

import (
	"fmt"
	"strings"

	"github.com/refract/refract/internal/casts/ranges"
)

// A Rule is a way for a conversion to go wrong.
type Rule string

// The rules.
const (
	FloatToInt  Rule = "float-to-int"
	SignToFloat Rule = "sign-to-float"
	Narrowing   Rule = "narrowing"
)

// Rules lists them all.
var Rules = []Rule{FloatToInt, SignToFloat, Narrowing}

// A Site is a conversion to be judged.
type Site struct {
	Rule     Rule
	Bits     int // of the integer type; for narrowing, the one that it gives
	Signed   bool
	Function string
	Name     string // what to call it where there is no line
	ID       uint32 // of its result, in SPIR-V
	Position
	Borrowed  bool   // it has no position of its own, and this is that of a use
	System    bool   // it is in a system header
	Saturates string // the function that it calls, if that is defined for every operand
}

// A Position is a place in a source file. Parts that are not known are zero.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Lines is a set of lines for each source file.
type Lines map[string]map[int]bool

// Add puts a line in the set.
func (l Lines) Add(file string, line int) {
	if l[file] == nil {
		l[file] = map[int]bool{}
	}
	l[file][line] = true
}

// Place says where the site is, as exactly as is known.
func (s Site) Place() string {
	if s.Line == 0 {
		return strings.TrimPrefix(fmt.Sprintf("%s: %s in %s", s.File, s.Name, s.Function), ": ")
	}
	return s.Position.String()
}

// Integer names the site's integer type.
func (s Site) Integer() string {
	if s.Signed {
		return fmt.Sprintf("int%d", s.Bits)
	}
	return fmt.Sprintf("uint%d", s.Bits)
}

// Failure is what a guard says when the site fails.
func (s Site) Failure() string {
	switch s.Rule {
	case SignToFloat:
		return fmt.Sprintf("%s: a negative number was converted as %s [%s]", s.Place(), s.Integer(), s.Rule)
	case Narrowing:
		return fmt.Sprintf("%s: a 64-bit number did not fit %d bits [%s]", s.Place(), s.Bits, s.Rule)
	}
	return fmt.Sprintf("%s: a float did not fit %s [%s]", s.Place(), s.Integer(), s.Rule)
}

// Fitting returns the operands of type t that the site converts rightly.
func (s Site) Fitting(t ranges.Type) ranges.Range {
	switch {
	case t.Kind == ranges.Float:
		return ranges.Fitting(t, s.Bits, s.Signed)
	case s.Rule == SignToFloat:
		return ranges.Signed(t, 0, ranges.Any(t).SHi)
	case s.Signed:
		return ranges.Signed(t, -1<<(s.Bits-1), 1<<(s.Bits-1)-1)
	}
	return ranges.Unsigned(t, 0, 1<<s.Bits-1)
}

// Allows reports whether the conversion is right for every operand in r.
func (s Site) Allows(r ranges.Range) bool {
	switch {
	case r.Empty() || s.Saturates != "":
		return true
	case s.Rule == SignToFloat:
		return !r.Negative
	case s.Rule == Narrowing:
		fitting := s.Fitting(ranges.Int64)
		return r.Type == ranges.Int64 && r.SLo >= fitting.SLo && r.SHi <= fitting.SHi
	}
	return r.Type.Kind == ranges.Float && s.Fitting(r.Type).Contains(r)
}

// Rejects reports whether the conversion is wrong for every operand in r, of which there is one.
func (s Site) Rejects(r ranges.Range) bool {
	return r.Type.Kind != ranges.Opaque && !s.Allows(r) && r.Meet(s.Fitting(r.Type)).Empty()
}
