// Package target runs the code under test, always in another process, and says
// what became of a module there.
package target

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// A Target is a compiler or a driver. Its methods are safe from several goroutines.
type Target interface {
	// Name is the text that [Open] makes this target from.
	Name() string
	// Version says which build this is, for a report.
	Version() string
	// Options draws the options for one job, such as a list of passes. Any sub-list
	// must do as well. A nil source gives the usual ones.
	Options(random *rand.Rand) []string
	// Run fails only if the target cannot be run at all, or ctx ends.
	Run(ctx context.Context, job Job) (Outcome, error)
	// Script returns shell commands that run job on the file "$in", leave any
	// SPIR-V output in "$out", and fail if the target does. It returns "" if that
	// takes Refract itself.
	Script(job Job) string
	// Close ends any processes that the target keeps.
	Close()
}

// A Job is one valid module for a target.
type Job struct {
	Module  []byte
	Env     spv.Env
	Options []string
	// Inputs are for a target that [Executes]; without them it only compiles. Give
	// only those on which the module is defined, or a fault may be the module's own.
	Inputs *shaderio.Inputs
}

// A Status is how a job ended.
type Status uint8

// Only the statuses from Rejected on are faults.
const (
	Done        Status = iota
	Unsupported        // the target says that it cannot do this
	Rejected           // it calls the module wrong, or fails without saying why
	Malformed          // it wrote something that its own consumer refuses
	Crashed
	Hung      // it ran out of time or memory
	Sanitized // a sanitizer reported an error, whatever the exit status
)

// An Outcome is what a target did with a job.
type Outcome struct {
	Status Status
	// Message tells this fault from others, in one line: a diagnostic, or a signal
	// and the top of the stack. Triage takes out the ids and numbers.
	Message string
	Log     string
	Output  []byte // the SPIR-V that it wrote, if any
	// Secondhand says that another tool made Output from what the target wrote, so
	// the target is not to blame if it is invalid.
	Secondhand bool
	Outputs    *shaderio.Outputs // what running the module left, if it was run
}

// A Stage is a module as one pass of a compiler left it.
type Stage struct {
	Pass   string
	Output []byte // nil if the pass did not finish
}

// A Tracer is a target that can show its work, so that a fault can be laid at one pass.
type Tracer interface {
	Trace(ctx context.Context, job Job) ([]Stage, error)
}

// Open returns the target that name describes, such as "spirv-opt",
// "spirv-cross=PATH" or "cmd=mycc {in} -o {out}".
func Open(ctx context.Context, name string, limits proc.Limits) (Target, error) {
	if kind, _, _ := strings.Cut(name, "="); !slices.Contains(kinds, kind) {
		return openConfigured(ctx, name, limits)
	}
	return openBuiltIn(ctx, name, setup{limits: limits})
}

// kinds are what the name of a target starts with, unless it is from [ConfigFile].
var kinds = []string{"spirv-opt", "spirv-cross", "vulkan", "radv", "lower", "cmd"}

// A setup is how a target's processes are started.
type setup struct {
	limits proc.Limits
	env    []string // added to Refract's own
}

func openBuiltIn(ctx context.Context, name string, s setup) (Target, error) {
	switch kind, argument, _ := strings.Cut(name, "="); kind {
	case "spirv-opt":
		return openOptimizer(ctx, name, cmp.Or(argument, kind), s)
	case "spirv-cross":
		return openCross(ctx, name, cmp.Or(argument, kind), s)
	case "vulkan":
		return openVulkan(ctx, name, argument, s)
	case "radv":
		return openRADV(ctx, name, argument, s)
	case "lower":
		return openLower(s)
	case "cmd":
		return openCommand(name, argument, s)
	}
	return nil, notATarget(name)
}

func notATarget(name string) error {
	return fmt.Errorf("%q is not a target; \"refract targets\" lists them", name)
}

// Installed returns the compilers that a hunt uses when it is given no target.
func Installed(ctx context.Context, limits proc.Limits) (targets []Target) {
	for _, name := range []string{"spirv-opt", "spirv-cross"} {
		if t, err := Open(ctx, name, limits); err == nil {
			targets = append(targets, t)
		}
	}
	return targets
}
