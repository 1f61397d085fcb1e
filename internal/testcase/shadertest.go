package testcase

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/testcase/amber"
)

// ShaderTest returns a script for VkRunner that runs m on inputs, and probes for what the interpreter
// allows. Without inputs it only has m compiled. An error names what VkRunner cannot express.
func ShaderTest(m *ir.Module, inputs *shaderio.Inputs) (script []byte, err error) {
	var w shaderTestWriter
	if w.scriptRun, err = newScriptRun(m, inputs); err != nil {
		return nil, err
	}
	if err := w.check(); err != nil {
		return nil, err
	}
	w.requirements()
	subject := Companion{w.Face.Stage, specialised(w.Subject, w.Inputs.SpecConstants), w.Face.Entry}
	for _, s := range append(w.Companions, subject) {
		if err := w.shader(s); err != nil {
			return nil, err
		}
	}
	w.buffers()
	w.run()
	return fmt.Appendf(nil, "%s\n[test]\n%s\n%s", &w.sections, &w.commands, &w.probes), nil
}

type shaderTestWriter struct {
	scriptRun
	sections, commands, probes section
}

// check names what a driver can be given, but VkRunner cannot.
func (w *shaderTestWriter) check() error {
	isOther := func(r shaderio.Resource) bool {
		return r.Kind != shaderio.UniformBuffer && r.Kind != shaderio.StorageBuffer || r.Slot.Element > 0
	}
	switch stage := w.Face.Stage; {
	case stage != spv.ExecutionModelGLCompute && stage != spv.ExecutionModelFragment:
		return fmt.Errorf("the %v stage", stage)
	case slices.ContainsFunc(w.Face.Resources, isOther), w.Face.TracesRays:
		return errors.New("an image, a sampler, an array of buffers or a ray query")
	case w.NotRun != "":
		return errors.New("a run that no driver can be given: " + w.NotRun)
	case !w.Runs:
		return nil
	case len(w.Inputs.Addresses) > 0, w.Inputs.FirstGroup != [3]int{}:
		return errors.New("buffer addresses, or a dispatch that does not start at the first workgroup")
	case w.Capture != nil, slices.ContainsFunc(w.Face.Outputs, func(v shaderio.Varying) bool {
		return v.Location > 0 || v.Number.Encoding != spv.Float
	}):
		return errors.New("a fragment shader whose output is anything but floats at location 0")
	}
	return nil
}

func (w *shaderTestWriter) requirements() {
	w.sections.line("# Made by Refract. Run it with: vkrunner FILE\n\n[require]")
	for _, need := range Needs(w.Entry) {
		switch request := amberRequest(need); { // VkRunner knows the features that Amber does
		case strings.HasPrefix(need, "Vulkan "):
			w.sections.line("%s.0", strings.ToLower(need))
		case strings.HasPrefix(request, "#"):
			w.sections.line("%s", request)
		default:
			w.sections.line("%s", need)
		}
	}
	if w.Face.Stage == spv.ExecutionModelFragment {
		w.sections.line("framebuffer R32G32B32A32_SFLOAT\nfbsize %d %d", w.Inputs.Frame[0], w.Inputs.Frame[1])
	}
}

// specialised returns m with the given values as the defaults of its constants, which VkRunner cannot set.
func specialised(m *ir.Module, values map[uint32]uint64) *spv.Module {
	flat := m.Flat()
	for i, in := range flat.Insts {
		if in.Op != spv.OpSpecConstant && in.Op != spv.OpSpecConstantTrue && in.Op != spv.OpSpecConstantFalse {
			continue
		}
		id, isSettable := m.Decoration(in.Result, -1, spv.DecorationSpecId)
		switch bits, given := values[id]; {
		case !isSettable || !given:
		case in.Op == spv.OpSpecConstant:
			if n := m.Def(in.Result).Type().Number(); n.Encoding == spv.Signed {
				bits = uint64(int64(bits<<(64-n.Width)) >> (64 - n.Width))
			}
			flat.Insts[i].Args = []uint32{uint32(bits), uint32(bits >> 32)}[:len(in.Args)]
		case bits != 0:
			flat.Insts[i].Op = spv.OpSpecConstantTrue
		default:
			flat.Insts[i].Op = spv.OpSpecConstantFalse
		}
	}
	return flat
}

// scriptSyntax matches the start of a section, and a line that goes on in the next.
var scriptSyntax = regexp.MustCompile(`(?m)^\s*\[|\\\r?$`)

func (w *shaderTestWriter) shader(s Companion) error {
	text, err := spv.Disassemble(s.Module, spv.Style{NoHeader: true})
	if err != nil {
		return err
	}
	if scriptSyntax.Match(text) || strings.ContainsAny(s.Entry, " \t\r\n#\\") {
		return errors.New("a string that VkRunner would read as part of the script")
	}
	w.sections.line("\n[%s shader spirv]\n%s", amber.StageName(s.Stage), bytes.TrimRight(text, "\n"))
	if s.Entry != "main" {
		w.commands.line("%s entrypoint %s", amber.StageName(s.Stage), s.Entry)
	}
	return nil
}

