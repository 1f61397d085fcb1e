package proc

import (
	"os"
	"sync"
	"time"
)

// A usage is what a process and its descendants use at one moment.
type usage struct {
	cpu      time.Duration
	resident int64
	asleep   bool // none of their threads is ready to run
}

// Watch kills the group of p if, from now on, it goes past its limits. The
// function that it returns ends the watch, and says whether that happened.
func Watch(p *os.Process, limits Limits) (stop func() Ending) {
	// However busy the machine is, a program gets no more than so many times its limit by the clock.
	const starvation = 36
	limits = limits.OrDefault()
	var (
		interval = min(max(limits.Time/4, 10*time.Millisecond), 50*time.Millisecond)
		mu       sync.Mutex
		timer    *time.Timer
		stopped  bool
		ending   Ending
		start    = time.Now()
		slept    time.Duration
		before   = time.Duration(-1) // the CPU time of a long-lived process's earlier jobs
	)
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(interval, func() {
		mu.Lock()
		defer mu.Unlock()
		if stopped {
			return
		}
		now := usageOfGroup(p.Pid, time.Since(start), limits.Time)
		if before < 0 {
			before = max(0, now.cpu-interval)
		}
		if now.asleep {
			slept += interval
		}
		switch {
		case now.cpu-before > limits.Time, slept > limits.Sleep, time.Since(start) > starvation*limits.Time:
			ending = OutOfTime
		case now.resident > limits.Memory:
			ending = OutOfMemory
		default:
			timer.Reset(interval)
			return
		}
		_ = KillGroup(p) // it may just have ended
	})
	return func() Ending {
		mu.Lock()
		defer mu.Unlock()
		stopped = true
		timer.Stop()
		return ending
	}
}
