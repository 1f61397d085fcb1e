//go:build linux

package main

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/tooltest"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/transform/record"
)

// A peerRun is a variant that spirv-fuzz made.
type peerRun struct {
	input, variant, list string
	steps                int
	cost
}

// donorList names some of the modules, for both tools.
func (b *bench) donorList() string {
	var list []byte
	for i := range 24 {
		if flat := must(spv.Decode(must(os.ReadFile(b.module(i))))); flat.Version <= spv.V1_3 {
			list = fmt.Appendln(list, b.module(i))
		}
	}
	must(0, os.WriteFile(b.file("donors"), list, 0o600))
	return b.file("donors")
}

// peerRuns has spirv-fuzz make variants, and yields those that it finishes.
func (b *bench) peerRuns(firstSeed int) iter.Seq2[int, peerRun] {
	return func(yield func(int, peerRun) bool) {
		donors := b.donorList()
		for seed := firstSeed; ; seed++ {
			r := peerRun{input: b.module(seed), variant: b.output("peer.spv"), list: b.file("peer.transformations")}
			r.cost = run(time.Minute, b.peer, r.input, "-o", r.variant, "--donors="+donors, fmt.Sprint("--seed=", seed))
			if !r.ok {
				continue
			}
			if r.steps = len(must(record.Load(r.list))); !yield(seed, r) {
				return
			}
		}
	}
}

// fuzz times making variants: in a batch with as many steps as the peer takes on average, and one a process.
func (b *bench) fuzz() {
	var peer, single, batch cost
	var peerTimes, ourTimes []time.Duration
	steps, inputs := 0, map[string]int{}
	for seed, r := range b.peerRuns(int(b.seed)) {
		own := run(time.Minute, filepath.Join(b.bin, "spirv-fuzz"), r.input, "-o", b.output("own.spv"), "--donors="+b.file("donors"), fmt.Sprint("--seed=", seed))
		peer.add(r.cost)
		single.add(own)
		inputs[r.input]++
		if steps, peerTimes, ourTimes = steps+r.steps, append(peerTimes, r.cpu), append(ourTimes, own.cpu); len(peerTimes) == b.count {
			break
		}
	}
	const scale = 10 // more variants, so that the batch is long enough to time
	each := steps / b.count
	for input, count := range inputs {
		batch.add(run(time.Hour, filepath.Join(b.bin, "refract"), "mutate", input, "-o", b.output("batch"), "--seed=0", fmt.Sprint("--count=", scale*count), fmt.Sprint("--steps=", each)))
	}
	ours, theirs := float64(scale*b.count*each)/batch.cpu.Seconds(), float64(steps)/peer.cpu.Seconds()
	fmt.Printf("steps a second, at %d a variant: Refract %.0f, peer %.0f, ratio %.1f\n", each, ours, theirs, ours/theirs)
	fmt.Printf("peak memory: Refract %s for a batch and %s for one variant, peer %s\n", batch.memory(), single.memory(), peer.memory())
	compare("one variant, the median process", median(ourTimes), median(peerTimes))
}

// longRuns yields so many of the peer's runs that have 1,000 steps or more, and replay.
func (b *bench) longRuns(count int, each func(peerRun)) {
	for _, r := range b.peerRuns(int(b.seed)) {
		if r.steps >= 1000 && run(time.Minute, filepath.Join(b.tools, "spirv-val"), r.variant).ok {
			if each(r); count == 1 {
				return
			}
			count--
		}
	}
}

func (b *bench) replay() {
	var ours, theirs cost
	var ourTimes, peerTimes []time.Duration
	b.longRuns(max(1, b.count/5), func(r peerRun) {
		peer := run(time.Hour, b.peer, r.input, "-o", b.output("again.spv"), "--replay="+r.list)
		own := run(time.Hour, filepath.Join(b.bin, "spirv-fuzz"), r.input, "-o", b.output("again.spv"), "--replay="+r.list)
		theirs.add(peer)
		ours.add(own)
		ourTimes, peerTimes = append(ourTimes, own.cpu), append(peerTimes, peer.cpu)
	})
	compare(fmt.Sprint("replaying ", len(ourTimes), " lists of 1,000 steps or more"), ours.cpu, theirs.cpu)
	compare("the median list", median(ourTimes), median(peerTimes))
}

