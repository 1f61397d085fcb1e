package triage

import (
	"maps"
	"slices"
	"strings"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// A Shape is what it takes for a miscompilation to show, as read from a reduced
// module. The zero value is one that is not known.
type Shape struct {
	Sorts []string `json:"sorts"` // of operation or construct, in order
	// Seed says that the fault starts with them: they are an oddity, or operations on constants.
	Seed bool `json:"seed,omitempty"`
}

func (s Shape) String() string { return strings.Join(s.Sorts, ", ") }

func (s Shape) equals(other Shape) bool {
	return s.Seed == other.Seed && slices.Equal(s.Sorts, other.Sorts)
}

// matches allows for a reduction that has left a few operations too many. But to
// fold an operation is not to rewrite an expression that has it.
func (s Shape) matches(other Shape) bool {
	if len(s.Sorts) > len(other.Sorts) {
		s, other = other, s
	}
	if s.Sorts != nil && s.Seed != other.Seed {
		return slices.Equal(s.Sorts, other.Sorts)
	}
	return !slices.ContainsFunc(s.Sorts, func(sort string) bool { return !slices.Contains(other.Sorts, sort) })
}

// shapeOf reads a reduced module as it was before the culprit, and after it if the target can show that.
func shapeOf(before, after []byte) Shape {
	m, err := ir.Decode(before)
	if err != nil {
		return Shape{}
	}
	kept := map[string]bool{}
	if later, err := ir.Decode(after); err == nil {
		for _, in := range computations(later) {
			if later.IsUsed(in.ID()) { // a pass may fold an operation and leave it standing
				kept[likeness(in)] = true
			}
		}
	}
	var all, core, folded []string
	for _, in := range computations(m) {
		if kept[likeness(in)] || after != nil && !m.IsUsed(in.ID()) {
			continue
		}
		if all = append(all, sortOf(in)); !carries(in) {
			core = append(core, sortOf(in))
		}
		// Reduction would have put the right constant in its place, had that kept the fault.
		if after != nil && hasConstantOperands(in) {
			folded = append(folded, sortOf(in))
		}
	}
	if after == nil {
		core = append(core, constructs(m)...)
	}
	for i, sorts := range [][]string{folded, core, all} {
		if slices.Sort(sorts); sorts != nil {
			return Shape{slices.Compact(sorts), i == 0}
		}
	}
	return Shape{Sorts: []string{"control flow or memory"}}
}

// seedOf is the shape of a reduced module whose fault has a message:
// the operations that straight code starts with.
func seedOf(module []byte) Shape {
	m, err := ir.Decode(module)
	if err != nil {
		return Shape{}
	}
	var sorts []string
	for _, in := range computations(m) {
		if hasConstantOperands(in) {
			sorts = append(sorts, sortOf(in))
		}
	}
	if slices.Sort(sorts); sorts == nil || slices.ContainsFunc(constructs(m), func(name string) bool { return name != spv.OpFunctionCall.String() }) {
		return Shape{}
	}
	return Shape{slices.Compact(sorts), true}
}

// oddity names what a reduced module has that means nothing, and so is there only for the fault's sake.
func oddity(module []byte) string {
	m, err := ir.Decode(module)
	if err != nil {
		return ""
	}
	for in := range m.All() {
		switch {
		case in.Op() == spv.OpName:
			return "debug name"
		case in.Op() == spv.OpBranchConditional && in.Arg(1) == in.Arg(2):
			return "choice of one target"
		case in.Op() == spv.OpCopyObject && in.Type().IsPointer():
			return "copy of a pointer"
		}
	}
	return ""
}

func computations(m *ir.Module) (all []ir.Inst) {
	for in := range m.All() {
		if sortOf(in) != "" {
			all = append(all, in)
		}
	}
	return all
}

// likeness holds the opcodes of an operation and its operands but no ids, as those change from pass to pass.
func likeness(in ir.Inst) string {
	text := in.Op().String() + sortOf(in)
	for i := range in.IDArgs() {
		text += in.ArgDef(i).Op().String()
	}
	return text
}

// carries reports whether in is of a sort that mostly just takes a result to an output.
func carries(in ir.Inst) bool {
	return in.Is(spv.OpBitcast, spv.OpUConvert, spv.OpSConvert, spv.OpFConvert, spv.OpCompositeExtract)
}

func hasConstantOperands(in ir.Inst) bool {
	for i := range in.IDArgs() {
		if def := in.ArgDef(i); def.IsValue() && !def.IsConstant() {
			return false
		}
	}
	return true
}

// sortOf names an operation, or returns "" for any other instruction. Those that
// compilers handle in one place have one name.
func sortOf(in ir.Inst) string {
	op, glsl := in.Op(), transform.GLSLOp(in)
	switch {
	case slices.Contains([]spv.GLSL{spv.GLSLUMin, spv.GLSLSMin, spv.GLSLUMax, spv.GLSLSMax, spv.GLSLUClamp, spv.GLSLSClamp}, glsl):
		return "integer extremum"
	case glsl != 0:
		return in.ExtSet().InstName(uint32(glsl))
	case op == spv.OpSpecConstantOp:
		return "specialised " + spv.Op(in.Word(0)).String()
	case op >= spv.OpAtomicSMin && op <= spv.OpAtomicUMax:
		return "atomic extremum"
	case op >= spv.OpAtomicLoad && op <= spv.OpAtomicXor:
		return op.String()
	case !transform.IsPure(op) || in.IsPlainChain() || in.Is(spv.OpUndef, spv.OpCopyObject):
		return ""
	case isPartlyNull(in), in.NumArgs() == 2 && in.Type().Lanes() == in.ArgDef(1).Type().Lanes() && (isPartlyNull(in.ArgDef(0)) || isPartlyNull(in.ArgDef(1))):
		return "operation on a partly null vector"
	case op >= spv.OpIEqual && op <= spv.OpSLessThanEqual:
		return "integer comparison"
	case op >= spv.OpFOrdEqual && op <= spv.OpFUnordGreaterThanEqual:
		return "float comparison"
	}
	return op.String()
}

func isPartlyNull(in ir.Inst) bool {
	for i := range in.IDArgs() {
		if in.Is(spv.OpConstantComposite, spv.OpCompositeConstruct) && in.Type().IsVector() && in.ArgDef(i).Op() == spv.OpConstantNull {
			return true
		}
	}
	return false
}

// constructs names the control flow of m.
func constructs(m *ir.Module) []string {
	found := map[string]bool{}
	for in := range m.All() {
		switch b := in.Block(); {
		case in.Is(spv.OpPhi, spv.OpSwitch, spv.OpFunctionCall):
			found[in.Op().String()] = true
		case in.Op() != spv.OpLoopMerge:
		case b.Continue() == b:
			found["loop that is its own continue target"] = true
		case b.BackEdge() != b.Continue():
			found["loop with a long continue construct"] = true
		case b.BackEdge().Terminator().Op() == spv.OpBranchConditional:
			found["do-while loop"] = true
		default:
			found["loop"] = true
		}
	}
	return slices.Collect(maps.Keys(found))
}
