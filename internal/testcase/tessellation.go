package testcase

import (
	"fmt"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// OtherTessellationShader returns, as assembly for SPIR-V 1.0, an empty shader of
// the tessellation stage that entry is not. It declares the modes that entry leaves
// open, and, if it comes first, outputs for entry's inputs.
func OtherTessellationShader(entry ir.EntryPoint, inputs []shaderio.Varying) string {
	declared := map[spv.ExecutionMode]bool{}
	for in := range entry.Module().Section(ir.Modes) {
		if in.Op() == spv.OpExecutionMode && in.Arg(0) == entry.Main().ID() {
			declared[spv.ExecutionMode(in.Word(1))] = true
		}
	}
	var modes string
	for _, choices := range [][]spv.ExecutionMode{
		{spv.ExecutionModeTriangles, spv.ExecutionModeQuads, spv.ExecutionModeIsolines},
		{spv.ExecutionModeSpacingEqual, spv.ExecutionModeSpacingFractionalEven, spv.ExecutionModeSpacingFractionalOdd},
		{spv.ExecutionModeVertexOrderCcw, spv.ExecutionModeVertexOrderCw},
	} {
		if !slices.ContainsFunc(choices, func(mode spv.ExecutionMode) bool { return declared[mode] }) {
			modes += fmt.Sprintf("OpExecutionMode %%main %v\n", choices[0])
		}
	}
	if !declared[spv.ExecutionModeOutputVertices] {
		modes += "OpExecutionMode %main OutputVertices 3\n"
	}
	stage := spv.ExecutionModelTessellationControl
	if entry.Model() == stage {
		stage, inputs = spv.ExecutionModelTessellationEvaluation, nil
	}
	var s stageText
	for i, v := range inputs {
		name, typ := fmt.Sprintf("%%out%d", i), typeName(v)
		if s.locate(name, v); v.Patch {
			s.notes.line("OpDecorate %s Patch", name)
		} else {
			s.globals.line("%s_all = OpTypeArray %s %%three", name, typ)
			typ = name + "_all"
		}
		s.output(name, typ)
	}
	return s.module("Tessellation", stage, modes)
}
