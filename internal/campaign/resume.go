package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/refract/refract/internal/store"
	"github.com/refract/refract/internal/target/tools"
	"github.com/refract/refract/internal/triage"
)

// resume takes up what earlier hunts left for this one's targets, and the known bugs. It runs each of them
// on the build that its target now is, since only a finding that still shows may take hits.
func (h *hunt) resume(ctx context.Context) error {
	for _, f := range h.folder.Summary().Findings {
		if h.laneOf(f.Target) == nil {
			continue
		}
		err := h.review(ctx, "finding "+f.ID, f, func(t *turn, l *lane) error {
			if h.config.For > 0 { // it is known only if this hunt is told so
				f.Known = noteOf(l, f)
			}
			if f.State == triage.Open && !f.Finished {
				t.tally.Unfinished = append(t.tally.Unfinished, f.ID)
			}
			return h.folder.Update(*f, h.renderer(ctx, l))
		})
		if err != nil {
			return err
		}
	}
	for _, bug := range h.config.Known {
		for _, t := range h.Targets {
			if tools.Kind(bug.Target) != tools.Kind(t.Name) {
				continue
			}
			if err := h.adopt(ctx, bug, t.Name); err != nil {
				return err
			}
		}
	}
	for _, ticket := range h.folder.Tickets(h.Warn) {
		if h.laneOf(ticket.Target) != nil {
			h.schedule.add(task{Ticket: ticket})
		}
	}
	return nil
}

// review brings f up to date, and then has keep store it. Any other bug that its module now shows goes in the queue.
func (h *hunt) review(ctx context.Context, name string, f *triage.Finding, keep func(*turn, *lane) error) error {
	tally, err := h.workOn(ctx, f, func(t *turn, l *lane, _ []triage.Entry) error {
		other, err := l.Review(ctx, f)
		if other != nil {
			t.wait(l, nil, other)
		}
		if err != nil {
			return err
		}
		return keep(t, l)
	})
	if errors.Is(err, ErrForeign) {
		h.Warn(fmt.Sprintf("skipping %s: %v", name, err))
		return nil
	}
	return cmp.Or(err, h.commit(tally, func(task, *triage.Finding) {})) // the whole queue is scheduled afterwards
}

// adopt files a known bug for a target, if that still has it.
func (h *hunt) adopt(ctx context.Context, bug store.Known, target string) error {
	f := new(*bug.Finding)
	f.ID, f.Target, f.Hits = "", target, 0
	return h.review(ctx, "the known bug "+bug.Key, f, func(t *turn, l *lane) error {
		// Of a file's bug only the key says which one it is. A number after a key tells equal ones apart.
		another := f.State == triage.Open && !f.Cause.NeedsTrigger() && !strings.HasPrefix(bug.Key, f.Cause.Key()) &&
			bug.Symptom.Rule == "" && !triage.HasAddress(bug.Key) && !triage.HasAddress(f.Cause.Key())
		switch {
		case another:
			f.Finished, f.Cause.Analysed = false, false
			t.wait(l, nil, f)
			fallthrough
		case f.State == triage.Unchecked:
			h.Warn(fmt.Sprintf("the known bug %q cannot be checked on %s, so nothing is excused for it", bug.Key, target))
		case f.State == triage.Fixed:
			h.Warn(fmt.Sprintf("the known bug %q is fixed in %s, and can be taken off the list", bug.Key, target))
			h.folder.NoteFixed(bug.Key)
		default:
			filing, err := h.store.File(ctx, *f, h.renderer(ctx, l))
			if filing.Write && !f.Finished {
				t.tally.Unfinished = append(t.tally.Unfinished, filing.ID)
			}
			return err
		}
		return nil
	})
}
