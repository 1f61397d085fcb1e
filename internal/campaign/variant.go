package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/mutate"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/triage"
)

// tryVariant makes the variant of the given number, which with the campaign's
// seed and sources decides it, and gives it to the targets whose turn it is.
func (h *hunt) tryVariant(ctx context.Context, number uint64) (steps []transform.Step, tried bool, err error) {
	random := rand.New(rand.NewPCG(h.Seed, number))
	r, settings := h.draw(random)
	if r == nil {
		return nil, false, ctx.Err()
	}
	var targets []target.Target
	for _, t := range h.due() {
		// A generated program is used once, so it is checked only if its variant is turned down.
		ok, err := h.timed(t, func() (bool, error) {
			if r.generated {
				return true, nil
			}
			return h.accepted(ctx, r, t)
		})
		if err != nil {
			return nil, false, err
		}
		if ok {
			targets = append(targets, t)
		}
	}
	if len(targets) == 0 {
		return nil, false, nil
	}

	variant, trial := r.state.Clone(), r.trial(random)
	var fault string
	if settings != nil {
		steps, fault = vary(variant, *settings)
	}
	job := target.Job{Module: variant.Encode(), Env: r.env, Inputs: trial.inputs}
	// The variant's own result, as its steps may have changed what is the implementation's choice.
	expected := trial.expected
	if fault == "" && len(steps) > 0 {
		if expected, err = triage.ExpectOfVariant(variant.Module, trial.inputs, expected); err != nil {
			fault = err.Error()
		}
	}
	// Any variant that shows something is validated. A sample of the rest is too.
	const sampled = 8
	if fault == "" && number%sampled == 0 {
		fault = h.invalidity(ctx, job)
	}
	if fault != "" {
		return steps, true, h.selfError(ctx, r, steps, job, fault)
	}

	optionSeed := random.Uint64()
	for _, t := range targets {
		random := rand.New(rand.NewPCG(optionSeed, 0)) // a target's options do not depend on the other targets
		for round := range optionSets {
			if job.Options = t.Options(random); round > 0 && job.Options == nil {
				break
			}
			if err := h.tryJob(ctx, t, r, steps, job, expected); err != nil {
				return steps, true, err
			}
		}
	}
	return steps, true, nil
}

// optionSets is how many times a target with options gets each variant.
const optionSets = 2

// draw returns a reference and how to vary it, or nil settings to take it as it is.
func (h *hunt) draw(random *rand.Rand) (*reference, *mutate.Settings) {
	settings := &mutate.Settings{Seed: random.Uint64(), Steps: 80 + random.IntN(520), Donors: h.donors}
	if !h.Generate || random.IntN(3) == 0 {
		return h.references[random.IntN(len(h.references))](), settings
	}
	// Steps put values out of the optimiser's sight, which hides what a program was made to provoke.
	if settings.Steps = random.IntN(200) - 100; settings.Steps <= 0 {
		settings = nil
	}
	return h.generated(uint64(random.Uint32())), settings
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

// due returns the targets that have not had much more than their share of the
// time, so that a slow one does not hold up the others.
func (h *hunt) due() []target.Target {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.ShareTime || h.fruitless > 0 {
		return h.Targets
	}
	least := h.spent[slices.MinFunc(h.Targets, func(a, b target.Target) int { return cmp.Compare(h.spent[a], h.spent[b]) })]
	return slices.DeleteFunc(slices.Clone(h.Targets), func(t target.Target) bool { return h.spent[t] > least+time.Second/4 })
}

func (h *hunt) timed(t target.Target, run func() (bool, error)) (bool, error) {
	start := time.Now()
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.spent[t] += time.Since(start)
	}()
	return run()
}

func (h *hunt) tryJob(ctx context.Context, t target.Target, r *reference, steps []transform.Step, job target.Job, expected *interp.Result) error {
	_, err := h.timed(t, func() (bool, error) {
		s, err := h.Oracle.Examine(ctx, t, job, expected)
		if err != nil {
			return false, err
		}
		if s == nil {
			return false, h.compareWithReference(ctx, t, r, steps, job)
		}
		if fault := h.invalidity(ctx, job); fault != "" {
			return false, h.selfError(ctx, r, steps, job, fault)
		}
		if r.generated && s.Kind == triage.RejectsValid {
			if ok, err := h.accepted(ctx, r, t); !ok {
				return false, err
			}
		}
		return true, h.sighted(ctx, t, r, steps, job, s)
	})
	if errors.Is(err, triage.ErrUnsupported) {
		return nil
	}
	return err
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
		h.Warn(fmt.Sprintf("Refract made a bad variant of %s, kept in %s: %s", r.name, where, first))
	}
	return err
}
