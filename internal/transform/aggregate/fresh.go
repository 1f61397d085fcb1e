// Package aggregate holds the steps that lower and build records, and that merge
// and split access chains. Package lower does the work. Unlike spirv-fuzz's
// kinds, they declare the types and constants that they need.
package aggregate

import (
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// A Range is the ids from First to Last. A step takes those that are fresh, in
// order, and then overflow ids.
type Range struct {
	First ir.ID `wire:"1,first"`
	Last  ir.ID `wire:"2,last"`
}

// check leaves half of all ids for the step, which is more than any needs.
func (r Range) check(s *transform.State) error {
	return transform.Require(max(r.Last, s.Bound(), s.Overflow) < spv.MaxBound/2, "there are too few ids left after %v", r.Last)
}

func (r Range) builder(s *transform.State) ir.Builder {
	return ir.Builder{Module: s.Module, Avoid: s.Facts.IsIrrelevant, Source: func() ir.ID {
		for r.First <= r.Last {
			if r.First++; s.IsFresh(r.First - 1) {
				return r.First - 1
			}
		}
		if s.Overflow != 0 {
			return s.Draw()
		}
		return s.Bound()
	}}
}

// Needs returns how many ids a step with an empty range would take. The step
// must apply to s, which stays as it is.
func Needs(step transform.Step, s *transform.State) int {
	trial := s.Clone()
	trial.Overflow = 0
	step.Apply(trial)
	return int(trial.Bound() - s.Bound())
}
