package oracle

import (
	"fmt"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// alternatives are the execution modes that say which primitives are drawn, and that no output of a run shows.
var alternatives = [][]spv.ExecutionMode{
	{spv.ExecutionModeTriangles, spv.ExecutionModeQuads, spv.ExecutionModeIsolines},
	{spv.ExecutionModeSpacingEqual, spv.ExecutionModeSpacingFractionalEven, spv.ExecutionModeSpacingFractionalOdd},
	{spv.ExecutionModeVertexOrderCw, spv.ExecutionModeVertexOrderCcw},
	{spv.ExecutionModeOutputPoints, spv.ExecutionModeOutputLineStrip, spv.ExecutionModeOutputTriangleStrip},
}

// otherTopology returns a symptom if the output has exchanged such a mode for another.
// To add a default, or to drop what the other tessellation stage may say, is no fault.
func otherTopology(input, output *ir.Module) *Symptom {
	for _, group := range alternatives {
		before, after := modesAmong(input, group), modesAmong(output, group)
		if len(before) == 1 && len(after) == 1 && before[0] != after[0] {
			return &Symptom{Kind: WrongResult, Detail: fmt.Sprintf("the execution mode %v has become %v", before[0], after[0])}
		}
	}
	return nil
}

func modesAmong(m *ir.Module, group []spv.ExecutionMode) (modes []spv.ExecutionMode) {
	for in := range m.Section(ir.Modes) {
		if in.Op() == spv.OpExecutionMode && slices.Contains(group, spv.ExecutionMode(in.Word(1))) {
			modes = append(modes, spv.ExecutionMode(in.Word(1)))
		}
	}
	return modes
}
