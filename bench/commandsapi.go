//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/refract/refract"
)

// throughAPI times the calls that do not just wait for a test, in this process.
func (b *bench) throughAPI(t *timings, path string) {
	ctx := context.Background()
	var module *refract.Module
	var steps refract.Steps
	t.call("API: `Load`", func() { module = must(refract.Load(ctx, path)) })
	t.call("API: `Binary`, `Assembly`", func() { must(module.Assembly()); module.Binary() })
	t.call("API: `Mutate`, 1,000 steps", func() {
		var err error
		_, steps, err = refract.Mutate(ctx, module, refract.MutateOptions{Seed: 1, Steps: 1000})
		must(0, err)
	})
	t.call("API: `Replay`", func() { must(refract.Replay(ctx, module, steps)) })
	t.call("API: `Check`", func() { must(refract.Check(ctx, path)) })
}

// call adds a cell for f. Its memory is how far it raises this process's peak, which Linux alone tells.
func (t *timings) call(row string, f func()) {
	debug.FreeOSMemory()
	must(0, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)) // that resets the peak
	cpu, memory := usedSoFar()
	f()
	cpuAfter, memoryAfter := usedSoFar()
	t.add(row, cell(cpuAfter-cpu, memoryAfter-memory))
}

func usedSoFar() (cpu time.Duration, peakKilobytes int) {
	_, peak, _ := strings.Cut(string(must(os.ReadFile("/proc/self/status"))), "VmHWM:")
	must(fmt.Sscan(peak, &peakKilobytes))
	return selfTime(), peakKilobytes
}
