package testcase

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

var (
	uint32Number  = spv.Number{Encoding: spv.Unsigned, Width: 32}
	float32Number = spv.Number{Encoding: spv.Float, Width: 32}
)

// A section is some lines of text.
type section struct{ strings.Builder }

func (s *section) line(format string, args ...any) { fmt.Fprintf(s, format+"\n", args...) }

// words gives the bits of an output in each row.
type words func(row, word int) uint32

// triangleShader returns the vertex shader that draws the triangle of [shaderio.Inputs].
func triangleShader(inputs []shaderio.Varying, corners map[uint32][3][4]uint32) Companion {
	s := newStageText(spv.ExecutionModelVertex, 3)
	positions := [3][4]float32{{-1, -1, 0, 1}, {3, -1, 0, 1}, {-1, 3, 0, 1}}
	s.builtIn(spv.BuiltInPosition, 4, func(row, word int) uint32 { return math.Float32bits(positions[row][word]) })
	for _, v := range inputs {
		s.located(v, func(row, word int) uint32 { return corners[v.Location][row][word] })
	}
	return s.finish("")
}

// emptyShader returns a fragment, mesh or ray generation shader that does nothing.
func emptyShader(stage spv.ExecutionModel) Companion {
	s, modes := newStageText(stage, 1), []string{}
	switch stage {
	case spv.ExecutionModelFragment:
		modes = []string{"OriginUpperLeft"}
	case spv.ExecutionModelMeshEXT:
		s.require("MeshShadingEXT", "SPV_EXT_mesh_shader")
		modes = []string{"LocalSize 1 1 1", "OutputVertices 1", "OutputPrimitivesEXT 1", "OutputTrianglesEXT"}
	default:
		s.require("RayTracingKHR", "SPV_KHR_ray_tracing")
	}
	var text section
	for _, mode := range modes {
		text.line("OpExecutionMode %%main %s", mode)
	}
	return s.finish(text.String())
}

// A stageText is the assembly of a shader that only hands on constants: for each
// vertex, or each invocation of a control shader, those of its own row.
type stageText struct {
	stage                    spv.ExecutionModel
	rows                     int
	capabilities, extensions []string
	variables                []string
	declared                 map[string]bool
	notes, globals, body     section
}

func newStageText(stage spv.ExecutionModel, rows int) *stageText {
	s := &stageText{stage: stage, rows: rows, capabilities: []string{"Shader"}, declared: map[string]bool{}}
	index := spv.BuiltInVertexIndex
	switch stage {
	case spv.ExecutionModelVertex:
	case spv.ExecutionModelTessellationControl:
		index = spv.BuiltInInvocationId
		s.require("Tessellation", "")
	case spv.ExecutionModelTessellationEvaluation:
		s.require("Tessellation", "")
		return s
	default:
		return s
	}
	word := s.numberType(uint32Number, 1)
	s.notes.line("OpDecorate %s BuiltIn %v", s.variable("Input", word), index)
	s.body.line("%%row = OpLoad %s %s", word, s.variables[0])
	for row := 1; row < rows; row++ {
		s.body.line("%%is%d = OpIEqual %s %%row %s", row, s.declare("%bool", "OpTypeBool"), s.constant(uint32(row)))
	}
	return s
}

func (s *stageText) require(capability, extension string) {
	if !slices.Contains(s.capabilities, capability) {
		if s.capabilities = append(s.capabilities, capability); extension != "" {
			s.extensions = append(s.extensions, extension)
		}
	}
}

// declare adds a type or a constant, unless the name is taken, and returns the name.
func (s *stageText) declare(name, format string, args ...any) string {
	if !s.declared[name] {
		s.declared[name] = true
		s.globals.line("%s = %s", name, fmt.Sprintf(format, args...))
	}
	return name
}

func (s *stageText) numberType(n spv.Number, count int) string {
	name := fmt.Sprint(map[spv.Encoding]string{spv.Float: "%f", spv.Signed: "%i", spv.Unsigned: "%u"}[n.Encoding],
		n.Width)
	switch {
	case count > 1:
		return s.declare(fmt.Sprint(name, "x", count), "OpTypeVector %s %d", s.numberType(n, 1), count)
	case n.Encoding == spv.Float:
		return s.declare(name, "OpTypeFloat %d", n.Width)
	case n.Encoding == spv.Signed:
		return s.declare(name, "OpTypeInt %d 1", n.Width)
	}
	return s.declare(name, "OpTypeInt %d 0", n.Width)
}

func (s *stageText) arrayType(element string, length int) string {
	return s.declare(fmt.Sprint(element, "_times", length), "OpTypeArray %s %s", element, s.constant(uint32(length)))
}

func (s *stageText) pointerType(storage, pointee string) string {
	return s.declare(pointee+"_"+storage, "OpTypePointer %s %s", storage, pointee)
}

func (s *stageText) constant(bits uint32) string {
	return s.declare(fmt.Sprintf("%%bits%x", bits), "OpConstant %s %#x", s.numberType(uint32Number, 1), bits)
}

func (s *stageText) variable(storage, typ string) string {
	name := fmt.Sprintf("%%variable%d", len(s.variables))
	s.variables = append(s.variables, s.declare(name, "OpVariable %s %s", s.pointerType(storage, typ), storage))
	return name
}

