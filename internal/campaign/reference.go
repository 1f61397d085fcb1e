package campaign

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/refract/refract/internal/generate"
	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/shaders"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/testcase"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/triage"
)

// A Source is a module to make variants of.
type Source struct {
	Name string
	Load func() (*testcase.Case, error)
}

// Builtin returns the built-in shaders.
func Builtin() (sources []Source) {
	for _, name := range shaders.Names() {
		sources = append(sources, Source{name, func() (*testcase.Case, error) {
			m, err := ir.Decode(shaders.Read(name))
			return &testcase.Case{Module: m}, err
		}})
	}
	return sources
}

// A reference is a source that has been checked.
type reference struct {
	name   string
	module []byte
	plain  *ir.Module // only ever cloned
	env    spv.Env
	trials []trial // one without inputs if it cannot be interpreted

	generated bool
	fault     atomic.Pointer[string] // Refract's own, until it has been counted

	// blindInputs are for drivers alone, where the interpreter declines the module.
	blindInputs *shaderio.Inputs
	suspected   atomic.Bool

	mu      sync.Mutex
	accepts map[target.Target]bool
}

// A trial is inputs on which a reference is defined, with its result.
type trial struct {
	inputs   *shaderio.Inputs
	expected *interp.Result
	state    func() *transform.State // with what is known of the inputs; only ever cloned
}

func (r *reference) newTrial(inputs *shaderio.Inputs, expected *interp.Result) trial {
	return trial{inputs, expected, sync.OnceValue(func() *transform.State { return triage.StateOn(r.plain.Clone(), inputs) })}
}

// prepare returns nil for a source that is of no use, and says why.
func (h *Hunter) prepare(ctx context.Context, source Source) *reference {
	c, err := source.Load()
	if err != nil {
		h.Warn(fmt.Sprintf("skipping %v", err))
		return nil
	}
	const inputSets = 3
	r := newReference(source.Name, c, h.Seed, inputSets)
	if r.env, err = h.Oracle.Validator.EnvOf(ctx, r.module, c.Module.Version(), h.Env); err != nil {
		if ctx.Err() == nil {
			h.Warn(fmt.Sprintf("skipping %s: spirv-val %s refuses it: %v", source.Name, h.Oracle.Validator.Version, err))
		}
		return nil
	}
	return r
}

func (h *hunt) generated(seed uint64) *reference {
	m := generate.Program(seed)
	r := newReference(fmt.Sprint("generated program ", seed), &testcase.Case{Module: m}, seed, 1)
	r.generated, r.env = true, m.Version().Vulkan()
	if r.trials[0].expected == nil {
		r.fault.Store(new("the interpreter does not find it defined"))
	}
	if h.Env.Version() >= m.Version() {
		r.env = h.Env
	}
	return r
}

func newReference(name string, c *testcase.Case, seed, inputSets uint64) *reference {
	m := c.Module
	r := &reference{name: name, module: m.Encode(), plain: m, accepts: map[target.Target]bool{}}
	for i := range inputSets {
		inputs, expected := triage.CompleteInputs(c, seed+i)
		if expected == nil {
			break
		}
		r.trials = append(r.trials, r.newTrial(inputs, expected))
	}
	if len(r.trials) > 0 {
		return r
	}
	r.trials = []trial{r.newTrial(nil, nil)}
	switch inputs, run := anyRun(c, seed); {
	case run.IllFormed:
		r.fault.Store(&run.Reason)
	case run.Status == interp.Unsupported:
		r.blindInputs = inputs
	}
	return r
}

// anyRun returns inputs for a case and what the interpreter makes of them, or nil and nothing.
func anyRun(c *testcase.Case, seed uint64) (inputs *shaderio.Inputs, run *interp.Result) {
	if shape, _ := shaderio.Reflect(c.Module); shape != nil {
		inputs, _ = c.Inputs(shape, seed, shaderio.Settings{})
	}
	if inputs == nil {
		return nil, &interp.Result{}
	}
	return inputs, interp.Run(c.Module, inputs, interp.Options{MaxSteps: 1 << 20})
}

func (r *reference) trial(random *rand.Rand) trial { return r.trials[random.IntN(len(r.trials))] }

// accepted tries r as it is on t, and reports whether its variants are worth
// trying. A target that turns r down is taken to be too old for it.
func (h *hunt) accepted(ctx context.Context, r *reference, t target.Target) (ok bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ok, known := r.accepts[t]; known {
		return ok, nil
	}
	defer func() {
		if err == nil { // otherwise it is asked again, or a finding would be lost
			r.accepts[t] = ok
		}
	}()
	first := r.trial(rand.New(rand.NewPCG(0, 0)))
	job := target.Job{Module: r.module, Env: r.env, Options: t.Options(nil), Inputs: first.inputs}
	var s *triage.Symptom
	for range 3 { // a target may be out of order for a moment
		if s, err = h.Oracle.Examine(ctx, t, job, first.expected); s == nil || s.Kind != triage.RejectsValid {
			break
		}
		err = fmt.Errorf("%w: %s", triage.ErrUnsupported, s.Detail)
	}
	switch {
	case errors.Is(err, triage.ErrUnsupported):
		if !r.generated {
			h.Warn(fmt.Sprintf("skipping %s for %s: %v", r.name, t.Name(), err))
		}
		return false, nil
	case s != nil:
		if s.Kind == triage.Hang && !r.generated {
			h.Warn(fmt.Sprintf("skipping the variants of %s for %s: it runs %s as it is", r.name, t.Name(), s.Detail))
		}
		return s.Kind != triage.Hang, h.sighted(ctx, t, r, nil, job, s)
	}
	return err == nil, err
}
