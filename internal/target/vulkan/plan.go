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
	Depth   Depth
	Needs   []string // as [testcase.Needs] gives them
	Shaders []Shader

	Resources     []Resource // ordered by slot
	PushConstants []byte
	// Addressed holds the buffers that have no descriptor, and the places of their addresses.
	Addressed shaderio.Inputs

	Groups, LocalSize [3]int
	SharedBytes       int

	Frame      [2]int
	Scissors   []vk.Rect // one draw for each
	Topology   vk.Topology
	Locations  int                  // how many the stages pass on, at most
	Attributes []vk.VertexAttribute // of a vertex shader under test
	Colors     []spv.ImageFormat    // by location; Unknown where there is no output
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

// An Answer is what came of a plan.
type Answer struct {
	Unsupported string // what the device lacks, if anything
	Outputs     shaderio.Outputs
}

// NewPlan returns the plan that runs m on inputs. Without inputs it only compiles.
// An error names what is not supported.
func NewPlan(m *ir.Module, inputs *shaderio.Inputs) (*Plan, error) {
	entry, err := shaderio.EntryPoint(m)
	if err != nil {
		return nil, err
	}
	f, err := shaderio.ReflectEntry(entry)
	if err != nil {
		return nil, err
	}
	if err := testcase.CheckDrawable(f); err != nil {
		return nil, err
	}
	if inputs != nil && (f.Stage < spv.ExecutionModelFragment || f.TracesRays ||
		inputs.Entry != shaderio.Entry{} || inputs.FirstGroup != [3]int{}) {
		inputs = nil // only the interpreter can be given those
	}
	p := &Plan{Depth: Execute, Needs: testcase.Needs(entry)}
	if err := p.checkUsage(entry, f); err != nil {
		return nil, err
	}
	if inputs == nil {
		if inputs, err = f.MakeInputs(0, shaderio.Settings{Frame: [2]int{2, 2}}); err != nil {
			return nil, err
		}
		p.Depth = Rehearse
	}
	if inputs.SubgroupSize != 0 {
		p.Needs = append(p.Needs, SubgroupsOf(inputs.SubgroupSize))
	}
	if err := p.bind(f, inputs); err != nil {
		return nil, err
	}
	subject := Shader{Code: m.Encode(), Entry: f.Entry, Constants: constants(f, inputs)}
	if f.Stage != spv.ExecutionModelGLCompute {
		return p, p.draw(subject, entry, f, inputs)
	}
	if slices.Min(inputs.Groups[:]) < 1 {
		return nil, fmt.Errorf("a dispatch of %v workgroups", inputs.Groups)
	}
	subject.Stage = vk.StageCompute
	p.Shaders, p.Groups = []Shader{subject}, inputs.Groups
	p.measureWorkgroup(entry, inputs)
	return p, nil
}

// SubgroupsOf returns the need for subgroups of one size.
func SubgroupsOf(size int) string { return fmt.Sprint("subgroups of ", size) }

func (p *Plan) bind(f *shaderio.Interface, inputs *shaderio.Inputs) error {
	if err := inputs.CheckResources(); err != nil {
		return err
	}
	if len(inputs.Addresses) > 0 {
		p.Addressed = shaderio.Inputs{Buffers: inputs.Buffers, PushConstants: inputs.PushConstants, Addresses: inputs.Addresses}
	}
	if f.PushConstants != nil {
		p.PushConstants = make([]byte, (max(f.PushConstants.Size, len(inputs.PushConstants), 1)+3)&^3)
		copy(p.PushConstants, inputs.PushConstants)
	}
	for _, r := range f.Resources {
		given := Resource{Slot: r.Slot, Kind: r.Kind, Buffer: inputs.Buffers[r.Slot], Image: inputs.Images[r.Slot], Attachment: r.Attachment + r.Slot.Element}
		if n := len(p.Resources); r.Slot.Element > 0 && p.Resources[n-1].Kind != r.Kind {
			// A binding has one kind, and an array of images may share its binding with one sampler.
			if r.Kind != shaderio.SampledImage {
				return fmt.Errorf("more samplers than images at %v", r.Slot)
			}
			r.Kind, given.Kind = shaderio.CombinedImageSampler, shaderio.CombinedImageSampler
		}
		switch given.Sampler = inputs.SamplerFor(r); {
		case slices.Contains(given.Sampler.Wrap[:], shaderio.MirrorClampToEdge):
			return errors.New("a sampler that mirrors and then clamps")
		case r.Image.Multisampled:
			return errors.New("a multisampled image")
		case r.Kind == shaderio.InputAttachment && f.Stage != spv.ExecutionModelFragment:
			return errors.New("an input attachment outside the fragment stage")
		case r.Kind == shaderio.InputAttachment && slices.ContainsFunc(p.Resources, func(other Resource) bool {
			return other.Kind == r.Kind && other.Attachment == given.Attachment
		}):
			return fmt.Errorf("two input attachments with the index %d", given.Attachment)
		case r.Kind != shaderio.Sampler && len(given.Buffer)+len(given.Image.Texels) == 0:
			return fmt.Errorf("a resource at %v that has no input", r.Slot)
		case r.Outgrows(inputs):
			return fmt.Errorf("a buffer at %v that is smaller than its block", r.Slot)
		case r.Layout == nil && r.Kind != shaderio.Sampler && !fits(given.Image, r.Image),
			r.Kind == shaderio.InputAttachment && given.Image.Size != [3]int{inputs.Frame[0], inputs.Frame[1], 1}:
			return fmt.Errorf("an image at %v of another shape than the shader's", r.Slot)
		}
		p.Resources = append(p.Resources, given)
	}
	return nil
}

func fits(given, declared shaderio.Image) bool {
	return given.Dim == declared.Dim && given.Arrayed == declared.Arrayed && slices.Min(given.Size[:]) > 0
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
