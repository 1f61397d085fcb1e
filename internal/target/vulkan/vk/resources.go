package vk

// MemoryRequirements is VkMemoryRequirements.
type MemoryRequirements struct {
	Size, Alignment uint64
	TypeBits        uint32
}

// MemoryAllocateInfo is VkMemoryAllocateInfo.
type MemoryAllocateInfo struct {
	Header
	Size       uint64
	MemoryType uint32
}

// MemoryAllocateFlags is VkMemoryAllocateFlagsInfo.
type MemoryAllocateFlags struct {
	Header
	Flags, _ uint32
}

// BufferAddressInfo is VkBufferDeviceAddressInfo.
type BufferAddressInfo struct {
	Header
	Buffer Handle
}

// BufferCreateInfo is VkBufferCreateInfo.
type BufferCreateInfo struct {
	Header
	_     uint32
	Size  uint64
	Usage uint32
	_     [2]uint32
	_     uintptr
}

// BufferViewCreateInfo is VkBufferViewCreateInfo.
type BufferViewCreateInfo struct {
	Header
	_             uint32
	Buffer        Handle
	Format        Format
	Offset, Range uint64
}

// ImageCreateInfo is VkImageCreateInfo.
type ImageCreateInfo struct {
	Header
	Flags                   uint32
	ImageType               ViewType
	Format                  Format
	Extent                  [3]uint32
	Levels, Layers, Samples uint32
	_, Usage                uint32
	_                       [2]uint32
	_                       uintptr
	_                       uint32
}

// SubresourceRange is VkImageSubresourceRange.
type SubresourceRange struct{ Aspect, _, Levels, _, Layers uint32 }

// ImageViewCreateInfo is VkImageViewCreateInfo.
type ImageViewCreateInfo struct {
	Header
	_      uint32
	Image  Handle
	View   ViewType
	Format Format
	_      [4]uint32
	Range  SubresourceRange
}

// SamplerCreateInfo is VkSamplerCreateInfo.
type SamplerCreateInfo struct {
	Header
	_, MagFilter, MinFilter, MipmapMode uint32
	AddressModes                        [3]uint32
	LodBias                             float32
	_                                   [2]uint32
	CompareEnable, CompareOp            uint32
	MinLod, MaxLod                      float32
	Border, Unnormalized                uint32
}

// BufferImageCopy is VkBufferImageCopy.
type BufferImageCopy struct {
	Offset                   uint64
	_                        [2]uint32
	Aspect, Level, _, Layers uint32
	_                        [3]int32
	Extent                   [3]uint32
}

// MemoryBarrier is VkMemoryBarrier.
type MemoryBarrier struct {
	Header
	SrcAccess, DstAccess uint32
}

// ImageMemoryBarrier is VkImageMemoryBarrier.
type ImageMemoryBarrier struct {
	Header
	SrcAccess, DstAccess uint32
	OldLayout, NewLayout uint32
	SrcFamily, DstFamily uint32
	Image                Handle
	Range                SubresourceRange
}

// DescriptorSetLayoutBinding is VkDescriptorSetLayoutBinding.
type DescriptorSetLayoutBinding struct {
	Binding uint32
	Type    uint32
	Count   uint32
	Stages  Stage
	_       uintptr
}

// DescriptorSetLayoutCreateInfo is VkDescriptorSetLayoutCreateInfo.
type DescriptorSetLayoutCreateInfo struct {
	Header
	_, Count uint32
	Bindings *DescriptorSetLayoutBinding
}

// DescriptorPoolSize is VkDescriptorPoolSize.
type DescriptorPoolSize struct {
	Type  uint32
	Count uint32
}

// DescriptorPoolCreateInfo is VkDescriptorPoolCreateInfo.
type DescriptorPoolCreateInfo struct {
	Header
	_, MaxSets, SizeCount uint32
	Sizes                 *DescriptorPoolSize
}

// DescriptorSetAllocateInfo is VkDescriptorSetAllocateInfo.
type DescriptorSetAllocateInfo struct {
	Header
	Pool    Handle
	Count   uint32
	Layouts *Handle
}

// DescriptorImageInfo is VkDescriptorImageInfo.
type DescriptorImageInfo struct {
	Sampler, View Handle
	Layout        uint32
}

// DescriptorBufferInfo is VkDescriptorBufferInfo.
type DescriptorBufferInfo struct {
	Buffer        Handle
	Offset, Range uint64
}

// WriteDescriptorSet is VkWriteDescriptorSet.
type WriteDescriptorSet struct {
	Header
	Set                     Handle
	Binding, Element, Count uint32
	DescriptorType          uint32
	Image                   *DescriptorImageInfo
	Buffer                  *DescriptorBufferInfo
	TexelView               *Handle
}
