package shaderio

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// An Image is a picture with its levels or its samples, or a texel buffer.
type Image struct {
	Dim     spv.Dim `json:"dim"`
	Arrayed bool    `json:"arrayed,omitempty"`
	// Depth asks for VK_FORMAT_D32_SFLOAT. Format is then R32f.
	Depth        bool            `json:"depth,omitempty"`
	Multisampled bool            `json:"multisampled,omitempty"`
	Format       spv.ImageFormat `json:"format"`
	// Size is the width, the height, and the depth of a 3D image or else the
	// number of layers, of which a cube has six. It is that of level 0.
	Size    [3]int `json:"size"`
	Levels  int    `json:"levels,omitempty"`  // zero means one
	Samples int    `json:"samples,omitempty"` // of a multisampled image, which has one level
	// Texels holds one [Plane] after another.
	Texels Bytes `json:"texels"`
}

// A Plane is one level of an image, or one sample of each of its texels. Its
// texels are tightly packed: x runs fastest, then y, then the slice or layer.
type Plane struct {
	Size          [3]int
	Offset, Bytes int // within [Image.Texels]
}

// Planes returns the levels of an image, or its samples, in order.
func (im Image) Planes() []Plane {
	planes, size, offset := make([]Plane, max(im.Levels, im.Samples, 1)), im.Size, 0
	texelBytes := TexelOf(im.Format).Bytes()
	for i := range planes {
		planes[i] = Plane{size, offset, size[0] * size[1] * size[2] * texelBytes}
		offset += planes[i].Bytes
		for axis := 0; !im.Multisampled && axis < im.axes(); axis++ {
			size[axis] = max(size[axis]/2, 1)
		}
	}
	return planes
}

// axes returns how many of the sizes are halved from level to level.
func (im Image) axes() int {
	if im.Dim == spv.Dim3D {
		return 3
	}
	return 2
}

// Bytes returns the length that Texels must have.
func (im Image) Bytes() int {
	planes := im.Planes()
	last := planes[len(planes)-1]
	return last.Offset + last.Bytes
}

// MaxLevels returns the length of the full chain of levels, down to one texel.
func (im Image) MaxLevels() int {
	if im.Multisampled || im.Dim == spv.DimBuffer || im.Dim == spv.DimSubpassData {
		return 1
	}
	return bits.Len(uint(slices.Max(im.Size[:im.axes()])))
}

const (
	maxImageSide = 1 << 19
	maxSamples   = 64
)

// Check says why no device could hold the image. Its message reads on from the image's name.
func (im Image) Check() error {
	switch {
	case slices.Min(im.Size[:]) < 0 || slices.Max(im.Size[:]) > maxImageSide:
		return fmt.Errorf("has the size %v; a side may be at most %d", im.Size, maxImageSide)
	case im.Levels < 0 || im.Levels > max(im.MaxLevels(), 1):
		return fmt.Errorf("has %d levels, and may have at most %d", im.Levels, im.MaxLevels())
	case im.Samples != 0 && !im.Multisampled:
		return fmt.Errorf("has %d samples, but is not multisampled", im.Samples)
	case im.Samples < 0 || im.Samples == 1 || im.Samples > maxSamples || im.Samples&(im.Samples-1) != 0:
		return fmt.Errorf("has %d samples, which is not a power of two from 2 to %d", im.Samples, maxSamples)
	case len(im.Texels) == 0 && TexelOf(im.Format).IsPacked(): // stored inputs have such images, which nothing reads
	case len(im.Texels) != im.Bytes():
		return fmt.Errorf("has %d bytes, which does not fit its size and format", len(im.Texels))
	}
	return nil
}

// describeImage reads the OpTypeImage t of the variable v.
func describeImage(v, t ir.Inst) (Kind, Image) {
	image := Image{
		Dim: spv.Dim(t.Word(1)), Arrayed: t.Word(3) == 1, Multisampled: t.Word(4) == 1,
		Format: spv.ImageFormat(t.Word(6)),
	}
	storage, number := t.Word(5) == 2, t.Module().Number(t.Arg(0))
	// Vulkan ignores the type's own Depth, and compilers of HLSL leave it unknown.
	image.Depth = !storage && (t.Word(2) == 1 || comparesDepths(v))
	switch {
	case image.Depth:
		image.Format = spv.ImageFormatR32f
	case image.Format != spv.ImageFormatUnknown:
	case number == spv.Number{Encoding: spv.Signed, Width: 64}:
		image.Format = spv.ImageFormatR64i
	case number == spv.Number{Encoding: spv.Unsigned, Width: 64}:
		image.Format = spv.ImageFormatR64ui
	default:
		image.Format = WideFormat(number)
	}
	switch {
	case image.Dim == spv.DimSubpassData:
		return InputAttachment, image
	case image.Dim == spv.DimBuffer && storage:
		return StorageTexelBuffer, image
	case image.Dim == spv.DimBuffer:
		return UniformTexelBuffer, image
	case storage:
		return StorageImage, image
	}
	return SampledImage, image
}

// comparesDepths reports whether the image or sampler in v reaches an instruction that compares depths.
func comparesDepths(v ir.Inst) bool {
	m, seen := v.Module(), map[ir.ID]bool{}
	var reaches func(id ir.ID) bool
	reaches = func(id ir.ID) bool {
		if id == 0 || seen[id] {
			return false
		}
		seen[id] = true
		for use := range m.Uses(id) {
			if strings.Contains(use.User.Op().String(), "Dref") || reaches(nextHolder(use)) {
				return true
			}
		}
		return false
	}
	return reaches(v.ID())
}

// nextHolder returns the id to which a use passes an image or a sampler, or zero.
func nextHolder(use ir.Use) ir.ID {
	switch user := use.User; user.Op() {
	case spv.OpLoad, spv.OpAccessChain, spv.OpInBoundsAccessChain, spv.OpCopyObject, spv.OpSampledImage, spv.OpImage,
		spv.OpPhi, spv.OpSelect:
		return user.ID()
	case spv.OpStore:
		return user.Arg(0)
	case spv.OpFunctionCall:
		if params := user.Module().Function(user.Arg(0)).Params(); use.Index >= 1 && use.Index <= len(params) {
			return params[use.Index-1].ID()
		}
	}
	return 0
}
