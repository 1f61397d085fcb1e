package shaderio

import (
	"fmt"
	"maps"
	"slices"
)

// CheckConstants says which required specialisation constant a module lacks. A compiler
// may freeze one at its default, and its output then means something else on these inputs.
func (in *Inputs) CheckConstants(f *Interface) error {
	if !in.ConstantsRequired {
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(in.SpecConstants)) {
		if !slices.ContainsFunc(f.SpecConstants, func(c SpecConstant) bool { return c.SpecID == id }) {
			return fmt.Errorf("a module without the specialisation constant %d, which the inputs rely on", id)
		}
	}
	return nil
}
