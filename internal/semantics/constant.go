package semantics

import (
	"github.com/refract/refract/internal/bitvec"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// Literal returns the bits of a scalar constant, given the values that the pipeline sets by SpecId.
func Literal(in ir.Inst, specialised map[uint32]uint64) uint64 {
	n := in.Type().Number()
	if id, ok := in.Module().Decoration(in.ID(), ir.NoMember, spv.DecorationSpecId); ok {
		if bits, given := specialised[id]; given && n.Width == 0 {
			return min(bits, 1)
		} else if given {
			return bits & bitvec.Ones(n.Width)
		}
	}
	switch in.Op() {
	case spv.OpConstant, spv.OpSpecConstant:
		return n.Bits(in.Args())
	case spv.OpConstantTrue, spv.OpSpecConstantTrue:
		return 1
	}
	return 0
}

// ConstantRange returns the least and the greatest component of a fixed constant.
func ConstantRange(constant ir.Inst) (r bitvec.Range, known bool) {
	if bits, ok := constant.ScalarValue(); ok || constant.Op() == spv.OpConstantNull {
		return bitvec.Range{Least: bits, Most: bits}, true
	}
	if constant.Op() != spv.OpConstantComposite {
		return r, false
	}
	r.Least = bitvec.Ones(64)
	for i := range constant.NumArgs() {
		bits, ok := constant.ArgDef(i).ScalarValue()
		if !ok {
			return r, false
		}
		r = bitvec.Range{Least: min(r.Least, bits), Most: max(r.Most, bits)}
	}
	return r, true
}
