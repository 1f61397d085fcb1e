package testcase

import (
	"fmt"
	"math"
	"strings"

	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// VertexShader returns, as assembly for SPIR-V 1.0, the vertex shader that draws
// the triangle of [shaderio.Inputs] and feeds it to the given inputs of the next
// stage. It reads only the vertex index.
func VertexShader(inputs []shaderio.Varying, corners map[uint32][3][4]uint32) string {
	var names, notes, globals, body strings.Builder
	output := func(name string, v shaderio.Varying, values [3][4]uint32) {
		scalar := map[spv.Encoding]string{spv.Float: "%float", spv.Signed: "%int", spv.Unsigned: "%uint"}[v.Number.Encoding]
		fmt.Fprintf(&names, " %s", name)
		fmt.Fprintf(&globals, "%s_ptr = OpTypePointer Output %s%d\n%[1]s = OpVariable %[1]s_ptr Output\n", name, scalar, v.Count)
		var parts string
		for i := range v.Count {
			part := fmt.Sprintf("%s_%d", name, i)
			for corner := range values {
				fmt.Fprintf(&globals, "%s_%d = OpConstant %%uint1 %#x\n", part, corner, values[corner][int(v.Component)+i])
			}
			fmt.Fprintf(&globals, "%s_all = OpConstantComposite %%uint3 %[1]s_0 %[1]s_1 %[1]s_2\n", part)
			fmt.Fprintf(&body, "%s_bits = OpVectorExtractDynamic %%uint1 %[1]s_all %%corner\n", part)
			fmt.Fprintf(&body, "%s = OpBitcast %s1 %[1]s_bits\n", part, scalar)
			parts += " " + part
		}
		if v.Count > 1 {
			fmt.Fprintf(&body, "%s_value = OpCompositeConstruct %s%d%s\n", name, scalar, v.Count, parts)
			parts = " " + name + "_value"
		}
		fmt.Fprintf(&body, "OpStore %s%s\n", name, parts)
	}
	for _, scalar := range []string{"%float", "%int", "%uint"} {
		for count := 2; count <= 4; count++ {
			fmt.Fprintf(&globals, "%s%d = OpTypeVector %[1]s1 %[2]d\n", scalar, count)
		}
	}
	low, high, one := math.Float32bits(-1), math.Float32bits(3), math.Float32bits(1)
	output("%position", shaderio.Varying{Number: spv.Number{Encoding: spv.Float}, Count: 4},
		[3][4]uint32{{low, low, 0, one}, {high, low, 0, one}, {low, high, 0, one}})
	for i, v := range inputs {
		name := fmt.Sprintf("%%out%d", i)
		fmt.Fprintf(&notes, "OpDecorate %s Location %d\n", name, v.Location)
		if v.Component != 0 {
			fmt.Fprintf(&notes, "OpDecorate %s Component %d\n", name, v.Component)
		}
		output(name, v, corners[v.Location])
	}
	return `OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %index` + names.String() + `
OpDecorate %index BuiltIn VertexIndex
OpDecorate %position BuiltIn Position
` + notes.String() + `%void = OpTypeVoid
%function = OpTypeFunction %void
%float1 = OpTypeFloat 32
%int1 = OpTypeInt 32 1
%uint1 = OpTypeInt 32 0
%index_ptr = OpTypePointer Input %int1
%index = OpVariable %index_ptr Input
` + globals.String() + `%main = OpFunction %void None %function
%entry = OpLabel
%corner = OpLoad %int1 %index
` + body.String() + "OpReturn\nOpFunctionEnd\n"
}
