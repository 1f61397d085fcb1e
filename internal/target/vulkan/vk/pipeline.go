package vk

// ShaderModuleCreateInfo is VkShaderModuleCreateInfo.
type ShaderModuleCreateInfo struct {
	Header
	_    uint32
	Size uint64
	Code *byte
}

// SpecializationMapEntry is VkSpecializationMapEntry.
type SpecializationMapEntry struct {
	ID, Offset uint32
	Size       uint64
}

// SpecializationInfo is VkSpecializationInfo.
type SpecializationInfo struct {
	Count   uint32
	Entries *SpecializationMapEntry
	Size    uint64
	Data    *byte
}

// ShaderStage is VkPipelineShaderStageCreateInfo.
type ShaderStage struct {
	Header
	Flags          uint32
	Stage          Stage
	Module         Handle
	Name           *byte
	Specialization *SpecializationInfo
}

// RequiredSubgroupSize is VkPipelineShaderStageRequiredSubgroupSizeCreateInfo.
type RequiredSubgroupSize struct {
	Header
	Size uint32
}

// PushConstantRange is VkPushConstantRange.
type PushConstantRange struct {
	Stages       Stage
	Offset, Size uint32
}

// PipelineLayoutCreateInfo is VkPipelineLayoutCreateInfo.
type PipelineLayoutCreateInfo struct {
	Header
	_, SetCount uint32
	Sets        *Handle
	PushCount   uint32
	Push        *PushConstantRange
}

// ComputePipelineCreateInfo is VkComputePipelineCreateInfo.
type ComputePipelineCreateInfo struct {
	Header
	Flags  uint32
	Stage  ShaderStage
	Layout Handle
	_      [2]uintptr
}

// GraphicsPipelineCreateInfo is VkGraphicsPipelineCreateInfo.
type GraphicsPipelineCreateInfo struct {
	Header
	_, StageCount uint32
	Stages        *ShaderStage
	VertexInput   *VertexInputState
	InputAssembly *InputAssemblyState
	Tessellation  *TessellationState
	Viewport      *ViewportState
	Rasterization *RasterizationState
	Multisample   *MultisampleState
	_             uintptr
	ColorBlend    *ColorBlendState
	Dynamic       *DynamicState
	Layout        Handle
	RenderPass    Handle
	_             [3]uintptr
}

// RayTracingPipelineCreateInfo is VkRayTracingPipelineCreateInfoKHR.
type RayTracingPipelineCreateInfo struct {
	Header
	_, StageCount  uint32
	Stages         *ShaderStage
	GroupCount     uint32
	Groups         *RayTracingGroup
	RecursionDepth uint32
	_              [3]uintptr
	Layout         Handle
	_              [2]uintptr
}

// RayTracingGroup is VkRayTracingShaderGroupCreateInfoKHR.
type RayTracingGroup struct {
	Header
	Kind, General, ClosestHit, AnyHit, Intersection uint32
	_                                               uintptr
}

// VertexBinding is VkVertexInputBindingDescription.
type VertexBinding struct{ Binding, Stride, _ uint32 }

// VertexAttribute is VkVertexInputAttributeDescription.
type VertexAttribute struct {
	Location, Binding uint32
	Format            Format
	Offset            uint32
}

// VertexInputState is VkPipelineVertexInputStateCreateInfo.
type VertexInputState struct {
	Header
	_, BindingCount uint32
	Bindings        *VertexBinding
	AttributeCount  uint32
	Attributes      *VertexAttribute
}

// InputAssemblyState is VkPipelineInputAssemblyStateCreateInfo.
type InputAssemblyState struct {
	Header
	_, Topology uint32
	_           uint32
}

// TessellationState is VkPipelineTessellationStateCreateInfo.
type TessellationState struct {
	Header
	_, ControlPoints uint32
}

// Viewport is VkViewport.
type Viewport struct{ X, Y, Width, Height, MinDepth, MaxDepth float32 }

// Rect is VkRect2D.
type Rect struct{ X, Y, Width, Height uint32 }

// ViewportState is VkPipelineViewportStateCreateInfo.
type ViewportState struct {
	Header
	_, ViewportCount uint32
	Viewports        *Viewport
	ScissorCount     uint32
	_                uintptr
}

// RasterizationState is VkPipelineRasterizationStateCreateInfo.
type RasterizationState struct {
	Header
	_         [2]uint32
	Discard   uint32
	_         [2]uint32
	FrontFace uint32
	_         [4]uint32
	LineWidth float32
}

// MultisampleState is VkPipelineMultisampleStateCreateInfo.
type MultisampleState struct {
	Header
	_, Samples uint32
	_          [3]uintptr
}

// ColorBlendAttachment is VkPipelineColorBlendAttachmentState.
type ColorBlendAttachment struct {
	_         [7]uint32
	WriteMask uint32
}

// ColorBlendState is VkPipelineColorBlendStateCreateInfo.
type ColorBlendState struct {
	Header
	_           [3]uint32
	Count       uint32
	Attachments *ColorBlendAttachment
	_           [4]float32
}

// DynamicState is VkPipelineDynamicStateCreateInfo.
type DynamicState struct {
	Header
	_, Count uint32
	States   *uint32
}

// AttachmentDescription is VkAttachmentDescription. Its zero operations load
// and store.
type AttachmentDescription struct {
	_                          uint32
	Format                     Format
	Samples                    uint32
	_                          [4]uint32
	InitialLayout, FinalLayout uint32
}

// AttachmentReference is VkAttachmentReference.
type AttachmentReference struct{ Attachment, Layout uint32 }

// SubpassDescription is VkSubpassDescription.
type SubpassDescription struct {
	_          [2]uint32
	InputCount uint32
	Inputs     *AttachmentReference
	ColorCount uint32
	Colors     *AttachmentReference
	_          [4]uintptr
}

// RenderPassCreateInfo is VkRenderPassCreateInfo.
type RenderPassCreateInfo struct {
	Header
	_, AttachmentCount uint32
	Attachments        *AttachmentDescription
	SubpassCount       uint32
	Subpasses          *SubpassDescription
	_                  [2]uintptr
}

// FramebufferCreateInfo is VkFramebufferCreateInfo.
type FramebufferCreateInfo struct {
	Header
	_                     uint32
	RenderPass            Handle
	AttachmentCount       uint32
	Attachments           *Handle
	Width, Height, Layers uint32
}

// RenderPassBeginInfo is VkRenderPassBeginInfo.
type RenderPassBeginInfo struct {
	Header
	RenderPass, Framebuffer Handle
	Area                    Rect
	_                       [2]uintptr
}
