package transform

import (
	"reflect"

	"github.com/refract/refract/internal/ir"
)

// A Remark is something to say about one step of a list.
type Remark struct {
	Index  int
	Reason error
}

// A Replay is what happened to a list of steps.
type Replay struct {
	Applied []Step
	Skipped []Remark // steps that could not apply
	Risky   []Remark // steps that applied, but may have changed the meaning
}

// Replay applies each step that can apply, in order.
func (s *State) Replay(steps []Step) Replay {
	s.Overflow = FirstOverflow(s.Bound(), steps)
	return s.Resume(steps)
}

// Resume is Replay for a later part of a list. It leaves Overflow as it is.
func (s *State) Resume(steps []Step) Replay {
	r := Replay{Applied: make([]Step, 0, len(steps))}
	for i, step := range steps {
		if err := step.Check(s); err != nil {
			r.Skipped = append(r.Skipped, Remark{i, err})
			continue
		}
		if err := RiskOf(step, s); err != nil {
			r.Risky = append(r.Risky, Remark{i, err})
		}
		step.Apply(s)
		r.Applied = append(r.Applied, step)
	}
	return r
}

// FirstOverflow returns the least id from bound on that is above all that steps name.
func FirstOverflow(bound ir.ID, steps []Step) ir.ID {
	for _, step := range steps {
		VisitIDs(step, func(id ir.ID) { bound = max(bound, id+1) })
	}
	return bound
}

var idType = reflect.TypeFor[ir.ID]()

// VisitIDs calls visit for every id field of step, at any depth.
func VisitIDs(step Step, visit func(ir.ID)) { visitIDs(reflect.ValueOf(step), visit) }

func visitIDs(v reflect.Value, visit func(ir.ID)) {
	switch v.Kind() {
	case reflect.Uint32:
		if v.Type() == idType {
			visit(ir.ID(v.Uint()))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			visitIDs(v.Field(i), visit)
		}
	case reflect.Slice:
		for i := range v.Len() {
			visitIDs(v.Index(i), visit)
		}
	}
}

// Take applies step if it can apply and has no risk, and reports whether it did.
func (s *State) Take(step Step) bool {
	if step.Check(s) != nil || RiskOf(step, s) != nil {
		return false
	}
	step.Apply(s)
	return true
}
