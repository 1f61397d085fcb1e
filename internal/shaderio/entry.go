package shaderio

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// An Entry names an entry point. Two stages may share a name, so it holds both.
// The zero Entry stands for the first of [EntryPoints].
type Entry struct {
	Name  string `json:"name"`
	Stage string `json:"stage"` // an execution model, such as "Vertex"
}

// EntryOf returns the name of an entry point.
func EntryOf(e ir.EntryPoint) Entry { return Entry{e.Name(), e.Model().String()} }

// EntryPoints returns the entry points that Refract can run, with the compute and fragment ones first.
func EntryPoints(m *ir.Module) []ir.EntryPoint {
	var first, rest []ir.EntryPoint
	for e := range m.EntryPoints() {
		switch stage := e.Model(); {
		case stage == spv.ExecutionModelGLCompute, stage == spv.ExecutionModelFragment:
			first = append(first, e)
		case stage <= spv.ExecutionModelGeometry, hasWorkgroups(stage), IsRayStage(stage):
			rest = append(rest, e)
		}
	}
	return append(first, rest...)
}

// EntryPoint returns the entry point that Refract runs unless another is named.
func EntryPoint(m *ir.Module) (ir.EntryPoint, error) { return FindEntry(m, Entry{}) }

// FindEntry returns the named entry point. An error names what is not supported.
func FindEntry(m *ir.Module, name Entry) (ir.EntryPoint, error) {
	for _, e := range EntryPoints(m) {
		if name == (Entry{}) || name == EntryOf(e) {
			return e, nil
		}
	}
	if name != (Entry{}) {
		return ir.EntryPoint{}, fmt.Errorf("a module without the %s entry point %q", name.Stage, name.Name)
	}
	for e := range m.EntryPoints() {
		return ir.EntryPoint{}, fmt.Errorf("the %v stage", e.Model())
	}
	return ir.EntryPoint{}, errors.New("a module without an entry point")
}

// LookUpEntry returns the entry point that a user means by NAME, or by STAGE:NAME.
func LookUpEntry(m *ir.Module, name string) (Entry, error) {
	var names []string
	for _, e := range EntryPoints(m) {
		entry := EntryOf(e)
		qualified := entry.Stage + ":" + entry.Name
		if slices.Contains(names, entry.Name) {
			names = append(names, qualified)
		} else {
			names = append(names, entry.Name)
		}
		if name == entry.Name || name == qualified {
			return entry, nil
		}
	}
	return Entry{}, fmt.Errorf("the entry points that can be run are %q, and not %q", names, name)
}

// ChooseEntry moves the named entry point to the front of m, which is where
// compilers that take only one look for it.
func ChooseEntry(m *ir.Module, name string) error {
	entry, err := LookUpEntry(m, name)
	if err != nil {
		return err
	}
	entries := slices.Collect(m.EntryPoints())
	if i := slices.IndexFunc(entries, func(e ir.EntryPoint) bool { return EntryOf(e) == entry }); i > 0 {
		entries[0].Before().Take(entries[i].Inst)
	}
	return nil
}

// InInterface reports whether a variable that passes between stages is entry's.
// Before SPIR-V 1.4 an entry point lists only its Input and Output variables.
func InInterface(entry ir.EntryPoint, v ir.Inst) bool {
	if storage := v.Type().Storage(); storage == spv.StorageClassInput || storage == spv.StorageClassOutput ||
		entry.Module().Version() >= spv.V1_4 {
		return entry.Lists(v.ID())
	}
	return entry.Module().IsUsed(v.ID())
}

// Mode returns the first operand of one of entry's execution modes, and whether it has that mode.
func Mode(entry ir.EntryPoint, mode spv.ExecutionMode) (operand int, found bool) {
	for in := range entry.Module().Section(ir.Modes) {
		if in.Op() == spv.OpExecutionMode && in.Arg(0) == entry.Arg(1) && spv.ExecutionMode(in.Word(1)) == mode {
			return int(min(in.Word(2), math.MaxInt32)), true
		}
	}
	return 0, false
}

// HasWorkgroups reports whether the stage's invocations run in workgroups.
func (f *Interface) HasWorkgroups() bool { return hasWorkgroups(f.Stage) }

func hasWorkgroups(stage spv.ExecutionModel) bool {
	return stage == spv.ExecutionModelGLCompute || stage == spv.ExecutionModelTaskEXT ||
		stage == spv.ExecutionModelMeshEXT
}

// IsRayStage reports whether stage belongs to a ray tracing pipeline.
func IsRayStage(stage spv.ExecutionModel) bool {
	return spv.ExecutionModelRayGenerationKHR <= stage && stage <= spv.ExecutionModelCallableKHR
}
