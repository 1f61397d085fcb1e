package transform

import (
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform/facts"
)

// Relevance chooses among constants of equal value.
type Relevance uint8

// A look-up takes the first constant that fits.
const (
	Relevant Relevance = iota
	Irrelevant
	Either
)

// The 32-bit integer types.
var (
	Int32  = spv.Number{Encoding: spv.Signed, Width: 32}
	Uint32 = spv.Number{Encoding: spv.Unsigned, Width: 32}
)

// FindConstant returns the first declaration with these contents, or zero.
func (s *State) FindConstant(r Relevance, op spv.Op, typ ir.ID, args ...uint32) ir.ID {
	for in := range s.Matching(op, typ, args...) {
		if r == Either || s.Facts.Has(in.ID(), facts.Irrelevant) == (r == Irrelevant) {
			return in.ID()
		}
	}
	return 0
}

// Bool returns the first constant true or false, or zero.
func (s *State) Bool(r Relevance, value bool) ir.ID {
	op := spv.OpConstantFalse
	if value {
		op = spv.OpConstantTrue
	}
	return s.FindConstant(r, op, s.BoolType().ID())
}

// Scalar returns the first constant of scalar type t that has the given bits, or zero.
func (s *State) Scalar(r Relevance, t ir.Type, bits uint64) ir.ID {
	n := t.Number()
	switch {
	case t.IsBool():
		return s.Bool(r, bits != 0)
	case n.Width == 0:
		return 0
	}
	var words [2]uint32
	return s.FindConstant(r, spv.OpConstant, t.ID(), n.AppendLiteral(words[:0], bits)...)
}

// Splat returns the first constant of type t whose scalars all have the given
// bits, and whose parts are found the same way, or zero.
func (s *State) Splat(r Relevance, t ir.Type, bits uint64) ir.ID {
	length := t.Len()
	if length == 0 || length > spv.MaxWords {
		return s.Scalar(r, t, bits)
	}
	parts := make([]uint32, length)
	for i := range parts {
		if i > 0 && t.Elem(i) == t.Elem(i-1) {
			parts[i] = parts[i-1]
			continue
		}
		part := s.Splat(r, t.Elem(i), bits)
		if part == 0 && r == Irrelevant {
			part = s.Splat(Relevant, t.Elem(i), bits)
		}
		if parts[i] = uint32(part); part == 0 {
			return 0
		}
	}
	return s.FindConstant(r, spv.OpConstantComposite, t.ID(), parts...)
}

// Zero returns the first constant of type t that spells out zero, or zero.
func (s *State) Zero(r Relevance, t ir.Type) ir.ID { return s.Splat(r, t, 0) }

// LastPointerType is PointerType for the kinds that take the last of several.
func (s *State) LastPointerType(storage spv.StorageClass, pointee ir.ID) (last ir.ID) {
	for in := range s.Matching(spv.OpTypePointer, 0, uint32(storage), uint32(pointee)) {
		last = in.ID()
	}
	return last
}

// Lane returns the bits of lane i of a fixed scalar or vector constant.
func Lane(constant ir.Inst, i int) (bits uint64, ok bool) {
	switch {
	case constant.Op() == spv.OpConstantNull:
		return 0, constant.Type().Scalar().IsScalar()
	case constant.Op() == spv.OpConstantComposite:
		return constant.ArgDef(i).ScalarValue()
	}
	return constant.ScalarValue()
}
