package testcase

import (
	"cmp"
	"errors"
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

var (
	uint32Number  = spv.Number{Encoding: spv.Unsigned, Width: 32}
	float32Number = spv.Number{Encoding: spv.Float, Width: 32}
)

// scalarType returns the number that Amber has a name for, or the zero one.
func scalarType(name string) spv.Number {
	name = strings.NewReplacer("float16", "f16", "float", "f32", "double", "f64").Replace(name)
	kind := strings.TrimRight(name, "0123456789")
	encoding, known := map[string]spv.Encoding{"f": spv.Float, "int": spv.Signed, "uint": spv.Unsigned}[kind]
	width := map[string]uint8{"8": 8, "16": 16, "32": 32, "64": 64}[name[len(kind):]]
	if !known || width == 0 {
		return spv.Number{}
	}
	return spv.Number{Encoding: encoding, Width: width}
}

// formatName returns Vulkan's name for a format, such as R8G8_UNORM.
func formatName(format spv.ImageFormat) string {
	texel, name := shaderio.TexelOf(format), ""
	for _, channel := range "RGBA"[:texel.Channels] {
		name += fmt.Sprintf("%c%d", channel, texel.Number.Width)
	}
	switch texel.Number.Encoding {
	case spv.Float:
		return name + "_SFLOAT"
	case spv.Signed:
		name += "_S"
	default:
		name += "_U"
	}
	if texel.Normalized {
		return name + "NORM"
	}
	return name + "INT"
}

// A dataType is the type of an Amber buffer's items.
type dataType struct {
	scalar        spv.Number
	rows, columns int
	stride        int             // from one column to the next, in bytes
	format        spv.ImageFormat // if it has one
}

var compositeType = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:vec|mat([2-4])x)([2-4])<(\w+)>$`) })

func typeOf(buffer statement) (t dataType) {
	name, isArray := strings.CutSuffix(cmp.Or(buffer.after("DATA_TYPE").at(0), buffer.after("FORMAT").at(0)), "[]")
	t = dataType{scalar: scalarType(name), rows: 1, columns: 1}
	if match := compositeType().FindStringSubmatch(name); match != nil {
		t.columns, _ = strconv.Atoi(cmp.Or(match[1], "1"))
		t.rows, _ = strconv.Atoi(match[2])
		t.scalar = scalarType(match[3])
	}
	for format := range spv.ImageFormatR64ui {
		texel := shaderio.TexelOf(format)
		if texel.Channels > 0 && (formatName(format) == name || texel == shaderio.Texel{Channels: t.rows, Number: t.scalar} && t.columns == 1) {
			t.scalar, t.rows, t.format = texel.Number, texel.Channels, format
			break
		}
	}
	if t.stride = t.rows * int(t.scalar.Width) / 8; t.rows == 3 {
		t.stride = t.stride / 3 * 4
	}
	if slices.Contains(buffer.words, "STD140") && (isArray || t.columns > 1) {
		t.stride = (t.stride + 15) &^ 15
	}
	return t
}

func parseValue(word string, n spv.Number) (uint64, error) {
	if bits, err := strconv.ParseUint(word, 10, 64); err == nil && n.IsInteger() {
		return bits, nil
	}
	if value, err := strconv.ParseInt(word, 10, 64); err == nil && n.IsInteger() {
		return uint64(value), nil
	}
	x, err := strconv.ParseFloat(word, 64)
	if digits, isHex := strings.CutPrefix(word, "0x"); isHex {
		var bits uint64
		if bits, err = strconv.ParseUint(digits, 16, 64); err == nil && n.IsInteger() {
			return bits, nil
		}
		x = float64(bits)
	}
	if err != nil || n.Width == 0 {
		return 0, fmt.Errorf("%.40q is not a number", word)
	}
	return bitsOf(x, n), nil
}

// sizeOf returns the width, height and depth that a buffer or an image declares.
func sizeOf(buffer statement) (size [3]int) {
	for i, keyword := range []string{"WIDTH", "HEIGHT", "DEPTH"} {
		size[i] = min(max(buffer.after(keyword).number(0), 1), 1<<20)
	}
	return size
}

func hasTexels(buffer statement) bool {
	return typeOf(buffer).format != spv.ImageFormatUnknown && slices.ContainsFunc(buffer.words, func(word string) bool {
		return word == "DATA" || word == "FILL" || word == "SERIES_FROM"
	})
}

func bufferContents(buffer statement) (shaderio.Bytes, error) {
	t, size := typeOf(buffer), sizeOf(buffer)
	if t.scalar.Width == 0 {
		return nil, errors.New("its type is not a scalar, a vector, a matrix or an image format that SPIR-V has")
	}
	count := min(max(buffer.after("SIZE").number(0), size[0]*size[1]*size[2]), 2*shaderio.MaxBytes) * t.columns * t.rows
	var value func(i int) (uint64, error)
	switch listed, filler, series := buffer.after("DATA"), buffer.after("FILL"), buffer.after("SERIES_FROM"); {
	case listed.words != nil:
		count = slices.Index(listed.words, "END")
		value = func(i int) (uint64, error) { return parseValue(listed.at(i), t.scalar) }
	case filler.words != nil:
		bits, err := parseValue(filler.at(0), t.scalar)
		value = func(int) (uint64, error) { return bits, err }
	case series.words != nil:
		wide := spv.Number{Encoding: spv.Float, Width: 64}
		start, err1 := parseValue(series.at(0), wide)
		step, err2 := parseValue(series.at(2), wide)
		value = func(i int) (uint64, error) {
			return bitsOf(math.Float64frombits(start)+float64(float64(i)*math.Float64frombits(step)), t.scalar), cmp.Or(err1, err2)
		}
	default:
		return nil, errors.New("it needs DATA, FILL or SERIES_FROM; other files are not read")
	}
	length := (max(count, 0) + t.rows - 1) / t.rows * t.stride
	if length > shaderio.MaxBytes {
		return nil, errTooLarge
	}
	data := make(shaderio.Bytes, length)
	for i := range count {
		bits, err := value(i)
		if err != nil {
			return nil, err
		}
		data.Put(i/t.rows*t.stride+i%t.rows*int(t.scalar.Width)/8, t.scalar, bits)
	}
	return data, nil
}

// imageOf returns the image that a script gives, and whether a shader can take it for the declared one.
func imageOf(declared shaderio.Image, buffer statement, texels shaderio.Bytes) (image shaderio.Image, fits bool) {
	image = declared
	image.Format, image.Size, image.Texels = typeOf(buffer).format, sizeOf(buffer), texels
	texel, wanted := shaderio.TexelOf(image.Format), shaderio.TexelOf(declared.Format)
	if declared.Dim == spv.DimBuffer {
		image.Size = [3]int{len(texels) / texel.Bytes(), 1, 1}
	}
	// An image that declares no format has the wide one, and takes any that is read as such.
	readAs := texel.Number
	if texel.Normalized {
		readAs = float32Number
	}
	sameSort := texel == wanted || !declared.Depth && declared.Format == shaderio.WideFormat(readAs)
	return image, sameSort && !declared.Arrayed && declared.Dim != spv.DimCube &&
		len(texels) > 0 && len(texels) == image.Size[0]*image.Size[1]*image.Size[2]*texel.Bytes()
}
