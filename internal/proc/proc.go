// Package proc runs other programs: without a shell, in a process group of their
// own, and under limits on time, memory and output.
package proc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"
)

// Limits bound one run. A zero field takes its default.
type Limits struct {
	// Time is CPU time where the system reports it, so that a busy machine makes no
	// hangs. A program that merely waits gets [Patience] times as long.
	Time   time.Duration
	Memory int64 // resident bytes
	Output int   // bytes kept of each stream; the middle is dropped
}

// Patience is how many times its CPU limit a program may wait without running. One
// that runs a little, being starved or polling, gets that many times as long again.
const Patience = 6

// OrDefault fills in the zero fields of l.
func (l Limits) OrDefault() Limits {
	return Limits{cmp.Or(l.Time, 10*time.Second), cmp.Or(l.Memory, 4<<30), cmp.Or(l.Output, 64<<20)}
}

type doubledKey struct{}

// Doubled returns a context in which programs get twice their limit on time.
func Doubled(ctx context.Context) context.Context { return context.WithValue(ctx, doubledKey{}, true) }

// In returns the limits of a run in ctx.
func (l Limits) In(ctx context.Context) Limits {
	if l = l.OrDefault(); ctx.Value(doubledKey{}) != nil {
		l.Time *= 2
	}
	return l
}

// A Command is a program to run.
type Command struct {
	Args   []string // the program, then its arguments
	Env    []string // added to Refract's own
	Dir    string
	Stdin  []byte
	Limits Limits
}

// An Ending is how a run came to an end.
type Ending uint8

// The endings.
const (
	Exited Ending = iota
	Signalled
	OutOfTime
	OutOfMemory
)

// A Result is what a run did.
type Result struct {
	Ending         Ending
	Code           int    // if it exited
	Signal         string // if it was signalled, such as "segmentation fault"
	Stdout, Stderr []byte
}

// OK reports whether the program exited with status 0.
func (r Result) OK() bool { return r.Ending == Exited && r.Code == 0 }

// Log returns what the program printed, standard error first.
func (r Result) Log() string { return string(r.Stderr) + string(r.Stdout) }

// Run runs c to its end. It fails only if c cannot start or ctx ends first.
func (c Command) Run(ctx context.Context) (Result, error) {
	limits := c.Limits.In(ctx)
	stdout, stderr := excerpt{room: limits.Output}, excerpt{room: limits.Output}
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, &stdout, &stderr
	if c.Stdin != nil {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	if c.Env != nil {
		cmd.Env = append(os.Environ(), c.Env...)
	}
	Isolate(cmd)
	cmd.Cancel = func() error { return KillGroup(cmd.Process) }
	cmd.WaitDelay = time.Second // for children that keep its pipes open
	if err := cmd.Start(); err != nil {
		return Result{}, fmt.Errorf("cannot run %s: %w", c.Args[0], cmp.Or(errors.Unwrap(err), err))
	}
	stop := Watch(cmd.Process, limits)
	_ = cmd.Wait() // ProcessState says more
	r := Result{Ending: stop(), Code: cmd.ProcessState.ExitCode(), Stdout: stdout.bytes(), Stderr: stderr.bytes()}
	_ = KillGroup(cmd.Process) // whatever it left behind, if anything
	if r.Signal = SignalOf(cmd.ProcessState); r.Signal != "" && r.Ending == Exited {
		r.Ending = Signalled
	}
	return r, ctx.Err()
}

// Watch kills the group of p if, from now on, it goes past its limits. The
// function that it returns ends the watch, and says whether that happened.
func Watch(p *os.Process, limits Limits) (stop func() Ending) {
	const interval = 50 * time.Millisecond
	limits = limits.OrDefault()
	var (
		mu       sync.Mutex
		timer    *time.Timer
		stopped  bool
		ending   Ending
		start    = time.Now()
		progress = start // when its CPU time last grew
		latest   time.Duration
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
		cpu, resident := usage(p.Pid, time.Since(start), limits.Time)
		if before < 0 {
			before = max(0, cpu-interval)
		}
		if cpu > latest {
			latest, progress = cpu, time.Now()
		}
		switch {
		case cpu-before > limits.Time, time.Since(progress) > Patience*limits.Time, time.Since(start) > Patience*Patience*limits.Time:
			ending = OutOfTime
		case resident > limits.Memory:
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
