package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/refract/refract/internal/report"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/triage"
)

// findings is what a hunt has found. It is guarded by the hunt's lock. A finding
// is finished on a copy, which then takes its place.
type findings struct {
	list    []*triage.Finding
	changed map[string]bool // by id: its hits are not stored yet
	// sightings counts each symptom, and remembers the finding it was last taken for.
	sightings map[sight]*sighting
	optional  time.Duration // spent on telling apart what is probably known
}

type sight struct {
	target string
	kind   triage.Kind
	rule   string
}

type sighting struct {
	count int
	id    string
}

// finishBudget bounds the work on one finding, so that hunting goes on.
const finishBudget = 12 * time.Second

func (fs *findings) find(match func(*triage.Finding) bool) *triage.Finding {
	if i := slices.IndexFunc(fs.list, match); i >= 0 {
		return fs.list[i]
	}
	return nil
}

func (fs *findings) hit(f *triage.Finding, hits int) {
	if fs.changed == nil {
		fs.changed = map[string]bool{}
	}
	f.Hits, fs.changed[f.ID] = f.Hits+hits, true
}

func (h *hunt) dirOf(f *triage.Finding) string { return filepath.Join(h.Dir, report.Dir(f.ID)) }

func (h *hunt) storeHits() error {
	for _, f := range h.list {
		if h.changed[f.ID] {
			if err := writeJSON(filepath.Join(h.dirOf(f), findingFile), f); err != nil {
				return err
			}
		}
	}
	clear(h.changed)
	return nil
}

// routine counts a symptom as another hit of the finding that it was last time,
// unless there is time to look closer. It may have another cause.
func (h *hunt) routine(key sight) (seen *sighting, counted bool) {
	const alwaysLookAt = 3
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.sightings == nil {
		h.sightings = map[sight]*sighting{}
	}
	if seen = h.sightings[key]; seen == nil {
		seen = &sighting{}
		h.sightings[key] = seen
	}
	seen.count++
	last := h.find(func(f *triage.Finding) bool { return f.ID == seen.id })
	if last == nil || key.kind != triage.Hang && (h.hasTime(key.kind) || seen.count <= alwaysLookAt) {
		return seen, false
	}
	h.hit(last, 1)
	return seen, true
}

// hasTime reports whether a closer look at a known symptom is affordable. A wrong
// result has no message to tell it by, so it gets most of that time.
func (h *hunt) hasTime(kind triage.Kind) bool {
	share := time.Since(h.started) * time.Duration(h.Jobs) / 3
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
		Target: t.Name(), Symptom: *s, Cause: cause, Hits: 1,
		TargetVersion: t.Version(), ValidatorVersion: h.Oracle.Validator.Version, Env: job.Env, Options: job.Options,
		Origin: r.name, Reference: r.module, Steps: steps, Reduced: job.Module, Inputs: job.Inputs,
	}
	h.mu.Lock()
	known := h.twinOf(f)
	closer := known != nil && known.Cause.Reduced && cause.Kind.NeedsInputs() && h.hasTime(cause.Kind)
	h.mu.Unlock()
	if known == nil {
		return h.confirm(ctx, t, f, seen)
	}
	// Only a reduced module tells one wrong result from another of the same pass.
	if closer {
		if err = h.Oracle.Finish(ctx, finishBudget/2, t, f, func() error { return nil }); !f.Finished {
			f.Cause = cause // the shape of a half-reduced module says little
		}
	}
	h.mu.Lock()
	h.optional, seen.id = h.optional+time.Since(start), known.ID
	h.mu.Unlock()
	return cmp.Or(err, h.file(ctx, t, f))
}

func (h *hunt) twinOf(f *triage.Finding) *triage.Finding {
	return h.find(func(other *triage.Finding) bool {
		return other.ID != f.ID && other.Target == f.Target && other.Cause.Same(f.Cause)
	})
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
	if err := h.file(ctx, t, f); err != nil || f.ID == "" {
		return err
	}
	h.mu.Lock()
	seen.id = f.ID
	h.mu.Unlock()
	return h.finish(ctx, finishBudget, t, f)
}

