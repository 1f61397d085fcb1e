package reduce

import (
	"strings"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

func debugSites(b *base) []site {
	return b.where(func(in ir.Inst) bool {
		set := in.ExtSet()
		return in.In(ir.Debug) || in.IsDebug() || set != nil && strings.HasPrefix(set.InstName(in.Word(1)), "Debug")
	})
}

// isOftenRequired reports whether in is a decoration that most modules would be
// invalid without. Those are tried apart, so that the others can go in bulk.
func isOftenRequired(in ir.Inst) bool {
	kind := in.Word(1)
	if in.Op() == spv.OpMemberDecorate {
		kind = in.Word(2)
	}
	switch spv.Decoration(kind) {
	case spv.DecorationBlock, spv.DecorationBufferBlock, spv.DecorationOffset, spv.DecorationArrayStride,
		spv.DecorationMatrixStride, spv.DecorationColMajor, spv.DecorationRowMajor,
		spv.DecorationDescriptorSet, spv.DecorationBinding, spv.DecorationLocation, spv.DecorationBuiltIn:
		return true
	}
	return false
}

func decorationSites(b *base) []site {
	return b.where(func(in ir.Inst) bool { return in.In(ir.Annotations) && !isOftenRequired(in) })
}

func declarationSites(b *base) []site {
	return b.where(func(in ir.Inst) bool {
		return in.In(ir.Capabilities) || in.In(ir.Extensions) || in.In(ir.Annotations) && isOftenRequired(in) ||
			in.Is(spv.OpExecutionMode, spv.OpExecutionModeId, spv.OpTypeForwardPointer)
	})
}

func hasManyInvocations(in ir.Inst) bool {
	return in.Op() == spv.OpExecutionMode && spv.ExecutionMode(in.Word(1)) == spv.ExecutionModeLocalSize && max(in.Word(2), in.Word(3), in.Word(4)) > 1
}

func workgroupSites(b *base) []site { return b.where(hasManyInvocations) }

// runAlone leaves one invocation, which needs no index to stay clear of others.
func runAlone(_ *editor, s site) {
	s.in.Rewrite(ir.Raw(spv.OpExecutionMode, 0, 0, s.in.Word(0), s.in.Word(1), 1, 1, 1))
}
