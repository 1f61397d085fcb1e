package form

import (
	"math"
	"slices"

	"github.com/refract/refract/internal/casts/ranges"
)

// A Builder writes one function. An operation on operands of the wrong types
// gives an unknown, so a front end need not trust its input.
type Builder struct {
	f         *Func
	block     int
	prologue  []Value
	constants map[constant]Value
	variables Variable
	args      []Value // storage for the Args of many instructions
}

type constant struct {
	t    ranges.Type
	bits uint64
}

// NewBuilder starts on f, which is to have so many blocks and a result of that shape.
func NewBuilder(f *Func, blocks int, result *Shape) *Builder {
	f.Blocks, f.Origins = make([]Block, blocks), map[Value]Origin{}
	b := &Builder{f: f, constants: map[constant]Value{}}
	b.Hoist(Instr{Kind: Unknown})
	f.Results, b.variables = len(result.Leaves), Variable(len(result.Leaves))
	return b
}

// Enter makes a block the one that is written to.
func (b *Builder) Enter(block int) { b.block = block }

// Type returns the type of v.
func (b *Builder) Type(v Value) ranges.Type { return b.f.Instrs[v].Type }

// IsConst reports whether v is a constant.
func (b *Builder) IsConst(v Value) bool { return b.f.Instrs[v].Kind == Const }

func (b *Builder) define(in Instr, args []Value) Value {
	if len(b.args)+len(args) > cap(b.args) {
		b.args = make([]Value, 0, max(256, len(args)))
	}
	b.args = append(b.args, args...)
	in.Args = slices.Clip(b.args[len(b.args)-len(args):])
	b.f.Instrs = append(b.f.Instrs, in)
	return Value(len(b.f.Instrs) - 1)
}

// Emit appends an instruction to the current block.
func (b *Builder) Emit(in Instr, args ...Value) Value {
	v, block := b.define(in, args), &b.f.Blocks[b.block]
	block.Code = append(block.Code, v)
	return v
}

// Hoist adds an instruction that runs before the function's first block.
func (b *Builder) Hoist(in Instr) Value {
	v := b.define(in, nil)
	b.prologue = append(b.prologue, v)
	return v
}

// Const returns a constant, given as [ranges.Exactly] reads it.
func (b *Builder) Const(t ranges.Type, bits uint64) Value {
	v, known := b.constants[constant{t, bits}]
	if !known {
		v = b.Hoist(Instr{Kind: Const, Type: t, N: bits})
		b.constants[constant{t, bits}] = v
	}
	return v
}

// Float returns the constant of type t that is nearest to x.
func (b *Builder) Float(t ranges.Type, x float64) Value {
	return b.Const(t, math.Float64bits(t.Round(x)))
}

// Unknown returns any value of type t, made from args in some way.
func (b *Builder) Unknown(t ranges.Type, args ...Value) Value {
	return b.Emit(Instr{Kind: Unknown, Type: t}, args...)
}

// UnknownOf is Unknown for any shape.
func (b *Builder) UnknownOf(s *Shape, args ...Value) Lanes {
	return s.Each(func(_ int, leaf Leaf) Value {
		v := b.Emit(Instr{Kind: Unknown, Type: leaf.Type, Signs: leaf.Signs}, args...)
		args = nil
		return v
	})
}

// Compute returns op of one or two operands, as a leaf's type.
func (b *Builder) Compute(op ranges.Op, result Leaf, args ...Value) Value {
	in := Instr{Kind: Compute, Op: op, Type: result.Type, Signs: result.Signs}
	switch x, y := b.Type(args[0]), b.Type(args[len(args)-1]); {
	case op.Unary() != (len(args) == 1) || !op.Accepts(in.Type, x, y):
		in.Kind = Unknown
	case x == in.Type && (op == ranges.Bitcast || op == ranges.ZeroExtend || op == ranges.SignExtend):
		return args[0]
	}
	return b.Emit(in, args...)
}

