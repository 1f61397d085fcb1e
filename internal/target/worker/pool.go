package worker

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/refract/refract/internal/proc"
)

const (
	// jobsPerWorker bounds what a leaky library can pile up.
	jobsPerWorker = 2000
	// mostAttempts is how often a job is tried when its workers are killed from outside.
	mostAttempts = 12
)

// A Pool holds as many workers of one service as have been busy at once. It is
// safe from several goroutines.
type Pool[Q, A any] struct {
	Args   []string // the service, then its arguments
	Env    []string // added to Refract's own
	Limits proc.Limits

	mu   sync.Mutex
	idle []*process
}

// Describe starts a worker, and returns what it says that it has loaded.
func (p *Pool[Q, A]) Describe(ctx context.Context) (string, error) {
	w, description, err := p.fresh(ctx)
	if err == nil {
		p.release(w)
	}
	return description, err
}

// Try sends a request to any worker, once. The answer counts if the result is OK.
func (p *Pool[Q, A]) Try(ctx context.Context, request Q) (answer A, r proc.Result, err error) {
	return p.send(ctx, p.reuse(), request)
}

// Do is Try, except that a failure is reported only from a worker that has done
// nothing else, and that nobody else has killed. A job that runs out of time is too costly to repeat.
func (p *Pool[Q, A]) Do(ctx context.Context, request Q) (answer A, r proc.Result, err error) {
	w := p.reuse()
	for range mostAttempts {
		fresh := w == nil || w.jobs == 0
		answer, r, err = p.send(ctx, w, request)
		if err != nil || r.OK() || r.Ending == proc.OutOfTime || fresh && !killedFromOutside(r) {
			return answer, r, err
		}
		w = nil
	}
	return answer, r, ErrKilled
}

// ErrKilled says that a job could not be finished for outside interference.
var ErrKilled = errors.New("workers keep being killed; the machine may be out of memory")

func killedFromOutside(r proc.Result) bool {
	return r.Ending == proc.Signalled && slices.ContainsFunc(
		[]syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP},
		func(s syscall.Signal) bool { return s.String() == r.Signal })
}

// send gives the request to w, or to a new worker if w is nil.
func (p *Pool[Q, A]) send(ctx context.Context, w *process, request Q) (answer A, r proc.Result, err error) {
	if w == nil {
		if w, _, err = p.fresh(ctx); err != nil {
			return answer, r, err
		}
	}
	w.jobs++
	if r = w.exchange(ctx, p.Limits.In(ctx), request, &answer); r.OK() {
		p.release(w)
	}
	return answer, r, ctx.Err()
}

func (p *Pool[Q, A]) fresh(ctx context.Context) (w *process, description string, err error) {
	switch {
	case runtime.GOOS == "windows":
		return nil, "", errors.New("workers need Linux or macOS")
	case !serving.Load():
		return nil, "", errors.New("this program cannot be a worker; use the refract command")
	}
	for range mostAttempts {
		if w, err = start(p.Args, p.Env); err != nil {
			return nil, "", fmt.Errorf("cannot start a worker: %w", err)
		}
		var hello greeting
		// A job's limits may be too tight for loading a driver.
		switch r := w.exchange(ctx, proc.Limits{}.OrDefault(), nil, &hello); {
		case r.OK() && hello.Refusal == "":
			return w, hello.Description, nil
		case r.OK():
			w.end()
			return nil, "", errors.New(hello.Refusal)
		case ctx.Err() != nil:
			return nil, "", ctx.Err()
		case !killedFromOutside(r):
			line, _, _ := strings.Cut(r.Log(), "\n")
			return nil, "", fmt.Errorf("a worker died as it started: %s", strings.TrimSpace(r.Signal+" "+line))
		}
	}
	return nil, "", ErrKilled
}

func (p *Pool[Q, A]) reuse() (w *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if n := len(p.idle); n > 0 {
		w, p.idle = p.idle[n-1], p.idle[:n-1]
	}
	return w
}

func (p *Pool[Q, A]) release(w *process) {
	if w.jobs >= jobsPerWorker {
		w.end()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}

// Close ends the workers, none of which may be busy.
func (p *Pool[Q, A]) Close() {
	for w := p.reuse(); w != nil; w = p.reuse() {
		w.end()
	}
}
