package device

import (
	"maps"
	"slices"
	"unsafe"

	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target/vulkan"
	"github.com/refract/refract/internal/target/vulkan/vk"
)

// A storage holds one resource or attachment. Buffers live in memory that the host
// can see, which every device has. Images live where the device likes, in the
// general layout, and are copied from and to such a buffer.
type storage struct {
	buffer, image, view, sampler vk.Handle
	mapped                       []byte
	address                      uint64               // of mapped, in an addressed buffer
	regions                      []vk.BufferImageCopy // one for each level
	written                      bool                 // whether an image must be copied back
}

func (j *job) upload() {
	for _, r := range j.Resources {
		j.resources = append(j.resources, j.resource(r))
	}
	j.uploadAddressed()
	j.colors = make([]storage, len(j.Colors))
	for location, format := range j.Colors {
		if format != spv.ImageFormatUnknown {
			j.colors[location] = j.image(shaderio.Image{
				Dim: spv.Dim2D, Format: format, Size: [3]int{j.Frame[0], j.Frame[1], 1},
				Texels: make([]byte, j.Frame[0]*j.Frame[1]*shaderio.PixelBytes),
			}, vk.ImageColorAttachment)
		}
	}
}

// uploadAddressed makes the buffers that are reached by address, and writes their addresses where the inputs hold them.
func (j *job) uploadAddressed() {
	j.addressed = map[shaderio.Slot]storage{}
	for slot, data := range j.Addressed {
		s := j.buffer(make([]byte, len(data)+shaderio.AddressAlignment), vk.BufferStorage|vk.BufferAddressed)
		if j.err != nil {
			return
		}
		start := uint64(j.api.Call("vkGetBufferDeviceAddress", j.handle,
			&vk.BufferAddressInfo{Header: vk.Of(vk.TypeBufferAddressInfo), Buffer: s.buffer}))
		padding := -start % shaderio.AddressAlignment
		s.address, s.mapped = start+padding, s.mapped[padding:][:len(data)]
		copy(s.mapped, data)
		j.addressed[slot] = s
	}
	if j.err != nil || j.Addresses == nil {
		return
	}
	inputs := j.linked()
	for slot, s := range j.addressed {
		inputs.Link(slot, s.mapped, j.addressOf)
	}
	for i, r := range j.Resources {
		inputs.Link(r.Slot, j.resources[i].mapped, j.addressOf)
	}
}

func (j *job) addressOf(slot shaderio.Slot) uint64 { return j.addressed[slot].address }

// linked returns the part of the inputs that holds addresses.
func (j *job) linked() *shaderio.Inputs {
	inputs := &shaderio.Inputs{
		Addresses: j.Addresses, PushConstants: j.PushConstants, Buffers: map[shaderio.Slot]shaderio.Bytes{},
	}
	maps.Copy(inputs.Buffers, j.Addressed)
	for _, r := range j.Resources {
		inputs.Buffers[r.Slot] = r.Buffer
	}
	return inputs
}

func (j *job) download() {
	for _, s := range slices.Concat(j.resources, j.colors) {
		if s.written {
			j.do("vkCmdCopyImageToBuffer", j.commands, s.image, vk.LayoutGeneral, s.buffer, len(s.regions), s.regions)
		}
	}
}

func (j *job) resource(r vulkan.Resource) (s storage) {
	switch r.Kind {
	case shaderio.UniformBuffer:
		s = j.buffer(r.Buffer, vk.BufferUniform)
	case shaderio.StorageBuffer:
		s = j.buffer(r.Buffer, vk.BufferStorage)
	case shaderio.UniformTexelBuffer:
		s = j.texelBuffer(r.Image, vk.BufferUniformTexel)
	case shaderio.StorageTexelBuffer:
		s = j.texelBuffer(r.Image, vk.BufferStorageTexel)
	case shaderio.SampledImage, shaderio.CombinedImageSampler, shaderio.StorageImage, shaderio.InputAttachment:
		s = j.image(r.Image, imageUsages[r.Kind])
	}
	if r.Kind.HasSampler() {
		s.sampler = j.create("Sampler", samplerInfo(r.Sampler))
	}
	return s
}

var imageUsages = map[shaderio.Kind]uint32{
	shaderio.SampledImage: vk.ImageSampled, shaderio.CombinedImageSampler: vk.ImageSampled,
	shaderio.StorageImage: vk.ImageStorage, shaderio.InputAttachment: vk.ImageInputAttachment,
}

func samplerInfo(s shaderio.SamplerState) *vk.SamplerCreateInfo {
	info := &vk.SamplerCreateInfo{
		Header:    vk.Of(vk.TypeSamplerCreateInfo),
		MagFilter: enumerant(shaderio.Filters, s.Mag), MinFilter: enumerant(shaderio.Filters, s.Min),
		MipmapMode: enumerant(shaderio.Filters, s.Mipmap), LodBias: s.LodBias, MinLod: s.MinLod, MaxLod: s.MaxLod,
		CompareEnable: vk.Bool(s.Compare != shaderio.NoComparison),
		CompareOp:     enumerant(shaderio.Comparisons, s.Compare),
		Border:        enumerant(shaderio.Borders, s.Border), Unnormalized: vk.Bool(s.Unnormalized),
	}
	for axis, wrap := range s.Wrap {
		info.AddressModes[axis] = enumerant(shaderio.Wraps, wrap)
	}
	return info
}

// enumerant takes a list that is in Vulkan's order.
func enumerant[T comparable](list []T, value T) uint32 {
	return uint32(max(0, slices.Index(list, value)))
}

