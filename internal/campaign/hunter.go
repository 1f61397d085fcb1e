package campaign

import (
	"context"
	"errors"
	"os"
	"sync"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/mutate"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/transform/record"
	"github.com/refract/refract/internal/triage"
)

// A Plan decides which variant each number stands for, on any machine.
type Plan struct {
	Seed    uint64
	Sources []Source
	// Generate adds new programs to the sources.
	Generate bool
	Env      spv.Env // or "" for what each reference implies
	// Supply, if set, makes all the variants, so that another fuzzer can be measured
	// with the same targets and triage. They must be valid, and are never run.
	Supply func(number uint64) (source int, steps []transform.Step, variant []byte)
}

// Tools are what one machine hunts with.
type Tools struct {
	Targets []target.Target
	Oracle  triage.Oracle
	Limits  proc.Limits
	Warn    func(string)
	// Triaging, if set, is told when work on a symptom begins, and when it is done.
	Triaging func() (done func())
}

// A Hunter tries variants, and files what they show in a store. Its methods are
// safe from several goroutines.
type Hunter struct {
	Plan
	Tools
	// ShareTime lets a slow target miss variants, so that it does not hold up the
	// others, and draws less often the options that keep meeting known bugs.
	ShareTime bool
	// Postpone leaves it to the caller to [Hunter.Finish] new findings.
	Postpone bool
	// Refract is the program that a finding's script tries before the one on PATH: at first, this one.
	Refract string

	store      Store
	references []func() *reference
	donors     []mutate.Donor

	mu        sync.Mutex
	fruitless int // draws in a row that gave no variant
	courses   map[target.Target]*course
}

// NewHunter returns a hunter that is of use until ctx ends.
func NewHunter(ctx context.Context, plan Plan, tools Tools, store Store) *Hunter {
	h := &Hunter{
		Plan: plan, Tools: tools, store: store, donors: mutate.BuiltinDonors(),
		courses: map[target.Target]*course{},
	}
	for _, t := range tools.Targets {
		h.courses[t] = newCourse()
	}
	h.Refract, _ = os.Executable() // the script does without
	for _, source := range plan.Sources {
		prepared := sync.OnceValue(func() *reference { return h.prepare(ctx, source) })
		h.references = append(h.references, prepared)
		h.donors = append(h.donors, func() *ir.Module {
			if r := prepared(); r != nil {
				return r.plain.Clone()
			}
			return nil
		})
	}
	return h
}

// A Tally counts what came of some variants.
type Tally struct {
	Variants   int `json:"variants"`
	SelfErrors int `json:"self_errors"`
	// Steps counts the steps of each kind.
	Steps map[string]int `json:"steps"`
	// Hits has a finding's id for each time that it showed. It may have been merged since.
	Hits []string `json:"-"`
}

// Add adds the counts of other to t. Hits are for a store to count.
func (t *Tally) Add(other Tally) {
	t.Variants, t.SelfErrors = t.Variants+other.Variants, t.SelfErrors+other.SelfErrors
	if t.Steps == nil {
		t.Steps = map[string]int{}
	}
	for kind, count := range other.Steps {
		t.Steps[kind] += count
	}
}

// A hunt is a hunter at work on one variant.
type hunt struct {
	*Hunter
	tally Tally
}

// ErrNothingToDo says that no target takes any reference.
var ErrNothingToDo = errors.New("no target can use any of the shaders")

// Try gives the variant of that number to the targets. It counts no variant if
// none of them takes its reference. After an error only the hits are counted.
func (h *Hunter) Try(ctx context.Context, number uint64) (Tally, error) {
	one := &hunt{Hunter: h}
	steps, tried, err := one.tryVariant(ctx, number)
	if err != nil {
		return Tally{Hits: one.tally.Hits}, err
	}
	one.tally.Steps = map[string]int{}
	for _, step := range steps {
		one.tally.Steps[record.KindOf(step).Name]++
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.fruitless++; tried {
		h.fruitless, one.tally.Variants = 0, 1
	}
	if h.fruitless > 100+20*len(h.references) {
		err = ErrNothingToDo
	}
	return one.tally, err
}
