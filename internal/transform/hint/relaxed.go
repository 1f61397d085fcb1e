package hint

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// Relaxed lowers the precision of an operation that never runs.
type Relaxed struct {
	Result ir.ID `wire:"1,result_id"`
}

func (t Relaxed) Check(s *transform.State) error {
	return cmp.Or(
		transform.Require(s.Facts.InDeadBlock(s.Def(t.Result)), "%v is not in a dead block", t.Result),
		decorable(s, t.Result, spv.DecorationRelaxedPrecision, isNumeric))
}

func isNumeric(op spv.Op) bool {
	switch op {
	case spv.OpConvertPtrToU, spv.OpSatConvertSToU, spv.OpSatConvertUToS,
		spv.OpVectorExtractDynamic, spv.OpVectorInsertDynamic, spv.OpVectorShuffle, spv.OpTranspose:
		return true
	}
	within := func(first, last spv.Op) bool { return first <= op && op <= last }
	return within(spv.OpConvertFToU, spv.OpFConvert) || within(spv.OpSNegate, spv.OpSMulExtended) ||
		within(spv.OpShiftRightLogical, spv.OpBitCount) || within(spv.OpAtomicLoad, spv.OpAtomicXor)
}

func (t Relaxed) Apply(s *transform.State) { s.Decorate(t.Result, spv.DecorationRelaxedPrecision) }
