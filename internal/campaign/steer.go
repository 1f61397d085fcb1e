package campaign

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/triage"
)

// due returns the targets that have not had much more than their share of the
// time, so that a slow one does not hold up the others.
func (h *hunt) due() []target.Target {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.ShareTime || h.fruitless > 0 {
		return h.Targets
	}
	spent := make([]time.Duration, len(h.Targets))
	for i, t := range h.Targets {
		spent[i] = h.courses[t].timeSpent()
	}
	var due []target.Target
	for i, t := range h.Targets {
		if spent[i] <= slices.Min(spent)+time.Second/4 {
			due = append(due, t)
		}
	}
	return due
}

// options draws a target's options, and draws again if they keep meeting known bugs.
func (h *hunt) options(t target.Target, random *rand.Rand) []string {
	const mostDraws = 4
	options := t.Options(random)
	for draws := 1; h.ShareTime && draws < mostDraws && random.Float64() >= h.courses[t].appeal(options); draws++ {
		options = t.Options(random)
	}
	return options
}

// examine is the oracle's Examine as part of t's course.
func (h *hunt) examine(ctx context.Context, t target.Target, job target.Job, expected *interp.Result) (*triage.Symptom, error) {
	start, c, bounded := time.Now(), h.courses[t], ctx
	if patience := c.patience(); patience > 0 {
		var cancel context.CancelFunc
		bounded, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	hasty := h.Oracle
	hasty.Hasty = true // nothing is filed until it has repeated
	s, err := hasty.Examine(bounded, t, job, expected)
	c.ran(job.Options, time.Since(start), s == nil && bounded.Err() == nil)
	if bounded.Err() != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("%w: it seems to hang again", triage.ErrUnsupported)
	}
	return s, err
}
