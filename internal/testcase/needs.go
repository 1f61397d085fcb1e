package testcase

import (
	"fmt"
	"slices"
	"strings"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// Needs returns what a Vulkan device must offer to take an entry point, sorted:
// versions ("Vulkan 1.2"), extensions, and features and properties under the
// specification's names. What Refract has no rule for keeps its SPIR-V name,
// which no device offers.
func Needs(entry ir.EntryPoint) []string {
	m := entry.Module()
	needs := []string{"Vulkan " + vulkanFor(m.Version())}
	for in := range m.All() {
		needs = append(needs, instructionNeeds(in, entry.Model())...)
	}
	slices.Sort(needs)
	return slices.Compact(needs)
}

// SubgroupsIn returns the need for subgroup operations in a stage.
func SubgroupsIn(stage spv.ExecutionModel) string {
	return fmt.Sprintf("subgroups in the %v stage", stage)
}

func vulkanFor(v spv.Version) string {
	switch {
	case v <= spv.V1_3:
		return "1.1"
	case v <= spv.V1_5:
		return "1.2"
	}
	return "1.3"
}

func instructionNeeds(in ir.Inst, stage spv.ExecutionModel) []string {
	switch in.Op() {
	case spv.OpCapability:
		return capabilityNeeds(spv.Capability(in.Word(0)))
	case spv.OpExtension:
		return []string{extensionNeed(spv.String(in.Args()))}
	case spv.OpExecutionMode, spv.OpExecutionModeId:
		switch mode := spv.ExecutionMode(in.Word(1)); mode {
		case spv.ExecutionModeLocalSizeId:
			return []string{"maintenance4"}
		case spv.ExecutionModeSignedZeroInfNanPreserve, spv.ExecutionModeDenormPreserve, spv.ExecutionModeDenormFlushToZero,
			spv.ExecutionModeRoundingModeRTE, spv.ExecutionModeRoundingModeRTZ:
			return []string{fmt.Sprintf("shader%vFloat%d", mode, in.Word(2))}
		}
	case spv.OpTerminateInvocation:
		return []string{"shaderTerminateInvocation"}
	case spv.OpVariable:
		return variableNeeds(in, stage)
	}
	if in.Op().Class() != spv.ClassNonUniform {
		return nil
	}
	needs := []string{SubgroupsIn(stage)}
	isExtended := func(n spv.Number) bool { return n.Width != 0 && n.Width != 32 && (n.Width != 64 || n.IsInteger()) }
	if isExtended(in.Type().Scalar().Number()) || in.Op() == spv.OpGroupNonUniformAllEqual && isExtended(in.ArgDef(1).Type().Scalar().Number()) {
		needs = append(needs, "shaderSubgroupExtendedTypes")
	}
	if in.Is(spv.OpGroupNonUniformBroadcast, spv.OpGroupNonUniformQuadBroadcast) && !in.ArgDef(2).IsConstant() {
		needs = append(needs, "subgroupBroadcastDynamicId")
	}
	return needs
}

func variableNeeds(v ir.Inst, stage spv.ExecutionModel) []string {
	if v.Type().Storage() == spv.StorageClassWorkgroup && v.NumArgs() > 1 {
		return []string{"shaderZeroInitializeWorkgroupMemory"}
	}
	t := v.Type().Pointee()
	if t.Is(spv.OpTypeArray, spv.OpTypeRuntimeArray) {
		t = t.Elem(0)
	}
	writable := v.Type().Storage() == spv.StorageClassStorageBuffer || t.Op() == spv.OpTypeImage && t.Word(5) == 2 ||
		v.Type().Storage() == spv.StorageClassUniform && v.Module().IsDecorated(t.ID(), spv.DecorationBufferBlock)
	switch {
	case !writable || stage == spv.ExecutionModelGLCompute:
		return nil
	case stage == spv.ExecutionModelFragment:
		return []string{"fragmentStoresAndAtomics"}
	}
	return []string{"vertexPipelineStoresAndAtomics"}
}

// capabilityNeeds follows the table in Vulkan's appendix on the SPIR-V environment.
// Where any of several features would do, it asks for all that a module might use.
func capabilityNeeds(c spv.Capability) []string {
	switch name := c.String(); name {
	case "Matrix", "Shader", "InputAttachment", "Sampled1D", "Image1D", "SampledBuffer", "ImageBuffer", "ImageQuery",
		"DerivativeControl", "StorageImageExtendedFormats", "DeviceGroup",
		// These are settled by their extension or their execution mode.
		"ShaderNonUniform", "SubgroupBallotKHR", "SubgroupVoteKHR", "StencilExportEXT", "ShaderViewportIndexLayerEXT",
		"SignedZeroInfNanPreserve", "DenormPreserve", "DenormFlushToZero", "RoundingModeRTE", "RoundingModeRTZ":
		return nil
	case "Float16", "Float64", "Int8", "Int16", "Int64", "ImageGatherExtended", "ClipDistance", "CullDistance",
		"StorageImageMultisample", "StorageImageReadWithoutFormat", "StorageImageWriteWithoutFormat", "DrawParameters",
		"DemoteToHelperInvocation":
		return []string{"shader" + name}
	case "ImageCubeArray", "SampleRateShading", "MultiViewport", "VariablePointers", "VariablePointersStorageBuffer",
		"StorageBuffer16BitAccess", "UniformAndStorageBuffer16BitAccess", "StoragePushConstant16", "StorageInputOutput16",
		"StorageBuffer8BitAccess", "UniformAndStorageBuffer8BitAccess", "StoragePushConstant8", "RuntimeDescriptorArray",
		"VulkanMemoryModel", "VulkanMemoryModelDeviceScope":
		return []string{strings.ToLower(name[:1]) + name[1:]}
	case "Geometry", "Tessellation":
		return []string{strings.ToLower(name) + "Shader"}
	case "GeometryPointSize", "TessellationPointSize":
		return []string{"shaderTessellationAndGeometryPointSize"}
	case "SampledCubeArray":
		return []string{"imageCubeArray"}
	case "InterpolationFunction":
		return []string{"sampleRateShading"}
	case "SparseResidency":
		return []string{"shaderResourceResidency"}
	case "MinLod":
		return []string{"shaderResourceMinLod"}
	case "MultiView":
		return []string{"multiview"}
	case "ShaderLayer":
		return []string{"shaderOutputLayer"}
	case "ShaderViewportIndex":
		return []string{"shaderOutputViewportIndex"}
	case "PhysicalStorageBufferAddresses":
		return []string{"bufferDeviceAddress"}
	case "Int64Atomics":
		return []string{"shaderBufferInt64Atomics", "shaderSharedInt64Atomics"}
	case "AtomicFloat32AddEXT":
		return []string{"shaderBufferFloat32AtomicAdd", "shaderSharedFloat32AtomicAdd"}
	case "DotProduct", "DotProductInputAll", "DotProductInput4x8Bit", "DotProductInput4x8BitPacked":
		return []string{"shaderIntegerDotProduct"}
	default:
		if strings.HasSuffix(name, "Indexing") { // of arrays of descriptors
			return []string{"shader" + name}
		}
		return []string{name} // among them the GroupNonUniform ones, which devices offer by name
	}
}

func extensionNeed(name string) string {
	switch name {
	case "SPV_KHR_storage_buffer_storage_class", "SPV_KHR_variable_pointers", "SPV_KHR_16bit_storage", "SPV_KHR_multiview",
		"SPV_KHR_shader_draw_parameters", "SPV_KHR_device_group":
		return "Vulkan 1.1"
	case "SPV_KHR_8bit_storage", "SPV_KHR_float_controls", "SPV_KHR_vulkan_memory_model", "SPV_EXT_descriptor_indexing",
		"SPV_KHR_physical_storage_buffer", "SPV_EXT_physical_storage_buffer", "SPV_KHR_no_integer_wrap_decoration":
		return "Vulkan 1.2"
	case "SPV_KHR_non_semantic_info", "SPV_KHR_terminate_invocation", "SPV_EXT_demote_to_helper_invocation",
		"SPV_KHR_integer_dot_product":
		return "Vulkan 1.3"
	case "SPV_KHR_shader_ballot":
		return "VK_EXT_shader_subgroup_ballot"
	case "SPV_KHR_subgroup_vote":
		return "VK_EXT_shader_subgroup_vote"
	case "SPV_EXT_shader_atomic_float_add":
		return "VK_EXT_shader_atomic_float"
	case "SPV_EXT_shader_stencil_export", "SPV_EXT_shader_viewport_index_layer", "SPV_GOOGLE_decorate_string",
		"SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type":
		return "VK" + strings.TrimPrefix(name, "SPV")
	}
	return name
}
