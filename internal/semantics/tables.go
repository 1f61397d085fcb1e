package semantics

import (
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// These rows have no formulas.

func float(x float64) Element {
	return func(n spv.Number) uint64 { return shaderio.FloatBits(x, n.Width) }
}

func floatTable() map[spv.Op]*Operation {
	return map[spv.Op]*Operation{
		spv.OpFNegate: {Traits: LaneWise},
		spv.OpFAdd:    {Traits: LaneWise | Commutes, Identity: zero},
		spv.OpFSub:    {Traits: LaneWise},
		spv.OpFMul:    {Traits: LaneWise | Commutes, Identity: float(1)},
		spv.OpFDiv:    {Traits: LaneWise},
		spv.OpFRem:    {Traits: LaneWise | Partial},
		spv.OpFMod:    {Traits: LaneWise | Partial},
		spv.OpFmaKHR:  {Traits: LaneWise},

		spv.OpIsNan:     {Traits: LaneWise},
		spv.OpIsInf:     {Traits: LaneWise},
		spv.OpOrdered:   {Traits: LaneWise | Commutes},
		spv.OpUnordered: {Traits: LaneWise | Commutes},

		spv.OpConvertFToU:   {Traits: LaneWise | Partial},
		spv.OpConvertFToS:   {Traits: LaneWise | Partial},
		spv.OpConvertSToF:   {Traits: LaneWise},
		spv.OpConvertUToF:   {Traits: LaneWise},
		spv.OpFConvert:      {Traits: LaneWise},
		spv.OpQuantizeToF16: {Traits: LaneWise},

		spv.OpVectorTimesScalar: {Traits: MatrixMath},
		spv.OpMatrixTimesScalar: {Traits: MatrixMath},
		spv.OpVectorTimesMatrix: {Traits: MatrixMath},
		spv.OpMatrixTimesVector: {Traits: MatrixMath},
		spv.OpMatrixTimesMatrix: {Traits: MatrixMath},
		spv.OpOuterProduct:      {Traits: MatrixMath},
		spv.OpDot:               {Traits: MatrixMath | Commutes},
		spv.OpTranspose:         {Traits: MatrixMath},
	}
}

// combiningTable refers to the rows of the tables before it.
func combiningTable() map[spv.Op]*Operation {
	updates := func(o *Operation) *Operation { return &Operation{Traits: Updates, Combines: o} }
	reduces := func(o *Operation) *Operation { return &Operation{Traits: Reduces, Combines: o} }
	return map[spv.Op]*Operation{
		spv.OpAny: {Combines: Core(spv.OpLogicalOr)},
		spv.OpAll: {Combines: Core(spv.OpLogicalAnd)},

		spv.OpAtomicExchange:            updates(nil),
		spv.OpAtomicCompareExchange:     updates(nil),
		spv.OpAtomicCompareExchangeWeak: updates(nil),
		spv.OpAtomicIIncrement:          updates(Core(spv.OpIAdd)),
		spv.OpAtomicIDecrement:          updates(Core(spv.OpISub)),
		spv.OpAtomicIAdd:                updates(Core(spv.OpIAdd)),
		spv.OpAtomicISub:                updates(Core(spv.OpISub)),
		spv.OpAtomicSMin:                updates(GLSL(spv.GLSLSMin)),
		spv.OpAtomicUMin:                updates(GLSL(spv.GLSLUMin)),
		spv.OpAtomicSMax:                updates(GLSL(spv.GLSLSMax)),
		spv.OpAtomicUMax:                updates(GLSL(spv.GLSLUMax)),
		spv.OpAtomicAnd:                 updates(Core(spv.OpBitwiseAnd)),
		spv.OpAtomicOr:                  updates(Core(spv.OpBitwiseOr)),
		spv.OpAtomicXor:                 updates(Core(spv.OpBitwiseXor)),
		spv.OpAtomicFAddEXT:             updates(Core(spv.OpFAdd)),
		spv.OpAtomicFMinEXT:             updates(GLSL(spv.GLSLFMin)),
		spv.OpAtomicFMaxEXT:             updates(GLSL(spv.GLSLFMax)),

		spv.OpGroupNonUniformAll:            {Traits: Polls, Combines: Core(spv.OpLogicalAnd)},
		spv.OpGroupNonUniformAny:            {Traits: Polls, Combines: Core(spv.OpLogicalOr)},
		spv.OpGroupNonUniformAllEqual:       {Traits: Polls, Combines: Core(spv.OpLogicalAnd)},
		spv.OpGroupNonUniformBroadcast:      {Traits: Polls},
		spv.OpGroupNonUniformBroadcastFirst: {Traits: Polls},
		spv.OpGroupNonUniformBallot:         {Traits: Polls},

		spv.OpGroupNonUniformIAdd:       reduces(Core(spv.OpIAdd)),
		spv.OpGroupNonUniformFAdd:       reduces(Core(spv.OpFAdd)),
		spv.OpGroupNonUniformIMul:       reduces(Core(spv.OpIMul)),
		spv.OpGroupNonUniformFMul:       reduces(Core(spv.OpFMul)),
		spv.OpGroupNonUniformSMin:       reduces(GLSL(spv.GLSLSMin)),
		spv.OpGroupNonUniformUMin:       reduces(GLSL(spv.GLSLUMin)),
		spv.OpGroupNonUniformFMin:       reduces(GLSL(spv.GLSLFMin)),
		spv.OpGroupNonUniformSMax:       reduces(GLSL(spv.GLSLSMax)),
		spv.OpGroupNonUniformUMax:       reduces(GLSL(spv.GLSLUMax)),
		spv.OpGroupNonUniformFMax:       reduces(GLSL(spv.GLSLFMax)),
		spv.OpGroupNonUniformBitwiseAnd: reduces(Core(spv.OpBitwiseAnd)),
		spv.OpGroupNonUniformBitwiseOr:  reduces(Core(spv.OpBitwiseOr)),
		spv.OpGroupNonUniformBitwiseXor: reduces(Core(spv.OpBitwiseXor)),
		spv.OpGroupNonUniformLogicalAnd: reduces(Core(spv.OpLogicalAnd)),
		spv.OpGroupNonUniformLogicalOr:  reduces(Core(spv.OpLogicalOr)),
		spv.OpGroupNonUniformLogicalXor: reduces(Core(spv.OpLogicalNotEqual)),
	}
}

func imageTable() map[spv.Op]*Operation {
	return map[spv.Op]*Operation{
		spv.OpImageSampleImplicitLod:         {Traits: Samples | Implicit},
		spv.OpImageSampleExplicitLod:         {Traits: Samples},
		spv.OpImageSampleDrefImplicitLod:     {Traits: Samples | Dref | Implicit},
		spv.OpImageSampleDrefExplicitLod:     {Traits: Samples | Dref},
		spv.OpImageSampleProjImplicitLod:     {Traits: Samples | Projects | Implicit},
		spv.OpImageSampleProjExplicitLod:     {Traits: Samples | Projects},
		spv.OpImageSampleProjDrefImplicitLod: {Traits: Samples | Projects | Dref | Implicit},
		spv.OpImageSampleProjDrefExplicitLod: {Traits: Samples | Projects | Dref},
		spv.OpImageFetch:                     {Traits: Fetches},
		spv.OpImageRead:                      {Traits: Fetches},
		spv.OpImageGather:                    {Traits: Gathers},
		spv.OpImageDrefGather:                {Traits: Gathers | Dref},

		spv.OpImageSparseSampleImplicitLod:     {Traits: Sparse | Samples | Implicit},
		spv.OpImageSparseSampleExplicitLod:     {Traits: Sparse | Samples},
		spv.OpImageSparseSampleDrefImplicitLod: {Traits: Sparse | Samples | Dref | Implicit},
		spv.OpImageSparseSampleDrefExplicitLod: {Traits: Sparse | Samples | Dref},
		spv.OpImageSparseFetch:                 {Traits: Sparse | Fetches},
		spv.OpImageSparseRead:                  {Traits: Sparse | Fetches},
		spv.OpImageSparseGather:                {Traits: Sparse | Gathers},
		spv.OpImageSparseDrefGather:            {Traits: Sparse | Gathers | Dref},
	}
}
