package amber

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// An encoding says what the bits of a field stand for. Its value is as in the names of formats.
type encoding string

const (
	unorm    encoding = "UNORM"
	snorm    encoding = "SNORM"
	uscaled  encoding = "USCALED"
	sscaled  encoding = "SSCALED"
	uinteger encoding = "UINT"
	sinteger encoding = "SINT"
	sfloat   encoding = "SFLOAT"
	ufloat   encoding = "UFLOAT"
	srgb     encoding = "SRGB"
)

// A field is one number within an item of a buffer: a scalar, or a channel of a texel.
type field struct {
	at, width int // in bits
	encoding  encoding
	channel   int // 0 to 3 for red to alpha, with depth as red
}

// noChannel is the channel of stencil values, and of unused bits.
const noChannel = -1

func (f field) isSigned() bool {
	return f.encoding == snorm || f.encoding == sscaled || f.encoding == sinteger
}
func (f field) isInteger() bool { return f.encoding == uinteger || f.encoding == sinteger }
func (f field) isFloat() bool   { return f.encoding == sfloat || f.encoding == ufloat }
func (f field) mask() uint64    { return math.MaxUint64 >> (64 - f.width) }

// word returns the whole bytes that hold the field.
func (f field) word() spv.Number { return spv.Number{Width: uint8(f.at%8+f.width+7) &^ 7} }

// get returns the field's bits in the item at offset.
func (f field) get(data shaderio.Bytes, offset int) uint64 {
	return data.Get(offset+f.at/8, f.word()) >> (f.at % 8) & f.mask()
}

func (f field) put(data shaderio.Bytes, offset int, bits uint64) {
	offset += f.at / 8
	others := data.Get(offset, f.word()) &^ (f.mask() << (f.at % 8))
	data.Put(offset, f.word(), others|bits&f.mask()<<(f.at%8))
}

// literal returns the number that a script writes for the bits: an integer, unless the field is a float.
func (f field) literal(bits uint64) float64 {
	switch {
	case f.encoding == sfloat:
		return shaderio.FloatValue(bits, uint8(f.width))
	case f.encoding == ufloat: // a half without its sign and its last digits
		return shaderio.FloatValue(bits<<(15-f.width), 16)
	case f.isSigned():
		return float64(int64(bits<<(64-f.width)) >> (64 - f.width))
	}
	return float64(bits)
}

// parse is the inverse of literal, from a word.
func (f field) parse(word string) (uint64, error) {
	if bits, err := parseInteger(word); err == nil && !f.isFloat() {
		return bits & f.mask(), nil
	}
	x, err := parseFloat(word)
	switch {
	case err != nil:
		return 0, err
	case f.isFloat():
		return f.encode(x), nil
	case x != math.Trunc(x):
		return 0, fmt.Errorf("%.40q is not a whole number", word)
	}
	return uint64(int64(x)) & f.mask(), nil
}

// unit returns the code that stands for one.
func (f field) unit() float64 {
	switch f.encoding {
	case unorm, srgb:
		return float64(f.mask())
	case snorm:
		return float64(f.mask() >> 1)
	}
	return 1
}

// decode returns the value that a shader reads.
func (f field) decode(bits uint64) float64 {
	switch x := f.literal(bits) / f.unit(); {
	case f.encoding == snorm:
		return max(x, -1)
	case f.encoding != srgb:
		return x
	case x <= 0.04045:
		return x / 12.92
	default:
		return math.Pow((x+0.055)/1.055, 2.4)
	}
}

// encode returns the bits that are nearest to a value that a shader writes.
func (f field) encode(x float64) uint64 {
	switch f.encoding {
	case sfloat:
		return shaderio.FloatBits(x, uint8(f.width))
	case ufloat:
		return shaderio.FloatBits(max(x, 0), 16) >> (15 - f.width) & f.mask()
	case srgb:
		if x <= 0.0031308 {
			x *= 12.92
		} else {
			x = 1.055*math.Pow(x, 1/2.4) - 0.055
		}
		x = min(max(x, 0), 1)
	case unorm:
		x = min(max(x, 0), 1)
	case snorm:
		x = min(max(x, -1), 1)
	}
	if math.IsNaN(x) {
		return 0
	}
	return uint64(int64(math.Round(x*f.unit()))) & f.mask()
}

// convert returns the bits in f for those of another field.
func (f field) convert(from field, bits uint64) uint64 {
	if f.encoding == from.encoding && f.width == from.width {
		return bits
	}
	return f.encode(from.decode(bits))
}

var (
	formatRun = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^((?:[RGBADSX][1-9]\d?_?){1,4})_([SU](?:NORM|SCALED|INT|FLOAT)|SRGB)(?:_|$)`)
	})
	formatChannel = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\D)(\d+)`) })
)

