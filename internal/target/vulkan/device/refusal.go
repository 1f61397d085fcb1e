package device

import (
	"fmt"
	"slices"

	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/target/vulkan"
	"github.com/refract/refract/internal/target/vulkan/vk"
)

// Refract's own limits. Drivers keep an array as long as the highest binding, and
// every device that traces rays takes so many scenes.
const (
	mostBindings = 1 << 16
	mostScenes   = 16
)

// refusal says why d cannot be given p, or returns "". It blames the device only for
// what the device has said that it lacks.
func (d *device) refusal(p *vulkan.Plan) string {
	if lacking := d.lacksFeature(p); lacking != "" {
		return "the device lacks " + lacking
	}
	for _, need := range p.Needs {
		if _, isKnown := d.offers[need]; !isKnown {
			return "Refract cannot yet ask a device for " + need
		} else if !d.offers[need] {
			return fmt.Sprintf("Refract asks for %s only where there is %s, which the device lacks", need,
				askedThrough(need))
		}
	}
	if size := d.subgroupsFor(p); p.Matrices != nil && p.LocalSize[0]%size != 0 {
		return fmt.Sprintf("cooperative matrices need whole subgroups, and the device's are of %d", size)
	}
	for _, r := range p.Resources {
		if r.Slot.Binding >= mostBindings || r.Kind == vulkan.AccelerationStructure && r.Slot.Element >= mostScenes {
			return fmt.Sprintf("Refract binds nothing as far out as %v", r.Slot)
		}
		if r.Image.Texels != nil && p.Depth != vulkan.Create && !d.takesImage(r, p) {
			return fmt.Sprintf("the device lacks the format %v, as the image at %v uses it", r.Image.Format, r.Slot)
		}
	}
	for _, use := range d.uses(p) {
		if use.amount > int(use.limit) {
			return fmt.Sprintf("the device lacks room for %d %s (its limit is %d)", use.amount, use.unit, use.limit)
		}
	}
	return ""
}

// subgroupsFor returns the size of the subgroups that p would run in.
func (d *device) subgroupsFor(p *vulkan.Plan) int {
	if d.canRequireSize(p) {
		return p.SubgroupSize
	}
	return int(d.subgroupSize)
}

// canRequireSize reports whether the device can be told to keep to the subgroups that p's inputs promise.
func (d *device) canRequireSize(p *vulkan.Plan) bool {
	c, size := &d.sizeControl, p.SubgroupSize
	return d.offers["subgroupSizeControl"] && c.Stages&p.Shaders[0].Stage != 0 && size&(size-1) == 0 &&
		int(c.Least) <= size && size <= int(c.Most) &&
		p.LocalSize[0]*p.LocalSize[1]*p.LocalSize[2] <= size*int(c.PerWorkgroup)
}

// lacksFeature returns something that p needs and that d has denied, or "".
func (d *device) lacksFeature(p *vulkan.Plan) string {
	if bindPoint(p) == vk.BindGraphics && !d.offers[graphics] {
		return graphics
	}
	for _, need := range p.Needs {
		if has, isKnown := d.offers[need]; isKnown && !has {
			if version := askedThrough(need); version == "" || d.offers[version] {
				return need
			}
		}
	}
	for _, wanted := range p.Matrices {
		if !slices.ContainsFunc(d.matrices, func(has vulkan.MatrixProduct) bool { return has.Admits(wanted) }) {
			return wanted.String()
		}
	}
	return ""
}

func (d *device) takesImage(r vulkan.Resource, p *vulkan.Plan) bool {
	var features vk.FormatProperties
	d.do("vkGetPhysicalDeviceFormatProperties", d.physical, formatOf(r.Image), &features)
	switch r.Kind {
	case shaderio.UniformTexelBuffer:
		return features.Buffer&vk.FormatUniformTexel != 0
	case shaderio.StorageTexelBuffer:
		return features.Buffer&vk.FormatStorageTexel != 0
	}
	if mayBeFiltered(r, p) && features.Optimal&vk.FormatLinearFilter == 0 {
		return false
	}
	info := imageInfo(r.Image, imageUsages[r.Kind])
	var most vk.ImageFormatProperties
	result := d.api.Call("vkGetPhysicalDeviceImageFormatProperties", d.physical, info.Format, info.ImageType, 0,
		info.Usage, info.Flags, &most)
	return vk.Result(result) == vk.Success && info.Levels <= most.Levels && info.Layers <= most.Layers
}

