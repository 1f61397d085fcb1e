// Package vulkan turns a module and its inputs into a plan for a pipeline, which
// package device carries out in a worker.
package vulkan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target/vulkan/vk"
	"github.com/refract/refract/internal/testcase"
)

// Service names the workers that hold a Vulkan device. Its argument picks the device.
const Service = "vulkan"

// A Depth is how far a plan is taken.
type Depth uint8

const (
	// Create stops once there is a pipeline.
	Create Depth = iota
	// Rehearse also submits a dispatch of no workgroups or a draw of no pixels, since
	// software drivers put off most of their compiling until then.
	Rehearse
	// Execute runs the shader and reads back what it wrote.
	Execute
)

// A Plan is one pipeline with all that it is given.
type Plan struct {
	Depth Depth
	// NotRun says why the shader is only compiled, though inputs were given.
	NotRun  string
	Needs   []string // as [testcase.Needs] gives them
	Shaders []Shader // the one under test comes first

	Resources     []Resource // ordered by slot
	PushConstants []byte
	Addressed     map[shaderio.Slot]shaderio.Bytes // the buffers that the shader reaches by address
	Addresses     []shaderio.Address
	Capture       *testcase.Capture // its buffer is among the resources

	Groups, FirstGroup, LocalSize [3]int
	SharedBytes                   int
	SubgroupSize                  int             // or zero for any
	Matrices                      []MatrixProduct // the cooperative matrices that it uses

	Draw
}

// A Shader is one stage of a pipeline.
type Shader struct {
	Stage     vk.Stage
	Code      []byte
	Entry     string
	Constants map[uint32][]byte // by SpecId
}

// A Resource is one descriptor and its contents.
type Resource struct {
	Slot       shaderio.Slot
	Kind       shaderio.Kind
	Buffer     []byte
	Image      shaderio.Image
	Sampler    shaderio.SamplerState
	Attachment uint32 // the index of an input attachment
}

// AccelerationStructure is the kind of descriptor that holds a scene. It is declared, and never filled.
const AccelerationStructure shaderio.Kind = 1000150000

// An Answer is what came of a plan.
type Answer struct {
	Unsupported string // why the device cannot be given the plan, if it cannot
	NotRun      string // why it only compiled the shader, though the plan was to execute it
	Lost        bool   // the device was lost, as it is when a GPU faults or hangs
	Outputs     shaderio.Outputs
	// Offers answers a plan without shaders: the needs that the device meets.
	Offers Offers
}

// NewPlan returns the plan that runs m on inputs. Without inputs it only compiles,
// and so it does with inputs that only the interpreter can be given.
// An error names what is not supported.
func NewPlan(m *ir.Module, inputs *shaderio.Inputs) (*Plan, error) {
	h, err := testcase.NewHarness(m, inputs)
	if err != nil {
		return nil, err
	}
	f, inputs := h.Face, h.Inputs
	p := &Plan{Depth: depthOf(h), NotRun: h.NotRun, Needs: testcase.Needs(h.Entry), Capture: h.Capture}
	p.SubgroupSize = inputs.SubgroupSize
	if err := cmp.Or(p.checkUsage(h.Entry, f), inputs.CheckResources(), inputs.CheckConstants(f)); err != nil {
		return nil, err
	}
	if err := p.bind(f, inputs); err != nil {
		return nil, err
	}
	p.declareScenes(h.Entry)
	slices.SortFunc(p.Resources, func(a, b Resource) int { return a.Slot.Compare(b.Slot) })
	p.Shaders = []Shader{{StageOf(f.Stage), h.Subject.Encode(), f.Entry, constants(f, inputs)}}
	for _, c := range h.Companions {
		p.Shaders = append(p.Shaders, Shader{Stage: StageOf(c.Stage), Code: c.Module.Encode(), Entry: c.Entry})
	}
	if f.HasWorkgroups() {
		p.measureWorkgroup(h.Entry, inputs)
	}
	if err := p.listMatrices(h.Entry, inputs); err != nil {
		return nil, err
	}
	switch {
	case shaderio.IsRayStage(f.Stage):
		return p, checkHitAttributes(h.Entry)
	case f.Stage != spv.ExecutionModelGLCompute:
		return p, p.draw(h)
	case slices.Min(inputs.Groups[:]) < 1:
		return nil, fmt.Errorf("a dispatch of %v workgroups", inputs.Groups)
	}
	p.Groups, p.FirstGroup = inputs.Groups, inputs.FirstGroup
	return p, nil
}

// depthOf rehearses only where that needs nothing that Refract cannot make.
func depthOf(h *testcase.Harness) Depth {
	f := h.Face
	switch isMultisampled := func(r shaderio.Resource) bool { return r.Image.Multisampled }; {
	case h.Runs:
		return Execute
	case f.Stage != spv.ExecutionModelFragment && f.Stage != spv.ExecutionModelGLCompute,
		f.TracesRays, slices.ContainsFunc(f.Resources, isMultisampled):
		return Create
	}
	return Rehearse
}

// StageOf returns the Vulkan stage of an execution model.
func StageOf(model spv.ExecutionModel) vk.Stage {
	if model <= spv.ExecutionModelGLCompute {
		return 1 << model // the two enumerations have the same order
	}
	return laterStages[model]
}

var laterStages = map[spv.ExecutionModel]vk.Stage{
	spv.ExecutionModelTaskEXT: vk.StageTask, spv.ExecutionModelMeshEXT: vk.StageMesh,
	spv.ExecutionModelRayGenerationKHR: vk.StageRayGeneration, spv.ExecutionModelAnyHitKHR: vk.StageAnyHit,
	spv.ExecutionModelClosestHitKHR: vk.StageClosestHit, spv.ExecutionModelMissKHR: vk.StageMiss,
	spv.ExecutionModelIntersectionKHR: vk.StageIntersection, spv.ExecutionModelCallableKHR: vk.StageCallable,
}

