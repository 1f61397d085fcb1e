package device

import (
	"fmt"
	"slices"
	"strings"

	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target/native"
	"github.com/refract/refract/internal/target/vulkan"
	"github.com/refract/refract/internal/target/vulkan/vk"
	"github.com/refract/refract/internal/testcase"
)

const graphics = "a graphics queue"

// featureStructures names the members of each structure of features, in order.
// A "-" is one that stays off: no shader needs it, or it would hide a fault, as
// robust access does.
var featureStructures = []struct {
	given   string
	typ     vk.StructureType
	members string
}{
	{"Vulkan 1.1", vk.TypeFeatures2, `- - imageCubeArray - geometryShader tessellationShader sampleRateShading
		- - - - - - - - - - - multiViewport - - - - - - vertexPipelineStoresAndAtomics fragmentStoresAndAtomics
		shaderTessellationAndGeometryPointSize shaderImageGatherExtended shaderStorageImageExtendedFormats
		shaderStorageImageMultisample shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat
		shaderUniformBufferArrayDynamicIndexing shaderSampledImageArrayDynamicIndexing
		shaderStorageBufferArrayDynamicIndexing shaderStorageImageArrayDynamicIndexing shaderClipDistance
		shaderCullDistance shaderFloat64 shaderInt64 shaderInt16 shaderResourceResidency shaderResourceMinLod`},
	{"Vulkan 1.2", vk.TypeVulkan11Features, `storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess
		storagePushConstant16 storageInputOutput16 multiview - - variablePointersStorageBuffer variablePointers
		- - shaderDrawParameters`},
	{"Vulkan 1.2", vk.TypeVulkan12Features, `- - storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess
		storagePushConstant8 shaderBufferInt64Atomics shaderSharedInt64Atomics shaderFloat16 shaderInt8 -
		shaderInputAttachmentArrayDynamicIndexing shaderUniformTexelBufferArrayDynamicIndexing
		shaderStorageTexelBufferArrayDynamicIndexing shaderUniformBufferArrayNonUniformIndexing
		shaderSampledImageArrayNonUniformIndexing shaderStorageBufferArrayNonUniformIndexing
		shaderStorageImageArrayNonUniformIndexing shaderInputAttachmentArrayNonUniformIndexing
		shaderUniformTexelBufferArrayNonUniformIndexing shaderStorageTexelBufferArrayNonUniformIndexing
		- - - - - - - - - runtimeDescriptorArray - scalarBlockLayout - uniformBufferStandardLayout
		shaderSubgroupExtendedTypes - - - bufferDeviceAddress - - vulkanMemoryModel vulkanMemoryModelDeviceScope
		vulkanMemoryModelAvailabilityVisibilityChains shaderOutputViewportIndex shaderOutputLayer subgroupBroadcastDynamicId`},
	{"Vulkan 1.3", vk.TypeVulkan13Features, `- - - - - shaderDemoteToHelperInvocation shaderTerminateInvocation
		- - - - shaderZeroInitializeWorkgroupMemory - shaderIntegerDotProduct maintenance4`},
	{"VK_EXT_shader_atomic_float", vk.TypeAtomicFloatFeatures, `shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd
		- - shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd - - shaderImageFloat32Atomics shaderImageFloat32AtomicAdd`},
}

// usefulExtensions are those that a module's own extensions may call for.
var usefulExtensions = []string{
	"VK_EXT_shader_atomic_float", "VK_EXT_shader_stencil_export", "VK_EXT_shader_subgroup_ballot",
	"VK_EXT_shader_subgroup_vote", "VK_EXT_shader_viewport_index_layer", "VK_GOOGLE_decorate_string",
	"VK_GOOGLE_hlsl_functionality1", "VK_GOOGLE_user_type", "VK_KHR_portability_subset",
}

