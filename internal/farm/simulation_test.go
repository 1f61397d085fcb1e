//go:build unix

package farm_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/refract/refract/internal/campaign"
	ct "github.com/refract/refract/internal/campaign/campaigntest"
	"github.com/refract/refract/internal/farm"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/transform/record"
	"github.com/refract/refract/internal/triage"
)

// A standIn is a hunter that does what a test says.
type standIn struct {
	try    func(context.Context, uint64) (campaign.Tally, error)
	finish func(context.Context, *triage.Finding) error
}

func (s standIn) Try(ctx context.Context, number uint64) (campaign.Tally, error) {
	return s.try(ctx, number)
}

func (s standIn) Finish(ctx context.Context, _ time.Duration, _ target.Target, f *triage.Finding) error {
	return s.finish(ctx, f)
}

// BenchmarkLightWorkers shows what the database can bear. Each worker is a real
// client with connections of its own, but sleeps through its batches. All are in
// one lane, which is the worst case. Run it with -benchtime 1x.
func BenchmarkLightWorkers(b *testing.B) {
	const window = 15 * time.Second
	steps := map[string]int{}
	for _, kind := range record.Kinds {
		steps[kind.Name] = 300
	}
	for _, c := range []struct {
		workers int
		batch   time.Duration
	}{{200, 3 * time.Second}, {200, time.Second}, {200, 0}} {
		b.Run(fmt.Sprintf("workers=%d/batch=%v", c.workers, c.batch), func(b *testing.B) {
			l := openLab(b, newDatabase(b))
			l.start(ct.Plan(ct.Shader(b), seed), farm.Settings{Batch: 1})
			w := l.worker(ct.Compiler(b))
			w.Warn = func(string) {}
			w.UseStandIn(func(campaign.Store) farm.Hunter {
				return standIn{try: func(context.Context, uint64) (campaign.Tally, error) {
					time.Sleep(c.batch)
					return campaign.Tally{Variants: 1, Steps: steps}, nil
				}}
			})
			wait := l.work(slices.Repeat([]farm.Worker{w}, c.workers)...)
			ct.Await(b, "all to join", func() bool { return len(l.status().Workers) == c.workers })
			time.Sleep(2 * c.batch)
			before, start := l.status().Variants, time.Now()
			time.Sleep(window)
			rate := float64(l.status().Variants-before) / time.Since(start).Seconds()
			_, err := l.Stop(b.Context())
			check(b, err)
			check(b, wait())
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(rate, "batches/s")
			b.ReportMetric(100*rate*c.batch.Seconds()/float64(c.workers), "%busy")
		})
	}
}
