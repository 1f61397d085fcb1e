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
	r, err := newScriptRun(m, inputs)
	if err != nil {
		return nil, err
	}
	w := amberWriter{scriptRun: r, wrong: wrong}
	if err := w.check(); err != nil {
		return nil, err
	}
	if err := cmp.Or(w.shaders(), w.resources()); err != nil {
		return nil, err
	}
	w.run()
	return fmt.Appendf(nil, "%s\n%sEND\n\n%s\n%s", &w.declarations, &w.pipeline, &w.commands, &w.expectations), nil
}

// A scriptRun is the pipeline that a script sets up, with the result that it may expect.
type scriptRun struct {
	*Harness
	want *interp.Result // nil if the shader is only compiled
}

func newScriptRun(m *ir.Module, inputs *shaderio.Inputs) (r scriptRun, err error) {
	if inputs != nil {
		inputs = new(*inputs)
		inputs.Quads = nil // scripts have no scissors
		r.want = interp.Run(m, inputs, interp.Options{MaxSteps: 16 * interp.DefaultMaxSteps})
		if r.want.Status != interp.OK {
			return r, fmt.Errorf("a run that is not defined throughout (%s: %s)", r.want.Status, r.want.Reason)
		}
		if r.want.Uncertain {
			return r, errors.New("a run that depends on the implementation's choices, and may be undefined for some")
		}
	}
	r.Harness, err = NewHarness(m, inputs)
	return r, err
}

type amberWriter struct {
	scriptRun
	wrong *shaderio.Outputs

	declarations, pipeline, commands, expectations section
}

// check names what a driver can be given, but Amber cannot.
func (w *amberWriter) check() error {
	switch c := w.Capture; {
	case w.Face.Stage > spv.ExecutionModelGLCompute, w.Face.TracesRays:
		return errors.New("a mesh, task or ray stage, or a ray query")
	case w.NotRun != "":
		return errors.New("a run that no driver can be given: " + w.NotRun)
	case w.Runs && len(w.Inputs.Addresses) > 0:
		return errors.New("buffer addresses")
	case w.Runs && w.Inputs.FirstGroup != [3]int{}:
		return errors.New("a dispatch that does not start at the first workgroup")
	case w.Runs && w.Subject.Has(spv.CapabilityFragmentBarycentricKHR):
		return errors.New("barycentric coordinates, as Amber's front face has its corners the other way round")
	case c != nil && c.Stage == spv.ExecutionModelGeometry && c.PerInvocation != c.Records:
		return errors.New("a geometry shader of several invocations")
	}
	return nil
}

func (w *amberWriter) shaders() error {
	w.declarations.line("#!amber\n# Made by Refract. Run it with: amber -v %s FILE\n", vulkanFor(w.Subject.Version()))
	for _, need := range Needs(w.Entry) {
		if request := amberRequest(need); request != "" {
			w.declarations.line("%s", request)
		}
	}
	kind, companions := "graphics", w.Companions
	if w.Face.Stage == spv.ExecutionModelGLCompute {
		kind = "compute"
	} else if w.Face.Stage != spv.ExecutionModelFragment {
		companions = append(companions, emptyShader(spv.ExecutionModelFragment))
	}
	w.pipeline.line("PIPELINE %s pipeline", kind)
	for _, c := range companions {
		if err := w.shader(amber.StageName(c.Stage)+"_shader", c, ""); err != nil {
			return err
		}
	}
	var constants string
	for _, c := range w.Face.SpecConstants {
		if bits, given := w.Inputs.SpecConstants[c.SpecID]; given {
			if c.Number.Width != 0 && c.Number.Width != 32 {
				return errors.New("a specialisation constant that is not of 32 bits")
			}
			constants += fmt.Sprintf(" SPECIALIZE %d AS uint32 %d", c.SpecID, uint32(bits))
		}
	}
	if w.Capture != nil {
		w.declarations.line("# The last two functions of this shader copy its outputs to the buffer called outputs.")
	}
	return w.shader("shader", Companion{w.Face.Stage, w.Subject.Flat(), w.Face.Entry}, constants)
}

