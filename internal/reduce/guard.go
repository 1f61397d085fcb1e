package reduce

import (
	"reflect"
	"slices"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
)

// A guard keeps candidates as free of undefined behaviour as the input is.
type guard struct {
	inputs *shaderio.Inputs
	// ownInputs says that the inputs were made up. Whoever runs a candidate will
	// make up others to fit it, so it must be defined on those too.
	ownInputs bool
	maxSteps  int64
	certain   bool // every permitted execution takes the same branches
}

// newGuard returns a guard if m runs to its end, and otherwise whether it was
// found to be undefined.
func newGuard(m *ir.Module, inputs *shaderio.Inputs) (g *guard, undefined bool) {
	g = &guard{inputs: inputs, ownInputs: inputs == nil}
	if g.ownInputs {
		if g.inputs = usualInputs(m); g.inputs == nil {
			return nil, false
		}
	}
	run := interp.Run(m, g.inputs, interp.Options{})
	if run.Status != interp.OK {
		return nil, run.Status == interp.Undefined
	}
	// Cuts often make a loop endless, and those candidates should cost little.
	g.maxSteps, g.certain = min(2*run.Steps+20_000, interp.DefaultMaxSteps), !run.Uncertain
	return g, false
}

func usualInputs(m *ir.Module) *shaderio.Inputs {
	reflected, err := shaderio.Reflect(m)
	if err != nil {
		return nil
	}
	inputs, _ := reflected.MakeInputs(0, shaderio.Settings{}) // nil if there are none
	return inputs
}

func (g *guard) admits(m *ir.Module) bool {
	if !g.defined(m, g.inputs) {
		return false
	}
	if !g.ownInputs {
		return true
	}
	fitted := usualInputs(m)
	return fitted != nil && (reflect.DeepEqual(fitted, g.inputs) || g.defined(m, fitted))
}

func (g *guard) defined(m *ir.Module, inputs *shaderio.Inputs) bool {
	run := interp.Run(m, inputs, interp.Options{MaxSteps: g.maxSteps})
	return run.Status == interp.OK && !(g.certain && run.Uncertain)
}

// observe returns the scalars that each small value had when it was first computed.
func (g *guard) observe(m *ir.Module) map[ir.ID][]uint64 {
	const mostScalars = 16
	seen := map[ir.ID][]uint64{}
	interp.Run(m, g.inputs, interp.Options{MaxSteps: g.maxSteps, Observe: func(id ir.ID, scalars []interp.Value) {
		if len(scalars) > mostScalars || seen[id] != nil || !m.TypeOf(id).IsPlain() ||
			slices.ContainsFunc(scalars, func(v interp.Value) bool { return !v.Defined() }) {
			return
		}
		for _, v := range scalars {
			seen[id] = append(seen[id], v.Bits())
		}
	}})
	return seen
}
