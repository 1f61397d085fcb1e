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
	state  *transform.State // only ever cloned
	env    spv.Env
	trials []trial // none if it cannot be interpreted

	generated bool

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
	if h.Env.Version() >= m.Version() {
		r.env = h.Env
	}
	return r
}

func newReference(name string, c *testcase.Case, seed, inputSets uint64) *reference {
	m := c.Module
	r := &reference{name: name, module: m.Encode(), accepts: map[target.Target]bool{}}
	for i := range inputSets {
		inputs, expected := triage.CompleteInputs(c, seed+i)
		if expected == nil {
			break
		}
		r.trials = append(r.trials, trial{inputs, expected})
	}
	if len(r.trials) == 0 {
		r.blindInputs = beyondInterpreter(c, seed)
	}
	r.state = transform.NewState(m)
	return r
}

func (r *reference) trial(random *rand.Rand) trial {
	if len(r.trials) == 0 {
		return trial{}
	}
	return r.trials[random.IntN(len(r.trials))]
}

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
	s, err := h.Oracle.Examine(ctx, t, job, first.expected)

	if s != nil && s.Kind == triage.RejectsValid {
		err = fmt.Errorf("%w: %s", triage.ErrUnsupported, s.Detail)
	}
	switch {
	case errors.Is(err, triage.ErrUnsupported):
		if !r.generated {
			h.Warn(fmt.Sprintf("skipping %s for %s: %v", r.name, t.Name(), err))
		}
		return false, nil
	case s != nil:
		return s.Kind != triage.Hang, h.sighted(ctx, t, r, nil, job, s)
	}
	return err == nil, err
}
