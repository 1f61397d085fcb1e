package semantics

import (
	"math"

	"github.com/refract/refract/internal/bitvec"
	"github.com/refract/refract/internal/spv"
)

func glslTable() map[spv.GLSL]*Operation {
	table := map[spv.GLSL]*Operation{
		spv.GLSLSAbs: laneWise(func(x operands) term { return x.a.Negative().Select(x.a.Neg(), x.a) }),
		spv.GLSLSSign: laneWise(func(x operands) term {
			return signOf(x.a).Or(x.a.Is(0).Not().Resize(x.a.Width))
		}),
		spv.GLSLFindILsb: laneWise(func(x operands) term { return highestBit(x.a.And(x.a.Neg()), x.result) }),
		spv.GLSLFindUMsb: laneWise(func(x operands) term { return highestBit(x.a, x.result) }),
		spv.GLSLFindSMsb: laneWise(func(x operands) term { return highestBit(x.a.Xor(signOf(x.a)), x.result) }),

		spv.GLSLUMin:   extremum(lesser, bitvec.ULess, allOnes, zero),
		spv.GLSLUMax:   extremum(greater, bitvec.ULess, zero, allOnes),
		spv.GLSLSMin:   extremum(lesser, bitvec.SLess, mostSigned, leastSigned),
		spv.GLSLSMax:   extremum(greater, bitvec.SLess, leastSigned, mostSigned),
		spv.GLSLUClamp: clamp(bitvec.ULess),
		spv.GLSLSClamp: clamp(bitvec.SLess),

		spv.GLSLFMin: {Traits: LaneWise | Idempotent | Partial, Identity: float(math.Inf(1))},
		spv.GLSLFMax: {Traits: LaneWise | Idempotent | Partial, Identity: float(math.Inf(-1))},
	}
	for traits, ops := range map[Traits][]spv.GLSL{
		LaneWise: {
			spv.GLSLRound, spv.GLSLRoundEven, spv.GLSLTrunc, spv.GLSLFAbs, spv.GLSLFloor, spv.GLSLCeil, spv.GLSLFract,
			spv.GLSLRadians, spv.GLSLDegrees, spv.GLSLSin, spv.GLSLCos, spv.GLSLExp, spv.GLSLExp2,
			spv.GLSLNMin, spv.GLSLNMax, spv.GLSLFMix, spv.GLSLStep, spv.GLSLFma,
		},
		// Several of these have a domain that leaves out only NaN.
		LaneWise | Partial: {
			spv.GLSLFSign, spv.GLSLTan, spv.GLSLAsin, spv.GLSLAcos, spv.GLSLAtan, spv.GLSLAtan2,
			spv.GLSLSinh, spv.GLSLCosh, spv.GLSLTanh, spv.GLSLAsinh, spv.GLSLAcosh, spv.GLSLAtanh,
			spv.GLSLPow, spv.GLSLLog, spv.GLSLLog2, spv.GLSLSqrt, spv.GLSLInverseSqrt,
			spv.GLSLFClamp, spv.GLSLNClamp, spv.GLSLSmoothStep, spv.GLSLLdexp,
		},
		0: {spv.GLSLLength, spv.GLSLDistance, spv.GLSLCross, spv.GLSLReflect, spv.GLSLDeterminant},
		Partial: {
			spv.GLSLNormalize, spv.GLSLFaceForward, spv.GLSLRefract, spv.GLSLMatrixInverse,
			spv.GLSLModfStruct, spv.GLSLFrexpStruct, spv.GLSLIMix,
			spv.GLSLPackSnorm4x8, spv.GLSLPackUnorm4x8, spv.GLSLPackSnorm2x16, spv.GLSLPackUnorm2x16,
			spv.GLSLUnpackSnorm4x8, spv.GLSLUnpackUnorm4x8, spv.GLSLUnpackSnorm2x16, spv.GLSLUnpackUnorm2x16,
			spv.GLSLPackHalf2x16, spv.GLSLUnpackHalf2x16, spv.GLSLPackDouble2x32, spv.GLSLUnpackDouble2x32,
		},
		Partial | UsesPointer: {
			spv.GLSLModf, spv.GLSLFrexp,
			spv.GLSLInterpolateAtCentroid, spv.GLSLInterpolateAtSample, spv.GLSLInterpolateAtOffset,
		},
	} {
		for _, op := range ops {
			table[op] = &Operation{Traits: traits}
		}
	}
	return table
}

// highestBit returns the index of the highest bit that is set, or -1.
func highestBit(a term, width uint8) term {
	length := a.Unary(bitvec.Length).Resize(width)
	return length.Sub(length.Const(1))
}

func lesser(less bitvec.Op, a, b term) term  { return a.Apply(less, b).Select(a, b) }
func greater(less bitvec.Op, a, b term) term { return a.Apply(less, b).Select(b, a) }

func extremum(pick func(bitvec.Op, term, term) term, less bitvec.Op, identity, absorber Element) *Operation {
	return &Operation{
		Traits: LaneWise | Commutes | Idempotent, Identity: identity, Absorber: absorber,
		formulas: formulas{value: func(x operands) term { return pick(less, x.a, x.b) }},
	}
}

func clamp(less bitvec.Op) *Operation {
	return &Operation{Traits: LaneWise, formulas: formulas{
		value:  func(x operands) term { return lesser(less, greater(less, x.a, x.b), x.c) },
		poison: func(x operands) term { return x.c.Apply(less, x.b) },
	}}
}