func (w *amberWriter) shader(name string, s Companion, options string) error {
	text, err := spv.Disassemble(s.Module, spv.Style{NoHeader: true})
	if err != nil {
		return err
	}
	if bytes.Contains(text, []byte("\nEND")) || strings.ContainsAny(s.Entry, " \t\r\n#") {
		return errors.New("a string that Amber would read as a command")
	}
	w.declarations.line("SHADER %s %s SPIRV-ASM TARGET_ENV %s\n%sEND\n", amber.StageName(s.Stage), name,
		s.Module.Version.Universal(), text)
	w.pipeline.line("  ATTACH %s ENTRY_POINT %s%s", name, s.Entry, options)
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
	case has("shaderFloat64", "shaderInt64", "shaderInt16", "StoresAndAtomics", "shaderImageGather", "WithoutFormat",
		"sampleRate", "geometryShader", "tessellationShader", "PointSize", "Distance", "shaderResource"):
		return "DEVICE_FEATURE " + need
	}
	return "# It also needs " + need + "."
}

var amberRoles = [...]string{
	shaderio.CombinedImageSampler: "combined_image_sampler", shaderio.SampledImage: "sampled_image",
	shaderio.StorageImage:       "storage_image",
	shaderio.UniformTexelBuffer: "uniform_texel_buffer", shaderio.StorageTexelBuffer: "storage_texel_buffer",
	shaderio.UniformBuffer: "uniform", shaderio.StorageBuffer: "storage", shaderio.InputAttachment: "",
}

