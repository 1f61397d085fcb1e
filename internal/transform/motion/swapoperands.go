package motion

import (
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// SwapOperands exchanges the operands of a commutative operation.
type SwapOperands struct {
	Operation transform.InstRef `wire:"1,instruction_descriptor"`
}

// Commutes reports whether the order of op's two operands does not matter.
func Commutes(op spv.Op) bool {
	switch op {
	case spv.OpIAdd, spv.OpFAdd, spv.OpIMul, spv.OpFMul, spv.OpDot, spv.OpIAddCarry, spv.OpUMulExtended, spv.OpSMulExtended,
		spv.OpBitwiseOr, spv.OpBitwiseXor, spv.OpBitwiseAnd, spv.OpLogicalOr, spv.OpLogicalAnd, spv.OpOrdered, spv.OpUnordered,
		spv.OpLogicalEqual, spv.OpLogicalNotEqual, spv.OpIEqual, spv.OpINotEqual, spv.OpPtrEqual, spv.OpPtrNotEqual,
		spv.OpFOrdEqual, spv.OpFUnordEqual, spv.OpFOrdNotEqual, spv.OpFUnordNotEqual:
		return true
	}
	return false
}

func (t SwapOperands) Check(s *transform.State) error {
	if !Commutes(s.Find(t.Operation).Op()) {
		return transform.Reason("there is no commutative operation at %v", t.Operation)
	}
	return nil
}

func (t SwapOperands) Apply(s *transform.State) {
	in := s.Find(t.Operation)
	a, b := in.Arg(0), in.Arg(1)
	in.SetArg(0, b)
	in.SetArg(1, a)
}
