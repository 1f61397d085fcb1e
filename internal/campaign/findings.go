package campaign

import (
	"context"
	"time"

	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/triage"
)

// finishBudget bounds the work on one finding, so that hunting goes on.
const finishBudget = 12 * time.Second

// sighted takes a symptom that a valid module showed, and counts it as a hit of a
// finding, which it makes if the cause is new.
func (h *hunt) sighted(ctx context.Context, t target.Target, r *reference, steps []transform.Step, job target.Job, s *triage.Symptom) error {
	if h.Triaging != nil {
		defer h.Triaging()()
	}
	f := &triage.Finding{
		Target: t.Name(), Symptom: *s,
		TargetVersion: t.Version(), ValidatorVersion: h.Oracle.Validator.Version, Env: job.Env, Options: job.Options,
		Origin: r.name, Reference: r.module, Steps: steps, Reduced: job.Module, Inputs: job.Inputs,
	}
	id, err := h.recognize(ctx, t, f)
	if id == "" && err == nil {
		id, err = h.investigate(ctx, t, f)
	}
	if id != "" {
		h.tally.Hits = append(h.tally.Hits, id)
		h.courses[t].hit(s, id)
	}
	return err
}

// recognize returns the finding that f is taken for at little cost, or "".
func (h *hunt) recognize(ctx context.Context, t target.Target, f *triage.Finding) (id string, err error) {
	c := h.courses[t]
	if f.Symptom.Kind.NeedsInputs() {
		entries, err := h.store.Entries(ctx, f.Target)
		if err != nil {
			return "", err
		}
		for _, known := range c.commonestFirst(entries) {
			if explains, err := h.Oracle.Explains(ctx, t, known.Cause, f); err != nil {
				return "", err
			} else if explains {
				return known.ID, nil
			}
		}
	}
	return c.routine(&f.Symptom), nil
}

// investigate finds f's cause, and returns the finding that has it, or "" if f does not repeat.
func (h *hunt) investigate(ctx context.Context, t target.Target, f *triage.Finding) (id string, err error) {
	start, c := time.Now(), h.courses[t]
	if f.Cause, err = h.Oracle.Blame(ctx, t, f.Job(), &f.Symptom, false); err != nil {
		return "", err
	}
	entries, err := h.store.Entries(ctx, f.Target)
	if err != nil {
		return "", err
	}
	known := twinOf(entries, EntryOf(f))
	if known == nil {
		if id = c.outcomeOf(f.Cause); id == "" {
			return h.confirm(ctx, t, f)
		}
		known = &Entry{ID: id}
	}
	filing := Filing{ID: known.ID}
	if known.Cause.Reduced && (f.Cause.NeedsShape() || f.Cause.Gravity() > known.Cause.Gravity()) && c.hasTime(f.Cause.Kind) {
		err = h.Oracle.Finish(ctx, finishBudget/2, t, f, func() error { return nil })
		if err == nil && f.Finished { // the shape of a half-reduced module says little
			filing, err = h.file(ctx, t, f)
		}
	}
	if !filing.New {
		c.wasted(time.Since(start))
	}
	return filing.ID, err
}

// confirm files a finding that repeats, and then finishes it.
func (h *hunt) confirm(ctx context.Context, t target.Target, f *triage.Finding) (id string, err error) {
	if repeats, err := h.Oracle.Repeats(ctx, t, f); !repeats {
		return "", err
	}
	filing, err := h.file(ctx, t, f)
	if err != nil {
		return "", err
	}
	h.courses[t].filed(f.Cause, filing.ID)
	if f.ID = filing.ID; filing.New && !h.Postpone {
		err = h.Finish(ctx, finishBudget, t, f)
	}
	return filing.ID, err
}

// Finish shrinks and reduces a finding of the store's, and files it after each stage.
func (h *Hunter) Finish(ctx context.Context, budget time.Duration, t target.Target, f *triage.Finding) error {
	save := func() error {
		_, err := h.file(ctx, t, f)
		return err
	}
	if err := h.Oracle.Finish(ctx, budget, t, f, save); err != nil {
		return err
	}
	return save()
}

func (h *Hunter) file(ctx context.Context, t target.Target, f *triage.Finding) (Filing, error) {
	return h.store.File(ctx, *f, func(f *triage.Finding) (Files, error) { return h.render(ctx, t, f) })
}
