package ir

import (
	"iter"
	"slices"

	"github.com/refract/refract/internal/spv"
)

// A Function is a handle to an OpFunction and all that it holds.
type Function struct{ Inst }

// Function returns the function that id declares.
func (m *Module) Function(id ID) Function {
	if def := m.Def(id); def.Op() == spv.OpFunction {
		return Function{def}
	}
	return Function{Inst{m, 0}}
}

// Functions returns the functions in layout order.
func (m *Module) Functions() iter.Seq[Function] {
	return func(yield func(Function) bool) {
		for in := range m.Section(Functions) {
			if in.Op() == spv.OpFunction && !yield(Function{in}) {
				return
			}
		}
	}
}

// Params returns the parameters in order.
func (f Function) Params() (params []Inst) {
	for in := range f.Children() {
		if in.Op() == spv.OpLabel {
			break
		}
		if in.Op() == spv.OpFunctionParameter {
			params = append(params, in)
		}
	}
	return params
}

// Blocks returns the blocks in layout order.
func (f Function) Blocks() iter.Seq[Block] {
	return func(yield func(Block) bool) {
		for in := range f.Children() {
			if in.Op() == spv.OpLabel && !yield(Block{in}) {
				return
			}
		}
	}
}

// Entry returns the first block, which an imported function lacks.
func (f Function) Entry() Block {
	for b := range f.Blocks() {
		return b
	}
	return Block{Inst{f.m, 0}}
}

// Calls returns the instructions that call f, in layout order.
func (f Function) Calls() (calls []Inst) {
	for use := range f.m.Uses(f.ID()) {
		if use.User.Op() == spv.OpFunctionCall && use.Index == 0 {
			calls = append(calls, use.User)
		}
	}
	slices.SortFunc(calls, CompareLayout)
	return calls
}

// Callers returns f, and every function that calls it directly or through others.
func (f Function) Callers() []Function {
	found := []Function{f}
	seen := map[slot]bool{f.s: true}
	for i := 0; i < len(found); i++ {
		for use := range f.m.Uses(found[i].ID()) {
			if caller := use.User.Function(); use.User.Op() == spv.OpFunctionCall && !seen[caller.s] {
				found, seen[caller.s] = append(found, caller), true
			}
		}
	}
	return found
}

// An EntryPoint is a handle to an OpEntryPoint.
type EntryPoint struct{ Inst }

// EntryPoints returns the entry points in layout order.
func (m *Module) EntryPoints() iter.Seq[EntryPoint] {
	return func(yield func(EntryPoint) bool) {
		for in := range m.Section(Modes) {
			if in.Op() == spv.OpEntryPoint && !yield(EntryPoint{in}) {
				return
			}
		}
	}
}

// Model returns the shader stage.
func (e EntryPoint) Model() spv.ExecutionModel { return spv.ExecutionModel(e.Word(0)) }

// Main returns the function that e runs.
func (e EntryPoint) Main() Function { return e.m.Function(e.Arg(1)) }

// Name returns the name under which the API finds e.
func (e EntryPoint) Name() string { return spv.String(e.Args()[2:]) }

// Lists reports whether a variable is in e's interface.
func (e EntryPoint) Lists(variable ID) bool {
	args := e.Args()[2:]
	return slices.Contains(args[spv.StringWords(args):], uint32(variable))
}

// BeforeEnd returns the point after f's last block.
func (f Function) BeforeEnd() Point { return Inst{f.m, f.node().last}.Before() }
