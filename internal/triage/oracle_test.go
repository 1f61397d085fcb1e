package triage_test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/shaders"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/target/services"
	"github.com/refract/refract/internal/tooltest"
	"github.com/refract/refract/internal/triage"
)

func TestMain(m *testing.M) {
	services.Main()
	m.Run()
}

// A mistaker is a compiler that takes some operations for others.
type mistaker struct {
	target.Target
	mistakes map[spv.Op]spv.Op
}

func (*mistaker) Options(*rand.Rand) []string { return nil }

func (c *mistaker) Run(_ context.Context, job target.Job) (target.Outcome, error) {
	m, err := spv.Decode(job.Module)
	if err != nil {
		return target.Outcome{}, err
	}
	for i, in := range m.Insts {
		if op, ok := c.mistakes[in.Op]; ok {
			m.Insts[i].Op = op
		}
	}
	return target.Outcome{Output: m.Encode()}, nil
}

// sighting returns what t does wrong with a compute shader that has this body.
func sighting(t *testing.T, o triage.Oracle, on target.Target, body string) *triage.Finding {
	t.Helper()
	m := tooltest.GLSL(t, "comp", "#version 450\nlayout(binding = 0) buffer B { int v[4]; };\nvoid main() {"+body+"}")
	job, s, err := o.Find(t.Context(), on, m, "", target.Job{})
	if s == nil {
		t.Fatalf("%s shows nothing: %v", body, err)
	}
	return &triage.Finding{Symptom: *s, Env: job.Env, Inputs: job.Inputs, Reference: job.Module, Reduced: job.Module}
}

