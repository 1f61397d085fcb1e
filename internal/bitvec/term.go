// Package bitvec has terms over bit vectors of up to 64 bits. A term can be
// compiled to a Go function, bounded, simplified, or written as SMT-LIB, so one
// formula serves the interpreter, the steps and the prover.
//
// A boolean is a vector of one bit. Every operation is total, with the values
// that SMT-LIB gives to a division by zero and to a shift beyond the width.
package bitvec

import "math"

// An Op is what a term does with its arguments.
type Op uint8

// The operations. Arguments have the same width, but for the count of a shift.
const (
	Constant Op = iota
	Operand     // a parameter of a formula
	Call        // a function of which nothing is known, or without arguments a variable
	Add
	Sub
	Mul
	MulHigh // the upper half of the unsigned product
	UDiv
	URem
	SDiv
	SRem
	Shl
	LShr
	AShr
	And
	Or
	Xor
	Equal
	ULess
	SLess
	Select
	Resize // truncates, or extends with zeros
	SignExtend
	Count   // of the bits that are set
	Length  // the number of bits up to the highest that is set
	Reverse // of the order of the bits
)

// A Term is an expression. One that is built from the terms of a [Pool] is
// simplified and shared; one that is built from operands stays as it is written.
type Term struct {
	Op    Op
	Width uint8
	Args  []*Term
	Bits  uint64 // the value of a Constant, or the index of an Operand
	Name  string // of a Call

	// Of a term in a pool:
	pool *Pool
	id   int32
	span Range
	form form
}

// Ones returns the value that has all of so many bits set.
func Ones(width uint8) uint64 { return math.MaxUint64 >> (64 - width) }

// SignBit returns the least signed integer of a width.
func SignBit(width uint8) uint64 { return 1 << (width - 1) }

// Signed returns the low bits of a value as a signed integer.
func Signed(bits uint64, width uint8) int64 {
	spare := (64 - width) & 63
	return int64(bits<<spare) >> spare
}

// NewOperand returns parameter i of a formula.
func NewOperand(i int, width uint8) *Term { return &Term{Op: Operand, Width: width, Bits: uint64(i)} }

func build(op Op, width uint8, args ...*Term) *Term {
	if p := args[0].pool; p != nil {
		return p.build(op, width, args)
	}
	return &Term{Op: op, Width: width, Args: args}
}

// Const returns the constant of t's width that has the low bits of a value.
func (t *Term) Const(bits uint64) *Term {
	if t.pool != nil {
		return t.pool.Const(bits, t.Width)
	}
	return &Term{Op: Constant, Width: t.Width, Bits: bits & Ones(t.Width)}
}

// Apply returns the term for an operation from Add to SLess.
func (t *Term) Apply(op Op, b *Term) *Term {
	if op == Equal || op == ULess || op == SLess {
		return build(op, 1, t, b)
	}
	return build(op, t.Width, t, b)
}

// Add returns t + b.
func (t *Term) Add(b *Term) *Term { return t.Apply(Add, b) }

// Sub returns t - b.
func (t *Term) Sub(b *Term) *Term { return t.Apply(Sub, b) }

// Mul returns t * b.
func (t *Term) Mul(b *Term) *Term { return t.Apply(Mul, b) }

// Neg returns -t.
func (t *Term) Neg() *Term { return t.Const(0).Sub(t) }

// Shl returns t << count.
func (t *Term) Shl(count *Term) *Term { return t.Apply(Shl, count) }

// LShr returns t >> count, with zeros shifted in.
func (t *Term) LShr(count *Term) *Term { return t.Apply(LShr, count) }

// And returns t & b.
func (t *Term) And(b *Term) *Term { return t.Apply(And, b) }

// Or returns t | b.
func (t *Term) Or(b *Term) *Term { return t.Apply(Or, b) }

// Xor returns t ^ b.
func (t *Term) Xor(b *Term) *Term { return t.Apply(Xor, b) }

// Not returns t with every bit flipped.
func (t *Term) Not() *Term { return t.Xor(t.Const(math.MaxUint64)) }

// Equal returns t == b.
func (t *Term) Equal(b *Term) *Term { return t.Apply(Equal, b) }

// Is returns whether t has the given bits.
func (t *Term) Is(bits uint64) *Term { return t.Equal(t.Const(bits)) }

// ULess returns t < b, unsigned.
func (t *Term) ULess(b *Term) *Term { return t.Apply(ULess, b) }

// Negative returns t < 0, signed.
func (t *Term) Negative() *Term { return t.Apply(SLess, t.Const(0)) }

// Select returns yes if the boolean t holds, and else no.
func (t *Term) Select(yes, no *Term) *Term { return build(Select, yes.Width, t, yes, no) }

// Resize truncates t, or extends it with zeros.
func (t *Term) Resize(width uint8) *Term {
	if width == t.Width {
		return t
	}
	return build(Resize, width, t)
}

// SignExtend truncates t, or extends it with its sign.
func (t *Term) SignExtend(width uint8) *Term {
	if width <= t.Width {
		return t.Resize(width)
	}
	return build(SignExtend, width, t)
}

// Unary returns the term for Count, Length or Reverse.
func (t *Term) Unary(op Op) *Term { return build(op, t.Width, t) }