// mayBeFiltered reports whether an image of floats has a linear sampler, or may meet one.
func mayBeFiltered(r vulkan.Resource, p *vulkan.Plan) bool {
	texel := shaderio.TexelOf(r.Image.Format)
	if !texel.Normalized && texel.Number.IsInteger() {
		return false
	}
	return slices.ContainsFunc(p.Resources, func(other vulkan.Resource) bool {
		s := other.Sampler
		meets := other.Slot == r.Slot || r.Kind == shaderio.SampledImage && other.Kind == shaderio.Sampler
		return meets && s.Compare == shaderio.NoComparison && s.IsLinear()
	})
}

// A use is how much a plan takes of something that the device limits.
type use struct {
	amount int
	limit  uint32
	unit   string
}

func (d *device) uses(p *vulkan.Plan) []use {
	l := &d.limits
	count := map[shaderio.Kind]int{}
	var uses []use
	for _, r := range p.Resources {
		count[r.Kind]++
		uses = append(uses, use{int(r.Slot.Set) + 1, l.BoundDescriptorSets, "descriptor sets"})
		switch size := r.Image.Size; r.Kind {
		case shaderio.UniformBuffer:
			uses = append(uses, use{len(r.Buffer), l.UniformBufferRange, "bytes in a uniform buffer"})
		case shaderio.UniformTexelBuffer, shaderio.StorageTexelBuffer:
			uses = append(uses, use{size[0], l.TexelBufferElements, "texels in a buffer"})
		case shaderio.InputAttachment:
			uses = append(uses, use{int(r.Attachment) + 1, l.StageInputAttachments, "input attachments"})
		default:
			side := l.ImageSide[viewOf(shaderio.Image{Dim: r.Image.Dim})]
			uses = append(uses, use{max(size[0], size[1]), side, "texels along an image"},
				use{size[2], min(l.ImageSide[vk.View3D], l.ImageLayers), "layers in an image"})
		}
	}
	size, invocations, shared := l.WorkgroupSize, l.WorkgroupInvocations, l.SharedMemorySize
	switch m := &d.mesh; p.Shaders[0].Stage {
	case vk.StageTask:
		size, invocations, shared = m.TaskSize, m.TaskInvocations, m.TaskPayload
	case vk.StageMesh:
		size, invocations, shared = m.MeshSize, m.MeshInvocations, m.MeshSharedMemory
	}
	for i := range 3 {
		uses = append(uses, use{p.FirstGroup[i] + p.Groups[i], l.WorkgroupCount[i], "workgroups"},
			use{p.LocalSize[i], size[i], "invocations along a workgroup"})
	}
	combined := count[shaderio.CombinedImageSampler]
	return append(uses,
		use{combined + count[shaderio.Sampler], l.StageSamplers, "samplers"},
		use{
			combined + count[shaderio.SampledImage] + count[shaderio.UniformTexelBuffer], l.StageSampledImages,
			"sampled images",
		},
		use{count[shaderio.StorageImage] + count[shaderio.StorageTexelBuffer], l.StageStorageImages, "storage images"},
		use{count[shaderio.UniformBuffer], l.StageUniformBuffers, "uniform buffers"},
		use{count[shaderio.StorageBuffer], l.StageStorageBuffers, "storage buffers"},
		use{len(p.Resources) + len(p.Colors), l.StageResources, "resources"},
		use{len(p.PushConstants), l.PushConstantsSize, "bytes of push constants"},
		use{p.LocalSize[0] * p.LocalSize[1] * p.LocalSize[2], invocations, "invocations in a workgroup"},
		use{p.SharedBytes, shared, "bytes of workgroup memory"},
		use{max(p.Frame[0], p.Frame[1]), l.ImageSide[vk.View2D], "pixels along the frame"},
		use{len(p.Colors), l.FragmentOutputs, "colour attachments"},
		use{p.Locations + 1, min(l.VertexOutputs, l.FragmentInputs) / 4, "locations, with the position"},
		use{len(p.Attributes), l.VertexInputAttributes, "vertex attributes"},
		use{p.MeshVertices, d.mesh.Vertices, "vertices in a mesh"},
		use{p.MeshPrimitives, d.mesh.Primitives, "primitives in a mesh"},
	)
}