// allocate gives memory to a "Buffer" or an "Image", of the first type with the wanted flags.
func (j *job) allocate(kind string, object vk.Handle, flags uint32, isAddressed bool) (memory vk.Handle) {
	var needs vk.MemoryRequirements
	j.do("vkGet"+kind+"MemoryRequirements", j.handle, object, &needs)
	info := vk.MemoryAllocateInfo{Header: vk.Of(vk.TypeMemoryAllocateInfo), Size: needs.Size}
	if isAddressed {
		info.Chain(&(&vk.MemoryAllocateFlags{
			Header: vk.Of(vk.TypeMemoryAllocateFlags), Flags: vk.AllocateAddressed,
		}).Header)
	}
	for i, t := range slices.Backward(j.memory.Types[:j.memory.TypeCount]) {
		if needs.TypeBits>>i&1 != 0 && t.Flags&flags == flags {
			info.MemoryType = uint32(i)
		}
	}
	j.try("vkAllocateMemory", j.handle, &info, nil, &memory)
	j.own("vkFreeMemory", memory)
	j.try("vkBind"+kind+"Memory", j.handle, object, memory, 0)
	return memory
}

func (j *job) buffer(data []byte, usage uint32) (s storage) {
	s.buffer = j.create("Buffer", &vk.BufferCreateInfo{
		Header: vk.Of(vk.TypeBufferCreateInfo), Size: uint64(len(data)), Usage: usage,
	})
	var start *byte
	memory := j.allocate("Buffer", s.buffer, vk.MemoryHostCoherent, usage&vk.BufferAddressed != 0)
	j.try("vkMapMemory", j.handle, memory, 0, vk.WholeSize, 0, &start)
	if j.err == nil {
		s.mapped = unsafe.Slice(start, len(data))
		copy(s.mapped, data)
	}
	return s
}

func (j *job) texelBuffer(image shaderio.Image, usage uint32) storage {
	s := j.buffer(image.Texels, usage)
	s.view = j.create("BufferView",
		&vk.BufferViewCreateInfo{
			Header: vk.Of(vk.TypeBufferViewCreateInfo), Buffer: s.buffer, Format: formatOf(image), Range: vk.WholeSize,
		})
	return s
}

func formatOf(image shaderio.Image) vk.Format {
	if image.Depth {
		return vk.FormatD32
	}
	return vulkan.Format(image.Format)
}

func viewOf(image shaderio.Image) vk.ViewType {
	view, arrayed := vk.View2D, vk.View2DArray
	switch image.Dim {
	case spv.Dim1D:
		view, arrayed = vk.View1D, vk.View1DArray
	case spv.Dim3D:
		return vk.View3D
	case spv.DimCube:
		view, arrayed = vk.ViewCube, vk.ViewCubeArray
	}
	if image.Arrayed {
		return arrayed
	}
	return view
}

func imageInfo(image shaderio.Image, usage uint32) *vk.ImageCreateInfo {
	info := &vk.ImageCreateInfo{
		Header: vk.Of(vk.TypeImageCreateInfo), ImageType: vk.View2D, Format: formatOf(image),
		Usage:  usage | vk.ImageTransfer,
		Extent: [3]uint32{uint32(image.Size[0]), uint32(image.Size[1]), 1}, Layers: uint32(image.Size[2]),
		Levels: uint32(max(image.Levels, 1)), Samples: 1,
	}
	switch image.Dim {
	case spv.Dim1D:
		info.ImageType = vk.View1D
	case spv.Dim3D:
		info.ImageType, info.Extent[2], info.Layers = vk.View3D, info.Layers, 1
	case spv.DimCube:
		info.Flags = vk.ImageCubeCompatible
	}
	return info
}

func (j *job) image(image shaderio.Image, usage uint32) storage {
	info := imageInfo(image, usage)
	whole := vk.SubresourceRange{Aspect: vk.AspectColor, Levels: info.Levels, Layers: info.Layers}
	if image.Depth {
		whole.Aspect = vk.AspectDepth
	}
	s := j.buffer(image.Texels, vk.BufferTransfer)
	s.written = usage == vk.ImageStorage || usage == vk.ImageColorAttachment
	for level, plane := range image.Planes() {
		s.regions = append(s.regions, vk.BufferImageCopy{
			Offset: uint64(plane.Offset), Aspect: whole.Aspect, Level: uint32(level), Layers: info.Layers,
			Extent: [3]uint32{uint32(plane.Size[0]), uint32(plane.Size[1]), uint32(plane.Size[2]) / info.Layers},
		})
	}
	s.image = j.create("Image", info)
	j.allocate("Image", s.image, vk.MemoryDeviceLocal, false)
	s.view = j.create("ImageView",
		&vk.ImageViewCreateInfo{
			Header: vk.Of(vk.TypeImageViewCreateInfo), Image: s.image, View: viewOf(image), Format: info.Format,
			Range: whole,
		})
	j.do("vkCmdPipelineBarrier", j.commands, vk.PipelineStageAll, vk.PipelineStageAll, 0, 0, nil, 0, nil, 1,
		&vk.ImageMemoryBarrier{
			Header: vk.Of(vk.TypeImageMemoryBarrier), DstAccess: vk.AccessAllMemory, NewLayout: vk.LayoutGeneral,
			SrcFamily: vk.QueueFamilyIgnored, DstFamily: vk.QueueFamilyIgnored, Image: s.image, Range: whole,
		})
	j.do("vkCmdCopyBufferToImage", j.commands, s.buffer, s.image, vk.LayoutGeneral, len(s.regions), s.regions)
	return s
}