// emit adds an instruction to the body, and returns its result.
func (s *stageText) emit(op, typ string, operands ...string) string {
	name := fmt.Sprintf("%%value%d", s.body.Len())
	s.body.line("%s = %s %s %s", name, op, typ, strings.Join(operands, " "))
	return name
}

// scalars returns v's numbers in this invocation's row, widened to 32 bits.
func (s *stageText) scalars(v shaderio.Varying, bits words) (all []string) {
	word, wide := s.numberType(uint32Number, 1), spv.Number{Encoding: v.Number.Encoding, Width: 32}
	for i := range v.Count {
		at := func(row int) string { return s.constant(widen(v.Number, bits(row, v.Word(i)))) }
		value := at(0)
		for row := 1; row < s.rows && !v.Patch; row++ {
			if at(row) != at(0) {
				value = s.emit("OpSelect", word, fmt.Sprintf("%%is%d", row), at(row), value)
			}
		}
		if wide != uint32Number {
			value = s.emit("OpBitcast", s.numberType(wide, 1), value)
		}
		all = append(all, value)
	}
	return all
}

// widen returns the number of 32 bits that equals one of 16 or 32.
func widen(n spv.Number, word uint32) uint32 {
	bits := uint64(word) & (1<<n.Width - 1)
	switch {
	case n.Width == 32:
		return word
	case n.Encoding == spv.Float:
		return math.Float32bits(float32(shaderio.FloatValue(bits, n.Width)))
	case n.Encoding == spv.Signed:
		return uint32(n.Int(bits))
	}
	return uint32(bits)
}

// located adds an output at the location of the next stage's input v.
func (s *stageText) located(v shaderio.Varying, bits words) {
	scalars, typ := s.scalars(v, bits), s.numberType(v.Number, v.Count)
	value := scalars[0]
	if v.Count > 1 {
		value = s.emit("OpCompositeConstruct",
			s.numberType(spv.Number{Encoding: v.Number.Encoding, Width: 32}, v.Count), scalars...)
	}
	if v.Number.Width == 16 {
		s.require("StorageInputOutput16", "SPV_KHR_16bit_storage")
		convert := map[spv.Encoding]string{
			spv.Float: "OpFConvert", spv.Signed: "OpSConvert", spv.Unsigned: "OpUConvert",
		}
		value = s.emit(convert[v.Number.Encoding], typ, value)
	}
	output := s.output(typ, value, v.Patch)
	if s.notes.line("OpDecorate %s Location %d", output, v.Location); v.Component != 0 {
		s.notes.line("OpDecorate %s Component %d", output, v.Component)
	}
}

// builtIn adds a built-in output of so many floats.
func (s *stageText) builtIn(b spv.BuiltIn, count int, bits words) {
	if c, isNeeded := capabilityFor(s.stage, b); isNeeded {
		s.require(c.String(), "")
	}
	v := shaderio.Varying{Number: float32Number, Count: count, Patch: !shaderio.IsPerVertex(b)}
	scalars, typ := s.scalars(v, bits), s.numberType(float32Number, 1)
	value := scalars[0]
	if b != spv.BuiltInPointSize {
		if typ = s.arrayType(typ, count); b == spv.BuiltInPosition {
			typ = s.numberType(float32Number, count)
		}
		value = s.emit("OpCompositeConstruct", typ, scalars...)
	}
	s.notes.line("OpDecorate %s BuiltIn %v", s.output(typ, value, v.Patch), b)
}

// output declares a variable and stores a value in it. A control shader has one for each invocation.
func (s *stageText) output(typ, value string, isPatch bool) (variable string) {
	if s.stage == spv.ExecutionModelTessellationControl && !isPatch {
		variable = s.variable("Output", s.arrayType(typ, s.rows))
		s.body.line("OpStore %s %s", s.emit("OpAccessChain", s.pointerType("Output", typ), variable, "%row"), value)
		return variable
	}
	if variable = s.variable("Output", typ); isPatch {
		s.notes.line("OpDecorate %s Patch", variable)
	}
	s.body.line("OpStore %s %s", variable, value)
	return variable
}

func (s *stageText) finish(modes string) Companion {
	var text section
	for _, capability := range s.capabilities {
		text.line("OpCapability %s", capability)
	}
	for _, extension := range s.extensions {
		text.line("OpExtension %q", extension)
	}
	text.line("OpMemoryModel Logical GLSL450\nOpEntryPoint %v %%main \"main\" %s", s.stage,
		strings.Join(s.variables, " "))
	text.line("%s%s%%void = OpTypeVoid\n%%function = OpTypeFunction %%void\n%s", modes, &s.notes, &s.globals)
	text.line("%%main = OpFunction %%void None %%function\n%%entry = OpLabel\n%sOpReturn\nOpFunctionEnd", &s.body)
	version := spv.V1_0
	if s.stage > spv.ExecutionModelGLCompute {
		version = spv.V1_4
	}
	m, err := spv.Assemble(text.String(), version)
	if err != nil {
		panic(err) // the text is Refract's own
	}
	return Companion{s.stage, m, "main"}
}
