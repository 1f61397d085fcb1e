package amber

import (
	"fmt"

	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// wordFor returns the word that a script has for a value.
func wordFor[T comparable](words map[string]T, value T) string {
	for word, v := range words {
		if v == value {
			return word
		}
	}
	return ""
}

// StageName returns AmberScript's name for a stage, or "".
func StageName(model spv.ExecutionModel) string { return wordFor(stageModels, model) }

// SamplerOptions returns what follows the name in the SAMPLER command for s.
// Amber has no bias, and no choice of how levels are combined.
func SamplerOptions(s shaderio.SamplerState) string {
	text := fmt.Sprintf("MAG_FILTER %s MIN_FILTER %s", wordFor(filters, s.Mag), wordFor(filters, s.Min))
	for axis, wrap := range s.Wrap {
		text += fmt.Sprintf(" ADDRESS_MODE_%c %s", 'U'+axis, wordFor(wraps, wrap))
	}
	text += fmt.Sprintf(" BORDER_COLOR %s MIN_LOD %f MAX_LOD %f", wordFor(borders, s.Border), s.MinLod, s.MaxLod)
	if s.Compare != shaderio.NoComparison {
		text += " COMPARE on COMPARE_OP " + string(s.Compare)
	}
	if s.Unnormalized {
		text += " UNNORMALIZED_COORDS"
	}
	return text
}
