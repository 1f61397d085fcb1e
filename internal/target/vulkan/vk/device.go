package vk

// ApplicationInfo is VkApplicationInfo.
type ApplicationInfo struct {
	Header
	Name       *byte
	_          uint32
	_          *byte
	_          uint32
	APIVersion Version
}

// InstanceCreateInfo is VkInstanceCreateInfo.
type InstanceCreateInfo struct {
	Header
	Flags          uint32
	Application    *ApplicationInfo
	_              [2]uintptr // layers
	ExtensionCount uint32
	Extensions     **byte
}

// DebugMessenger is VkDebugUtilsMessengerCreateInfoEXT.
type DebugMessenger struct {
	Header
	_, Severities, Kinds uint32
	Callback, _          uintptr
}

// DebugMessage is the start of VkDebugUtilsMessengerCallbackDataEXT.
type DebugMessage struct {
	Header
	_    [3]uintptr
	Text *byte
}

// MeshProperties is VkPhysicalDeviceMeshShaderPropertiesEXT.
type MeshProperties struct {
	Header
	_                    [4]uint32
	TaskInvocations      uint32
	TaskSize             [3]uint32
	TaskPayload          uint32
	_                    [6]uint32
	MeshInvocations      uint32
	MeshSize             [3]uint32
	MeshSharedMemory     uint32
	_                    [4]uint32
	Vertices, Primitives uint32
	_                    [10]uint32
}

// MatrixProperties is VkCooperativeMatrixPropertiesKHR.
type MatrixProperties struct {
	Header
	M, N, K           uint32
	A, B, C, Result   uint32 // as VkComponentTypeKHR
	Saturating, Scope uint32
}

// ImageFormatProperties is VkImageFormatProperties.
type ImageFormatProperties struct {
	Extent            [3]uint32
	Levels, Layers, _ uint32
	_                 uint64
}

// Properties is VkPhysicalDeviceProperties2.
type Properties struct {
	Header
	APIVersion Version
	_          [3]uint32
	DeviceType uint32
	Name       [256]byte
	_          [16]byte
	Limits     Limits
	_          [5]uint32
}

// Limits is VkPhysicalDeviceLimits.
type Limits struct {
	ImageSide             [4]uint32 // by ViewType, up to ViewCube
	ImageLayers           uint32
	TexelBufferElements   uint32
	UniformBufferRange    uint32
	StorageBufferRange    uint32
	PushConstantsSize     uint32
	_                     [2]uint32
	_                     [2]uint64
	BoundDescriptorSets   uint32
	StageSamplers         uint32
	StageUniformBuffers   uint32
	StageStorageBuffers   uint32
	StageSampledImages    uint32
	StageStorageImages    uint32
	StageInputAttachments uint32
	StageResources        uint32
	_                     [8]uint32
	VertexInputAttributes uint32
	_                     [3]uint32
	VertexOutputs         uint32 // in components
	_                     [13]uint32
	FragmentInputs        uint32 // in components
	FragmentOutputs       uint32 // in attachments
	_                     [2]uint32
	SharedMemorySize      uint32
	WorkgroupCount        [3]uint32
	WorkgroupInvocations  uint32
	WorkgroupSize         [3]uint32
	_                     [64]uint32
}

// SubgroupProperties is VkPhysicalDeviceSubgroupProperties.
type SubgroupProperties struct {
	Header
	Size            uint32
	Stages          Stage
	Operations      uint32
	QuadInAllStages uint32
}

// SizeControlProperties is VkPhysicalDeviceSubgroupSizeControlProperties.
type SizeControlProperties struct {
	Header
	Least, Most, PerWorkgroup uint32
	Stages                    Stage
}

// DriverProperties is VkPhysicalDeviceDriverProperties.
type DriverProperties struct {
	Header
	_    uint32
	Name [256]byte
	Info [256]byte
	_    uint32
}

// FloatControlsProperties is VkPhysicalDeviceFloatControlsProperties. Modes has
// a row for each of signed zero, preserved denormals, flushed denormals, round
// to even and round to zero, and a column for each of 16, 32 and 64 bits.
type FloatControlsProperties struct {
	Header
	_     [2]uint32
	Modes [5][3]uint32
}

// Features is any structure of VkBool32 features, with room for the longest.
type Features struct {
	Header
	Has [56]uint32
}

// MemoryProperties is VkPhysicalDeviceMemoryProperties.
type MemoryProperties struct {
	TypeCount uint32
	Types     [32]struct{ Flags, Heap uint32 }
	_         uint32
	_         [16][2]uint64
}

// QueueFamilyProperties is VkQueueFamilyProperties.
type QueueFamilyProperties struct {
	Flags uint32
	_     [5]uint32
}

// ExtensionProperties is VkExtensionProperties.
type ExtensionProperties struct {
	Name [256]byte
	_    uint32
}

// FormatProperties is VkFormatProperties.
type FormatProperties struct{ Linear, Optimal, Buffer uint32 }

// DeviceQueueCreateInfo is VkDeviceQueueCreateInfo.
type DeviceQueueCreateInfo struct {
	Header
	_, Family, Count uint32
	Priorities       *float32
}

// DeviceCreateInfo is VkDeviceCreateInfo.
type DeviceCreateInfo struct {
	Header
	_, QueueCount  uint32
	Queues         *DeviceQueueCreateInfo
	_              [2]uintptr
	ExtensionCount uint32
	Extensions     **byte
	_              uintptr
}

// CommandPoolCreateInfo is VkCommandPoolCreateInfo.
type CommandPoolCreateInfo struct {
	Header
	_, Family uint32
}

// CommandBufferAllocateInfo is VkCommandBufferAllocateInfo.
type CommandBufferAllocateInfo struct {
	Header
	Pool     Handle
	_, Count uint32
}

// CommandBufferBeginInfo is VkCommandBufferBeginInfo.
type CommandBufferBeginInfo struct {
	Header
	Flags uint32
	_     uintptr
}

// SubmitInfo is VkSubmitInfo.
type SubmitInfo struct {
	Header
	_            [3]uintptr
	CommandCount uint32
	Commands     *Handle
	_            [2]uintptr
}
