package campaign

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/mutate"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/report"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/transform/record"
	"github.com/refract/refract/internal/triage"
)

// Config says what to hunt with, and where.
type Config struct {
	Dir     string
	Sources []Source
	// Generate adds new programs to the sources.
	Generate bool
	Targets  []target.Target
	Oracle   triage.Oracle
	Env      spv.Env // or "" for what each reference implies
	Limits   proc.Limits

	// Seed is for a new campaign. One that is resumed keeps its own, unless Reseed is set.
	Seed   uint64
	Reseed bool
	For    time.Duration
	// Variants, unless zero, ends the hunt after so many.
	Variants int
	Jobs     int

	// These are called one at a time.
	Warn     func(string)
	Found    func(*triage.Finding)
	Progress func(report.Summary)
}

type hunt struct {
	Config
	references []func() *reference
	donors     []mutate.Donor
	started    time.Time
	earlier    float64 // seconds that earlier hunts in the folder took

	mu        sync.Mutex
	ledger    ledger
	next      uint64
	underWay  map[uint64]bool
	begun     int // variants in this hunt
	fruitless int // draws in a row that gave no variant
	spent     map[target.Target]time.Duration
	findings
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
	defer unlock() //nolint:errcheck // the lock ends with the process anyway
	h := &hunt{Config: config, started: time.Now(), underWay: map[uint64]bool{}, spent: map[target.Target]time.Duration{}}
	if err := h.resume(); err != nil {
		return report.Summary{}, err
	}
	working, cancel := context.WithCancel(ctx)
	defer cancel()
	if config.For > 0 {
		defer time.AfterFunc(config.For+min(grace, 2*config.For), cancel).Stop()
	}
	group, working := errgroup.WithContext(working)
	h.addSources(working)
	unfinished := h.unfinished()
	for job := range config.Jobs {
		group.Go(func() error {
			for i := job; i < len(unfinished); i += config.Jobs {
				if err := unfinished[i](working); err != nil {
					return err
				}
			}
			return h.work(working)
		})
	}
	done := make(chan error)
	go func() { done <- group.Wait() }()
	for tick := time.Tick(time.Second / 2); ; {
		select {
		case <-tick:
			if err := h.checkpoint(); err != nil {
				cancel()
				<-done
				return h.ledger.summary(h.list), err
			}
		case err := <-done:
			if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
				err = nil
			}
			err = cmp.Or(err, h.checkpoint())
			return h.ledger.summary(h.list), err
		}
	}
}

func (h *hunt) resume() (err error) {
	h.ledger, h.list, err = read(h.Dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		h.ledger = ledger{Format: Format, Seed: h.Seed}
	case err != nil:
		return err
	case h.Reseed && h.Seed != h.ledger.Seed:
		h.ledger.Seed, h.ledger.Next = h.Seed, 0
	}
	if h.ledger.Steps == nil {
		h.ledger.Steps = map[string]int{}
	}
	h.next, h.earlier = h.ledger.Next, h.ledger.Seconds
	warn := h.Warn
	h.Warn = func(text string) {
		h.mu.Lock()
		defer h.mu.Unlock()
		warn(text)
	}
	return h.checkpoint()
}

func (h *hunt) addSources(ctx context.Context) {

	h.donors = mutate.BuiltinDonors()
	for _, source := range h.Sources {
		prepared := sync.OnceValue(func() *reference { return h.prepare(ctx, source) })
		h.references = append(h.references, prepared)
		h.donors = append(h.donors, func() *ir.Module {
			if r := prepared(); r != nil {
				return r.state.Module.Clone()
			}
			return nil
		})
	}
}

func (h *hunt) seconds() float64 { return h.earlier + time.Since(h.started).Seconds() }

// checkpoint stores the counts, and shows them.
func (h *hunt) checkpoint() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ledger.Next, h.ledger.Seconds = h.next, h.seconds()
	for number := range h.underWay {
		h.ledger.Next = min(h.ledger.Next, number)
	}
	h.Progress(h.ledger.summary(h.list))
	return cmp.Or(h.storeHits(), writeJSON(filepath.Join(h.Dir, ledgerFile), h.ledger))
}

// errNothingToDo ends a hunt in which no target takes any reference.
var errNothingToDo = errors.New("no target can use any of the shaders")

func (h *hunt) work(ctx context.Context) error {
	for time.Since(h.started) < h.For && ctx.Err() == nil {
		h.mu.Lock()
		number, stuck, enough := h.next, h.fruitless > 100+20*len(h.references), h.Variants > 0 && h.begun >= h.Variants
		if !stuck && !enough {
			h.next, h.underWay[number], h.begun = h.next+1, true, h.begun+1
		}
		stuck, enough = stuck && len(h.list) == 0, enough || stuck
		h.mu.Unlock()
		if stuck {
			return errNothingToDo
		} else if enough {
			return nil
		}

		steps, tried, err := h.tryVariant(ctx, number)
		if err != nil {
			return err
		}
		h.mu.Lock()
		delete(h.underWay, number)
		if h.fruitless++; tried {
			h.fruitless, h.ledger.Variants = 0, h.ledger.Variants+1
		} else {
			h.begun--
		}
		for _, step := range steps {
			h.ledger.Steps[record.KindOf(step).Name]++
		}
		h.mu.Unlock()
	}
	return ctx.Err()
}