// Do is Compute for an operation whose operands settle its type.
func (b *Builder) Do(op ranges.Op, args ...Value) Value {
	if op.Compares() {
		return b.Convert(op, ranges.Bool, args...)
	}
	return b.Convert(op, b.Type(args[0]), args...)
}

// Convert is Compute for a result of type t.
func (b *Builder) Convert(op ranges.Op, t ranges.Type, args ...Value) Value {
	return b.Compute(op, Leaf{Type: t}, args...)
}

// With returns op of x and a constant of x's type.
func (b *Builder) With(op ranges.Op, x Value, c float64) Value {
	if t := b.Type(x); t.Kind == ranges.Int {
		return b.Do(op, x, b.Const(t, uint64(int64(c))))
	}
	return b.Do(op, x, b.Float(b.Type(x), c))
}

// Not returns the complement of a boolean or an integer.
func (b *Builder) Not(x Value) Value { return b.With(ranges.Xor, x, -1) }

// Select returns x or y.
func (b *Builder) Select(condition, x, y Value) Value {
	if b.Type(condition) != ranges.Bool || b.Type(x) != b.Type(y) {
		return b.Unknown(b.Type(x), x, y)
	}
	return b.Emit(Instr{Kind: Select, Type: b.Type(x)}, condition, x, y)
}

// OneOf returns any of the values, of which there is at least one.
func (b *Builder) OneOf(values ...Value) Value {
	v := values[0]
	for _, other := range values[1:] {
		v = b.Select(b.Unknown(ranges.Bool), v, other)
	}
	return v
}

// Outcomes is a set of the ways in which two numbers can compare.
type Outcomes uint8

// The outcomes, numbered as in LLVM's fcmp.
const (
	Same Outcomes = 1 << iota
	Greater
	Less
	Unordered
)

// Compare returns whether x compares to y in one of the given ways. The
// operation less is the "<" of their type.
func (b *Builder) Compare(less ranges.Op, ways Outcomes, x, y Value) Value {
	const ordered = Same | Greater | Less
	float := less == ranges.FLess
	switch {
	case ways&Unordered != 0:
		return b.Not(b.Compare(less, ^ways&ordered, x, y))
	case ways&^Same == Greater:
		return b.Compare(less, ways&Same|Less, y, x)
	case ways == 0:
		return b.Const(ranges.Bool, 0)
	case ways == Less:
		return b.Do(less, x, y)
	case !float && ways == Same:
		return b.Do(ranges.Equal, x, y)
	case !float:
		return b.Not(b.Compare(less, ^ways&ordered, x, y))
	case ways == Same:
		return b.Do(ranges.FEqual, x, y)
	case ways == Less|Same:
		return b.Do(ranges.FLessEqual, x, y)
	case ways == Less|Greater:
		return b.Do(ranges.Or, b.Do(less, x, y), b.Do(less, y, x))
	}
	return b.Do(ranges.And, b.Do(ranges.FEqual, x, x), b.Do(ranges.FEqual, y, y))
}

// Extract returns the part at path of a value of shape whole.
func (b *Builder) Extract(whole *Shape, lanes Lanes, path []uint32, part *Shape) Lanes {
	if from, to, ok := whole.span(path); ok && to <= len(lanes) {
		return lanes[from:to]
	}
	return b.UnknownOf(part)
}

// Insert returns a value of shape whole with the part at path replaced.
func (b *Builder) Insert(whole *Shape, lanes Lanes, path []uint32, part Lanes) Lanes {
	if from, to, ok := whole.span(path); ok && to <= len(lanes) && to-from == len(part) {
		return slices.Concat(lanes[:from], part, lanes[to:])
	}
	return b.UnknownOf(whole, slices.Concat(lanes, part)...)
}