// parseFormat returns the type of a texel from Vulkan's name for it, or nil. A name
// is runs of channels, each with its encoding, as in D24_UNORM_S8_UINT.
func parseFormat(name string) *dataType {
	runs, packedWidth, isPacked := strings.Cut(name, "PACK")
	t, width := &dataType{name: name, isTexel: true}, 0
	for runs != "" {
		run := formatRun().FindStringSubmatch(runs)
		if run == nil {
			return nil
		}
		for _, c := range formatChannel().FindAllStringSubmatch(run[1], -1) {
			f := field{
				at: width, encoding: encoding(run[2]),
				channel: strings.Index("RGBA", strings.ReplaceAll(c[1], "D", "R")),
			}
			if f.width, _ = strconv.Atoi(c[2]); !f.exists(isPacked) {
				return nil
			}
			if f.encoding == srgb && c[1] == "A" {
				f.encoding = unorm
			}
			t.fields, width = append(t.fields, f), width+f.width
		}
		runs = runs[len(run[0]):]
	}
	if width == 0 || width%8 != 0 || isPacked && (packedWidth != strconv.Itoa(width) || width > 32) {
		return nil
	}
	t.size, t.scalars = width/8, t.fields
	if isPacked { // the name starts at the high bits, and a script gives the whole word
		for i, f := range t.fields {
			t.fields[i].at = width - f.at - f.width
		}
		t.scalars = []field{{width: width, encoding: uinteger}}
	}
	t.alignment = t.size
	return t
}

// exists reports whether any format has a channel like f.
func (f field) exists(isPacked bool) bool {
	switch f.encoding {
	case sfloat:
		return f.width == 16 || f.width == 32 || f.width == 64
	case ufloat:
		return isPacked && (f.width == 10 || f.width == 11)
	}
	return f.width <= 64 && (isPacked || f.width%8 == 0)
}

// FormatName returns Vulkan's name for a format, such as R8G8_UNORM, or "" if it is unknown.
func FormatName(format spv.ImageFormat) string {
	switch format {
	case spv.ImageFormatRgb10A2:
		return "A2B10G10R10_UNORM_PACK32"
	case spv.ImageFormatRgb10a2ui:
		return "A2B10G10R10_UINT_PACK32"
	case spv.ImageFormatR11fG11fB10f:
		return "B10G11R11_UFLOAT_PACK32"
	case spv.ImageFormatUnknown:
		return ""
	}
	texel := shaderio.TexelOf(format)
	var name strings.Builder
	for _, channel := range "RGBA"[:texel.Channels] {
		fmt.Fprintf(&name, "%c%d", channel, texel.Number.Width)
	}
	e := encodingOf(texel.Number)
	if texel.Normalized {
		e = e[:1] + "NORM"
	}
	return name.String() + "_" + string(e)
}

func encodingOf(n spv.Number) encoding {
	switch n.Encoding {
	case spv.Float:
		return sfloat
	case spv.Signed:
		return sinteger
	}
	return uinteger
}

// texelTypes holds the type of each format that SPIR-V has.
var texelTypes = sync.OnceValue(func() (types []*dataType) {
	for format := range spv.ImageFormatR64i + 1 {
		types = append(types, parseFormat(FormatName(format)))
	}
	return types
})

// nativeFormat returns the SPIR-V format with the same bytes as t, or Unknown.
func (t *dataType) nativeFormat() spv.ImageFormat {
	return spv.ImageFormat(max(0, slices.IndexFunc(texelTypes(), func(other *dataType) bool {
		return other != nil && other.sameLayout(t)
	})))
}

// readAs returns the sort of number that a shader reads from a texel.
func (t *dataType) readAs() spv.Number {
	switch t.fields[0].encoding {
	case uinteger:
		return spv.Number{Encoding: spv.Unsigned, Width: 32}
	case sinteger:
		return spv.Number{Encoding: spv.Signed, Width: 32}
	}
	return spv.Number{Encoding: spv.Float, Width: 32}
}

// convertTexel writes the texel at offset at of from, in type fromType, to offset of data.
// A channel that the source lacks is zero, or one if it is alpha.
func (t *dataType) convertTexel(data shaderio.Bytes, offset int, fromType *dataType, from shaderio.Bytes, at int) {
	for _, f := range t.fields {
		if i := slices.IndexFunc(fromType.fields, func(g field) bool { return g.channel == f.channel }); i >= 0 {
			f.put(data, offset, f.convert(fromType.fields[i], fromType.fields[i].get(from, at)))
		} else {
			f.put(data, offset, f.encode(float64(f.channel/3)))
		}
	}
}

// convert returns texels of another type as texels of type t.
func (t *dataType) convert(fromType *dataType, from shaderio.Bytes) shaderio.Bytes {
	if t.sameLayout(fromType) {
		return slices.Clone(from)
	}
	count := len(from) / fromType.size
	data := make(shaderio.Bytes, count*t.size)
	for i := range count {
		t.convertTexel(data, i*t.size, fromType, from, i*fromType.size)
	}
	return data
}
