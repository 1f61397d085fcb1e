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

// Const returns the constant of a's width that has the low bits of a value.
func (a *Term) Const(bits uint64) *Term {
	if a.pool != nil {
		return a.pool.Const(bits, a.Width)
	}
	return &Term{Op: Constant, Width: a.Width, Bits: bits & Ones(a.Width)}
}

// Apply returns the term for an operation from Add to SLess.
func (a *Term) Apply(op Op, b *Term) *Term {
	if op == Equal || op == ULess || op == SLess {
		return build(op, 1, a, b)
	}
	return build(op, a.Width, a, b)
}

// Add returns a + b.
func (a *Term) Add(b *Term) *Term { return a.Apply(Add, b) }

// Sub returns a - b.
func (a *Term) Sub(b *Term) *Term { return a.Apply(Sub, b) }

// Mul returns a * b.
func (a *Term) Mul(b *Term) *Term { return a.Apply(Mul, b) }

// Neg returns -a.
func (a *Term) Neg() *Term { return a.Const(0).Sub(a) }

// Shl returns a << count.
func (a *Term) Shl(count *Term) *Term { return a.Apply(Shl, count) }

// LShr returns a >> count, with zeros shifted in.
func (a *Term) LShr(count *Term) *Term { return a.Apply(LShr, count) }

// And returns a & b.
func (a *Term) And(b *Term) *Term { return a.Apply(And, b) }

// Or returns a | b.
func (a *Term) Or(b *Term) *Term { return a.Apply(Or, b) }

// Xor returns a ^ b.
func (a *Term) Xor(b *Term) *Term { return a.Apply(Xor, b) }

// Not returns a with every bit flipped.
func (a *Term) Not() *Term { return a.Xor(a.Const(math.MaxUint64)) }

// Equal returns a == b.
func (a *Term) Equal(b *Term) *Term { return a.Apply(Equal, b) }

// Is returns whether a has the given bits.
func (a *Term) Is(bits uint64) *Term { return a.Equal(a.Const(bits)) }

// ULess returns a < b, unsigned.
func (a *Term) ULess(b *Term) *Term { return a.Apply(ULess, b) }

// Negative returns a < 0, signed.
func (a *Term) Negative() *Term { return a.Apply(SLess, a.Const(0)) }

// Select returns yes if the boolean a holds, and else no.
func (a *Term) Select(yes, no *Term) *Term { return build(Select, yes.Width, a, yes, no) }

// Resize truncates a, or extends it with zeros.
func (a *Term) Resize(width uint8) *Term {
	if width == a.Width {
		return a
	}
	return build(Resize, width, a)
}

// SignExtend truncates a, or extends it with its sign.
func (a *Term) SignExtend(width uint8) *Term {
	if width <= a.Width {
		return a.Resize(width)
	}
	return build(SignExtend, width, a)
}

// Unary returns the term for Count, Length or Reverse.
func (a *Term) Unary(op Op) *Term { return build(op, a.Width, a) }
