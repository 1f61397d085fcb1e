package testcase

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/testcase/amber"
)

// Amber returns a self-contained AmberScript that runs m on inputs and expects what
// the interpreter allows. Without inputs it only has m compiled. If a driver's
// wrong outputs are given, the script fails on them even where Amber cannot state
// the allowed range. An error names what Amber cannot express.
func Amber(m *ir.Module, inputs *shaderio.Inputs, wrong *shaderio.Outputs) ([]byte, error) {
	f, err := shaderio.Reflect(m)
	if err != nil {
		return nil, err
	}
	if err := CheckDrawable(f); err != nil {
		return nil, err
	}
	if f.Stage < spv.ExecutionModelFragment || inputs != nil && (f.TracesRays || inputs.Entry != shaderio.Entry{} || inputs.FirstGroup != [3]int{}) {
		return nil, fmt.Errorf("this run of the %v stage", f.Stage)
	}
	w := amberWriter{face: f, wrong: wrong}
	if inputs == nil {
		if w.inputs, err = f.MakeInputs(0, shaderio.Settings{}); err != nil {
			return nil, err
		}
	} else {
		w.inputs = new(*inputs)
		w.inputs.Quads = nil // Amber has no scissors
		if w.want = interp.Run(m, w.inputs, interp.Options{MaxSteps: 16 * interp.DefaultMaxSteps}); w.want.Status != interp.OK {
			return nil, fmt.Errorf("a run that is not defined throughout (%s: %s)", w.want.Status, w.want.Reason)
		}
		if w.want.Uncertain {
			return nil, errors.New("a run that depends on the implementation's choices, and may be undefined for some")
		}
	}
	if len(w.inputs.Addresses) > 0 {
		return nil, errors.New("buffer addresses")
	}
	if err := cmp.Or(w.shaders(m), w.resources()); err != nil {
		return nil, err
	}
	w.run()
	return fmt.Appendf(nil, "%s\n%sEND\n\n%s\n%s", &w.declarations, &w.pipeline, &w.commands, &w.expectations), nil
}

var (
	uint32Number  = spv.Number{Encoding: spv.Unsigned, Width: 32}
	float32Number = spv.Number{Encoding: spv.Float, Width: 32}
)

type amberWriter struct {
	face   *shaderio.Interface
	inputs *shaderio.Inputs
	want   *interp.Result // nil if the shader is only compiled
	wrong  *shaderio.Outputs

	declarations, pipeline, commands, expectations section
}

type section struct{ strings.Builder }

func (s *section) line(format string, args ...any) { fmt.Fprintf(s, format+"\n", args...) }

func (w *amberWriter) shaders(m *ir.Module) error {
	entry, _ := shaderio.EntryPoint(m) // Reflect has found it
	text, err := spv.Disassemble(m.Flat(), spv.Style{NoHeader: true})
	if err != nil {
		return err
	}
	w.declarations.line("#!amber\n# Made by Refract. Run it with: amber -v %s FILE\n", vulkanFor(m.Version()))
	for _, need := range Needs(entry) {
		if request := amberRequest(need); request != "" {
			w.declarations.line("%s", request)
		}
	}
	stage := "compute"
	if w.face.Stage == spv.ExecutionModelGLCompute {
		w.pipeline.line("PIPELINE compute pipeline")
	} else {
		stage = "fragment"
		w.declarations.line("SHADER vertex triangle SPIRV-ASM TARGET_ENV spv1.0\n%sEND\n", VertexShader(w.face.Inputs, w.inputs.Varyings))
		w.pipeline.line("PIPELINE graphics pipeline\n  ATTACH triangle")
	}
	if bytes.Contains(text, []byte("\nEND")) || strings.ContainsAny(w.face.Entry, " \t\r\n#") {
		return errors.New("a string that Amber would read as a command")
	}
	w.declarations.line("SHADER %s shader SPIRV-ASM TARGET_ENV %s\n%sEND\n", stage, m.Version().Universal(), text)
	attach := "  ATTACH shader ENTRY_POINT " + w.face.Entry
	for _, c := range w.face.SpecConstants {
		if bits, given := w.inputs.SpecConstants[c.SpecID]; given {
			if c.Number.Width != 0 && c.Number.Width != 32 {
				return errors.New("a specialisation constant that is not of 32 bits")
			}
			attach += fmt.Sprintf(" SPECIALIZE %d AS uint32 %d", c.SpecID, uint32(bits))
		}
	}
	w.pipeline.line("%s", attach)
	return nil
}