func (w *shaderTestWriter) buffers() {
	w.commands.line("ubo layout std430") // so that the words of one command lie side by side
	if w.Face.PushConstants != nil {
		listWords(&w.commands, "push %s %d%s", w.Inputs.PushConstants, 0)
	}
	for _, r := range w.Face.Resources {
		kind := "ubo"
		if r.Kind == shaderio.StorageBuffer {
			kind = "ssbo"
			w.probeBuffer(r.Slot)
		}
		listWords(&w.commands, fmt.Sprintf("%s %v subdata %%s %%d%%s", kind, r.Slot), w.Inputs.Buffers[r.Slot], 0)
	}
}

// listWords writes the data that lies at an offset, in lines whose format takes a type, an offset and values.
func listWords(s *section, format string, data shaderio.Bytes, offset int) {
	for len(data) > 0 {
		unit, size := uint32Number, min(len(data)&^3, 4*valuesPerLine)
		if size == 0 || offset%4 != 0 {
			unit.Width, size = 8, 1
		}
		s.line(format, shaderTestType(unit), offset, formatValues(data[:size], unit))
		data, offset = data[size:], offset+size
	}
}

func shaderTestType(n spv.Number) string {
	name := map[spv.Encoding]string{spv.Float: "float", spv.Signed: "int", spv.Unsigned: "uint"}[n.Encoding]
	switch {
	case n.Width == 32:
		return name
	case n.Width == 64 && n.Encoding == spv.Float:
		return "double"
	}
	return fmt.Sprintf("%s%d_t", name, n.Width)
}

func (w *shaderTestWriter) hasExpectations() bool { return w.want != nil && w.want.Incomparable == "" }

func (w *shaderTestWriter) probeBuffer(slot shaderio.Slot) {
	if !w.hasExpectations() {
		return
	}
	place := interp.Place{Kind: interp.Buffer, Slot: slot}
	data, probe, done := place.In(&w.want.Outputs), fmt.Sprintf("probe ssbo %%s %v %%d", slot), 0
	byOffset := func(a, b interp.Latitude) int { return a.Offset - b.Offset }
	for _, l := range slices.SortedFunc(w.want.Latitudes(place), byOffset) {
		listWords(&w.probes, probe+" ==%s", data[min(done, l.Offset):l.Offset], done)
		if low, _ := boundsOf(l, l.Number); low != "" {
			w.probes.line(probe+" >=%s", shaderTestType(l.Number), l.Offset, low)
		}
		if limit := justAbove(l); limit != "" { // VkRunner takes "<=" for "<" and a bad number
			w.probes.line(probe+" < %s", shaderTestType(l.Number), l.Offset, limit)
		}
		done = max(done, l.Offset+int(l.Number.Width)/8)
	}
	listWords(&w.probes, probe+" ==%s", data[done:], done)
}

// justAbove returns a value of l's type that is above all that it allows, or "" if there is none.
func justAbove(l interp.Latitude) string {
	width := int(l.Number.Width)
	if l.Number.Encoding != spv.Float {
		if l.Number.Encoding == spv.Signed {
			width--
		}
		if l.Most+1 >= math.Ldexp(1, min(width, 53)) {
			return ""
		}
		return fmt.Sprint(int64(l.Most) + 1)
	}
	fractionBits := map[int]int{16: 10, 32: 23, 64: 52}[width]
	leastNormal := shaderio.FloatValue(1<<fractionBits, l.Number.Width)
	limit := l.Most + max(math.Ldexp(math.Abs(l.Most), 1-fractionBits), leastNormal)
	if math.IsInf(limit, 0) {
		return ""
	}
	return fmt.Sprint(limit)
}

func (w *shaderTestWriter) run() {
	groups, corners := w.Inputs.Groups, 3
	if !w.Runs {
		groups, corners = [3]int{}, 0
	}
	if w.Face.Stage == spv.ExecutionModelGLCompute {
		w.commands.line("compute %d %d %d", groups[0], groups[1], groups[2])
		return
	}
	w.commands.line("frontFace VK_FRONT_FACE_CLOCKWISE\nclear\ndraw arrays TRIANGLE_LIST 0 %d", corners)
	if w.hasExpectations() {
		w.probePixels()
	}
}

// probePixels states each channel as the middle of its range, with half of that range as its tolerance.
func (w *shaderTestWriter) probePixels() {
	place, loose := interp.Place{Kind: interp.Color}, map[int]interp.Latitude{}
	for l := range w.want.Latitudes(place) {
		loose[l.Offset] = l
	}
	data, width, previous := place.In(&w.want.Outputs), w.Inputs.Frame[0], ""
	for pixel := range len(data) / shaderio.PixelBytes {
		var values, tolerances []string
		for channel := range 4 {
			offset := pixel*shaderio.PixelBytes + 4*channel
			value, tolerance := shaderio.FloatValue(data.Get(offset, float32Number), 32), 0.0
			if l, isLoose := loose[offset]; isLoose {
				value = (l.Least + l.Most) / 2
				tolerance = max(l.Most-value, value-l.Least)
			}
			if math.IsNaN(value) || math.IsInf(value, 0) {
				value, tolerance = 0, math.Inf(1)
			}
			values, tolerances = append(values, fmt.Sprint(value)), append(tolerances, fmt.Sprint(tolerance))
		}
		if line := strings.ReplaceAll(strings.Join(tolerances, " "), "+Inf", "inf"); line != previous {
			w.probes.line("tolerance %s", line)
			previous = line
		}
		w.probes.line("probe rgba (%d, %d) (%s)", pixel%width, pixel/width, strings.Join(values, ", "))
	}
}
