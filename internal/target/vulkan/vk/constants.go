package vk

// A StructureType says which structure a Header opens.
type StructureType uint32

// The structure types.
const (
	TypeApplicationInfo         StructureType = 0
	TypeInstanceCreateInfo      StructureType = 1
	TypeDeviceQueueCreateInfo   StructureType = 2
	TypeDeviceCreateInfo        StructureType = 3
	TypeSubmitInfo              StructureType = 4
	TypeMemoryAllocateInfo      StructureType = 5
	TypeBufferCreateInfo        StructureType = 12
	TypeBufferViewCreateInfo    StructureType = 13
	TypeImageCreateInfo         StructureType = 14
	TypeImageViewCreateInfo     StructureType = 15
	TypeShaderModuleCreateInfo  StructureType = 16
	TypeShaderStage             StructureType = 18
	TypeVertexInputState        StructureType = 19
	TypeInputAssemblyState      StructureType = 20
	TypeTessellationState       StructureType = 21
	TypeViewportState           StructureType = 22
	TypeRasterizationState      StructureType = 23
	TypeMultisampleState        StructureType = 24
	TypeColorBlendState         StructureType = 26
	TypeDynamicState            StructureType = 27
	TypeGraphicsPipeline        StructureType = 28
	TypeComputePipeline         StructureType = 29
	TypePipelineLayout          StructureType = 30
	TypeSamplerCreateInfo       StructureType = 31
	TypeDescriptorSetLayout     StructureType = 32
	TypeDescriptorPool          StructureType = 33
	TypeDescriptorSetAllocate   StructureType = 34
	TypeWriteDescriptorSet      StructureType = 35
	TypeFramebufferCreateInfo   StructureType = 37
	TypeRenderPassCreateInfo    StructureType = 38
	TypeCommandPoolCreateInfo   StructureType = 39
	TypeCommandBufferAllocate   StructureType = 40
	TypeCommandBufferBeginInfo  StructureType = 42
	TypeRenderPassBeginInfo     StructureType = 43
	TypeImageMemoryBarrier      StructureType = 45
	TypeMemoryBarrier           StructureType = 46
	TypeVulkan11Features        StructureType = 49
	TypeVulkan12Features        StructureType = 51
	TypeVulkan13Features        StructureType = 53
	TypeFeatures2               StructureType = 1000059000
	TypeProperties2             StructureType = 1000059001
	TypeSubgroupProperties      StructureType = 1000094000
	TypeDriverProperties        StructureType = 1000196000
	TypeFloatControlsProperties StructureType = 1000197000
	TypeMemoryAllocateFlags     StructureType = 1000060000
	TypeDebugMessenger          StructureType = 1000128004
	TypeRayTracingPipeline      StructureType = 1000150015
	TypeRayTracingGroup         StructureType = 1000150016
	TypeSizeControlProperties   StructureType = 1000225000
	TypeRequiredSubgroupSize    StructureType = 1000225001
	TypeBufferAddressInfo       StructureType = 1000244001
	TypeMeshProperties          StructureType = 1000328001
	TypeMatrixProperties        StructureType = 1000506001
)

// A Stage is a set of shader stages.
type Stage uint32

// The stages.
const (
	StageVertex Stage = 1 << iota
	StageTessellationControl
	StageTessellationEvaluation
	StageGeometry
	StageFragment
	StageCompute
	StageTask
	StageMesh
	StageRayGeneration
	StageAnyHit
	StageClosestHit
	StageMiss
	StageIntersection
	StageCallable
)

// A ViewType is the shape that a shader sees an image in.
type ViewType uint32

// The view types. The first three are also the image types.
const (
	View1D ViewType = iota
	View2D
	View3D
	ViewCube
	View1DArray
	View2DArray
	ViewCubeArray
)

// A Format is a layout of texels or of a vertex attribute.
type Format uint32

// FormatD32 is the depth format of 32-bit floats.
const FormatD32 Format = 126

// Buffer usages.
const (
	BufferTransfer     = 0x3
	BufferUniformTexel = 0x4
	BufferStorageTexel = 0x8
	BufferUniform      = 0x10
	BufferStorage      = 0x20
	BufferVertex       = 0x80
	BufferAddressed    = 0x20000
)

// Image usages.
const (
	ImageTransfer        = 0x3
	ImageSampled         = 0x4
	ImageStorage         = 0x8
	ImageColorAttachment = 0x10
	ImageInputAttachment = 0x80
)

// What a format can be used for.
const (
	FormatUniformTexel = 0x8
	FormatStorageTexel = 0x10
	FormatLinearFilter = 0x1000
)

// Flags and enumerants that need no type of their own.
const (
	AccessAllMemory      = 0x18000
	AccessHostRead       = 0x2000
	AllocateAddressed    = 0x2
	AspectColor          = 0x1
	AspectDepth          = 0x2
	BindCompute          = 1
	BindGraphics         = 0
	BindRayTracing       = 1000165000
	Clockwise            = 1
	ColorComponentsAll   = 0xf
	CommandBufferOneTime = 0x1
	DynamicScissor       = 1
	EnumeratePortability = 0x1
	ImageCubeCompatible  = 0x10
	LayoutGeneral        = 1
	MemoryDeviceLocal    = 0x1
	MemoryHostCoherent   = 0x6 // and visible
	MessageErrors        = 0x1000
	MessageGeneral       = 0x1
	PipelineDispatchBase = 0x10
	PipelineStageAll     = 0x10000
	PipelineStageHost    = 0x4000
	QueueFamilyIgnored   = ^uint32(0)
	QueueGraphicsCompute = 0x3
	StageFullSubgroups   = 0x2
	Unused               = ^uint32(0)
	WholeSize            = ^uint64(0)
)

// The kinds of group in a ray tracing pipeline.
const (
	GroupGeneral = iota
	GroupTriangles
	GroupProcedural
)
