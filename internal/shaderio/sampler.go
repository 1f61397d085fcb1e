package shaderio

import (
	"errors"
	"fmt"
	"slices"
)

// A SamplerState says how a sampler reads an image. The zero value takes the nearest
// texel of level 0, with normalised coordinates that are clamped to the edge.
// Anisotropic filtering is always off.
type SamplerState struct {
	Mag    Filter  `json:"mag,omitempty"`
	Min    Filter  `json:"min,omitempty"`
	Mipmap Filter  `json:"mipmap,omitempty"`
	Wrap   [3]Wrap `json:"wrap,omitzero"`
	Border Border  `json:"border,omitempty"`

	LodBias float32 `json:"lod_bias,omitempty"`
	MinLod  float32 `json:"min_lod,omitempty"`
	MaxLod  float32 `json:"max_lod,omitempty"`

	Compare      Comparison `json:"compare,omitempty"`
	Unnormalized bool       `json:"unnormalized,omitempty"`
}

// IsLinear reports whether s may blend texels or levels.
func (s SamplerState) IsLinear() bool {
	return s.Mag == Linear || s.Min == Linear || s.Mipmap == Linear
}

// AllLevels is the MaxLod that excludes no level.
const AllLevels = 1000

// A Filter says how texels, or levels, are combined.
type Filter string

// The filters.
const (
	Nearest Filter = ""
	Linear  Filter = "linear"
)

// A Wrap says what lies beyond the edge of an image.
type Wrap string

// The ways to wrap.
const (
	ClampToEdge       Wrap = ""
	Repeat            Wrap = "repeat"
	MirroredRepeat    Wrap = "mirrored_repeat"
	ClampToBorder     Wrap = "clamp_to_border"
	MirrorClampToEdge Wrap = "mirror_clamp_to_edge"
)

// A Border is the colour beyond the edge, under [ClampToBorder].
type Border string

// The borders. An image of integers needs one of the last three, and any other image one of the first.
const (
	TransparentBlack    Border = ""
	OpaqueBlack         Border = "opaque_black"
	OpaqueWhite         Border = "opaque_white"
	IntTransparentBlack Border = "int_transparent_black"
	IntOpaqueBlack      Border = "int_opaque_black"
	IntOpaqueWhite      Border = "int_opaque_white"
)

// IsInteger reports whether b is for an image of integers.
func (b Border) IsInteger() bool { return slices.Index(Borders, b)%2 == 1 }

// Color returns the border's components, each 0 or 1.
func (b Border) Color() [4]int {
	return [...][4]int{{0, 0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1, 1}}[max(slices.Index(Borders, b), 0)/2]
}

// A Comparison is what must hold between a reference and a depth, in that order.
type Comparison string

// The comparisons.
const (
	NoComparison   Comparison = ""
	Never          Comparison = "never"
	Less           Comparison = "less"
	Equal          Comparison = "equal"
	LessOrEqual    Comparison = "less_or_equal"
	Greater        Comparison = "greater"
	NotEqual       Comparison = "not_equal"
	GreaterOrEqual Comparison = "greater_or_equal"
	Always         Comparison = "always"
)

// These lists are in Vulkan's order, so that an index is the value of the Vulkan enumerant.
var (
	Filters = []Filter{Nearest, Linear}
	Wraps   = []Wrap{Repeat, MirroredRepeat, ClampToEdge, ClampToBorder, MirrorClampToEdge}
	Borders = []Border{
		TransparentBlack, IntTransparentBlack, OpaqueBlack, IntOpaqueBlack, OpaqueWhite, IntOpaqueWhite,
	}
	Comparisons = []Comparison{Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always}
)

// Check says why Vulkan would refuse the sampler. Its message reads on from the sampler's name.
func (s SamplerState) Check() error {
	for _, err := range []error{
		among("filter", Filters, s.Mag, s.Min, s.Mipmap), among("wrap", Wraps, s.Wrap[:]...),
		among("border", Borders, s.Border), among("comparison", Comparisons, s.Compare),
	} {
		if err != nil {
			return err
		}
	}
	clamps := func(w Wrap) bool { return w == ClampToEdge || w == ClampToBorder }
	plain := s.Mag == s.Min && s.Mipmap == Nearest && s.MinLod == 0 && s.MaxLod == 0 && s.Compare == NoComparison
	switch {
	case s.MinLod > s.MaxLod:
		return fmt.Errorf("has a min_lod of %v, which is above its max_lod of %v", s.MinLod, s.MaxLod)
	case s.Unnormalized && (!plain || !clamps(s.Wrap[0]) || !clamps(s.Wrap[1])):
		return errors.New("is unnormalized, so it must clamp, with one filter, one level and no comparison")
	}
	return nil
}

func among[T ~string](what string, known []T, values ...T) error {
	for _, v := range values {
		if v != "" && !slices.Contains(known, v) {
			return fmt.Errorf("has the %s %q, which is not one of %q", what, v, known)
		}
	}
	return nil
}

// HasSampler reports whether a descriptor of kind k is or includes a sampler.
func (k Kind) HasSampler() bool { return k == Sampler || k == CombinedImageSampler }

// SamplerFor returns the state of r's sampler. One that the inputs leave out has the
// zero state, but compares with [LessOrEqual] if the shader compares depths with it.
func (in *Inputs) SamplerFor(r Resource) SamplerState {
	state, given := in.Samplers[r.Slot]
	if !given && r.Compares {
		state.Compare = LessOrEqual
	}
	return state
}
