package campaign

import (
	"context"
	"time"

	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/triage"
)

type sight struct {
	target string
	kind   triage.Kind
	rule   string
}

// A sighting counts a symptom, and remembers the finding that it was last taken for.
type sighting struct {
	count int
	id    string
}

// finishBudget bounds the work on one finding, so that hunting goes on.
const finishBudget = 12 * time.Second

// routine counts a symptom as another hit of the finding that it was last time,
// unless there is time to look closer. It may have another cause.
func (h *hunt) routine(key sight) (seen *sighting, counted bool) {
	const alwaysLookAt = 3
	h.mu.Lock()
	defer h.mu.Unlock()
	if seen = h.sightings[key]; seen == nil {
		seen = &sighting{}
		h.sightings[key] = seen
	}
	seen.count++
	if seen.id == "" || key.kind != triage.Hang && (h.hasTime(key.kind) || seen.count <= alwaysLookAt) {
		return seen, false
	}
	h.tally.Hits = append(h.tally.Hits, seen.id)
	return seen, true
}

// hasTime reports whether a closer look at a known symptom is affordable. A wrong
// result has no message to tell it by, so it gets most of that time.
func (h *Hunter) hasTime(kind triage.Kind) bool {
	share := h.busy / 3
	if kind != triage.WrongResult {
		share /= 3
	}
	return h.optional < share
}

// sighted takes a symptom that a valid module showed, and makes a finding of it if it is new.
func (h *hunt) sighted(ctx context.Context, t target.Target, r *reference, steps []transform.Step, job target.Job, s *triage.Symptom) error {
	seen, counted := h.routine(sight{t.Name(), s.Kind, s.Rule})
	if counted {
		return nil
	}
	start := time.Now()
	cause, err := h.Oracle.Blame(ctx, t, job, s, false)
	if err != nil {
		return err
	}
	f := &triage.Finding{
		Target: t.Name(), Symptom: *s, Cause: cause,
		TargetVersion: t.Version(), ValidatorVersion: h.Oracle.Validator.Version, Env: job.Env, Options: job.Options,
		Origin: r.name, Reference: r.module, Steps: steps, Reduced: job.Module, Inputs: job.Inputs,
	}
	entries, err := h.store.Entries(ctx, f.Target)
	if err != nil {
		return err
	}
	known := twinOf(entries, EntryOf(f))
	if known == nil {
		return h.confirm(ctx, t, f, seen)
	}
	h.mu.Lock()
	closer := known.Cause.Reduced && cause.Kind.NeedsInputs() && h.hasTime(cause.Kind)
	h.mu.Unlock()
	// Only a reduced module tells one wrong result from another of the same pass.
	if closer {
		err = h.Oracle.Finish(ctx, finishBudget/2, t, f, func() error { return nil })
	}
	// The shape of a half-reduced module says little.
	filing := Filing{ID: known.ID}
	if err == nil && f.Finished {
		filing, err = h.file(ctx, t, f)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.optional += time.Since(start); err == nil {
		seen.id, h.tally.Hits = known.ID, append(h.tally.Hits, filing.ID)
	}
	return err
}

// confirm files a finding that repeats, and then finishes it.
func (h *hunt) confirm(ctx context.Context, t target.Target, f *triage.Finding, seen *sighting) error {
	repeats := 2 // a flaky target may well fail twice running
	if f.Symptom.Kind == triage.Hang {
		repeats = 1
	}
	for range repeats {
		if again, err := h.Oracle.Shows(ctx, t, f.Job(), &f.Symptom); again == nil {
			return err
		}
	}
	filing, err := h.file(ctx, t, f)
	if err != nil {
		return err
	}
	h.mu.Lock()
	seen.id, h.tally.Hits = filing.ID, append(h.tally.Hits, filing.ID)
	h.mu.Unlock()
	if !filing.New || h.Postpone {
		return nil
	}
	f.ID = filing.ID
	return h.Finish(ctx, finishBudget, t, f)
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
