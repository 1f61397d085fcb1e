package interp

import (
	"github.com/refract/refract/internal/bitvec"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// A Value is one scalar of one invocation: the bits that it has in the execution
// that the interpreter follows, and how far other permitted executions may differ.
type Value struct {
	bits uint64 // zero-extended; a boolean is 0 or 1
	past uint32 // of a computed or bounded float: see [float.pack]
	note note
}

// A note holds a certainty in its top bits, and a detail below. Worse notes are
// greater, so the note of an integer result is the maximum of its operands'.
type note uint32

const (
	exact     note = iota << 29 // the same bits everywhere
	computed                    // the same float everywhere, but for the sign of zero; the detail is its grain
	bounded                     // a float; the detail is its greatest error
	unknown                     // well defined, but the implementation's choice
	undefined                   // the detail is the id of the instruction to blame

	detailMask note = 1<<29 - 1
)

func (n note) certainty() note { return n &^ detailMask }

// blame returns the note of an undefined value that id gave rise to.
func blame(id ir.ID) note { return undefined | note(id) }

// Bits returns the value, zero-extended, as IEEE arithmetic to nearest gives it.
func (v Value) Bits() uint64 { return v.bits }

// Defined reports whether the specification gives v a value at all.
func (v Value) Defined() bool { return v.note < undefined }

// Exact reports whether every implementation gives v, up to the sign of a zero.
func (v Value) Exact() bool { return v.note < bounded }

// tainted returns v, no more certain than the integer or boolean with note n.
func (v Value) tainted(n note) Value {
	if n >= unknown {
		v.note, v.past = max(v.note, n), 0
	}
	return v
}

func boolean(b bool, n note) Value {
	if b {
		return Value{bits: 1, note: n}
	}
	return Value{note: n}
}

func integer(i int) Value { return Value{bits: uint64(uint32(i))} }

func worst(values []Value) (n note) {
	for _, v := range values {
		n = max(n, v.note)
	}
	return n
}

func ones(width uint8) uint64 { return bitvec.Ones(width) }

func signed(bits uint64, width uint8) int64 { return bitvec.Signed(bits, width) }

var (
	float32Number = spv.Number{Encoding: spv.Float, Width: 32}
	uint32Number  = spv.Number{Encoding: spv.Unsigned, Width: 32}
)
