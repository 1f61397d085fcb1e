// Package campaign is the hunt: the loop that makes variants and tries them on
// targets, and the folder that keeps what it finds.
package campaign

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/refract/refract/internal/report"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/triage"
)

// Config says what to hunt with, and where. Its functions are called one at a time.
type Config struct {
	Plan
	Tools
	Dir string
	// Reseed gives a campaign that is resumed the plan's seed. Otherwise it keeps its own.
	Reseed bool
	For    time.Duration
	// Variants, unless zero, ends the hunt after so many.
	Variants int
	Jobs     int

	Found    func(*triage.Finding)
	Progress func(report.Summary)
}

// grace is how long after the deadline findings may still be worked on.
const grace = 10 * time.Second

// Hunt runs a campaign, or goes on with the one in the folder. When ctx ends it
// stops at once, and that is no error.
func Hunt(ctx context.Context, config Config) (report.Summary, error) {
	unlock, err := claim(config.Dir)
	if err != nil {
		return report.Summary{}, err
	}
	defer unlock()
	store, err := resume(config)
	if err != nil {
		return report.Summary{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if config.For > 0 {
		defer time.AfterFunc(config.For+min(grace, 2*config.For), cancel).Stop()
	}
	group, ctx := errgroup.WithContext(ctx)
	config.Seed, config.Warn = store.ledger.Seed, store.warn
	h := NewHunter(ctx, config.Plan, config.Tools, store)
	h.ShareTime = config.Variants == 0
	numbers := &numbers{next: store.ledger.Next, most: config.Variants, end: store.started.Add(config.For)}
	if err := store.checkpoint(numbers.firstOpen()); err != nil {
		return report.Summary{}, err
	}

	unfinished := h.unfinished(store.list, config.For == 0)
	for job := range config.Jobs {
		group.Go(func() error {
			for i := job; i < len(unfinished); i += config.Jobs {
				if err := unfinished[i](ctx); err != nil {
					return err
				}
			}
			return work(ctx, h, numbers, store)
		})
	}
	done := make(chan error)
	go func() { done <- group.Wait() }()
	for tick := time.Tick(time.Second / 2); ; {
		select {
		case <-tick:
			if err := store.checkpoint(numbers.firstOpen()); err != nil {
				cancel()
				<-done
				return store.summary(), err
			}
		case err := <-done:
			if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
				err = nil
			}
			err = cmp.Or(err, store.checkpoint(numbers.firstOpen()))
			return store.summary(), err
		}
	}
}

func work(ctx context.Context, h *Hunter, numbers *numbers, store *folder) error {
	for ctx.Err() == nil {
		number, ok := numbers.take()
		if !ok {
			return nil
		}
		tally, err := h.Try(ctx, number)
		if found := store.count(tally); found && errors.Is(err, ErrNothingToDo) {
			return nil // every reference shows a bug as it is
		} else if err != nil {
			return err
		}
		numbers.finish(number, tally.Variants)
	}
	return ctx.Err()
}

// unfinished returns the work that an earlier hunt left on findings of h's targets.
// A hunt of no length does only that, and is thorough.
func (h *Hunter) unfinished(findings []*triage.Finding, thorough bool) (work []func(context.Context) error) {
	budget := finishBudget
	if thorough {
		budget = 2 * time.Minute
	}
	for _, f := range findings {
		if at := slices.IndexFunc(h.Targets, func(t target.Target) bool { return t.Name() == f.Target }); at >= 0 && !f.Finished && (thorough || !f.Cause.Reduced) {
			own := *f
			work = append(work, func(ctx context.Context) error { return h.Finish(ctx, budget, h.Targets[at], &own) })
		}
	}
	return work
}

// numbers hands out the numbers of variants to a hunt's jobs.
type numbers struct {
	most int // variants, or zero for any number
	end  time.Time

	mu       sync.Mutex
	next     uint64
	underWay []uint64 // in order
	variants int
}

func (n *numbers) take() (number uint64, ok bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !time.Now().Before(n.end) || n.most > 0 && n.variants+len(n.underWay) >= n.most {
		return 0, false
	}
	n.underWay = append(n.underWay, n.next)
	n.next++
	return n.next - 1, true
}

func (n *numbers) finish(number uint64, variants int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.underWay = slices.DeleteFunc(n.underWay, func(other uint64) bool { return other == number })
	n.variants += variants
}

// firstOpen returns the first number that is not known to be done with.
func (n *numbers) firstOpen() uint64 {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.underWay) > 0 {
		return n.underWay[0]
	}
	return n.next
}
