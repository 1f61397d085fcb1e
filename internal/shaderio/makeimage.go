package shaderio

import (
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// madeSamples is the one count above 1 that every device supports.
const madeSamples = 4

func (k *maker) image(r Resource) Image {
	image, room := r.Image, max(k.style.Room, 1)
	image.Size = [3]int{4, 4, 1}
	switch {
	case r.Kind == InputAttachment:
		image.Size = k.extent
	case image.Multisampled, r.Kind != SampledImage && r.Kind != CombinedImageSampler: // it is read by position
		image.Size = [3]int{max(k.extent[0], 8) * room, max(k.extent[1], 8) * room, 1}
	case k.style.Room > 0:
		image.Size = [3]int{max(k.extent[0], 4) * room, max(k.extent[1], 4) * room, 1}
	}
	if growth := k.growth(r.Slot); r.Kind != InputAttachment {
		image.Size[0], image.Size[1] = image.Size[0]*growth[0], image.Size[1]*growth[1]
	}
	if image.Arrayed {
		image.Size[2] = 3
	}
	switch image.Dim {
	case spv.Dim1D, spv.DimBuffer:
		image.Size[1] = 1
	case spv.Dim3D:
		image.Size[2] = max(k.extent[2], 4)
	case spv.DimCube:
		side := max(image.Size[0], image.Size[1])
		image.Size = [3]int{side, side, 6 * image.Size[2]}
	}
	if image.Multisampled {
		image.Samples = madeSamples
	} else if k.levels && (r.Kind == SampledImage || r.Kind == CombinedImageSampler) {
		image.Levels = image.MaxLevels()
	}
	image.Texels = k.allocate(image.Bytes())
	k.texels(image.Texels, TexelOf(image.Format))
	return image
}

// choosesLevels reports whether m names a level other than the first, or asks about levels. Other
// shaders get one level: so small an image is magnified, and Amber cannot fill a second level.
func choosesLevels(m *ir.Module) bool {
	const steering = spv.ImageOperandsBias | spv.ImageOperandsGrad | spv.ImageOperandsMinLod
	isZero := func(v ir.Inst) bool { bits, constant := v.ScalarValue(); return constant && bits == 0 }
	for in := range m.All() {
		switch {
		case in.Op().Class() != spv.ClassImage:
		case in.Is(spv.OpImageQueryLevels, spv.OpImageQueryLod),
			in.Op() == spv.OpImageQuerySizeLod && !isZero(in.ArgDef(1)):
			return true
		default:
			mask := 0
			for in.Arg(mask) != 0 {
				mask++
			}
			operands := spv.ImageOperands(in.Word(mask))
			if operands&steering != 0 || operands&spv.ImageOperandsLod != 0 && !isZero(in.ArgDef(mask+1)) {
				return true
			}
		}
	}
	return false
}

// texels draws floats between 0 and 1, as a picture has them.
func (k *maker) texels(data Bytes, texel Texel) {
	fraction := func(width uint8) uint64 { return FloatBits(float64(k.IntN(17))/16, width) }
	for offset, n := 0, texel.Number; offset < len(data); offset += int(n.Width) / 8 {
		var bits uint64
		switch {
		case texel.Normalized:
			bits = k.Uint64()
		case n.Encoding != spv.Float:
			bits = k.number(n)
		case texel.IsPacked():
			for i := range texel.Channels {
				shift, width := texel.Field(i)
				bits |= fraction(16) >> (15 - width) << shift
			}
		default:
			bits = fraction(n.Width)
		}
		data.Put(offset, n, bits)
	}
}

// samplers gives each sampler a state that suits every image that it may meet.
func (k *maker) samplers(resources []Resource) {
	for _, r := range resources {
		if !r.Kind.HasSampler() {
			continue
		}
		meets := func(holds func(Image) bool) bool {
			return slices.ContainsFunc(resources, func(other Resource) bool {
				mayMeet := other.Slot == r.Slot || other.Kind == SampledImage ||
					r.Kind == Sampler && other.Kind == CombinedImageSampler
				return mayMeet && other.Kind != Sampler && holds(other.Image)
			})
		}
		integers := meets(func(im Image) bool { t := TexelOf(im.Format); return t.Number.IsInteger() && !t.Normalized })
		// Vulkan says little of filtered depths, or of the corners of a cube.
		vague := meets(func(im Image) bool { return im.Depth || im.Dim == spv.DimCube })
		state := k.SamplerFor(r)
		state.MaxLod = AllLevels
		if !integers && !vague && k.IntN(3) == 0 {
			state.Mag, state.Min, state.Mipmap = Linear, Linear, Filters[k.IntN(2)]
		}
		if wraps := []Wrap{Repeat, MirroredRepeat, ClampToBorder}; k.IntN(2) == 0 {
			if integers { // their border would have to be of integers too
				wraps = wraps[:2]
			}
			state.Wrap = [3]Wrap{wraps[k.IntN(len(wraps))], wraps[k.IntN(len(wraps))], Repeat}
		}
		if k.Samplers == nil {
			k.Samplers = map[Slot]SamplerState{}
		}
		k.Samplers[r.Slot] = state
	}
}
