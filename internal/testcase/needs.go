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
	if entry.Model() == spv.ExecutionModelTaskEXT {
		needs = append(needs, "taskShader")
	}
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
		case spv.ExecutionModeSubgroupUniformControlFlowKHR:
			return []string{"shaderSubgroupUniformControlFlow"}
		case spv.ExecutionModeMaximallyReconvergesKHR:
			return []string{"shaderMaximalReconvergence"}
		case spv.ExecutionModeSignedZeroInfNanPreserve, spv.ExecutionModeDenormPreserve,
			spv.ExecutionModeDenormFlushToZero,
			spv.ExecutionModeRoundingModeRTE, spv.ExecutionModeRoundingModeRTZ:
			return []string{fmt.Sprintf("shader%vFloat%d", mode, in.Word(2))}
		}
	case spv.OpTerminateInvocation:
		return []string{"shaderTerminateInvocation"}
	case spv.OpExtInstWithForwardRefsKHR:
		return []string{"shaderRelaxedExtendedInstruction"}
	case spv.OpReadClockKHR:
		if scope, _ := in.ArgDef(0).ScalarValue(); spv.Scope(scope) == spv.ScopeDevice {
			return []string{"shaderDeviceClock"}
		}
		return []string{"shaderSubgroupClock"}
	case spv.OpVariable:
		return variableNeeds(in, stage)
	}
	if in.Op().Class() != spv.ClassNonUniform {
		return nil
	}
	needs := []string{SubgroupsIn(stage)}
	isExtended := func(n spv.Number) bool { return n.Width != 0 && n.Width != 32 && (n.Width != 64 || n.IsInteger()) }
	if isExtended(in.Type().Scalar().Number()) ||
		in.Op() == spv.OpGroupNonUniformAllEqual && isExtended(in.ArgDef(1).Type().Scalar().Number()) {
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
	if index, _ := v.Module().Decoration(v.ID(), ir.NoMember, spv.DecorationIndex); index != 0 {
		return []string{"dualSrcBlend"}
	}
	t := v.Type().Pointee()
	if t.Is(spv.OpTypeArray, spv.OpTypeRuntimeArray) {
		t = t.Elem(0)
	}
	writable := v.Type().Storage() == spv.StorageClassStorageBuffer || t.Op() == spv.OpTypeImage && t.Word(5) == 2 ||
		v.Type().Storage() == spv.StorageClassUniform && v.Module().IsDecorated(t.ID(), spv.DecorationBufferBlock)
	switch {
	case !writable || stage >= spv.ExecutionModelGLCompute:
		return nil
	case stage == spv.ExecutionModelFragment:
		return []string{"fragmentStoresAndAtomics"}
	}
	return []string{"vertexPipelineStoresAndAtomics"}
}

// capabilityNeeds follows the table in Vulkan's appendix on the SPIR-V environment.
// Where any of several features would do, it asks for the commonest.
func capabilityNeeds(c spv.Capability) []string {
	name := c.String()
	if features, isListed := capabilityFeatures[name]; isListed {
		return strings.Fields(features)
	}
	switch name {
	case "Matrix", "Shader", "InputAttachment", "Sampled1D", "Image1D", "SampledBuffer", "ImageBuffer", "ImageQuery",
		"DerivativeControl", "StorageImageExtendedFormats", "DeviceGroup",
		// These are settled by their extension, their execution mode or their instruction.
		"ShaderNonUniform", "SubgroupBallotKHR", "SubgroupVoteKHR", "StencilExportEXT", "ShaderViewportIndexLayerEXT",
		"SignedZeroInfNanPreserve", "DenormPreserve", "DenormFlushToZero", "RoundingModeRTE", "RoundingModeRTZ",
		"ShaderClockKHR", "SampleMaskPostDepthCoverage":
		return nil
	case "Float16", "Float64", "Int8", "Int16", "Int64", "ImageGatherExtended", "ClipDistance", "CullDistance",
		"StorageImageMultisample", "StorageImageReadWithoutFormat", "StorageImageWriteWithoutFormat", "DrawParameters",
		"DemoteToHelperInvocation", "FloatControls2", "ExpectAssumeKHR", "QuadControlKHR", "UntypedPointersKHR",
		"ReplicatedCompositesEXT", "BFloat16TypeKHR", "BFloat16DotProductKHR":
		return []string{"shader" + withoutVendor(name)}
	case "ImageCubeArray", "SampleRateShading", "MultiViewport", "VariablePointers", "VariablePointersStorageBuffer",
		"StorageBuffer16BitAccess", "UniformAndStorageBuffer16BitAccess", "StoragePushConstant16",
		"StorageInputOutput16",
		"StorageBuffer8BitAccess", "UniformAndStorageBuffer8BitAccess", "StoragePushConstant8",
		"RuntimeDescriptorArray",
		"VulkanMemoryModel", "VulkanMemoryModelDeviceScope", "RayTracingPositionFetchKHR",
		"WorkgroupMemoryExplicitLayoutKHR", "WorkgroupMemoryExplicitLayout8BitAccessKHR",
		"WorkgroupMemoryExplicitLayout16BitAccessKHR", "ComputeDerivativeGroupQuadsKHR",
		"ComputeDerivativeGroupLinearKHR",
		"FragmentShaderSampleInterlockEXT", "FragmentShaderPixelInterlockEXT", "CooperativeMatrixKHR":
		return []string{strings.ToLower(name[:1]) + withoutVendor(name[1:])}
	}
	if strings.HasSuffix(name, "Indexing") { // of arrays of descriptors
		return []string{"shader" + name}
	}
	return []string{name} // among them the GroupNonUniform ones, which devices offer by name
}