// amberRequest returns the command that asks for one of [Needs], or a comment if Amber has none.
func amberRequest(need string) string {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(need, part) })
	}
	feature := func(extension, structure string) string {
		return fmt.Sprintf("DEVICE_EXTENSION VK_KHR_%s\nDEVICE_FEATURE %s.%s", extension, structure, need)
	}
	switch {
	case has("Vulkan "):
		return ""
	case has("VK_"):
		return "DEVICE_EXTENSION " + need
	case has("16BitAccess", "Constant16", "Output16"):
		return feature("16bit_storage", "Storage16BitFeatures")
	case has("8BitAccess", "Constant8"):
		return feature("8bit_storage", "Storage8BitFeatures")
	case has("shaderFloat16", "shaderInt8"):
		return feature("shader_float16_int8", "Float16Int8Features")
	case has("variablePointers"):
		return feature("variable_pointers", "VariablePointerFeatures")
	case has("shaderFloat64", "shaderInt64", "shaderInt16", "StoresAndAtomics", "shaderImageGather", "WithoutFormat", "sampleRate"):
		return "DEVICE_FEATURE " + need
	}
	return "# It also needs " + need + "."
}

var amberRoles = [...]string{
	shaderio.CombinedImageSampler: "combined_image_sampler", shaderio.SampledImage: "sampled_image", shaderio.StorageImage: "storage_image",
	shaderio.UniformTexelBuffer: "uniform_texel_buffer", shaderio.StorageTexelBuffer: "storage_texel_buffer",
	shaderio.UniformBuffer: "uniform", shaderio.StorageBuffer: "storage", shaderio.InputAttachment: "",
}

func (w *amberWriter) resources() error {
	if w.face.PushConstants != nil {
		w.buffer("push", w.inputs.PushConstants)
		w.pipeline.line("  BIND BUFFER push AS push_constant")
	}
	var names []string
	for i, r := range w.face.Resources {
		name := fmt.Sprintf("set%d_binding%d_%d", r.Slot.Set, r.Slot.Binding, r.Slot.Element)
		if r.Slot.Element > 0 && r.Kind != w.face.Resources[i-1].Kind {
			return fmt.Errorf("the array at %v: Amber cannot give only some of its images a sampler", r.Slot)
		}
		if err := w.resource(name, r); err != nil {
			return err
		}
		if names = append(names, name); i+1 < len(w.face.Resources) && w.face.Resources[i+1].Slot.Element > 0 {
			continue
		}
		kind, role := "BUFFER", " AS "+amberRoles[r.Kind]
		switch r.Kind {
		case shaderio.Sampler:
			kind, role = "SAMPLER", ""
		case shaderio.CombinedImageSampler:
			role += " SAMPLER " + name + "_sampler"
		}
		if len(names) > 1 {
			kind += "_ARRAY"
		}
		w.pipeline.line("  BIND %s %s%s DESCRIPTOR_SET %d BINDING %d", kind, strings.Join(names, " "), role, r.Slot.Set, r.Slot.Binding)
		names = nil
	}
	return nil
}

