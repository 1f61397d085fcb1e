package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/oracle"
	"github.com/refract/refract/internal/report"
	"github.com/refract/refract/internal/semantics"
	"github.com/refract/refract/internal/store"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/target/logs"
	"github.com/refract/refract/internal/target/tools/spirvval"
	"github.com/refract/refract/internal/triage"
)

// tryJob runs a variant on a target, and accounts for that. It returns the reason if the target declines.
func (t *turn) tryJob(ctx context.Context, l *lane, v variant) (refusal string, err error) {
	start := time.Now()
	hasty := l.Oracle
	hasty.Hasty, v.Limit = true, l.HuntLimit() // nothing is filed until it has repeated
	v = v.in(hasty)
	verdict, err := hasty.Judge(ctx, v.Job, v.expected)
	if err != nil {
		return "", err
	}
	f := t.sighting(l, v.of.name, v.Job)
	f.Reference, f.Steps = v.base, v.steps
	if verdict.Symptoms != nil {
		if fault := t.invalidity(ctx, v.Job); fault != "" {
			return "", t.selfError(ctx, v, fault)
		}
		if err := t.excuseRefusal(ctx, l, f, &verdict); err != nil {
			return "", err
		}
	}
	counts := countsOf(verdict, v.of)
	if t.tally.CountJobs(l.Target.Name, counts); counts.CutShort == 0 && counts.Unsupported == 0 {
		l.Ran(verdict.Took)
	}
	defer func() { l.stats.ran(v.Options, time.Since(start), counts) }()
	if verdict.Misread != "" {
		v.Module = verdict.Module()
		return "", t.selfError(ctx, v, "the interpreter takes a valid module for "+verdict.Misread)
	}
	for _, s := range verdict.Symptoms {
		if err := t.recognize(ctx, l, f.Showing(s, verdict.Outcome)); err != nil {
			return "", err
		}
	}
	if verdict.OK() {
		err = t.compareWithReference(ctx, l, v)
	}
	return verdict.Unsupported, err
}

// in returns v with the result that it has in a target's own environment, which may define more than Vulkan's base.
func (v variant) in(o oracle.Oracle) variant {
	if o.Target.Environment != (semantics.Environment{}) {
		m, _ := ir.Decode(v.Module) // Refract has just written it
		v.Inputs = cmp.Or(v.Inputs, v.of.lastTry.Inputs)
		v.expected = o.Expect(m, v.Inputs)
	}
	return v
}

// excuseRefusal makes a refusal no symptom if the target takes nothing else either, as when its command line is wrong.
func (t *turn) excuseRefusal(ctx context.Context, l *lane, f *triage.Finding, verdict *oracle.Verdict) error {
	s := verdict.Own()
	baseline, err := l.Target.Baseline(ctx)
	if err != nil || s == nil || s.Kind != oracle.RejectsValid || baseline.Refusal == "" {
		return err
	}
	working, err := l.TakesOthers(ctx, f)
	if !working {
		verdict.Unsupported, verdict.Symptoms = "it refuses even an empty shader: "+s.Detail, nil
	}
	return err
}

// countsOf accounts for one job on a variant of r.
func countsOf(v oracle.Verdict, r *reference) report.Counts {
	counts, reason := report.Counts{Jobs: 1}, ""
	switch s := v.Own(); {
	case s != nil && s.Kind == oracle.Hang:
		counts.CutShort = 1
	case s != nil, v.Symptoms != nil && !v.Clears(oracle.Crash):
		counts.Faulty = 1
	case v.Unsupported != "":
		counts.Unsupported, reason = 1, "unsupported: "+v.Unsupported
	case v.Unjudged == oracle.NotRun:
		reason = "not compared: " + cmp.Or(r.notRun, v.Unjudged)
	case !v.Compared:
		reason = "not compared: " + v.Unjudged
	}
	if v.Validated {
		counts.Validated = 1
	}
	if v.Compared {
		counts.Compared = 1
	}
	if reason != "" {
		counts.Reasons = map[string]int{logs.Rule(reason): 1}
	}
	return counts
}

// recognize counts the hits that a symptom is shown to be, and queues whatever is left of it.
func (t *turn) recognize(ctx context.Context, l *lane, f *triage.Finding) error {
	known, err := t.store.Entries(ctx, l.Target.Name)
	if err != nil {
		return err
	}
	hits, rest, err := l.Recognize(ctx, known, f)
	if t.tally.Hits = append(t.tally.Hits, hits...); rest != nil && err == nil {
		t.tally.Waiting = append(t.tally.Waiting, rest)
	}
	return err
}

// invalidity returns the validator's objection to a job's module, or "".
func (h *Hunter) invalidity(ctx context.Context, job target.Job) string {
	if invalid, ok := errors.AsType[*spirvval.Invalid](h.Validator.Validate(ctx, job.Module, job.Env)); ok {
		return invalid.Log
	}
	return ""
}

// selfError counts a variant that Refract got wrong, and keeps the first few.
func (t *turn) selfError(ctx context.Context, v variant, fault string) error {
	t.tally.SelfErrors++
	first, _, _ := strings.Cut(fault, "\n")
	f := &triage.Finding{
		Symptom: oracle.Symptom{Detail: first, Log: fault}, Env: v.Env, Origin: v.of.name,
		Reference: v.base, Steps: v.steps, Reduced: v.Module, Inputs: v.Inputs,
	}
	return t.keep(ctx, store.SelfErrors, f, fmt.Sprintf("Refract went wrong on a variant of %s: %s", v.of.name, first))
}

// keep puts an example on a shelf, and tells the user why if there was room.
func (h *Hunter) keep(ctx context.Context, shelf store.Shelf, f *triage.Finding, why string) error {
	example, err := store.FilesOf(f)
	if err != nil {
		return err
	}
	where, err := h.store.Keep(ctx, shelf, example)
	if where != "" && err == nil {
		h.Warn(fmt.Sprintf("%s; kept in %s", why, where))
	}
	return err
}