func withoutVendor(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, "KHR"), "EXT")
}

// capabilityFeatures holds the capabilities whose features are not named after them.
var capabilityFeatures = map[string]string{
	"Geometry": "geometryShader", "Tessellation": "tessellationShader", "MeshShadingEXT": "meshShader",
	"GeometryPointSize":               "shaderTessellationAndGeometryPointSize",
	"TessellationPointSize":           "shaderTessellationAndGeometryPointSize",
	"SampledCubeArray":                "imageCubeArray",
	"ImageMSArray":                    "shaderStorageImageMultisample",
	"InterpolationFunction":           "sampleRateShading",
	"SparseResidency":                 "shaderResourceResidency",
	"MinLod":                          "shaderResourceMinLod",
	"MultiView":                       "multiview",
	"ShaderLayer":                     "shaderOutputLayer",
	"ShaderViewportIndex":             "shaderOutputViewportIndex",
	"PhysicalStorageBufferAddresses":  "bufferDeviceAddress",
	"Int64Atomics":                    "shaderBufferInt64Atomics",
	"Int64ImageEXT":                   "shaderImageInt64Atomics",
	"AtomicFloat16AddEXT":             "shaderBufferFloat16AtomicAdd",
	"AtomicFloat32AddEXT":             "shaderBufferFloat32AtomicAdd",
	"AtomicFloat64AddEXT":             "shaderBufferFloat64AtomicAdd",
	"AtomicFloat16MinMaxEXT":          "shaderBufferFloat16AtomicMinMax",
	"AtomicFloat32MinMaxEXT":          "shaderBufferFloat32AtomicMinMax",
	"AtomicFloat64MinMaxEXT":          "shaderBufferFloat64AtomicMinMax",
	"DotProduct":                      "shaderIntegerDotProduct",
	"DotProductInputAll":              "shaderIntegerDotProduct",
	"DotProductInput4x8Bit":           "shaderIntegerDotProduct",
	"DotProductInput4x8BitPacked":     "shaderIntegerDotProduct",
	"GroupNonUniformRotateKHR":        "shaderSubgroupRotate shaderSubgroupRotateClustered",
	"FragmentBarycentricKHR":          "fragmentShaderBarycentric",
	"FragmentShadingRateKHR":          "pipelineFragmentShadingRate",
	"RayTracingKHR":                   "rayTracingPipeline accelerationStructure",
	"RayQueryKHR":                     "rayQuery accelerationStructure",
	"RayQueryPositionFetchKHR":        "rayTracingPositionFetch",
	"RayCullMaskKHR":                  "rayTracingMaintenance1",
	"RayTraversalPrimitiveCullingKHR": "rayTraversalPrimitiveCulling",
}

// extensionNeed returns the Vulkan extension or version that admits a SPIR-V extension.
func extensionNeed(name string) string {
	vendor, rest, _ := strings.Cut(strings.TrimPrefix(name, "SPV_"), "_")
	switch vendor + "_" + rest {
	case "KHR_storage_buffer_storage_class", "KHR_variable_pointers", "KHR_16bit_storage", "KHR_multiview",
		"KHR_shader_draw_parameters", "KHR_device_group":
		return "Vulkan 1.1"
	case "KHR_no_integer_wrap_decoration":
		return "VK_KHR_spirv_1_4"
	case "KHR_physical_storage_buffer", "EXT_physical_storage_buffer":
		rest, vendor = "buffer_device_address", "KHR"
	case "KHR_shader_ballot":
		rest, vendor = "shader_subgroup_ballot", "EXT"
	case "KHR_subgroup_vote", "KHR_post_depth_coverage":
		rest, vendor = strings.Replace(rest, "subgroup", "shader_subgroup", 1), "EXT"
	case "EXT_shader_atomic_float_add":
		rest = "shader_atomic_float"
	case "EXT_shader_atomic_float_min_max", "EXT_shader_atomic_float16_add":
		rest = "shader_atomic_float2"
	case "EXT_shader_image_int64":
		rest = "shader_image_atomic_int64"
	case "KHR_ray_tracing":
		rest = "ray_tracing_pipeline"
	case "KHR_ray_cull_mask":
		rest = "ray_tracing_maintenance1"
	case "KHR_float_controls", "KHR_float_controls2", "KHR_non_semantic_info", "KHR_terminate_invocation",
		"EXT_demote_to_helper_invocation", "KHR_integer_dot_product", "KHR_subgroup_uniform_control_flow",
		"KHR_maximal_reconvergence", "KHR_quad_control", "KHR_subgroup_rotate", "KHR_expect_assume", "KHR_bfloat16",
		"KHR_untyped_pointers", "EXT_replicated_composites", "KHR_relaxed_extended_instruction":
		rest = "shader_" + rest
	case "KHR_8bit_storage", "KHR_vulkan_memory_model", "EXT_descriptor_indexing", "EXT_shader_stencil_export",
		"EXT_shader_viewport_index_layer", "GOOGLE_decorate_string", "GOOGLE_hlsl_functionality1", "GOOGLE_user_type",
		"KHR_shader_clock", "KHR_workgroup_memory_explicit_layout", "EXT_mesh_shader", "KHR_ray_query",
		"KHR_ray_tracing_position_fetch", "KHR_fragment_shader_barycentric", "KHR_fragment_shading_rate",
		"EXT_fragment_shader_interlock", "KHR_compute_shader_derivatives", "KHR_cooperative_matrix":
	default:
		return name
	}
	return "VK_" + vendor + "_" + rest
}