func (w *amberWriter) resource(name string, r shaderio.Resource) error {
	sampler := amberSampler(w.inputs.SamplerFor(r))
	switch r.Kind {
	case shaderio.Sampler:
		w.declarations.line("SAMPLER %s%s", name, sampler)
		return nil
	case shaderio.UniformBuffer, shaderio.StorageBuffer:
		unit := w.buffer(name, w.inputs.Buffers[r.Slot])
		w.expect(name, interp.Place{Kind: interp.Buffer, Slot: r.Slot}, unit, 1)
		return nil
	case shaderio.CombinedImageSampler:
		w.declarations.line("SAMPLER %s_sampler%s", name, sampler)
	}
	image := w.inputs.Images[r.Slot]
	unit, format := shaderio.TexelOf(image.Format).Number, amber.FormatName(image.Format)
	if image.Depth {
		format = "D32_SFLOAT"
	}
	shape := map[spv.Dim]string{
		spv.Dim1D:     "IMAGE %s FORMAT %s DIM_1D WIDTH %[3]d",
		spv.Dim2D:     "IMAGE %s FORMAT %s DIM_2D WIDTH %[3]d HEIGHT %d",
		spv.Dim3D:     "IMAGE %s FORMAT %s DIM_3D WIDTH %[3]d HEIGHT %d DEPTH %d",
		spv.DimBuffer: "BUFFER %[1]s DATA_TYPE %s",
	}[image.Dim]
	if shape == "" || image.Arrayed || image.Multisampled || image.Levels > 1 || len(image.Texels) == 0 || shaderio.TexelOf(image.Format).IsPacked() {
		return fmt.Errorf("the image at %v: Amber has no cubes, layers, levels, packed formats or input attachments", r.Slot)
	}
	w.data(fmt.Sprintf(shape, name, format, image.Size[0], image.Size[1], image.Size[2]), image.Texels, unit)
	w.expect(name, interp.Place{Kind: interp.Image, Slot: r.Slot}, unit, shaderio.TexelOf(image.Format).Channels)
	return nil
}

// buffer declares raw memory, and returns the type that it is declared in.
func (w *amberWriter) buffer(name string, data shaderio.Bytes) spv.Number {
	unit := uint32Number
	if len(data)%4 != 0 {
		unit.Width = 8
	}
	w.data(fmt.Sprintf("BUFFER %s DATA_TYPE uint%d", name, unit.Width), data, unit)
	return unit
}

const valuesPerLine = 8

func (w *amberWriter) data(head string, data shaderio.Bytes, unit spv.Number) {
	w.declarations.line("%s DATA", head)
	for line := range slices.Chunk(data, valuesPerLine*int(unit.Width)/8) {
		w.declarations.line(" %s", formatValues(line, unit))
	}
	w.declarations.line("END")
}

func formatValues(data shaderio.Bytes, unit spv.Number) (text string) {
	for offset := 0; offset < len(data); offset += int(unit.Width) / 8 {
		switch bits := data.Get(offset, unit); unit.Encoding {
		case spv.Float:
			text += " " + formatFloat(shaderio.FloatValue(bits, unit.Width))
		case spv.Signed:
			text += fmt.Sprint(" ", int64(bits<<(64-unit.Width))>>(64-unit.Width))
		default:
			text += fmt.Sprint(" ", bits)
		}
	}
	return text
}

// formatFloat always has a point, by which Amber knows a float.
func formatFloat(x float64) string {
	text := strconv.FormatFloat(x, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func (w *amberWriter) run() {
	// With no expectations, no workgroup and no pixel is run.
	groups, corners := [3]int{}, "0 0 0"
	if w.want != nil {
		groups, corners = w.inputs.Groups, "0 2 1" // Amber's front face is counter-clockwise
	}
	if w.face.Stage == spv.ExecutionModelGLCompute {
		w.commands.line("RUN pipeline %d %d %d", groups[0], groups[1], groups[2])
		return
	}
	w.declarations.line("BUFFER corners DATA_TYPE uint32 DATA %s END", corners)
	w.pipeline.line("  VERTEX_DATA corners LOCATION 0\n  INDEX_DATA corners\n  FRAMEBUFFER_SIZE %d %d", w.inputs.Frame[0], w.inputs.Frame[1])
	numbers := map[uint32]spv.Number{0: float32Number}
	for _, v := range w.face.Outputs {
		numbers[v.Location] = v.Number
	}
	for location := range slices.Max(slices.Collect(maps.Keys(numbers))) + 1 { // Amber allows no gaps
		name, unit := fmt.Sprint("color", location), cmp.Or(numbers[location], float32Number)
		w.declarations.line("BUFFER %s FORMAT %s", name, amber.FormatName(shaderio.WideFormat(unit)))
		w.pipeline.line("  BIND BUFFER %s AS color LOCATION %d", name, location)
		w.expect(name, interp.Place{Kind: interp.Color, Location: location}, unit, 4)
	}
	w.commands.line("CLEAR pipeline\nRUN pipeline DRAW_ARRAY AS TRIANGLE_LIST INDEXED START_IDX 0 COUNT 3")
}
