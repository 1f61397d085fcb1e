package interp

import (
	"cmp"
	"fmt"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/semantics"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// A lane is the index of an invocation among those that run together.
type lane = uint16

// A register holds one scalar for each lane.
type register []Value

const (
	maxLanes = 1024
	// maxScalars limits registers and memory together, at 16 bytes each.
	maxScalars = 1 << 23
)

type machine struct {
	module  *ir.Module
	inputs  *shaderio.Inputs
	options Options
	result  *Result
	face    *shaderio.Interface
	entry   ir.EntryPoint
	stage   stage
	layouts *shaderio.Layouts
	// rowLength is the first dimension of a workgroup.
	rowLength int

	rules    semantics.Rules
	controls semantics.FloatControls
	// allowance is the count of steps at which the options are next looked at.
	allowance int64

	// What has been decoded.
	*workspace
	functions   map[ir.ID]*function
	objects     []object // what pointers and image handles index; 0 is null
	memories    map[shaderio.Slot]*memory
	blocks      *memory  // what all workgroup variables with an explicit layout share
	hasMatrices bool     // whether the module may have cooperative ones
	resets      []func() // give global variables their first values in each batch
	// floatsBehind maps the register of a bitcast, by its first lane, to its operand.
	floatsBehind map[*Value]register
	inputsRead   []shaderio.Varying // at locations
	structures   []binding          // the acceleration structures
	queries      []rayQuery         // every state that a ray query has had
	decoding     *block
	allocated    int

	// The batch that is running.
	lanes    int
	all      []lane // every lane, in order
	active   []lane
	states   []laneState
	doubters int     // how many lanes have a doubt
	at       ir.Inst // the instruction being decoded or executed
	batch
	clocks

	frameDerivatives uint64 // those of the first fragment
}

type laneState struct {
	doubt       *region // the lane is between an uncertain branch and its end
	killed      bool
	demoted     bool
	derivatives uint64 // a hash of the instructions that have taken them, in order
	maybeKilled bool   // another execution may discard the fragment, or keep it
}

func newMachine(module *ir.Module, inputs *shaderio.Inputs, options Options, result *Result) *machine {
	options.MaxSteps = cmp.Or(options.MaxSteps, DefaultMaxSteps)
	m := &machine{
		module: module, inputs: inputs, options: options, result: result,
		workspace:    workspaces.Get().(*workspace),
		functions:    map[ir.ID]*function{},
		memories:     map[shaderio.Slot]*memory{},
		floatsBehind: map[*Value]register{},
		objects:      make([]object, 1, 32),
	}
	m.rules = semantics.ModuleRules(module, options.Environment)
	m.controls = semantics.ReadFloatControls(module, options.Environment)
	m.layouts = shaderio.NewLayouts(m.constantInt)
	m.layouts.Opaque, m.hasMatrices = m.opaqueLength, module.Has(spv.CapabilityCooperativeMatrixKHR)
	return m
}

// A stop ends a run early. It is thrown as a panic, which spares every
// instruction an error check, and [Run] catches it.
type stop struct {
	status Status
	reason string
}

func (m *machine) unsupported(format string, args ...any) {
	panic(stop{Unsupported, fmt.Sprintf(format, args...) + m.location()})
}

// fail reports undefined behaviour of a lane at the current instruction.
func (m *machine) fail(l lane, format string, args ...any) {
	panic(stop{Undefined, m.invocation(l) + " " + fmt.Sprintf(format, args...) + m.location()})
}

// rely is called where a value that is not exact decides what happens next.
func (m *machine) rely(l lane, v Value, use string) {
	if !v.Defined() {
		panic(stop{Undefined, m.invocation(l) + " " + use + " an undefined value" + m.location() + m.origin(v)})
	}
	if !m.result.Uncertain {
		m.suspect(m.invocation(l) + " " + use + " a value that the implementation may choose")
	}
}

// suspect makes the run uncertain.
func (m *machine) suspect(reason string) {
	if !m.result.Uncertain {
		m.result.Uncertain, m.result.Uncertainty, m.result.At = true, reason+m.location(), m.at
	}
}

// giveUp makes every output incomparable. The run goes on, to find undefined behaviour.
func (m *machine) giveUp(reason string) {
	if m.result.Incomparable == "" {
		m.result.Incomparable = reason + m.location()
	}
}

func (m *machine) location() string { return describe(m.at) }

func (m *machine) origin(v Value) string {
	return "\nThe value comes from" + describe(m.module.Def(ir.ID(v.note&detailMask)))
}

// describe returns an instruction on a line of its own, with its source line if known.
func describe(in ir.Inst) string {
	if !in.Exists() {
		return ""
	}
	text := "\n    " + in.String()
	if name := in.Module().Name(in.ID()); name != "" {
		text += fmt.Sprintf(" ; %q", name)
	}
	if line := in.SourceLine(); line != "" {
		text += " ; " + line
	}
	return text
}

func (m *machine) charge(steps int) {
	if m.result.Steps += int64(steps); m.result.Steps > m.allowance {
		m.renewAllowance()
	}
}

func (m *machine) renewAllowance() {
	if m.result.Steps > m.options.MaxSteps {
		panic(stop{Limit, fmt.Sprintf("more than %d steps", m.options.MaxSteps)})
	}
	select {
	case <-m.options.Done:
		panic(stop{Limit, "it was interrupted"})
	default:
		m.allowance = min(m.result.Steps+1<<16, m.options.MaxSteps)
	}
}

func (m *machine) reserve(scalars int) {
	if m.allocated += scalars; m.allocated > maxScalars {
		panic(stop{Limit, fmt.Sprintf("more than %d MiB of values%s", maxScalars>>16, m.location())})
	}
}

// allocate returns n registers that lie one after another.
func (m *machine) allocate(n int) []Value {
	size := n * m.lanes
	m.reserve(size + n)
	return m.valueArena.take(size)
}

func (m *machine) registers(n int) []register { return m.divide(m.allocate(n)) }

func (m *machine) divide(values []Value) []register {
	regs := m.registerArena.take(len(values) / m.lanes)
	for i := range regs {
		regs[i] = values[i*m.lanes:][:m.lanes]
	}
	return regs
}

// uniform returns a register that holds v in every lane.
func (m *machine) uniform(v Value) register {
	r := m.allocate(1)
	fill(r, v)
	return r
}

func fill(values []Value, v Value) {
	for i := range values {
		values[i] = v
	}
}

// move copies registers in the given lanes.
func move(to, from []register, lanes []lane) {
	for i, dst := range to {
		src := from[i]
		if len(lanes) == len(dst) && len(lanes) > 2 {
			copy(dst, src)
			continue
		}
		for _, l := range lanes {
			dst[l] = src[l]
		}
	}
}