// learnExtensions returns the extensions to enable.
func (d *device) learnExtensions() (names []string) {
	for _, e := range list[vk.ExtensionProperties](d.try, "vkEnumerateDeviceExtensionProperties", d.physical, nil) {
		if name := native.GoString(&e.Name[0]); slices.Contains(usefulExtensions, name) {
			names, d.offers[name] = append(names, name), true
		}
	}
	return names
}

// learnFeatures returns the chain of features to enable.
func (d *device) learnFeatures() *vk.Features {
	all := make([]vk.Features, len(featureStructures))
	for i, s := range featureStructures {
		if all[i].Type = s.typ; i > 0 && d.offers[s.given] {
			all[0].Chain(&all[i].Header)
		}
	}
	d.do("vkGetPhysicalDeviceFeatures2", d.physical, &all[0])
	for i, s := range featureStructures {
		found := all[i].Has
		clear(all[i].Has[:])
		for j, name := range strings.Fields(s.members) {
			// Without the feature after it, this one would forbid the Device scope in every module.
			if name != "-" && found[j] != 0 && (name != "vulkanMemoryModel" || found[j+1] != 0) {
				all[i].Has[j], d.offers[name] = 1, true
			}
		}
	}
	return &all[0]
}

func (d *device) learnProperties(version vk.Version) {
	for minor, v := range []vk.Version{vk.V1_0, vk.V1_1, vk.V1_2, vk.V1_3} {
		d.offers[fmt.Sprint("Vulkan 1.", minor)] = version >= v
	}
	properties := vk.Properties{Header: vk.Of(vk.TypeProperties2)}
	subgroups := vk.SubgroupProperties{Header: vk.Of(vk.TypeSubgroupProperties)}
	driver := vk.DriverProperties{Header: vk.Of(vk.TypeDriverProperties)}
	floats := vk.FloatControlsProperties{Header: vk.Of(vk.TypeFloatControlsProperties)}
	properties.Chain(&subgroups.Header)
	if version >= vk.V1_2 {
		properties.Chain(&driver.Header)
		properties.Chain(&floats.Header)
	}
	d.do("vkGetPhysicalDeviceProperties2", d.physical, &properties)

	if info := native.GoString(&driver.Info[0]); info != "" {
		d.description += ", " + info
	}
	d.offers[vulkan.SubgroupsOf(int(subgroups.Size))] = true
	d.offers[vulkan.QuadsInAllStages] = subgroups.QuadInAllStages != 0
	for bit, name := range []string{"", "Vote", "Arithmetic", "Ballot", "Shuffle", "ShuffleRelative", "Clustered", "Quad"} {
		d.offers["GroupNonUniform"+name] = subgroups.Operations>>bit&1 != 0
	}
	for stage := range spv.ExecutionModelGLCompute + 1 {
		d.offers[testcase.SubgroupsIn(stage)] = subgroups.Stages>>stage&1 != 0
	}
	for row, mode := range []string{"SignedZeroInfNanPreserve", "DenormPreserve", "DenormFlushToZero", "RoundingModeRTE", "RoundingModeRTZ"} {
		for column, has := range floats.Modes[row] {
			d.offers[fmt.Sprintf("shader%sFloat%d", mode, 16<<column)] = has != 0
		}
	}
}

// lacks returns something that p needs and d does not have, or "".
func (d *device) lacks(p *vulkan.Plan) string {
	if !isCompute(p) && !d.offers[graphics] {
		return graphics
	}
	for _, need := range p.Needs {
		if !d.offers[need] {
			return need
		}
	}
	for _, r := range p.Resources {
		if r.Image.Texels != nil && !d.takesFormat(r, filters(p, r)) {
			return fmt.Sprintf("the format %v for the image at %v", r.Image.Format, r.Slot)
		}
	}
	for _, use := range d.uses(p) {
		if use.amount > int(use.limit) {
			return fmt.Sprintf("room for %d %s (its limit is %d)", use.amount, use.unit, use.limit)
		}
	}
	return ""
}

