//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/refract/refract/internal/campaign"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/report"
	"github.com/refract/refract/internal/testcase"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/transform/record"
	"github.com/refract/refract/internal/triage"
)

// The campaigns are kept in this folder, for inspection. One that is there is not run again.
const yieldDir = "yield-out"

// yield gives each tool the same hunting time for each seed, on the same targets
// with the same triage, and plots findings against that time.
func (b *bench) yield() {
	proc.CollectLate() // as the command does
	var curves []curve
	for seed := b.seed; seed < b.seed+uint64(b.count); seed++ {
		curves = append(curves, b.campaign("Refract", campaign.Plan{Seed: seed, Sources: campaign.Builtin(), Generate: true}))
		if b.peer != "" {
			curves = append(curves, b.campaign("spirv-fuzz", b.peerPlan(seed)))
		}
	}
	must(0, os.WriteFile(filepath.Join(yieldDir, "yield.svg"), plot(curves, b.budget), 0o666))
}

// peerPlan has spirv-fuzz make the variants, and drops those that are invalid.
// It has no oracle for results, so they are never run.
func (b *bench) peerPlan(seed uint64) campaign.Plan {
	plan, paths := campaign.Plan{Seed: seed}, slices.Concat(b.sets...)
	for _, path := range paths {
		plan.Sources = append(plan.Sources, campaign.Source{Name: path, Load: func() (*testcase.Case, error) { return testcase.Load(context.Background(), path) }})
	}
	next := int(seed) << 20
	plan.Supply = func(uint64) (source int, steps []transform.Step, variant []byte) {
		for used, r := range b.peerRuns(next) {
			if next = used + 1; run(time.Minute, filepath.Join(b.tools, "spirv-val"), "--target-env", "vulkan1.1", r.variant).ok {
				return slices.Index(paths, r.input), must(record.Load(r.list)), must(os.ReadFile(r.variant))
			}
		}
		panic("the peer's runs have no end")
	}
	return plan
}

// campaign hunts with one job until the budget has gone on things other than triage.
func (b *bench) campaign(tool string, plan campaign.Plan) curve {
	dir := filepath.Join(yieldDir, fmt.Sprint(tool, "-", plan.Seed))
	c, measured := readCurve(dir)
	if !measured {
		must(0, os.RemoveAll(dir))
		oracle, targets, closeAll := b.openTools(proc.Limits{})
		defer closeAll()
		ctx, stop := context.WithCancel(context.Background())
		defer stop()
		m := &meter{start: now()}
		summary := must(campaign.Hunt(ctx, campaign.Config{
			Plan: plan, Dir: dir, For: math.MaxInt64 / 4, Jobs: 1, Found: func(*triage.Finding) {},
			Tools: campaign.Tools{Oracle: oracle, Targets: targets, Warn: func(text string) { fmt.Println(text) }, Triaging: m.triaging},
			Progress: func(s report.Summary) {
				if m.sample(s.Seconds) >= b.budget {
					stop()
				}
			},
		}))
		c = m.curve(tool, summary)
		c.write(dir)
	}
	filed := len(c.Findings)
	c.dropLabelled(dir)
	fmt.Printf("%s, seed %d: %d findings, %d distinct, from %d variants, in %s\n", tool, plan.Seed, filed, len(c.Findings), c.Variants, dir)
	fmt.Printf("  hunting %.0f s, %.0f%% of it in Refract's process; triage %.0f s; %d errors of Refract's own\n", c.Hunting, 100*c.Own/c.Hunting, c.Triage, c.SelfErrors)
	return c
}

// A usage is CPU time: in all, and of that in this process.
type usage struct{ all, own time.Duration }

func now() usage { return usage{proc.CPUTime(), selfTime()} }

func (u usage) minus(v usage) usage { return usage{u.all - v.all, u.own - v.own} }

// A meter is a stopwatch for hunting, which stands still during triage.
type meter struct {
	mu      sync.Mutex
	start   usage // moved on by each pause
	paused  *usage
	triage  time.Duration
	samples []sample
}

// A sample is the meter's reading at a time on the campaign's clock.
type sample struct {
	seconds float64
	hunting usage
	triage  time.Duration
}

func (m *meter) triaging() (done func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.paused = new(now())
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		pause := now().minus(*m.paused)
		m.start, m.paused, m.triage = usage{m.start.all + pause.all, m.start.own + pause.own}, nil, m.triage+pause.all
	}
}

// sample returns the time spent hunting.
func (m *meter) sample(seconds float64) time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	hunting := cmp.Or(m.paused, new(now())).minus(m.start)
	m.samples = append(m.samples, sample{seconds, hunting, m.triage})
	return hunting.all
}

func (m *meter) curve(tool string, s report.Summary) curve {
	last := m.samples[len(m.samples)-1]
	c := curve{
		Tool: tool, Variants: s.Variants, SelfErrors: s.SelfErrors,
		Hunting: last.hunting.all.Seconds(), Own: last.hunting.own.Seconds(), Triage: m.triage.Seconds(),
	}
	for _, f := range s.Findings {
		at := m.samples[slices.IndexFunc(m.samples, func(s sample) bool { return s.seconds >= f.FoundAt })]
		c.Findings = append(c.Findings, point{f.ID, at.hunting.all.Seconds(), at.triage.Seconds()})
	}
	return c
}
