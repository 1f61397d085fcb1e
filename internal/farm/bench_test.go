//go:build unix

package farm_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	ct "github.com/refract/refract/internal/campaign/campaigntest"
	"github.com/refract/refract/internal/farm"
	"github.com/refract/refract/internal/store"
	"github.com/refract/refract/internal/transform/record"
	"github.com/refract/refract/internal/triage"
)

// A standIn is a hunter that does what a test says.
type standIn struct {
	try    func(context.Context, uint64) (store.Tally, error)
	finish func(context.Context, *triage.Finding) error
}

func (s standIn) Try(ctx context.Context, number uint64) (store.Tally, error) {
	return s.try(ctx, number)
}

func (s standIn) Triage(context.Context, *triage.Finding) (store.Tally, error) {
	return store.Tally{}, errors.New("it queues no symptoms")
}

func (s standIn) Finish(ctx context.Context, f *triage.Finding) (store.Tally, error) {
	return store.Tally{}, s.finish(ctx, f)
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
			server, l := ownLab(b)
			l.start(ct.Plan(ct.Shader(b), seed), farm.Settings{Batch: 1})
			w := l.worker(ct.Compiler(b))
			w.Warn = func(string) {}
			w.UseStandIn(func(store.Store) farm.Hunter {
				return standIn{try: func(context.Context, uint64) (store.Tally, error) {
					time.Sleep(c.batch)
					return store.Tally{Variants: 1, Steps: steps}, nil
				}}
			})
			wait := l.work(slices.Repeat([]farm.Worker{w}, c.workers)...)
			ct.Await(b, "all to join", func() bool { return len(l.status().Workers) == c.workers })
			time.Sleep(2 * c.batch)
			before, cpu, start := l.status().Variants, ownCPU(b), time.Now()
			time.Sleep(window)
			batches := float64(l.status().Variants - before)
			rate := batches / time.Since(start).Seconds()
			b.ReportMetric(1000*(ownCPU(b)-cpu).Seconds()/batches, "worker-ms/batch")
			_, err := l.Stop(b.Context())
			check(b, err)
			check(b, wait())
			all := l.status().Variants
			check(b, server.crash())
			b.ReportMetric(1000*cpuOf(server.process).Seconds()/float64(all), "server-ms/batch") // with start-up
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(rate, "batches/s")
			b.ReportMetric(100*rate*c.batch.Seconds()/float64(c.workers), "%busy")
		})
	}
}

// BenchmarkRealWorkers hunts with one and with two workers of one core each. One
// target computes, and the other waits, as for a GPU. Neither gives findings to
// spend time on. Run it with -benchtime 1x.
func BenchmarkRealWorkers(b *testing.B) {
	const window = 30 * time.Second
	const waiting = "cmd=sh -c 'sleep 0.2' {in}"
	for _, c := range []struct {
		name, target string
		workers      int
	}{{"lower", "lower", 1}, {"lower", "lower", 2}, {"waiting", waiting, 1}, {"waiting", waiting, 2}} {
		b.Run(fmt.Sprint(c.name, "/workers=", c.workers), func(b *testing.B) {
			server, l := ownLab(b)
			l.run(0, "started", "start", "--seed=1", "--for", window.String())
			var workers []*exec.Cmd
			for range c.workers {
				w := l.command("work", "--target", c.target)
				w.Env, workers = append(os.Environ(), "GOMAXPROCS=1"), append(workers, w)
				check(b, w.Start())
			}
			var cpu time.Duration
			for _, w := range workers {
				check(b, w.Wait())
				cpu += cpuOf(w)
			}
			s := l.status()
			check(b, server.crash())
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(s.Variants)/s.Seconds, "variants/s")
			b.ReportMetric(float64(s.Variants)/cpu.Seconds(), "variants/cpu-s")
			b.ReportMetric(100*cpuOf(server.process).Seconds()/cpu.Seconds(), "%server-cpu")
		})
	}
}

// cpuOf returns the time that an ended process and its children took.
func cpuOf(cmd *exec.Cmd) time.Duration {
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

func ownCPU(b *testing.B) time.Duration {
	var usage syscall.Rusage
	check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
