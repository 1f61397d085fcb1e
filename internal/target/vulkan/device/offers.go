package device

import (
	"fmt"
	"slices"
	"strings"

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
		dualSrcBlend - - - - - - - - - - multiViewport - - - - - -
		vertexPipelineStoresAndAtomics fragmentStoresAndAtomics
		shaderTessellationAndGeometryPointSize shaderImageGatherExtended shaderStorageImageExtendedFormats
		shaderStorageImageMultisample shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat
		shaderUniformBufferArrayDynamicIndexing shaderSampledImageArrayDynamicIndexing
		shaderStorageBufferArrayDynamicIndexing shaderStorageImageArrayDynamicIndexing shaderClipDistance
		shaderCullDistance shaderFloat64 shaderInt64 shaderInt16 shaderResourceResidency shaderResourceMinLod`},
	{"Vulkan 1.2", vk.TypeVulkan11Features, `storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess
		storagePushConstant16 storageInputOutput16 multiview - - variablePointersStorageBuffer variablePointers
		- - shaderDrawParameters`},
	{"Vulkan 1.2", vk.TypeVulkan12Features, `samplerMirrorClampToEdge - storageBuffer8BitAccess
		uniformAndStorageBuffer8BitAccess storagePushConstant8 shaderBufferInt64Atomics shaderSharedInt64Atomics
		shaderFloat16 shaderInt8 -
		shaderInputAttachmentArrayDynamicIndexing shaderUniformTexelBufferArrayDynamicIndexing
		shaderStorageTexelBufferArrayDynamicIndexing shaderUniformBufferArrayNonUniformIndexing
		shaderSampledImageArrayNonUniformIndexing shaderStorageBufferArrayNonUniformIndexing
		shaderStorageImageArrayNonUniformIndexing shaderInputAttachmentArrayNonUniformIndexing
		shaderUniformTexelBufferArrayNonUniformIndexing shaderStorageTexelBufferArrayNonUniformIndexing
		- - - - - - - - - runtimeDescriptorArray - scalarBlockLayout - uniformBufferStandardLayout
		shaderSubgroupExtendedTypes - - - bufferDeviceAddress - - vulkanMemoryModel vulkanMemoryModelDeviceScope
		vulkanMemoryModelAvailabilityVisibilityChains shaderOutputViewportIndex shaderOutputLayer
		subgroupBroadcastDynamicId`},
	{"Vulkan 1.3", vk.TypeVulkan13Features, `- - - - - shaderDemoteToHelperInvocation shaderTerminateInvocation
		subgroupSizeControl computeFullSubgroups - - shaderZeroInitializeWorkgroupMemory -
		shaderIntegerDotProduct maintenance4`},
	{"VK_EXT_shader_atomic_float", 1000260000, `shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd
		shaderBufferFloat64Atomics shaderBufferFloat64AtomicAdd shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd
		shaderSharedFloat64Atomics shaderSharedFloat64AtomicAdd shaderImageFloat32Atomics shaderImageFloat32AtomicAdd`},
	{"VK_EXT_shader_atomic_float2", 1000273000, `shaderBufferFloat16Atomics shaderBufferFloat16AtomicAdd
		shaderBufferFloat16AtomicMinMax shaderBufferFloat32AtomicMinMax shaderBufferFloat64AtomicMinMax
		shaderSharedFloat16Atomics shaderSharedFloat16AtomicAdd shaderSharedFloat16AtomicMinMax
		shaderSharedFloat32AtomicMinMax shaderSharedFloat64AtomicMinMax shaderImageFloat32AtomicMinMax`},
	{"VK_EXT_shader_image_atomic_int64", 1000234000, "shaderImageInt64Atomics"},
	{"VK_EXT_shader_replicated_composites", 1000564000, "shaderReplicatedComposites"},
	{"VK_EXT_fragment_shader_interlock", 1000251000, "fragmentShaderSampleInterlock fragmentShaderPixelInterlock"},
	{meshExtension, 1000328000, "taskShader meshShader"},
	{"VK_KHR_acceleration_structure", 1000150013, "accelerationStructure"},
	{"VK_KHR_compute_shader_derivatives", 1000201000, "computeDerivativeGroupQuads computeDerivativeGroupLinear"},
	{"VK_KHR_cooperative_matrix", 1000506000, "cooperativeMatrix"},
	{"VK_KHR_fragment_shader_barycentric", 1000203000, "fragmentShaderBarycentric"},
	{"VK_KHR_fragment_shading_rate", 1000226003, "pipelineFragmentShadingRate primitiveFragmentShadingRate"},
	{"VK_KHR_maintenance8", 1000574000, "maintenance8"},
	{"VK_KHR_ray_query", 1000348013, "rayQuery"},
	{"VK_KHR_ray_tracing_maintenance1", 1000386000, "rayTracingMaintenance1"},
	{"VK_KHR_ray_tracing_pipeline", 1000347000, "rayTracingPipeline - - - rayTraversalPrimitiveCulling"},
	{"VK_KHR_ray_tracing_position_fetch", 1000481000, "rayTracingPositionFetch"},
	{"VK_KHR_shader_bfloat16", 1000141000, "shaderBFloat16Type shaderBFloat16DotProduct"},
	{"VK_KHR_shader_clock", 1000181000, "shaderSubgroupClock shaderDeviceClock"},
	{"VK_KHR_shader_expect_assume", 1000544000, "shaderExpectAssume"},
	{"VK_KHR_shader_float_controls2", 1000528000, "shaderFloatControls2"},
	{"VK_KHR_shader_maximal_reconvergence", 1000434000, "shaderMaximalReconvergence"},
	{"VK_KHR_shader_quad_control", 1000235000, "shaderQuadControl"},
	{"VK_KHR_shader_relaxed_extended_instruction", 1000558000, "shaderRelaxedExtendedInstruction"},
	{"VK_KHR_shader_subgroup_rotate", 1000416000, "shaderSubgroupRotate shaderSubgroupRotateClustered"},
	{"VK_KHR_shader_subgroup_uniform_control_flow", 1000323000, "shaderSubgroupUniformControlFlow"},
	{"VK_KHR_shader_untyped_pointers", 1000387000, "shaderUntypedPointers"},
	{"VK_KHR_workgroup_memory_explicit_layout", 1000336000, `workgroupMemoryExplicitLayout
		workgroupMemoryExplicitLayoutScalarBlockLayout workgroupMemoryExplicitLayout8BitAccess
		workgroupMemoryExplicitLayout16BitAccess`},
	{portabilitySubset, 1000163000, `- - - - - - mutableComparisonSamplers - samplerMipLodBias -
		shaderSampleRateInterpolationFunctions tessellationIsolines tessellationPointMode`},
}

const (
	meshExtension     = "VK_EXT_mesh_shader"
	portabilitySubset = "VK_KHR_portability_subset"
)

// plainExtensions have no features. They and those of [featureStructures] are enabled wherever they are listed.
var plainExtensions = strings.Fields(`VK_EXT_post_depth_coverage VK_EXT_shader_stencil_export
	VK_EXT_shader_subgroup_ballot VK_EXT_shader_subgroup_vote VK_EXT_shader_viewport_index_layer
	VK_GOOGLE_decorate_string VK_GOOGLE_hlsl_functionality1 VK_GOOGLE_user_type
	VK_KHR_deferred_host_operations VK_KHR_shader_non_semantic_info`)

// promoted holds the extensions that are part of a version.
var promoted = map[string]string{
	"Vulkan 1.2": `VK_KHR_8bit_storage VK_KHR_shader_float_controls VK_KHR_vulkan_memory_model VK_KHR_spirv_1_4
		VK_EXT_descriptor_indexing VK_KHR_buffer_device_address`,
	"Vulkan 1.3": `VK_KHR_shader_non_semantic_info VK_KHR_shader_terminate_invocation
		VK_EXT_shader_demote_to_helper_invocation VK_KHR_shader_integer_dot_product`,
}

// askedThrough returns the version through which alone Refract asks for a feature
// or an extension, or "". A device of an earlier version may have it all the same.
func askedThrough(need string) string {
	for version, extensions := range promoted {
		if slices.Contains(strings.Fields(extensions), need) {
			return version
		}
	}
	for _, s := range featureStructures {
		if slices.Contains(strings.Fields(s.members), need) {
			if strings.HasPrefix(s.given, "VK_") {
				return "Vulkan 1.2"
			}
			return s.given
		}
	}
	return ""
}

// learnExtensions returns the extensions to enable.
func (d *device) learnExtensions() (names []string) {
	listed := map[string]bool{}
	for _, e := range list[vk.ExtensionProperties](d.try, "vkEnumerateDeviceExtensionProperties", d.physical, nil) {
		listed[native.GoString(&e.Name[0])] = true
	}
	learn := func(name string, isUsable bool) {
		if d.offers[name] = listed[name] && isUsable; d.offers[name] {
			names = append(names, name)
		}
	}
	for _, name := range plainExtensions {
		learn(name, true)
	}
	for _, s := range featureStructures {
		if strings.HasPrefix(s.given, "VK_") { // many of these build on what Vulkan 1.2 has
			learn(s.given, d.offers["Vulkan 1.2"] || s.given == portabilitySubset)
		}
	}
	for version, extensions := range promoted {
		for _, name := range strings.Fields(extensions) {
			d.offers[name] = d.offers[name] || d.offers[version]
		}
	}
	return names
}

func (d *device) learnMeshLimits() {
	if d.offers[meshExtension] {
		properties := vk.Properties{Header: vk.Of(vk.TypeProperties2)}
		d.mesh.Type = vk.TypeMeshProperties
		properties.Chain(&d.mesh.Header)
		d.do("vkGetPhysicalDeviceProperties2", d.physical, &properties)
	}
}

func (d *device) learnMatrices() {
	if d.matrices = nil; !d.offers["cooperativeMatrix"] {
		return
	}
	// Component types go by floats from 16 bits, then signed and unsigned integers from 8.
	number := func(t uint32) spv.Number {
		switch {
		case t < 3:
			return spv.Number{Encoding: spv.Float, Width: 16 << t}
		case t < 7:
			return spv.Number{Encoding: spv.Signed, Width: 8 << (t - 3)}
		}
		return spv.Number{Encoding: spv.Unsigned, Width: 8 << (t - 7)} // later types come out with no width
	}
	blank := vk.MatrixProperties{Header: vk.Of(vk.TypeMatrixProperties)}
	for _, p := range listOf(blank, d.try, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR", d.physical) {
		if spv.Scope(p.Scope) == spv.ScopeSubgroup {
			d.matrices = append(d.matrices, vulkan.MatrixProduct{
				M: int(p.M), N: int(p.N), K: int(p.K), Saturating: p.Saturating != 0,
				A: number(p.A), B: number(p.B), C: number(p.C), Result: number(p.Result),
			})
		}
	}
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
				all[i].Has[j] = 1
			}
			// A device that is no portability driver has all that one may lack.
			d.offers[name] = all[i].Has[j] != 0 || s.given == portabilitySubset && !d.offers[s.given]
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
	if version >= vk.V1_3 {
		d.sizeControl.Type = vk.TypeSizeControlProperties
		properties.Chain(&d.sizeControl.Header)
	}
	d.do("vkGetPhysicalDeviceProperties2", d.physical, &properties)

	if info := native.GoString(&driver.Info[0]); info != "" {
		d.description += ", " + info
	}
	d.subgroupSize = subgroups.Size
	d.offers[vulkan.QuadsInAllStages] = subgroups.QuadInAllStages != 0
	for bit, name := range []string{
		"", "Vote", "Arithmetic", "Ballot", "Shuffle", "ShuffleRelative", "Clustered", "Quad",
	} {
		d.offers["GroupNonUniform"+name] = subgroups.Operations>>bit&1 != 0
	}
	for stage := range spv.ExecutionModelMeshEXT + 1 {
		if bit := vulkan.StageOf(stage); bit != 0 {
			d.offers[testcase.SubgroupsIn(stage)] = subgroups.Stages&bit != 0
		}
	}
	for row, mode := range []string{
		"SignedZeroInfNanPreserve", "DenormPreserve", "DenormFlushToZero", "RoundingModeRTE", "RoundingModeRTZ",
	} {
		for column, has := range floats.Modes[row] {
			d.offers[fmt.Sprintf("shader%sFloat%d", mode, 16<<column)] = has != 0
		}
	}
}