// agree replays the peer's valid variants, and has the peer replay Refract's.
func (b *bench) agree() {
	valid, same, returned := 0, 0, 0
	for seed, r := range b.peerRuns(int(b.seed)) {
		if !run(time.Minute, filepath.Join(b.tools, "spirv-val"), "--target-env", "vulkan1.1", r.variant).ok {
			continue
		}
		if why := disagreement(r.input, r.list, r.variant); why == "" {
			same++
		} else {
			fmt.Printf("%s, the peer's seed %d: %.300s\n", r.input, seed, why)
		}
		run(time.Minute, filepath.Join(b.bin, "spirv-fuzz"), r.input, "-o", b.file("own.spv"), "--donors="+b.file("donors"), fmt.Sprint("--seed=", seed))
		if !run(time.Minute, b.peer, r.input, "-o", b.file("back.spv"), "--replay="+b.file("own.transformations")).ok {
			fmt.Printf("%s, Refract's seed %d: the peer fails\n", r.input, seed)
		} else if own, back := must(record.Load(b.file("own.transformations"))), must(record.Load(b.file("back.transformations"))); len(own) == len(back) {
			returned++
		} else {
			at := 0
			for at < len(back) && reflect.DeepEqual(own[at], back[at]) {
				at++
			}
			fmt.Printf("%s, Refract's seed %d: the peer skips %s\n", r.input, seed, record.Describe(own[at]))
		}
		if valid++; valid == b.count {
			break
		}
	}
	fmt.Printf("agree: %d of the peer's %d valid runs replay to the same instructions; the peer takes every step of %d of as many of Refract's\n", same, valid, returned)
}

func disagreement(input, list, variant string) string {
	s, steps := transform.NewState(must(ir.Decode(must(os.ReadFile(input))))), must(record.Load(list))
	if skipped := s.Replay(steps).Skipped; len(skipped) > 0 {
		return fmt.Sprintf("%v, in %s", skipped[0].Reason, record.Describe(steps[skipped[0].Index]))
	}
	want := must(ir.Decode(must(os.ReadFile(variant))))
	return strings.Join(strings.Fields(udiff.Unified("peer", "Refract", tooltest.Canonical(want), tooltest.Canonical(s.Module))), " ")
}

// shrink gives both tools one test: that the variant still has three instructions that late steps made.
func (b *bench) shrink() {
	var calls [2]int
	var own [2]time.Duration
	b.longRuns(max(1, b.count/40), func(r peerRun) {
		var pattern []string
		for in := range must(ir.Decode(must(os.ReadFile(r.variant)))).All() {
			if in.Block().Exists() && in.IsValue() {
				pattern = append(pattern, fmt.Sprintf("%09d -e ' %v = %v '", in.ID(), in.ID(), in.Op()))
			}
		}
		slices.Sort(pattern)
		n := len(pattern)
		test := fmt.Sprintf("#!/bin/sh\necho >>%s\n[ $(%s dis --unchecked \"$1\" | grep -c %s %s %s) = 3 ]\n",
			b.file("calls"), must(filepath.Abs(filepath.Join(b.bin, "refract"))), pattern[n-1][10:], pattern[n*7/8][10:], pattern[n*3/4][10:])
		must(0, os.WriteFile(b.file("test"), []byte(test), 0o700))
		fmt.Printf("shrinking %d steps:", r.steps)
		for i, tool := range []string{filepath.Join(b.bin, "spirv-fuzz"), b.peer} {
			must(0, os.WriteFile(b.file("calls"), nil, 0o600))
			whole := run(time.Hour, tool, r.input, "-o", b.file("small.spv"), "--shrink="+r.list, "--shrinker-step-limit=100000", "--shrinker-temp-file-prefix="+b.output("try"), "--", b.file("test"))
			tests := len(must(os.ReadFile(b.file("calls"))))
			calls[i], own[i] = calls[i]+tests, own[i]+whole.own
			fmt.Printf(" to %d in %d calls and %.2f s of its own;", len(must(record.Load(b.file("small.transformations")))), tests, whole.own.Seconds())
		}
		fmt.Println(" Refract first")
	})
	fmt.Printf("shrinking, calls in all: Refract %d, peer %d, ratio %.1f\n", calls[0], calls[1], float64(calls[1])/float64(calls[0]))
	compare("shrinking, own time in all", own[0], own[1])
}
