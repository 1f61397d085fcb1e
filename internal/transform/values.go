package transform

import (
	"math"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// What can be proved about a value from a short look at how it is computed.

// proofBudget is how many instructions one proof may look at.
const proofBudget = 24

// laneRange returns the least and greatest lane of a fixed constant that no
// step will replace, read as unsigned.
func (s *State) laneRange(constant ir.Inst) (least, greatest uint64, ok bool) {
	least = math.MaxUint64
	for i := range constant.Type().Lanes() {
		bits, known := Lane(constant, i)
		if !known {
			return 0, 0, false
		}
		least, greatest = min(least, bits), max(greatest, bits)
	}
	return least, greatest, !s.Facts.IsIrrelevant(constant.ID())
}

// Greatest returns a bound on every lane of an integer, read as unsigned. It
// knows constants, and the masks and clamps that steps guard values with.
func (s *State) Greatest(in ir.Inst) (bound uint64, ok bool) {
	switch in.Op() {
	case spv.OpBitwiseAnd:
		_, bound, ok = s.laneRange(in.ArgDef(1))
	case spv.OpSelect:
		test := in.ArgDef(0)
		_, bound, ok = s.laneRange(in.ArgDef(2))
		ok = ok && test.Op() == spv.OpULessThanEqual && test.Arg(0) == in.Arg(1) && test.Arg(1) == in.Arg(2) &&
			!s.Facts.IsIrrelevant(in.Arg(1))
	default:
		_, bound, ok = s.laneRange(in)
	}
	return bound, ok
}

func (s *State) isBelow(in ir.Inst, limit uint64) bool {
	greatest, ok := s.Greatest(in)
	return ok && greatest < limit
}

func signBit(in ir.Inst) uint64 { return 1 << (max(in.Type().Scalar().Number().Width, 1) - 1) }

// isPositive reports whether every lane of an integer is above zero, signed or not.
func (s *State) isPositive(in ir.Inst) bool {
	if in.Op() == spv.OpBitwiseOr {
		return in.ArgDef(1).IsFixedConstant() && s.isPositive(in.ArgDef(1)) && s.isBelow(in.ArgDef(0), signBit(in))
	}
	least, greatest, ok := s.laneRange(in)
	return ok && least > 0 && greatest < signBit(in)
}

// IsTotal reports whether in is pure, and has a defined result whenever its
// operands are defined. Access chains are left to the caller.
func (s *State) IsTotal(in ir.Inst) bool {
	width := uint64(in.Type().Scalar().Number().Width)
	switch op := in.Op(); op {
	case spv.OpUndef, spv.OpConvertFToS, spv.OpConvertFToU, spv.OpFRem, spv.OpFMod, spv.OpArrayLength,
		spv.OpAccessChain, spv.OpInBoundsAccessChain:
		return false
	case spv.OpUDiv, spv.OpUMod, spv.OpSDiv:
		return s.isPositive(in.ArgDef(1))
	case spv.OpSRem, spv.OpSMod: // Vulkan leaves negative operands undefined
		return s.isPositive(in.ArgDef(1)) && s.isBelow(in.ArgDef(0), signBit(in))
	case spv.OpShiftLeftLogical, spv.OpShiftRightLogical, spv.OpShiftRightArithmetic:
		return s.isBelow(in.ArgDef(1), width)
	case spv.OpBitFieldInsert, spv.OpBitFieldSExtract, spv.OpBitFieldUExtract:
		count, ok := s.Greatest(in.ArgDef(in.NumArgs() - 1))
		return ok && count <= width && s.isBelow(in.ArgDef(in.NumArgs()-2), width-count+1)
	case spv.OpVectorExtractDynamic, spv.OpVectorInsertDynamic:
		return s.isBelow(in.ArgDef(in.NumArgs()-1), uint64(in.ArgDef(0).Type().Lanes()))
	case spv.OpVectorShuffle:
		for _, lane := range in.Args()[2:] {
			if lane == math.MaxUint32 {
				return false
			}
		}
		return true
	case spv.OpExtInst:
		return IsTotalGLSL(GLSLOp(in))
	default:
		return IsPure(op) && isOrdinary(in) && !s.IsDecorated(in.ID(), spv.DecorationNoSignedWrap, spv.DecorationNoUnsignedWrap)
	}
}

// IsTotalGLSL reports whether op is defined for all operands, NaNs among them.
func IsTotalGLSL(op spv.GLSL) bool {
	switch op {
	case spv.GLSLRound, spv.GLSLRoundEven, spv.GLSLTrunc, spv.GLSLFAbs, spv.GLSLSAbs, spv.GLSLSSign, spv.GLSLFloor,
		spv.GLSLCeil, spv.GLSLFract, spv.GLSLRadians, spv.GLSLDegrees, spv.GLSLSin, spv.GLSLCos, spv.GLSLExp, spv.GLSLExp2,
		spv.GLSLUMin, spv.GLSLSMin, spv.GLSLUMax, spv.GLSLSMax, spv.GLSLNMin, spv.GLSLNMax, spv.GLSLFMix, spv.GLSLStep,
		spv.GLSLFma, spv.GLSLLength, spv.GLSLDistance, spv.GLSLCross, spv.GLSLReflect, spv.GLSLDeterminant,
		spv.GLSLFindILsb, spv.GLSLFindSMsb, spv.GLSLFindUMsb:
		return true
	}
	return false
}

// A proof shows a property of a value by showing it of all its operands.
type proof struct {
	*State
	uniform bool // prove sameness across invocations too
	budget  int
}

func (p *proof) holds(in ir.Inst) bool {
	if p.budget--; p.budget < 0 || p.uniform && p.Facts.IsIrrelevant(in.ID()) {
		return false
	}
	switch op := in.Op(); {
	case op == spv.OpConstantComposite: // its parts may be OpUndef
		for i := range in.NumArgs() {
			part := in.ArgDef(i)
			if _, scalar := part.ScalarValue(); !scalar && in.Arg(i) != in.Arg(i-1) && !p.holds(part) {
				return false
			}
		}
		return true
	case in.IsConstant():
		return op != spv.OpSpecConstantOp && op != spv.OpSpecConstantComposite
	case op == spv.OpLoad:
		return p.loaded(in.ArgDef(0))
	case !p.IsTotal(in):
		return p.equalsConstant(in.ID())
	}
	for _, id := range in.IDArgs() {
		if def := p.Def(id); def.IsValue() && !p.holds(def) {
			return p.equalsConstant(in.ID())
		}
	}
	return true
}

// loaded covers the memory that the API fills in.
func (p *proof) loaded(pointer ir.Inst) bool {
	switch pointer.Type().Storage() {
	case spv.StorageClassInput: // an earlier stage need not have written it
		return !p.uniform && p.IsDecoratedMemory(pointer, spv.DecorationBuiltIn) && p.InBounds(pointer) &&
			(p.AllStages(spv.ExecutionModelGLCompute) || p.AllStages(spv.ExecutionModelFragment))
	case spv.StorageClassStorageBuffer, spv.StorageClassUniform, spv.StorageClassPushConstant:
		if !p.uniform {
			return p.InBounds(pointer)
		}
		for at := pointer; at.IsPlainChain(); at = at.ArgDef(0) {
			for i := 1; i < at.NumArgs(); i++ {
				if !at.ArgDef(i).IsFixedConstant() {
					return false
				}
			}
			if at.ArgDef(0).Op() == spv.OpVariable {
				return p.IsReadOnly(pointer) && p.InBounds(pointer)
			}
		}
	}
	return false
}

func (p *proof) equalsConstant(id ir.ID) bool {
	for synonym := range p.Facts.Synonyms(id) {
		if _, ok := p.Def(synonym.Object).ScalarValue(); ok {
			return true
		}
	}
	return false
}

// Defined reports whether id is proved never to hold an undefined value, so that
// it can steer a branch or an address. A program may compute such values freely.
func (s *State) Defined(id ir.ID) bool {
	p := proof{State: s, budget: proofBudget}
	return p.holds(s.Def(id))
}

// Uniform reports whether id is proved to be defined, and the same in all invocations.
func (s *State) Uniform(id ir.ID) bool {
	p := proof{State: s, uniform: true, budget: proofBudget}
	return s.Def(id).Is(spv.OpConstantTrue, spv.OpConstantFalse) || p.holds(s.Def(id))
}

// MustBeDefined is the risk of letting id steer a branch or an address.
func (s *State) MustBeDefined(id ir.ID) error {
	if !s.Defined(id) {
		return Reason("%v may hold an undefined value", id)
	}
	return nil
}
