package shaderio

import (
	"strconv"
	"strings"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// An Image has one mip level and one sample.
type Image struct {
	Dim     spv.Dim `json:"dim"`
	Arrayed bool    `json:"arrayed,omitempty"`
	// Depth asks for VK_FORMAT_D32_SFLOAT and a sampler that compares with
	// LESS_OR_EQUAL. Format is then R32f.
	Depth        bool            `json:"depth,omitempty"`
	Multisampled bool            `json:"multisampled,omitempty"` // declared so; nothing can run it
	Format       spv.ImageFormat `json:"format"`
	// Size is the width, the height, and the depth of a 3D image or else the
	// number of layers, of which a cube has six.
	Size   [3]int `json:"size"`
	Texels Bytes  `json:"texels"` // tightly packed: x runs fastest, then y
}

// A Texel is the make-up of a format.
type Texel struct {
	Channels   int
	Number     spv.Number // of each channel in memory
	Normalized bool       // whether the integers stand for fractions
}

// Bytes returns the size of a texel.
func (t Texel) Bytes() int { return t.Channels * int(t.Number.Width) / 8 }

// TexelOf returns the make-up of a format. It has no channels if the format is
// unknown, or packs channels of different widths.
func TexelOf(format spv.ImageFormat) Texel {
	// Formats are named by channels, width and encoding, as in Rg16Snorm.
	name := format.String()
	digits := strings.IndexAny(name, "0123456789")
	if digits < 1 {
		return Texel{}
	}
	suffix := strings.TrimLeft(name[digits:], "0123456789")
	width, _ := strconv.ParseUint(name[digits:len(name)-len(suffix)], 10, 8)
	texel := Texel{digits, spv.Number{Width: uint8(width)}, suffix == "" || suffix == "Snorm"}
	switch suffix {
	case "f":
		texel.Number.Encoding = spv.Float
	case "i", "Snorm":
		texel.Number.Encoding = spv.Signed
	case "ui", "":
		texel.Number.Encoding = spv.Unsigned
	default:
		return Texel{}
	}
	return texel
}

// WideFormat returns the format with four 32-bit channels that holds numbers like n.
func WideFormat(n spv.Number) spv.ImageFormat {
	switch n.Encoding {
	case spv.Signed:
		return spv.ImageFormatRgba32i
	case spv.Unsigned:
		return spv.ImageFormatRgba32ui
	}
	return spv.ImageFormatRgba32f
}

// describeImage reads an OpTypeImage.
func describeImage(t ir.Inst) (Kind, Image) {
	image := Image{
		Dim: spv.Dim(t.Word(1)), Depth: t.Word(2) == 1, Arrayed: t.Word(3) == 1,
		Multisampled: t.Word(4) == 1, Format: spv.ImageFormat(t.Word(6)),
	}
	storage := t.Word(5) == 2
	if image.Depth = image.Depth && !storage; image.Depth {
		image.Format = spv.ImageFormatR32f
	} else if image.Format == spv.ImageFormatUnknown {
		image.Format = WideFormat(t.Module().Number(t.Arg(0)))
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
