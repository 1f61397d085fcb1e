package logs

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/stack"
	"github.com/refract/refract/internal/target"
)

// ReadWorker is [Read] for one of Refract's workers, which prints its own stack as it
// crashes. It fails if the crash is in Refract's code rather than the library's.
func ReadWorker(r proc.Result, baseline target.Baseline) (target.Outcome, error) {
	self, _ := os.Executable() // it started the worker
	log, frames := stack.Cut(r.Log())
	caller := slices.IndexFunc(frames, func(f stack.Frame) bool { return f.File == self })
	if caller == 0 || strings.HasPrefix(log, "panic: ") {
		return target.Outcome{}, fmt.Errorf("a fault in Refract's own worker: %s", r.Log())
	} else if caller > 0 {
		frames = frames[:caller]
	}
	trace := stack.Trace{Frames: frames}
	if r.Signal == syscall.SIGABRT.String() {
		trace.Cause = stack.Raised
	}
	r.Stdout, r.Stderr = nil, []byte(log)
	return Read(r, baseline, func() stack.Trace { return trace }), nil
}
