//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/refract/refract/internal/campaign"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/triage"
)

// yield runs a campaign of each tool for each seed, and plots distinct causes against CPU time.
func (b *bench) yield() {
	var plot strings.Builder
	for seed := b.seed; seed < b.seed+uint64(b.count); seed++ {
		for _, tool := range []struct {
			name, colour string
			campaign     func(uint64) []*triage.Finding
		}{{"Refract", "#2f6fdb", b.ownCampaign}, {"spirv-fuzz", "#d9730d", b.peerCampaign}} {
			findings := tool.campaign(seed)
			fmt.Printf("%s, seed %d: %d findings\n", tool.name, seed, len(findings))
			slices.SortFunc(findings, func(x, y *triage.Finding) int { return cmp.Compare(x.FoundAt, y.FoundAt) })
			fmt.Fprintf(&plot, `<path fill="none" stroke-width="2" stroke="%s" d="M40 320`, tool.colour)
			for i, f := range findings {
				fmt.Printf("  %4.0f s  %s  %s  %.120v\n", f.FoundAt, f.Target, f.Symptom.Kind, f.Cause)
				fmt.Fprintf(&plot, " H%.0f V%d", 40+600*min(1, f.FoundAt/b.budget.Seconds()), 320-5*(i+1))
			}
			fmt.Fprintf(&plot, ` H640"/><text x="645" y="%d" fill="%s">%s: %d</text>`+"\n", 324-5*len(findings), tool.colour, tool.name, len(findings))
		}
	}
	page := fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 350" font-family="sans-serif" font-size="13">
<path fill="none" stroke="#888" d="M40 10V320H640"/><text x="45" y="20" fill="#888">distinct causes</text>
<text x="640" y="340" text-anchor="end" fill="#888">time, to %v</text>
%s</svg>
`, b.budget, &plot)
	must(0, os.WriteFile("yield.svg", []byte(page), 0o666))
	fmt.Println("wrote yield.svg")
}

// ownCampaign is refract hunt as it is, so its time includes its shrinking and reducing.
func (b *bench) ownCampaign(seed uint64) []*triage.Finding {
	dir := filepath.Join(must(os.MkdirTemp("", "yield-")), "hunt") // kept, for inspection
	args := []string{filepath.Join(b.bin, "refract"), "hunt", "--jobs=1", "--out", dir, "--for=1000h", fmt.Sprint("--seed=", seed)}
	for _, name := range b.targets {
		args = append(args, "--target", name)
	}
	must(proc.Command{Args: args, Limits: proc.Limits{Time: b.budget, Memory: math.MaxInt64}}.Run(context.Background()))
	summary := must(campaign.Read(dir))
	fmt.Printf("%d variants, %d errors of Refract's own, in %s\n", summary.Variants, summary.SelfErrors, dir)
	for _, f := range summary.Findings {
		f.FoundAt *= b.budget.Seconds() / summary.Seconds // from the clock's time
	}
	return summary.Findings
}

// cpuTime returns what this process and the children that it has waited for have used.
func cpuTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		must(0, syscall.Getrusage(who, &usage))
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

// peerCampaign gives spirv-fuzz's valid variants to the same targets, with the
// same options, verdicts and grouping. It has no oracle for results, so nothing is
// run. Nothing is shrunk, and the time for finding causes is not counted.
func (b *bench) peerCampaign(seed uint64) (findings []*triage.Finding) {
	ctx, random := context.Background(), rand.New(rand.NewPCG(seed, 0))
	oracle := triage.Oracle{Validator: must(target.OpenValidator(ctx, filepath.Join(b.tools, "spirv-val")))}
	defer oracle.Validator.Close()
	var targets []target.Target
	for _, name := range b.targets {
		t := must(target.Open(ctx, target.Absolute(name), proc.Limits{}))
		defer t.Close()
		targets = append(targets, t)
	}
	start, blamed, valid := cpuTime(), map[string]int{}, 0
	defer func() { fmt.Println(valid, "valid variants") }()
	for _, r := range b.peerRuns(int(seed) << 20) {
		if cpuTime()-start > b.budget {
			break
		}
		job := target.Job{Module: must(os.ReadFile(r.variant)), Env: "vulkan1.1"}
		if oracle.Validator.Validate(ctx, job.Module, job.Env) != nil {
			continue
		}
		valid++
		for _, t := range targets {
			for round := range 2 {
				if job.Options = t.Options(random); round > 0 && job.Options == nil {
					break
				}
				s, _ := oracle.Examine(ctx, t, job, nil) // an error is a module that it does not support
				if s == nil {
					continue
				}
				const mostBlamed = 40
				if blamed[t.Name()+s.Rule]++; blamed[t.Name()+s.Rule] > mostBlamed {
					continue
				}
				f := &triage.Finding{Target: t.Name(), Symptom: *s, FoundAt: (cpuTime() - start).Seconds()}
				paused := cpuTime()
				f.Cause = must(oracle.Blame(ctx, t, job, s, false))
				start += cpuTime() - paused
				if !slices.ContainsFunc(findings, func(other *triage.Finding) bool { return other.Target == f.Target && other.Cause.Same(f.Cause) }) {
					findings = append(findings, f)
				}
			}
		}
	}
	return findings
}