func (w *amberWriter) resources() error {
	if w.Face.PushConstants != nil {
		w.buffer("push", w.Inputs.PushConstants)
		w.pipeline.line("  BIND BUFFER push AS push_constant")
	}
	var names []string
	for i, r := range w.Face.Resources {
		name := fmt.Sprintf("set%d_binding%d_%d", r.Slot.Set, r.Slot.Binding, r.Slot.Element)
		if r.Slot.Element > 0 && r.Kind != w.Face.Resources[i-1].Kind {
			return fmt.Errorf("the array at %v: Amber cannot give only some of its images a sampler", r.Slot)
		}
		if err := w.resource(name, r); err != nil {
			return err
		}
		if names = append(names, name); i+1 < len(w.Face.Resources) && w.Face.Resources[i+1].Slot.Element > 0 {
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
		w.pipeline.line("  BIND %s %s%s DESCRIPTOR_SET %d BINDING %d", kind, strings.Join(names, " "), role, r.Slot.Set,
			r.Slot.Binding)
		names = nil
	}
	return nil
}

func (w *amberWriter) resource(name string, r shaderio.Resource) error {
	switch r.Kind {
	case shaderio.Sampler:
		return w.sampler(name, w.Inputs.SamplerFor(r))
	case shaderio.UniformBuffer, shaderio.StorageBuffer:
		unit := w.buffer(name, w.Inputs.Buffers[r.Slot])
		w.expect(amberBuffer{name, unit, 1, 0}, interp.Place{Kind: interp.Buffer, Slot: r.Slot})
		return nil
	case shaderio.CombinedImageSampler:
		if err := w.sampler(name+"_sampler", w.Inputs.SamplerFor(r)); err != nil {
			return err
		}
	}
	image := w.Inputs.Images[r.Slot]
	texel, format := shaderio.TexelOf(image.Format), amber.FormatName(image.Format)
	if texel.IsPacked() { // Amber takes each as one integer
		texel = shaderio.Texel{Channels: 1, Number: uint32Number}
	}
	if image.Depth {
		format = "D32_SFLOAT"
	}
	shape := map[spv.Dim]string{
		spv.Dim1D:     "IMAGE %s FORMAT %s DIM_1D WIDTH %[3]d",
		spv.Dim2D:     "IMAGE %s FORMAT %s DIM_2D WIDTH %[3]d HEIGHT %d",
		spv.Dim3D:     "IMAGE %s FORMAT %s DIM_3D WIDTH %[3]d HEIGHT %d DEPTH %d",
		spv.DimBuffer: "BUFFER %[1]s DATA_TYPE %s",
	}[image.Dim]
	if !w.Runs && image.Levels > 1 { // any image will do
		image.Texels, image.Levels = image.Texels[:image.Planes()[0].Bytes], 1
	}
	if shape == "" || image.Arrayed || len(image.Planes()) > 1 || len(image.Texels) == 0 {
		return fmt.Errorf("the image at %v: Amber cannot fill cubes, layers, levels, samples or input attachments",
			r.Slot)
	}
	w.data(fmt.Sprintf(shape, name, format, image.Size[0], image.Size[1], image.Size[2]), image.Texels, texel.Number)
	w.expect(amberBuffer{name, texel.Number, texel.Channels, 0}, interp.Place{Kind: interp.Image, Slot: r.Slot})
	return nil
}

func (w *amberWriter) sampler(name string, s shaderio.SamplerState) error {
	// With one level, the level of detail only picks one of the two filters.
	if w.Runs && s.LodBias != 0 && s.Mag != s.Min {
		return errors.New("a sampler with a bias")
	}
	w.declarations.line("SAMPLER %s %s", name, amber.SamplerOptions(s))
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
	switch w.Face.Stage {
	case spv.ExecutionModelGLCompute:
		var groups [3]int // with no expectations, no workgroup is run
		if w.Runs {
			groups = w.Inputs.Groups
		}
		w.commands.line("RUN pipeline %d %d %d", groups[0], groups[1], groups[2])
	case spv.ExecutionModelFragment:
		w.drawFrame()
	default:
		w.drawVertices()
	}
	if c := w.Capture; c != nil {
		w.declarations.line("BUFFER outputs DATA_TYPE uint32 SIZE %d FILL 0", c.Bytes()/4)
		w.pipeline.line("  BIND BUFFER outputs AS storage DESCRIPTOR_SET %d BINDING %d", c.Slot.Set, c.Slot.Binding)
		w.expectCaptured(c)
	}
}

func (w *amberWriter) drawFrame() {
	corners := "0 0 0" // with no expectations, no pixel is run
	if w.Runs {
		corners = "0 2 1" // Amber's front face is counter-clockwise
	}
	w.declarations.line("BUFFER corners DATA_TYPE uint32 DATA %s END", corners)
	w.pipeline.line("  VERTEX_DATA corners LOCATION 0\n  INDEX_DATA corners\n  FRAMEBUFFER_SIZE %d %d",
		w.Inputs.Frame[0], w.Inputs.Frame[1])
	numbers := map[uint32]spv.Number{0: float32Number}
	for _, v := range w.Face.Outputs {
		numbers[v.Location] = spv.Number{Encoding: v.Number.Encoding, Width: 32}
	}
	for location := range slices.Max(slices.Collect(maps.Keys(numbers))) + 1 { // Amber allows no gaps
		name, unit := fmt.Sprint("color", location), cmp.Or(numbers[location], float32Number)
		w.declarations.line("BUFFER %s FORMAT %s", name, amber.FormatName(shaderio.WideFormat(unit)))
		w.pipeline.line("  BIND BUFFER %s AS color LOCATION %d", name, location)
		w.expect(amberBuffer{name, unit, 4, 0}, interp.Place{Kind: interp.Color, Location: location})
	}
	w.commands.line("CLEAR pipeline\nRUN pipeline DRAW_ARRAY AS TRIANGLE_LIST INDEXED START_IDX 0 COUNT 3")
}

var amberTopologies = map[Topology]string{
	PointList: "POINT_LIST", LineList: "LINE_LIST", LineStrip: "LINE_STRIP", TriangleList: "TRIANGLE_LIST",
	LineListWithAdjacency: "LINE_LIST_WITH_ADJACENCY", TriangleListWithAdjacency: "TRIANGLE_LIST_WITH_ADJACENCY",
	PatchList: "PATCH_LIST",
}

func (w *amberWriter) drawVertices() {
	first, instance, count := 0, 0, w.Vertices
	if w.Face.Stage == spv.ExecutionModelVertex {
		first, instance = w.Inputs.FirstVertex, w.Inputs.Instance
	}
	for _, location := range w.Locations() {
		name := fmt.Sprint("attribute", location)
		rows, number := w.Attribute(location)
		w.data(fmt.Sprintf("BUFFER %s DATA_TYPE %s", name, amber.FormatName(shaderio.WideFormat(number))), rows, number)
		w.pipeline.line("  VERTEX_DATA %s LOCATION %d", name, location)
	}
	if w.Locations() == nil { // Amber draws nothing without vertex data
		w.declarations.line("BUFFER unused DATA_TYPE uint32 SIZE %d FILL 0", first+count)
		w.pipeline.line("  VERTEX_DATA unused LOCATION 0")
	}
	if w.pipeline.line("  FRAMEBUFFER_SIZE 2 2"); w.Topology == PatchList {
		w.pipeline.line("  PATCH_CONTROL_POINTS %d", count)
	}
	if !w.Runs {
		count = 1 // the fewest that Amber takes
	}
	w.commands.line("RUN pipeline DRAW_ARRAY AS %s START_IDX %d COUNT %d START_INSTANCE %d",
		amberTopologies[w.Topology], first, count, instance)
}
