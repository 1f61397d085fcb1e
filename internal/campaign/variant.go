package campaign

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/refract/refract/internal/generate"
	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/mutate"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/triage"
)

// A variant is a reference after some steps, as a job without options.
type variant struct {
	target.Job
	of       *reference
	steps    []transform.Step
	expected *interp.Result // nil if it is not to be run
	fault    string         // what Refract got wrong in it, if anything
}

// tryVariant makes the variant of the given number, which with the campaign's
// seed and sources decides it, and gives it to the targets whose turn it is.
func (h *hunt) tryVariant(ctx context.Context, number uint64) (steps []transform.Step, tried bool, err error) {
	random := rand.New(rand.NewPCG(h.Seed, number))
	r, build := h.draw(random, number)
	if r == nil {
		return nil, false, ctx.Err()
	}
	if fault := r.fault.Swap(nil); fault != nil {
		return nil, true, h.selfError(ctx, r, nil, target.Job{Module: r.module}, *fault)
	}
	targets, err := h.takers(ctx, r)
	if len(targets) == 0 || err != nil {
		return nil, false, err
	}
	v := build()
	// Any variant that shows something is validated. A sample of the rest is too.
	const sampled = 8
	if v.fault == "" && number%sampled == 0 {
		v.fault = h.invalidity(ctx, v.Job)
	}
	if v.fault != "" {
		return v.steps, true, h.selfError(ctx, r, v.steps, v.Job, v.fault)
	}
	optionSeed := random.Uint64()
	for _, t := range targets {
		random := rand.New(rand.NewPCG(optionSeed, 0)) // a target's options do not depend on the other targets
		var last []string
		for round := range optionSets {
			if v.Options = h.options(t, random); round > 0 && slices.Equal(v.Options, last) {
				break
			}
			if err := h.tryJob(ctx, t, v); err != nil {
				return v.steps, true, err
			}
			last = v.Options
		}
	}
	return v.steps, true, nil
}

// optionSets is how many times a target with options gets each variant.
const optionSets = 2

// takers returns the targets whose turn it is, if they take r.
func (h *hunt) takers(ctx context.Context, r *reference) (targets []target.Target, err error) {
	for _, t := range h.due() {
		// A generated program is used once, so it is checked only if its variant is turned down.
		ok := r.generated
		if !ok {
			if ok, err = h.accepted(ctx, r, t); err != nil {
				return nil, err
			}
		}
		if ok {
			targets = append(targets, t)
		}
	}
	return targets, nil
}

// draw returns a reference, or nil, and what makes its variant.
func (h *hunt) draw(random *rand.Rand, number uint64) (r *reference, build func() variant) {
	if h.Supply != nil {
		source, steps, module := h.Supply(number)
		r = h.references[source]()
		return r, func() variant { return variant{Job: target.Job{Module: module, Env: r.env}, of: r, steps: steps} }
	}
	settings := mutate.Settings{Seed: random.Uint64(), Steps: 80 + random.IntN(520), Donors: h.donors}
	if h.Generate {
		seed := random.Uint64()
		if donor := func() *ir.Module { return generate.Program(seed) }; seed%2 == 0 {
			settings.Donors = []mutate.Donor{donor}
		}
	}
	if !h.Generate || random.IntN(4) == 0 {
		r = h.references[random.IntN(len(h.references))]()
	} else {
		// Steps put values out of the optimiser's sight, which hides what a program was made to provoke.
		r, settings.Steps = h.generated(uint64(random.Uint32())), random.IntN(300)-150
	}
	return r, func() variant { return r.variant(r.trial(random), settings) }
}

// variant takes steps on r, if settings ask for any.
func (r *reference) variant(on trial, settings mutate.Settings) variant {
	v := variant{Job: target.Job{Module: r.module, Env: r.env, Inputs: on.inputs}, of: r, expected: on.expected}
	if settings.Steps <= 0 {
		return v
	}
	s := on.state().Clone()
	defer s.Release()
	v.steps, v.fault = vary(s, settings)
	if v.Module = s.Encode(); v.fault == "" {
		// The variant's own result, as its steps may have changed what is the implementation's choice.
		var err error
		if v.expected, err = triage.ExpectOfVariant(s.Module, on.inputs, on.expected); err != nil {
			v.fault = err.Error()
		}
	}
	return v
}

// vary is mutate.Run, with a panic as a fault to keep.
func vary(s *transform.State, settings mutate.Settings) (steps []transform.Step, fault string) {
	defer func() {
		if cause := recover(); cause != nil {
			fault = fmt.Sprintf("panic with seed %d: %v\n%s", settings.Seed, cause, debug.Stack())
		}
	}()
	return mutate.Run(s, settings), ""
}

// invalidity returns the validator's objection to a job's module, or "".
func (h *hunt) invalidity(ctx context.Context, job target.Job) string {
	if invalid, ok := errors.AsType[*target.Invalid](h.Oracle.Validator.Validate(ctx, job.Module, job.Env)); ok {
		return invalid.Log
	}
	return ""
}

func (h *hunt) tryJob(ctx context.Context, t target.Target, v variant) error {
	s, err := h.examine(ctx, t, v.Job, v.expected)
	if misread, ok := errors.AsType[*triage.Misread](err); ok {
		v.Module = misread.Module
		return h.selfError(ctx, v.of, v.steps, v.Job, misread.Error())
	}
	switch {
	case errors.Is(err, triage.ErrUnsupported):
		return nil
	case err != nil:
		return err
	case s == nil:
		return h.compareWithReference(ctx, t, v.of, v.steps, v.Job)
	}
	if fault := h.invalidity(ctx, v.Job); fault != "" {
		return h.selfError(ctx, v.of, v.steps, v.Job, fault)
	}
	if v.of.generated && s.Kind == triage.RejectsValid {
		if ok, err := h.accepted(ctx, v.of, t); !ok {
			return err
		}
	}
	return h.sighted(ctx, t, v.of, v.steps, v.Job, s)
}

// selfError counts a variant that Refract got wrong, and keeps the first few.
func (h *hunt) selfError(ctx context.Context, r *reference, steps []transform.Step, job target.Job, fault string) error {
	h.tally.SelfErrors++
	first, _, _ := strings.Cut(fault, "\n")
	example, err := exampleOf(&triage.Finding{
		Symptom: triage.Symptom{Detail: first, Log: fault}, Env: r.env, Origin: r.name,
		Reference: r.module, Steps: steps, Reduced: job.Module, Inputs: job.Inputs,
	})
	if err != nil {
		return err
	}
	where, err := h.store.KeepSelfError(ctx, example)
	if where != "" && err == nil {
		h.Warn(fmt.Sprintf("Refract went wrong on a variant of %s, kept in %s: %s", r.name, where, first))
	}
	return err
}
