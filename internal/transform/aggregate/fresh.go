// Package aggregate holds the steps that lower and build records, and that merge
// and split access chains. Package lower does the work. Unlike spirv-fuzz's
// kinds, they declare the types and constants that they need.
package aggregate

import (
	"github.com/refract/refract/internal/transform"
)

// Needs returns how many ids a step with an empty range would take. The step
// must apply to s, which stays as it is.
func Needs(step transform.Step, s *transform.State) int {
	trial := s.Clone()
	defer trial.Release()
	trial.Overflow = 0
	step.Apply(trial)
	return int(trial.Bound() - s.Bound())
}