func finish(t *testing.T, o triage.Oracle, on target.Target, f *triage.Finding) *triage.Finding {
	t.Helper()
	if err := o.Finish(t.Context(), time.Hour, on, f, func() error { return nil }); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestKnownCauseExplainsOnlyItsOwnSights(t *testing.T) {
	o, compiler := triage.Oracle{Validator: tooltest.Validator(t)}, &mistaker{mistakes: map[spv.Op]spv.Op{spv.OpBitCount: spv.OpNot, spv.OpBitReverse: spv.OpNot}}
	known := finish(t, o, compiler, sighting(t, o, compiler, "v[1] = bitCount(v[0]) + 3;")).Cause
	for body, want := range map[string]bool{
		"v[2] = 5 * bitCount(v[3] | 1);":                       true,
		"v[1] = bitfieldReverse(v[0]);":                        false,
		"v[1] = bitCount(v[0]); v[2] = bitfieldReverse(v[3]);": false,
	} {
		if got, err := o.Explains(t.Context(), compiler, known, sighting(t, o, compiler, body)); got != want {
			t.Errorf("%v explains %s: %v, %v", known, body, got, err)
		}
	}
}

func TestWrongValueIsNotReducedToAnEndlessLoop(t *testing.T) {
	o, compiler := triage.Oracle{Validator: tooltest.Validator(t)}, &mistaker{mistakes: map[spv.Op]spv.Op{spv.OpSLessThan: spv.OpSLessThanEqual}}
	f := finish(t, o, compiler, sighting(t, o, compiler, "int i = 0; while (i < 3) i += 1; v[0] = i;"))
	if !strings.HasPrefix(f.Symptom.Detail, "buffer") {
		t.Errorf("it became: %s", f.Symptom.Detail)
	}
}

// A forgetter crashes in any pass that follows "--forget" in one run.
type forgetter struct{ target.Target }

func (*forgetter) Run(_ context.Context, job target.Job) (target.Outcome, error) {
	if at := slices.Index(job.Options, "--forget"); at >= 0 && at+1 < len(job.Options) {
		return target.Outcome{Status: target.Crashed, Message: "in " + job.Options[at+1]}, nil
	}
	return target.Outcome{Output: job.Module}, nil
}

func TestPassThatLeavesStaleStateIsBlamed(t *testing.T) {
	o, compiler := triage.Oracle{Validator: tooltest.Validator(t)}, &forgetter{}
	module := tooltest.GLSL(t, "comp", "#version 450\nvoid main() {}").Encode()
	blame := func(victim string) triage.Cause {
		job := target.Job{Module: module, Env: "vulkan1.1", Options: []string{"--forget", victim}}
		s, _ := o.Shows(t.Context(), compiler, job, nil)
		cause, _ := o.Blame(t.Context(), compiler, job, s, true)
		return cause
	}
	if a, b := blame("--unroll"), blame("--peel"); a.Pass != "forget" || !a.Same(b) {
		t.Errorf("got %v and %v", a, b)
	}
}

func TestFactsAreOfUniformBuffersOnly(t *testing.T) {
	m := tooltest.GLSL(t, "comp", `#version 450
		layout(binding = 0) uniform U { int a; ivec2 b[2]; };
		layout(binding = 1) buffer B { int v; };
		layout(binding = 2) uniform Many { int c; } many[2];
		void main() { v = a + b[1].y + many[1].c; }`)
	inputs, _ := triage.ChooseInputs(m, 1)
	known := triage.StateOn(m, inputs).Facts.Uniforms()
	if len(known) != 5 {
		t.Fatalf("%d scalars are known", len(known))
	}
	const offset = 16 + 16 + 4 // of b[1].y
	if last, want := known[4], inputs.Buffers[shaderio.Slot{}].Get(offset, m.Number(known[4].Type)); !slices.Equal(last.Element.Path, []uint32{1, 1, 1}) || uint64(last.Words[0]) != want {
		t.Errorf("got %+v, want %d", last, want)
	}
}

// A moody compiler refuses a module when its mood says so.
type moody struct {
	mistaker
	runs    int
	refuses func(run int, module []byte) bool
}

func (c *moody) Run(_ context.Context, job target.Job) (target.Outcome, error) {
	if c.runs++; c.refuses(c.runs, job.Module) {
		return target.Outcome{Status: target.Rejected, Message: "no"}, nil
	}
	return target.Outcome{}, nil
}

func TestOnlyARefusalOfTheVariantRepeats(t *testing.T) {
	o := triage.Oracle{Validator: tooltest.Validator(t)}
	reference, variant := shaders.Read("bit_mixer.spv"), shaders.Read("bit_mixer.opt.spv")
	for name, refuses := range map[string]func(int, []byte) bool{
		"variant": func(_ int, module []byte) bool { return bytes.Equal(module, variant) },
		"outage":  func(int, []byte) bool { return true },
		"flaky":   func(run int, _ []byte) bool { return run%4 != 0 },
	} {
		f := &triage.Finding{Symptom: triage.Symptom{Kind: triage.RejectsValid, Rule: "no"}, Env: "vulkan1.1", Reference: reference, Reduced: variant}
		if repeats, err := o.Repeats(t.Context(), &moody{refuses: refuses}, f); repeats != (name == "variant") {
			t.Errorf("%s: got %v, %v", name, repeats, err)
		}
	}
}

// A slowpoke is a compiler that needs so much time.
type slowpoke struct {
	target.Target
	needs time.Duration
}

func (c slowpoke) Run(ctx context.Context, _ target.Job) (target.Outcome, error) {
	if c.needs > (proc.Limits{Time: 10 * time.Second}).In(ctx).Time {
		return target.Outcome{Status: target.Hung}, nil
	}
	return target.Outcome{}, nil
}

func TestCompileThatJustPassesTheLimitIsNoHang(t *testing.T) {
	o := triage.Oracle{Validator: tooltest.Validator(t)}
	f := &triage.Finding{Symptom: triage.Symptom{Kind: triage.Hang}, Env: "vulkan1.1", Reduced: shaders.Read("bit_mixer.spv")}
	for needs, want := range map[time.Duration]bool{11 * time.Second: false, time.Minute: true} {
		if repeats, err := o.Repeats(t.Context(), slowpoke{needs: needs}, f); repeats != want {
			t.Errorf("%v: got %v, %v", needs, repeats, err)
		}
	}
}