// Shuffle returns the lanes of source that picks name. Any other is unknown.
func (b *Builder) Shuffle(result *Shape, source Lanes, picks []uint32) Lanes {
	return result.Each(func(i int, leaf Leaf) Value {
		if i < len(picks) && int64(picks[i]) < int64(len(source)) {
			return source[picks[i]]
		}
		return b.Unknown(leaf.Type, source...)
	})
}

// ExtractLane returns the lane of a vector that index chooses.
func (b *Builder) ExtractLane(vector Lanes, index Value) Value {
	v := vector.At(0)
	for i := 1; i < len(vector); i++ {
		v = b.Select(b.With(ranges.Equal, index, float64(i)), vector[i], v)
	}
	return v
}

// InsertLane returns a vector with the lane that index chooses replaced.
func (b *Builder) InsertLane(vector Lanes, index, v Value) Lanes {
	lanes := make(Lanes, len(vector))
	for i, old := range vector {
		lanes[i] = b.Select(b.With(ranges.Equal, index, float64(i)), v, old)
	}
	return lanes
}

// Variables returns the first of a new variable for each leaf of s.
func (b *Builder) Variables(s *Shape) Variable {
	first := b.variables
	b.variables += Variable(len(s.Leaves))
	return first
}

// Set assigns lanes to the variables from first on.
func (b *Builder) Set(first Variable, lanes Lanes) {
	for i, v := range lanes {
		b.Emit(Instr{Kind: Set, N: uint64(first) + uint64(i)}, v)
	}
}

// Take reads the variables from first on, as a phi does.
func (b *Builder) Take(first Variable, s *Shape) Lanes {
	return b.numbered(Take, uint64(first), s)
}

func (b *Builder) numbered(kind Kind, first uint64, s *Shape) Lanes {
	return s.Each(func(i int, leaf Leaf) Value {
		return b.Emit(Instr{Kind: kind, Type: leaf.Type, Signs: leaf.Signs, N: first + uint64(i)})
	})
}

// Params returns a parameter that comes after so many scalars.
func (b *Builder) Params(first int, s *Shape) Lanes { return b.numbered(Param, uint64(first), s) }

// Call calls the function with that index in the program.
func (b *Builder) Call(callee int, args []Value, result *Shape) Lanes {
	b.Emit(Instr{Kind: Call, N: uint64(callee)}, args...)
	return b.numbered(Result, 0, result)
}

// Effect is an instruction of which nothing is known: it may write all that it
// can reach, and give anything.
func (b *Builder) Effect(args []Value, result *Shape) Lanes {
	b.Emit(Instr{Kind: Clobber}, args...)
	return b.UnknownOf(result)
}

// Assume promises that a condition holds.
func (b *Builder) Assume(condition Value) {
	if b.Type(condition) == ranges.Bool {
		b.Emit(Instr{Kind: Assume}, condition)
	}
}

// Jump adds an edge that is always open.
func (b *Builder) Jump(to int) { b.Branch(0, true, to) }

// Branch adds an edge that is open when a condition has the given truth.
func (b *Builder) Branch(when Value, is bool, to int) {
	if b.Type(when) != ranges.Bool {
		when = 0
	}
	block := &b.f.Blocks[b.block]
	block.Edges = append(block.Edges, Edge{to, when, is})
}

// A Case is one arm of a switch.
type Case struct {
	Value uint64
	To    int
}

// Switch adds the edges of a switch.
func (b *Builder) Switch(selector Value, cases []Case, otherwise int) {
	matched := b.Const(ranges.Bool, 0)
	for _, c := range cases {
		matches := b.Do(ranges.Equal, selector, b.Const(b.Type(selector), c.Value))
		matched = b.Do(ranges.Or, matched, matches)
		b.Branch(matches, true, c.To)
	}
	b.Branch(matched, false, otherwise)
}

// Return ends the block with a return.
func (b *Builder) Return(result Lanes) {
	b.Set(0, result[:min(len(result), b.f.Results)])
	b.f.Blocks[b.block].Returns = true
}