func (h *hunt) finish(ctx context.Context, budget time.Duration, t target.Target, f *triage.Finding) error {
	save := func() error { return h.file(ctx, t, f) }
	if err := h.Oracle.Finish(ctx, budget, t, f, save); err != nil {
		return err
	}
	return save()
}

// unfinished returns the work that an earlier hunt left on findings of this one's
// targets. A hunt of no length does only that, and takes its time.
func (h *hunt) unfinished() (work []func(context.Context) error) {
	budget := finishBudget
	if h.For == 0 {
		budget = 10 * time.Minute
	}
	for _, f := range h.list {
		if at := slices.IndexFunc(h.Targets, func(t target.Target) bool { return t.Name() == f.Target }); at >= 0 && !f.Finished && (h.For == 0 || !f.Cause.Reduced) {
			own := *f
			work = append(work, func(ctx context.Context) error { return h.finish(ctx, budget, h.Targets[at], &own) })
		}
	}
	return work
}

// file stores f: in its own place, or as a new finding, or as hits of another
// with the same cause. Of two such, the smaller finished example stays.
func (h *hunt) file(ctx context.Context, t target.Target, f *triage.Finding) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	own, twin := h.find(func(other *triage.Finding) bool { return other.ID == f.ID }), h.twinOf(f)
	if own != nil {
		f.Hits = own.Hits
	}
	if twin != nil && (own == nil || f.Cause.Reduced && twin.Cause.Reduced) {
		return h.merge(ctx, t, f, twin)
	}
	if own == nil {
		last := 0
		for _, other := range h.list {
			number, _ := strconv.Atoi(other.ID)
			last = max(last, number)
		}
		own, f.ID, f.FoundAt = &triage.Finding{}, fmt.Sprintf("%03d", last+1), h.seconds()
		h.list = append(h.list, own)
	}
	news := f.Cause.Reduced && !own.Cause.Reduced
	*own = *f
	if err := h.write(ctx, t, own); err != nil {
		return err
	}
	if news {
		h.Found(own)
	}
	return nil
}

func (h *hunt) merge(ctx context.Context, t target.Target, f, twin *triage.Finding) error {
	h.hit(twin, f.Hits)
	if f.Cause.Reduced && twin.Cause.Reduced && len(f.Reduced) < len(twin.Reduced) && len(f.Steps) <= len(twin.Steps) {
		smaller := *f
		smaller.ID, smaller.Hits, smaller.FoundAt = twin.ID, twin.Hits, twin.FoundAt
		*twin = smaller
		if err := h.write(ctx, t, twin); err != nil {
			return err
		}
	}
	if f.ID == "" {
		return nil
	}
	h.list = slices.DeleteFunc(h.list, func(other *triage.Finding) bool { return other.ID == f.ID })
	return errors.Join(os.Remove(filepath.Join(h.dirOf(f), findingFile)), os.RemoveAll(h.dirOf(f)))
}

func (h *hunt) write(ctx context.Context, t target.Target, f *triage.Finding) error {
	flat, err := spv.Decode(f.Reduced)
	if err != nil {
		return err
	}
	assembly, err := spv.Disassemble(flat, spv.Style{})
	if err != nil {
		return err
	}
	var glsl string
	if f.Cause.Reduced {
		glsl = target.GLSL(ctx, f.Reduced)
	}
	self, _ := os.Executable() // the script falls back on PATH
	script := t.Script(f.Job())
	return writeExample(h.dirOf(f), f, append(driverEvidence(ctx, t, f),
		file{"reduced.spvasm", assembly},
		file{"report.md", report.Markdown(f, script, glsl)},
		file{"repro.sh", report.Repro(f, script, h.Oracle.Validator.Path, self, h.Limits.OrDefault().Time)})...)
}
