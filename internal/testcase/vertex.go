package testcase

import (
	"fmt"
	"math"
	"slices"

	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// CheckDrawable names what keeps a shader out of the pipelines that Refract builds.
func CheckDrawable(f *shaderio.Interface) error {
	if f.Stage > spv.ExecutionModelGLCompute {
		return fmt.Errorf("the %v stage", f.Stage)
	}
	for _, v := range slices.Concat(f.Inputs, f.Outputs) {
		if v.Number.Width != 32 {
			return fmt.Errorf("the stage input or output at location %d, which is not 32 bits wide", v.Location)
		}
	}
	return nil
}

// VertexShader returns, as assembly for SPIR-V 1.0, the vertex shader that draws
// the triangle of [shaderio.Inputs] and feeds it to the given inputs of the next
// stage. It reads only the vertex index.
func VertexShader(inputs []shaderio.Varying, corners map[uint32][3][4]uint32) string {
	s := stageText{variables: " %index"}
	s.notes.line("OpDecorate %%index BuiltIn VertexIndex\nOpDecorate %%position BuiltIn Position\nOpDecorate %%size BuiltIn PointSize")
	s.globals.line("%%index_pointer = OpTypePointer Input %%int1\n%%index = OpVariable %%index_pointer Input")
	s.body.line("%%corner = OpLoad %%int1 %%index")
	low, high, one := math.Float32bits(-1), math.Float32bits(3), math.Float32bits(1)
	s.emit("%position", shaderio.Varying{Number: float32Number, Count: 4}, [3][4]uint32{{low, low, 0, one}, {high, low, 0, one}, {low, high, 0, one}})
	s.emit("%size", shaderio.Varying{Number: float32Number, Count: 1}, [3][4]uint32{{one}, {one}, {one}})
	for i, v := range inputs {
		name := fmt.Sprintf("%%out%d", i)
		s.locate(name, v)
		s.emit(name, v, corners[v.Location])
	}
	return s.module("Shader", spv.ExecutionModelVertex, "")
}

// A stageText is the assembly of a shader that keeps company with the one under test.
type stageText struct {
	variables            string
	notes, globals, body section
}

func typeName(v shaderio.Varying) string {
	return fmt.Sprint(map[spv.Encoding]string{spv.Float: "%float", spv.Signed: "%int", spv.Unsigned: "%uint"}[v.Number.Encoding], v.Count)
}

func (s *stageText) locate(name string, v shaderio.Varying) {
	s.notes.line("OpDecorate %s Location %d", name, v.Location)
	if v.Component != 0 {
		s.notes.line("OpDecorate %s Component %d", name, v.Component)
	}
}

func (s *stageText) output(name, typ string) {
	s.variables += " " + name
	s.globals.line("%s_pointer = OpTypePointer Output %s\n%[1]s = OpVariable %[1]s_pointer Output", name, typ)
}

// emit adds an output that takes its bits from the corner's row of values.
func (s *stageText) emit(name string, v shaderio.Varying, values [3][4]uint32) {
	s.output(name, typeName(v))
	var parts string
	for i := range v.Count {
		part := fmt.Sprintf("%s_%d", name, i)
		for corner := range values {
			s.globals.line("%s_%d = OpConstant %%uint1 %#x", part, corner, values[corner][int(v.Component)+i])
		}
		s.globals.line("%s_all = OpConstantComposite %%uint3 %[1]s_0 %[1]s_1 %[1]s_2", part)
		s.body.line("%s_bits = OpVectorExtractDynamic %%uint1 %[1]s_all %%corner", part)
		s.body.line("%s = OpBitcast %s %[1]s_bits", part, typeName(shaderio.Varying{Number: v.Number, Count: 1}))
		parts += " " + part
	}
	if v.Count > 1 {
		s.body.line("%s_value = OpCompositeConstruct %s%s", name, typeName(v), parts)
		parts = " " + name + "_value"
	}
	s.body.line("OpStore %s%s", name, parts)
}

func (s *stageText) module(capability string, stage spv.ExecutionModel, modes string) string {
	var text section
	text.line("OpCapability %s\nOpMemoryModel Logical GLSL450\nOpEntryPoint %v %%main \"main\"%s", capability, stage, s.variables)
	text.line("%s%s%%void = OpTypeVoid\n%%function = OpTypeFunction %%void", modes, &s.notes)
	text.line("%%float1 = OpTypeFloat 32\n%%int1 = OpTypeInt 32 1\n%%uint1 = OpTypeInt 32 0\n%%three = OpConstant %%uint1 3")
	for _, scalar := range []string{"%float", "%int", "%uint"} {
		for count := 2; count <= 4; count++ {
			text.line("%s%d = OpTypeVector %[1]s1 %[2]d", scalar, count)
		}
	}
	text.line("%s%%main = OpFunction %%void None %%function\n%%entry = OpLabel\n%sOpReturn\nOpFunctionEnd", &s.globals, &s.body)
	return text.String()
}