// declareScenes adds the acceleration structures, which an interface leaves out.
func (p *Plan) declareScenes(entry ir.EntryPoint) {
	for v := range entry.Module().Section(ir.Globals) {
		t, slot, count := v.Type().Pointee(), shaderio.SlotOf(v), uint64(1)
		if t.Is(spv.OpTypeArray, spv.OpTypeRuntimeArray) {
			count, _ = t.ArgDef(1).ScalarValue()
			t = t.Elem(0)
		}
		if v.Op() != spv.OpVariable || t.Op() != spv.OpTypeAccelerationStructureKHR ||
			slices.ContainsFunc(p.Resources, func(r Resource) bool { return r.Slot == slot }) {
			continue
		}
		const enough = 1024 // to be past the limit that is checked
		for ; slot.Element < uint32(min(max(count, 1), enough)); slot.Element++ {
			p.Resources = append(p.Resources, Resource{Slot: slot, Kind: AccelerationStructure})
		}
		p.Depth = Create
	}
}

func (p *Plan) bind(f *shaderio.Interface, inputs *shaderio.Inputs) error {
	if f.PushConstants != nil {
		p.PushConstants = make([]byte, (max(f.PushConstants.Size, len(inputs.PushConstants), 1)+3)&^3)
		copy(p.PushConstants, inputs.PushConstants)
	}
	for _, r := range f.Resources {
		given := Resource{
			Slot: r.Slot, Kind: r.Kind, Buffer: inputs.Buffers[r.Slot], Image: inputs.Images[r.Slot],
			Attachment: r.Attachment + r.Slot.Element,
		}
		if n := len(p.Resources); r.Slot.Element > 0 && p.Resources[n-1].Kind != r.Kind {
			// A binding has one kind, and an array of images may share its binding with one sampler.
			if r.Kind != shaderio.SampledImage {
				return fmt.Errorf("more samplers than images at %v", r.Slot)
			}
			given.Kind = shaderio.CombinedImageSampler
		}
		if r.Kind.HasSampler() {
			given.Sampler = inputs.SamplerFor(r)
			p.needSampler(given.Sampler)
		}
		if err := p.checkResource(r, given, f, inputs); err != nil {
			return err
		}
		p.Resources = append(p.Resources, given)
	}
	if c := p.Capture; c != nil {
		p.Resources = append(p.Resources, Resource{
			Slot: c.Slot, Kind: shaderio.StorageBuffer, Buffer: make([]byte, c.Bytes()),
		})
	}
	p.Addressed, p.Addresses = map[shaderio.Slot]shaderio.Bytes{}, inputs.Addresses
	for _, slot := range inputs.AddressedSlots() {
		p.Addressed[slot] = inputs.Buffers[slot]
		p.need("bufferDeviceAddress")
	}
	return nil
}

// The needs that only a portability driver may lack.
const (
	ComparingSamplers = "mutableComparisonSamplers"
	BiasedSamplers    = "samplerMipLodBias"
)

func (p *Plan) needSampler(s shaderio.SamplerState) {
	if slices.Contains(s.Wrap[:], shaderio.MirrorClampToEdge) {
		p.need("samplerMirrorClampToEdge")
	}
	if s.Compare != shaderio.NoComparison {
		p.need(ComparingSamplers)
	}
	if s.LodBias != 0 {
		p.need(BiasedSamplers)
	}
}

func (p *Plan) checkResource(r shaderio.Resource, given Resource, f *shaderio.Interface,
	inputs *shaderio.Inputs) error {
	isAttachment := r.Kind == shaderio.InputAttachment
	switch {
	case isAttachment && f.Stage != spv.ExecutionModelFragment:
		return errors.New("an input attachment outside the fragment stage")
	case isAttachment && r.Image.Multisampled:
		return errors.New("a multisampled input attachment, for which Refract makes no render pass")
	case isAttachment && slices.ContainsFunc(p.Resources, func(other Resource) bool {
		return other.Kind == r.Kind && other.Attachment == given.Attachment
	}):
		return fmt.Errorf("two input attachments with the index %d", given.Attachment)
	case r.Kind != shaderio.Sampler && len(given.Buffer)+len(given.Image.Texels) == 0:
		return fmt.Errorf("a resource at %v that has no input", r.Slot)
	case r.Outgrows(inputs):
		return fmt.Errorf("a buffer at %v that is smaller than its block", r.Slot)
	case r.Layout == nil && r.Kind != shaderio.Sampler && !fits(given.Image, r.Image),
		isAttachment && given.Image.Size != [3]int{inputs.Frame[0], inputs.Frame[1], 1}:
		return fmt.Errorf("an image at %v of another shape than the shader's", r.Slot)
	}
	return nil
}

func fits(given, declared shaderio.Image) bool {
	return given.Dim == declared.Dim && given.Arrayed == declared.Arrayed &&
		given.Multisampled == declared.Multisampled && slices.Min(given.Size[:]) > 0
}

func constants(f *shaderio.Interface, inputs *shaderio.Inputs) map[uint32][]byte {
	values := map[uint32][]byte{}
	for _, c := range f.SpecConstants {
		if bits, set := inputs.SpecConstants[c.SpecID]; set {
			n := cmp.Or(c.Number, spv.Number{Width: 32}) // a boolean is a VkBool32
			values[c.SpecID] = make([]byte, n.Width/8)
			shaderio.Bytes(values[c.SpecID]).Put(0, n, bits)
		}
	}
	return values
}
