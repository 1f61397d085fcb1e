// Package interp says what a shader means, and where its
// meaning is undefined or left to the implementation.
//
// It follows one permitted execution, and carries with each scalar how far the
// others may differ. Each block is decoded when it is first reached, into
// closures that run one instruction for all active invocations of a batch,
// such as a workgroup. So what is never executed need not be supported.
// docs/interpreter.md lists what it does not model.
package interp

import (
	"fmt"
	"runtime"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/semantics"
	"github.com/refract/refract/internal/shaderio"
)

// A Status says how a run ended.
type Status string

// The ways in which a run ends.
const (
	OK          Status = "ok"
	Undefined   Status = "undefined"   // the shader has undefined behaviour on these inputs
	Unsupported Status = "unsupported" // it executed something that is not modelled
	Limit       Status = "limit"       // it took too many steps or too much memory
)

// DefaultMaxSteps ends an endless loop within about a second.
const DefaultMaxSteps = 1 << 25

// Options adjust a run. The zero value is ready to use.
type Options struct {
	// Environment is what the target defines otherwise than Vulkan's base does.
	Environment semantics.Environment
	// MaxSteps limits the instructions executed, summed over invocations.
	MaxSteps int64
	// Done, once closed, ends the run with status Limit.
	Done <-chan struct{}
	// Observe, if set, is given the scalars of each result as an invocation
	// computes it, phis and parameters included. Results that hold pointers or
	// images are left out. The slice is reused.
	Observe func(id ir.ID, scalars []Value)
	// Compared, if set, is asked once about each component of a comparison. What
	// it returns is given the bits of the operands, in each invocation.
	Compared func(in ir.Inst) func(a, b uint64)
}

// A Result is what a run came to. Only with status OK does it have outputs.
type Result struct {
	Status Status
	Reason string  // of any other status
	At     ir.Inst // the instruction that Reason or Uncertainty is about, if there is one
	Steps  int64
	Blocks int // how many different ones it reached
	// Overrun is set if the status is Undefined because an input was too small.
	Overrun *Overrun
	// IllFormed says that the status is Unsupported because the code made no sense
	// to the interpreter. If the module is valid, that is the interpreter's fault.
	IllFormed bool
	// UndefinedOutput says that the status is Undefined only for a value that was left in a buffer or an image.
	UndefinedOutput bool

	// Outputs are those of the execution that the interpreter followed.
	Outputs shaderio.Outputs
	// Incomparable, if set, says why no output at all can be compared.
	Incomparable string
	// Uncertain is set if a branch, an address or a divisor depended on the
	// implementation's choices, or if the run met a hazard. Another execution may
	// then differ from the followed one in whether it is defined.
	Uncertain   bool
	Uncertainty string // the first reason for Uncertain
	// Unwritten, if set, tells of a colour that is left undefined. Like any such
	// part of a stage's output, it is not compared, and the rest still is.
	Unwritten string

	// UsesMatrixLayout is set if the run saw which invocation holds which component of a cooperative
	// matrix. A compiler must keep its meaning for the interpreter's choice, but a device makes its own.
	UsesMatrixLayout bool
	// Reach holds, for each buffer that the run used, the end of its furthest access.
	Reach map[shaderio.Slot]int

	// usesSubgroupLayout is like UsesMatrixLayout, for which invocations share a subgroup.
	usesSubgroupLayout bool

	inputs  *shaderio.Inputs
	linkage *linkage
	written map[Place][]element
}

// Run executes the entry point of module that the inputs name. It reads the
// module, and so must not share it with another goroutine.
func Run(module *ir.Module, inputs *shaderio.Inputs, options Options) (result *Result) {
	result = &Result{Status: OK, inputs: inputs, written: map[Place][]element{}}
	m := newMachine(module, inputs, options, result)
	defer m.recycle()
	defer func() {
		switch cause := recover().(type) {
		case nil:
			return
		case stop:
			result.Status, result.Reason, result.At = cause.status, cause.reason, m.at
		case runtime.Error:
			// ir does not check operand types, and checking them all here would be a
			// second validator. Ill-typed code indexes out of range instead.
			result.Status, result.Reason = Unsupported, fmt.Sprintf("ill-formed code (%v)%s", cause, m.location())
			result.IllFormed = true
		default:
			panic(cause)
		}
		result.Outputs, result.written, result.Unwritten = shaderio.Outputs{}, nil, ""
	}()
	m.run()
	return result
}
