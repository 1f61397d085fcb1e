// Package triage tells whether what a target did is a bug, which bug, and how
// little it takes to show it.
package triage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/search"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/testcase"
)

// A Kind is a sort of bug.
type Kind string

// The kinds.
const (
	Crash               Kind = "crash"
	Hang                Kind = "hang"
	Sanitizer           Kind = "sanitizer"
	InvalidOutput       Kind = "invalid-output"
	RejectsValid        Kind = "rejects-valid"
	WrongResult         Kind = "wrong-result"
	IntroducesUndefined Kind = "introduces-undefined"
)

// NeedsInputs reports whether a bug of kind k shows only when the module is run.
func (k Kind) NeedsInputs() bool { return k == WrongResult || k == IntroducesUndefined }

// A Symptom is one sight of a bug.
type Symptom struct {
	Kind Kind `json:"kind"`
	// Rule is Detail without what varies from one sight to the next.
	Rule   string `json:"rule"`
	Detail string `json:"detail"`
	Log    string `json:"-"`
	Output []byte `json:"-"` // what the target wrote
}

// Like reports whether other may be the same bug as s.
func (s *Symptom) Like(other *Symptom) bool {
	return other != nil && s.Kind == other.Kind && s.Rule == other.Rule
}

func symptom(kind Kind, detail string, outcome target.Outcome) *Symptom {
	return &Symptom{kind, ruleOf(kind, detail), detail, outcome.Log, outcome.Output}
}

// An Oracle judges targets.
type Oracle struct {
	Validator *target.Validator
	// Hasty gives up sooner on an output that does not end. What it sees has then to be confirmed.
	Hasty bool
}

// maxSteps keeps a run of the interpreter to some tens of milliseconds.
const maxSteps = 1 << 21

// Expect returns what m gives for the inputs, or nil unless it is defined on them.
func Expect(m *ir.Module, inputs *shaderio.Inputs) *interp.Result {
	if inputs == nil {
		return nil
	}
	if result := interp.Run(m, inputs, interp.Options{MaxSteps: maxSteps}); result.Status == interp.OK {
		return result
	}
	return nil
}

// ChooseInputs returns inputs on which m is defined, with its result, or nils.
func ChooseInputs(m *ir.Module, seed uint64) (*shaderio.Inputs, *interp.Result) {
	return CompleteInputs(&testcase.Case{Module: m}, seed)
}

// CompleteInputs is [ChooseInputs] for a module that comes with some of its inputs.
func CompleteInputs(c *testcase.Case, seed uint64) (*shaderio.Inputs, *interp.Result) {
	m := c.Module
	const attempts, quads = 6, 3
	shape, err := shaderio.Reflect(m)
	for i := uint64(0); err == nil && i < attempts; i++ {
		inputs, _ := c.Inputs(shape, seed*attempts+i, shaderio.Settings{Quads: quads}) // nil for what cannot be run
		if expected := Expect(m, inputs); expected != nil {
			return inputs, expected
		}
	}
	return nil, nil
}

// ErrUnsupported says that a target declined a module, which is no bug.
var ErrUnsupported = errors.New("not supported")

// A Misread is a target's valid output that the interpreter could make no sense of.
// That is Refract's fault, and leaves the target as unjudged as [ErrUnsupported] does.
type Misread struct {
	Module []byte
	Reason string
}

func (e *Misread) Error() string { return "the interpreter takes a valid module for " + e.Reason }
func (e *Misread) Unwrap() error { return ErrUnsupported }

// maxHangSize is the largest module on which running out of time counts as a
// hang. A larger one may just be slow to compile.
const maxHangSize = 128 << 10

// Examine runs a job on t, and returns what is wrong, or nil. The module must be
// valid. Expected is its result on the job's inputs, or nil if that is not known.
func (o Oracle) Examine(ctx context.Context, t target.Target, job target.Job, expected *interp.Result) (*Symptom, error) {
	s, err := o.examine(ctx, t, job, expected)
	if s != nil && target.Ignores(t, s.Detail) {
		return nil, fmt.Errorf("%w: ignoring %s", ErrUnsupported, s.Detail)
	}
	return s, err
}

func (o Oracle) examine(ctx context.Context, t target.Target, job target.Job, expected *interp.Result) (*Symptom, error) {
	if expected == nil || expected.Uncertain {
		job.Inputs = withoutRunning(t, job.Inputs)
	}
	outcome, err := t.Run(ctx, job)
	switch status := outcome.Status; {
	case err != nil:
		return nil, err
	case status == target.Unsupported, status == target.Hung && len(job.Module) > maxHangSize:
		return nil, fmt.Errorf("%w: %s", ErrUnsupported, outcome.Message)
	case status != target.Done:
		return symptom(kindOf(status), outcome.Message, outcome), nil
	case outcome.Outputs != nil && expected != nil:
		if mismatch := expected.CompareOutputs(outcome.Outputs); mismatch != nil {
			return symptom(WrongResult, mismatch.String(), outcome), nil
		}
	case outcome.Output != nil:
		return o.examineOutput(ctx, job, outcome, expected)
	}
	return nil, nil
}

