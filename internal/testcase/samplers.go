package testcase

import (
	"cmp"
	"fmt"

	"github.com/refract/refract/internal/shaderio"
)

// amberSampler returns the words of a SAMPLER statement that follow its name.
func amberSampler(s shaderio.SamplerState) (text string) {
	for axis, wrap := range s.Wrap {
		text += fmt.Sprintf(" ADDRESS_MODE_%c %s", "UVW"[axis], cmp.Or(wrap, "clamp_to_edge"))
	}
	if s.IsLinear() {
		text += fmt.Sprintf(" MAG_FILTER %s MIN_FILTER %s", cmp.Or(s.Mag, "nearest"), cmp.Or(s.Min, "nearest"))
	}
	if s.Border.IsInteger() {
		text += " BORDER_COLOR " + string(s.Border)
	} else if s.Border != shaderio.TransparentBlack {
		text += " BORDER_COLOR float_" + string(s.Border)
	}
	if s.Unnormalized {
		text += " UNNORMALIZED_COORDS"
	}
	if s.Compare != shaderio.NoComparison {
		text += " COMPARE on COMPARE_OP " + string(s.Compare)
	}
	return text
}
