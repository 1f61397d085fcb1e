// Package form is the small language that both front ends produce and the range
// analysis reads: functions of scalar instructions in SSA form.
//
// Vectors and aggregates are lists of scalars. There are no phis: each edge sets
// a variable, which the block gets. Whatever a front end has no rule for becomes
// an [Unknown] value and, if it may write memory, a [Clobber].
package form

import (
	"fmt"
	"strings"

	"github.com/refract/refract/internal/casts/ranges"
)

// A Program is the code of one module.
type Program struct {
	Funcs   []*Func
	Globals []Global
	Sites   []Site
}

// A Global is memory that belongs to one thread, or that never changes. Memory
// that threads share is reached through an [Input] pointer instead.
type Global struct {
	Shape    *Shape
	Constant []ranges.Range // for each leaf, if it is a constant
}

// A Rule is a way for a conversion to go wrong.
type Rule string

// The rules.
const (
	FloatToInt  Rule = "float-to-int"
	SignToFloat Rule = "sign-to-float"
)

// A Site is a conversion to be judged.
type Site struct {
	Rule     Rule
	Bits     int // of the integer type
	Signed   bool
	Function string
	Name     string // what to call it where there is no line
	Position
	Borrowed bool // it has no position of its own, and this is that of a use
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
	if s.Rule == SignToFloat {
		return fmt.Sprintf("%s: a negative number was converted as %s [%s]", s.Place(), s.Integer(), s.Rule)
	}
	return fmt.Sprintf("%s: a float did not fit %s [%s]", s.Place(), s.Integer(), s.Rule)
}

// Allows reports whether the conversion is right for every operand in r.
func (s Site) Allows(r ranges.Range) bool {
	switch {
	case r.Empty():
		return true
	case s.Rule == SignToFloat:
		return !r.Negative
	}
	return r.Type.Kind == ranges.Float && ranges.Fitting(r.Type, s.Bits, s.Signed).Contains(r)
}

// A Func is a function with a body.
type Func struct {
	Root   bool    // it may be called from outside the module, with any arguments
	Instrs []Instr // indexed by Value
	Blocks []Block // the entry is first
	Order  []int   // the blocks that can run, in reverse postorder
	Body   Region
	// Results is how many scalars it returns, which it leaves in its first variables.
	Results int
}

// A Value is an instruction's index in its function, and its result. Value zero
// is an unknown of opaque type.
type Value int32

// A Variable is a scalar that has no address.
type Variable uint64

// A Block runs its code and then takes an edge whose condition holds.
type Block struct {
	Code    []Value
	Edges   []Edge
	Returns bool
	Heads   *Region // the loop that it is the header of
	region  *Region
}

// An Edge leads to a block. It is always open if When is zero.
type Edge struct {
	To   int
	When Value
	Is   bool
}

// A Region is a loop or a function's body.
type Region struct {
	// Blocks lists the header, the blocks that are in no inner loop and the
	// headers of those loops, each after all that lead to it.
	Blocks []int
	parent *Region
}

// Holds reports whether b is in r or in a loop within it.
func (r *Region) Holds(b *Block) bool {
	for inner := b.region; inner != nil; inner = inner.parent {
		if inner == r {
			return true
		}
	}
	return false
}

// An Instr is one instruction.
type Instr struct {
	Kind Kind
	Op   ranges.Op
	Type ranges.Type
	// Signs says what the source declares signed: for an integer, any bit; for a
	// pointer, bit i stands for the integer at byte 4*i behind it.
	Signs uint64
	N     uint64
	Args  []Value
	Shape *Shape
}

// AllSigned is the Signs of a signed integer, or of a pointer to some.
const AllSigned = ^uint64(0)

// Kind is what an instruction does.
type Kind uint8

// The kinds of instruction, with their arguments.
const (
	Unknown Kind = iota // any value, which may hide the pointers among Args
	Const               // the value N, as [ranges.Exactly] reads it
	Input               // any value, but the same each time for one N
	Param               // parameter N
	Compute             // Op(x) or Op(x, y)
	Select              // (condition, ifTrue, ifFalse)

	Local      // the address of new memory of Shape
	GlobalAddr // the address of global N
	Offset     // (pointer, bytes)
	Load       // (pointer), of N bytes
	Store      // (pointer, value), of N bytes
	Zero       // (pointer), of N bytes
	Copy       // (to, from), of N bytes
	Clobber    // may write shared memory and whatever Args point to
	Get        // variable N
	Take       // variable N, for the last time
	Set        // (value), to variable N

	Call   // function N with Args
	Result // result N of the call just before
	Assume // (condition) is true
	Trust  // (integer) is not a wrapped negative number
	Check  // (operand, condition): site N converts the operand if the condition holds
)