func (d *device) takesFormat(r vulkan.Resource, filtered bool) bool {
	var properties vk.FormatProperties
	d.do("vkGetPhysicalDeviceFormatProperties", d.physical, formatOf(r.Image), &properties)
	switch r.Kind {
	case shaderio.UniformTexelBuffer:
		return properties.Buffer&vk.FormatUniformTexel != 0
	case shaderio.StorageTexelBuffer:
		return properties.Buffer&vk.FormatStorageTexel != 0
	case shaderio.StorageImage:
		return properties.Optimal&vk.FormatStorage != 0
	case shaderio.InputAttachment:
		return properties.Optimal&vk.FormatColorAttachment != 0
	}
	return properties.Optimal&vk.FormatSampled != 0 && (!filtered || properties.Optimal&vk.FormatFilterLinear != 0)
}

// filters reports whether a sampler with a linear filter may meet the image of r.
func filters(p *vulkan.Plan, r vulkan.Resource) bool {
	return slices.ContainsFunc(p.Resources, func(other vulkan.Resource) bool {
		return other.Sampler.IsLinear() && (other.Slot == r.Slot || r.Kind == shaderio.SampledImage)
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
		uses = append(uses, use{int(r.Slot.Set) + 1, l.BoundDescriptorSets, "descriptor sets"},
			use{int(r.Slot.Binding) + 1, mostBindings, "binding numbers"})
		switch size := r.Image.Size; r.Kind {
		case shaderio.UniformBuffer:
			uses = append(uses, use{len(r.Buffer), l.UniformBufferRange, "bytes in a uniform buffer"})
		case shaderio.UniformTexelBuffer, shaderio.StorageTexelBuffer:
			uses = append(uses, use{size[0], l.TexelBufferElements, "texels in a buffer"})
		case shaderio.InputAttachment:
			uses = append(uses, use{int(r.Attachment) + 1, l.StageInputAttachments, "input attachments"})
		default:
			uses = append(uses, use{max(size[0], size[1]), l.ImageSide[viewOf(shaderio.Image{Dim: r.Image.Dim})], "texels along an image"},
				use{size[2], min(l.ImageSide[vk.View3D], l.ImageLayers), "layers in an image"})
		}
	}
	for i := range 3 {
		uses = append(uses, use{p.Groups[i], l.WorkgroupCount[i], "workgroups"},
			use{p.LocalSize[i], l.WorkgroupSize[i], "invocations along a workgroup"})
	}
	combined := count[shaderio.CombinedImageSampler]
	return append(uses,
		use{combined + count[shaderio.Sampler], l.StageSamplers, "samplers"},
		use{combined + count[shaderio.SampledImage] + count[shaderio.UniformTexelBuffer], l.StageSampledImages, "sampled images"},
		use{count[shaderio.StorageImage] + count[shaderio.StorageTexelBuffer], l.StageStorageImages, "storage images"},
		use{count[shaderio.UniformBuffer], l.StageUniformBuffers, "uniform buffers"},
		use{count[shaderio.StorageBuffer], l.StageStorageBuffers, "storage buffers"},
		use{len(p.Resources) + len(p.Colors), l.StageResources, "resources"},
		use{len(p.PushConstants), l.PushConstantsSize, "bytes of push constants"},
		use{p.LocalSize[0] * p.LocalSize[1] * p.LocalSize[2], l.WorkgroupInvocations, "invocations in a workgroup"},
		use{p.SharedBytes, l.SharedMemorySize, "bytes of workgroup memory"},
		use{max(p.Frame[0], p.Frame[1]), l.ImageSide[vk.View2D], "pixels along the frame"},
		use{len(p.Colors), l.FragmentOutputs, "colour attachments"},
		use{p.Locations + 1, min(l.VertexOutputs, l.FragmentInputs) / 4, "locations, with the position"},
		use{len(p.Attributes), l.VertexInputAttributes, "vertex attributes"},
	)
}

// mostBindings is Refract's own limit. Drivers keep an array as long as the highest binding.
const mostBindings = 1 << 16
