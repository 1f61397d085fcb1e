package triage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/reduce"
	"github.com/refract/refract/internal/search"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/shrink"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/transform"
)

// A Finding is a bug, with the smallest example of it so far.
type Finding struct {
	ID      string  `json:"id"`
	Target  string  `json:"target"`
	Symptom Symptom `json:"symptom"`
	Cause   Cause   `json:"cause"`
	Hits    int     `json:"hits"`
	// FoundAt is how many seconds of hunting it took.
	FoundAt float64 `json:"found_at"`
	// Finished says that shrinking and reducing came to their own end.
	Finished bool `json:"finished"`

	TargetVersion    string   `json:"target_version"`
	ValidatorVersion string   `json:"validator_version"`
	Env              spv.Env  `json:"env"`
	Options          []string `json:"options,omitempty"`
	Origin           string   `json:"origin"` // the reference's name

	// Steps turn Reference into a variant that shows the bug. Reduced shows it too.
	Reference []byte           `json:"-"`
	Steps     []transform.Step `json:"-"`
	Reduced   []byte           `json:"-"`
	Inputs    *shaderio.Inputs `json:"-"`
}

// Job returns the job that shows f.
func (f *Finding) Job() target.Job {
	return target.Job{Module: f.Reduced, Env: f.Env, Options: f.Options, Inputs: f.Inputs}
}

// Repeats reports whether f shows each time that it is tried again. A refusal may
// also come from a target that is out of order, for a while or now and then, so
// each must be followed by its taking the reference.
func (o Oracle) Repeats(ctx context.Context, t target.Target, f *Finding) (bool, error) {
	for range cmp.Or(map[Kind]int{Hang: 1, RejectsValid: 10}[f.Symptom.Kind], 2) {
		if again, err := o.Shows(ctx, t, f.Job(), &f.Symptom); again == nil {
			return false, err
		}
		if f.Symptom.Kind != RejectsValid {
			continue
		}
		if control, err := t.Run(ctx, target.Job{Module: f.Reference, Env: f.Env, Options: t.Options(nil)}); err != nil || control.Status == target.Rejected {
			return false, err
		}
	}
	return true, nil
}

// Finish makes f's example as small as it can before budget ends, and finds its
// cause again. After each stage it calls save, with f whole and reproducing.
func (o Oracle) Finish(ctx context.Context, budget time.Duration, t target.Target, f *Finding, save func() error) error {
	stages := []func(context.Context, target.Target, *Finding) error{o.dropOptions, o.shrinkSteps, o.dropOptions, o.reduceModule}
	if f.Cause.Reduced { // options that suit only the reduced module would no longer suit the steps
		stages = []func(context.Context, target.Target, *Finding) error{o.shrinkSteps, o.reduceModule}
	}
	end := time.Now().Add(budget)
	cutShort := false
	for i, stage := range stages {
		share := time.Until(end) / time.Duration(min(2, len(stages)-i)) // leaves time for the rest
		bounded, cancel := context.WithTimeout(ctx, share)
		err := stage(bounded, t, f)
		cutShort = cutShort || bounded.Err() != nil
		cancel()
		if err != nil && !errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			return err
		}
		if err := cmp.Or(save(), ctx.Err()); err != nil {
			return err
		}
	}
	s, err := o.Shows(ctx, t, f.Job(), &f.Symptom)
	if s != nil {
		f.Symptom = *s
		f.Cause, err = o.Blame(ctx, t, f.Job(), s, true)
	}
	if f.Finished = err == nil && !cutShort; !f.Finished {
		f.Cause.Shape = Shape{} // that of a half-reduced module says little
	}
	return err
}

func (o Oracle) dropOptions(ctx context.Context, t target.Target, f *Finding) error {
	if len(f.Options) < 2 {
		return nil
	}
	job := f.Job()
	engine := &search.Engine{Test: func(ctx context.Context, options []byte) (bool, error) {
		candidate := job
		candidate.Options = strings.Fields(string(options))
		s, err := o.Shows(ctx, t, candidate, &f.Symptom)
		return s != nil, err
	}}
	_, err := engine.Minimize(ctx, search.Problem{
		Items: len(job.Options),
		Build: func(kept []int) (c search.Candidate, ok bool) {
			for _, i := range kept {
				c.Content = append(append(c.Content, job.Options[i]...), ' ')
			}
			return c, true
		},
		Improved: func(c search.Candidate) error {
			f.Options = strings.Fields(string(c.Content))
			return nil
		},
	})
	return err
}

func (o Oracle) shrinkSteps(ctx context.Context, t target.Target, f *Finding) error {
	reference, err := ir.Decode(f.Reference)
	if err != nil {
		return err
	}
	engine := &search.Engine{Test: o.Test(t, f.Job(), &f.Symptom)}
	_, err = shrink.Run(ctx, StateOn(reference, f.Inputs), f.Steps, engine, func(steps []transform.Step, variant []byte) error {
		if f.Steps = steps; len(variant) < len(f.Reduced) { // it may have been reduced before
			f.Reduced = variant
		}
		return nil
	})
	return err
}

func (o Oracle) reduceModule(ctx context.Context, t target.Target, f *Finding) error {
	m, err := ir.Decode(f.Reduced)
	if err != nil {
		return err
	}

	_, err = reduce.Module(ctx, m, o.Test(t, f.Job(), &f.Symptom), reduce.Options{
		Validator: o.Validator, Env: f.Env, Inputs: f.Inputs, AllowUndefined: f.Symptom.Kind.NeedsInputs(), // the test sees to that
		Improved: func(module []byte) error {
			f.Reduced = module
			return nil
		},
	})
	if errors.Is(err, reduce.ErrNotInteresting) { // a flaky target
		return nil
	}
	return err
}

// Find looks for options and inputs with which t goes wrong on a module. It
// returns a nil Symptom if there seem to be none.
func (o Oracle) Find(ctx context.Context, t target.Target, m *ir.Module, env spv.Env, hint target.Job) (target.Job, *Symptom, error) {
	job := target.Job{Module: m.Encode(), Options: hint.Options, Inputs: hint.Inputs}
	var err error
	if job.Env, err = o.Validator.EnvOf(ctx, job.Module, m.Version(), env); err != nil {
		return job, nil, fmt.Errorf("it is not valid: %w", err)
	}
	const attempts = 40
	random := rand.New(rand.NewPCG(0, 0))
	for attempt := range uint64(attempts) {
		if hint.Inputs == nil {
			job.Inputs, _ = ChooseInputs(m, attempt)
		}
		if hint.Options == nil {
			if job.Options = t.Options(nil); attempt >= attempts/4 {
				job.Options = t.Options(random)
			}
		}
		s, err := o.Shows(ctx, t, job, nil)
		if s != nil || err != nil || job.Inputs == hint.Inputs && (hint.Options != nil || job.Options == nil) {
			return job, s, err
		}
	}
	return job, nil, nil
}
