package triage

import (
	"context"
	"errors"
	"slices"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target"
)

// Explains reports whether a miscompilation goes away once what a known cause
// needs is taken out: its pass, or the operations of its shape. That takes one run
// of the target, where reducing f to see its shape takes hundreds.
func (o Oracle) Explains(ctx context.Context, t target.Target, known Cause, f *Finding) (bool, error) {
	if !known.Kind.NeedsInputs() || known.Gravity() < (Cause{Kind: f.Symptom.Kind, Rule: f.Symptom.Rule}).Gravity() {
		return false, nil // a graver example is worth having
	}
	m, _ := ir.Decode(f.Reduced)
	if m == nil {
		return false, nil
	}
	job := f.Job()
	switch {
	case !known.NeedsShape() && slices.Contains(job.Options, "--"+known.Pass):
		job.Options = slices.DeleteFunc(slices.Clone(job.Options), func(option string) bool { return option == "--"+known.Pass })
	case known.Shape.takeOut(m, job.Inputs):
		job.Module = m.Encode()
	default:
		return false, nil
	}
	expected := Expect(m, job.Inputs)
	if expected == nil {
		return false, nil
	}
	s, err := o.Examine(ctx, t, job, expected)
	if errors.Is(err, ErrUnsupported) {
		return false, nil
	}
	return s == nil && err == nil, err
}

// takeOut puts constants in the place of m's operations of the rarest sort in s,
// and reports whether m had the shape. Each gets the first value that it had.
func (s Shape) takeOut(m *ir.Module, inputs *shaderio.Inputs) (done bool) {
	bySort := map[string][]ir.Inst{}
	for _, in := range computations(m) {
		bySort[sortOf(in)] = append(bySort[sortOf(in)], in)
	}
	var rarest []ir.Inst
	for i, sort := range s.Sorts {
		if i == 0 || len(bySort[sort]) < len(rarest) {
			rarest = bySort[sort]
		}
	}
	if rarest == nil {
		return false
	}
	first, varies := observe(m, inputs, rarest)
	for _, in := range rarest {
		// What varies has not been folded, and another fault may need it.
		if bits := first[in.ID()]; bits != nil && in.Type().Scalar().IsScalar() && !in.IsGlobal() && !(s.Seed && varies[in.ID()]) {
			in.Rewrite(ir.Make(spv.OpCopyObject, in.TypeID(), in.ID(), constant(ir.Builder{Module: m}, in.Type(), bits)))
			done = true
		}
	}
	return done
}

// observe returns the first value of each operation that runs, and whether it has others.
func observe(m *ir.Module, inputs *shaderio.Inputs, operations []ir.Inst) (first map[ir.ID][]uint64, varies map[ir.ID]bool) {
	first, varies = map[ir.ID][]uint64{}, map[ir.ID]bool{}
	for _, in := range operations {
		first[in.ID()] = nil
	}
	interp.Run(m, inputs, interp.Options{MaxSteps: maxSteps, Observe: func(id ir.ID, scalars []interp.Value) {
		switch bits, wanted := first[id]; {
		case !wanted:
		case bits == nil:
			for _, v := range scalars {
				first[id] = append(first[id], v.Bits())
			}
		case !slices.EqualFunc(bits, scalars, func(b uint64, v interp.Value) bool { return b == v.Bits() }):
			varies[id] = true
		}
	}})
	return first, varies
}

// constant declares a scalar or a vector.
func constant(b ir.Builder, t ir.Type, bits []uint64) ir.ID {
	lanes := make([]ir.ID, len(bits))
	for i := range lanes {
		lanes[i] = b.Constant(t.Scalar().ID(), bits[i])
	}
	if !t.IsVector() {
		return lanes[0]
	}
	return b.Intern(spv.OpConstantComposite, t.ID(), ir.Words(lanes...)...)
}