// withoutRunning keeps a driver from executing a module that is not known to be defined.
func withoutRunning(t target.Target, inputs *shaderio.Inputs) *shaderio.Inputs {
	if target.Executes(t) {
		return nil
	}
	return inputs
}

func kindOf(status target.Status) Kind {
	switch status {
	case target.Rejected:
		return RejectsValid
	case target.Malformed:
		return InvalidOutput
	case target.Hung:
		return Hang
	case target.Sanitized:
		return Sanitizer
	}
	return Crash
}

func (o Oracle) examineOutput(ctx context.Context, job target.Job, outcome target.Outcome, expected *interp.Result) (*Symptom, error) {
	if bytes.Equal(outcome.Output, job.Module) {
		return nil, nil
	}
	// A pass may blow a module up until the validator takes minutes over it.
	const patience, bytesPerSecond = 5 * time.Second, 100_000
	bounded, cancel := context.WithTimeout(ctx, patience+time.Duration(len(job.Module))*time.Second/bytesPerSecond)
	defer cancel()
	err := o.Validator.Validate(bounded, outcome.Output, job.Env)
	if invalid, ok := errors.AsType[*target.Invalid](err); ok && !outcome.Secondhand {
		outcome.Log += invalid.Log
		return symptom(InvalidOutput, invalid.Error(), outcome), nil
	}
	if err != nil || expected == nil { // a validator that crashes has not called the output invalid
		return nil, ctx.Err()
	}
	m, _ := ir.Decode(outcome.Output)
	if m == nil {
		return nil, nil
	}
	const slack = 100 // no compiler makes a shader run this many times as long
	limit := slack*expected.Steps + maxSteps
	if o.Hasty {
		limit = slack*expected.Steps/10 + maxSteps/100
	}
	actual := interp.Run(m, job.Inputs, interp.Options{MaxSteps: limit})
	switch kind, detail := differs(expected, actual); {
	case actual.IllFormed:
		return nil, &Misread{outcome.Output, actual.Reason}
	case kind != "":
		return symptom(kind, detail, outcome), nil
	case !expected.Uncertain && !actual.Uncertain && actual.Status == interp.Limit && actual.Steps >= limit:
		return symptom(WrongResult, fmt.Sprintf("%s within %d steps, and the input takes %d", endless, limit, expected.Steps), outcome), nil
	}
	return nil, nil
}

// differs says how a run provably does not match the expected one. The kind is "" if it may.
func differs(expected, actual *interp.Result) (kind Kind, detail string) {
	if mismatch := expected.Compare(actual); mismatch != nil {
		return WrongResult, mismatch.String()
	}
	// Past a choice that is the implementation's, the two may have gone different ways.
	if !expected.Uncertain && !actual.Uncertain && actual.Status == interp.Undefined {
		return IntroducesUndefined, actual.Reason
	}
	return "", ""
}

// ExpectOfVariant is Expect for a variant, with an error if that provably does not
// mean what its reference does. It may well take much longer, as steps add loops.
func ExpectOfVariant(variant *ir.Module, inputs *shaderio.Inputs, reference *interp.Result) (*interp.Result, error) {
	if reference == nil {
		return nil, nil
	}
	actual := interp.Run(variant, inputs, interp.Options{MaxSteps: maxSteps})
	if kind, detail := differs(reference, actual); kind != "" {
		return nil, errors.New(detail)
	}
	if actual.IllFormed {
		return nil, errors.New(actual.Reason)
	}
	if actual.Status != interp.OK {
		return nil, nil
	}
	return actual, nil
}

// Shows returns what is wrong with t on a job whose module may be anything. A
// module that is invalid, or that t declines, shows nothing.
func (o Oracle) Shows(ctx context.Context, t target.Target, job target.Job, like *Symptom) (*Symptom, error) {
	var expected *interp.Result
	if m, _ := ir.Decode(job.Module); m != nil && (like == nil || like.Kind.NeedsInputs() || target.Executes(t)) {
		expected = Expect(m, job.Inputs)
	}
	if like != nil && like.Kind.NeedsInputs() && expected == nil {
		return nil, nil
	}
	// A compile that takes about as long as the limit is no hang, and would not repeat.
	if like != nil && like.Kind == Hang {
		ctx = proc.Doubled(ctx)
	}
	s, err := o.Examine(ctx, t, job, expected)
	if err != nil && !errors.Is(err, ErrUnsupported) {
		return nil, err
	}
	// Most candidates show nothing, so they need not be validated.
	if s == nil || like != nil && !like.Like(s) || o.Validator.Validate(ctx, job.Module, job.Env) != nil {
		return nil, ctx.Err()
	}
	return s, nil
}

// Test returns the test for modules that show the same symptom in the job's place.
func (o Oracle) Test(t target.Target, job target.Job, like *Symptom) search.Test {
	return func(ctx context.Context, module []byte) (bool, error) {
		candidate := job
		candidate.Module = module
		s, err := o.Shows(ctx, t, candidate, like)
		return s != nil, err
	}
}
