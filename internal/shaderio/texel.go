package shaderio

import (
	"strconv"
	"strings"

	"github.com/refract/refract/internal/spv"
)

// A Texel is the make-up of a format.
type Texel struct {
	Channels   int
	Number     spv.Number // of each channel in memory; of the whole word, if it is packed
	Normalized bool       // whether the integers stand for fractions
	// Packed holds the widths of channels that share one 32-bit word, from its low
	// bits up. Packed floats have five bits of exponent and no sign.
	Packed [4]uint8
}

// IsPacked reports whether the channels share one word.
func (t Texel) IsPacked() bool { return t.Packed[0] != 0 }

// Bytes returns the size of a texel.
func (t Texel) Bytes() int {
	if t.IsPacked() {
		return 4
	}
	return t.Channels * int(t.Number.Width) / 8
}

// Field returns where a channel lies in a packed word.
func (t Texel) Field(channel int) (shift, width uint8) {
	for _, before := range t.Packed[:channel] {
		shift += before
	}
	return shift, t.Packed[channel]
}

// TexelOf returns the make-up of a format. It has no channels if the format is unknown.
func TexelOf(format spv.ImageFormat) Texel {
	switch word := (spv.Number{Encoding: spv.Unsigned, Width: 32}); format {
	case spv.ImageFormatRgb10A2, spv.ImageFormatRgb10a2ui:
		return Texel{4, word, format == spv.ImageFormatRgb10A2, [4]uint8{10, 10, 10, 2}}
	case spv.ImageFormatR11fG11fB10f:
		return Texel{3, spv.Number{Encoding: spv.Float, Width: 32}, false, [4]uint8{11, 11, 10}}
	}
	// The others are named by channels, width and encoding, as in Rg16Snorm.
	name := format.String()
	digits := strings.IndexAny(name, "0123456789")
	if digits < 1 {
		return Texel{}
	}
	suffix := strings.TrimLeft(name[digits:], "0123456789")
	width, _ := strconv.ParseUint(name[digits:len(name)-len(suffix)], 10, 8)
	texel := Texel{Channels: digits, Number: spv.Number{Width: uint8(width)}}
	texel.Normalized = suffix == "" || suffix == "Snorm"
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
