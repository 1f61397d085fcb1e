package transform

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// An Emitter writes a run of instructions whose results come from a list. Its
// zero value writes nothing, and so counts how many ids the list must have.
type Emitter struct {
	at   ir.Point
	ids  []ir.ID
	Used int
}

// EmitBefore returns an Emitter that writes directly before in.
func EmitBefore(in ir.Inst, ids []ir.ID) *Emitter { return &Emitter{at: in.Before(), ids: ids} }

// Raw writes one instruction, and returns its result.
func (e *Emitter) Raw(op spv.Op, typ ir.Type, args ...uint32) ir.ID {
	if e.Used++; e.ids == nil {
		return 0
	}
	return e.at.Add(ir.Raw(op, typ.ID(), e.ids[e.Used-1], args...)).ID()
}

// Emit is Raw for an instruction whose operands are all ids.
func (e *Emitter) Emit(op spv.Op, typ ir.Type, args ...ir.ID) ir.ID {
	return e.Raw(op, typ, ir.Words(args...)...)
}

// Take extracts part i, of type typ, from composite.
func (e *Emitter) Take(typ ir.Type, composite ir.ID, i int) ir.ID {
	return e.Raw(spv.OpCompositeExtract, typ, uint32(composite), uint32(i))
}

// Fold combines two or more values in spirv-fuzz's order: the first with the
// second, then each further one with the result so far.
func (e *Emitter) Fold(op spv.Op, typ ir.Type, values []ir.ID) ir.ID {
	result := e.Emit(op, typ, values[0], values[1])
	for _, value := range values[2:] {
		result = e.Emit(op, typ, value, result)
	}
	return result
}

// Branch returns an unconditional branch.
func Branch(target ir.ID) spv.Instruction { return ir.Make(spv.OpBranch, 0, 0, target) }

// BranchIf returns a conditional branch that goes to taken when condition has the given value.
func BranchIf(condition ir.ID, value bool, taken, other ir.ID) spv.Instruction {
	if !value {
		taken, other = other, taken
	}
	return ir.Make(spv.OpBranchConditional, 0, 0, condition, taken, other)
}

// OpenSelection makes b, which has a terminator and no merge instruction, the
// header of a selection that ends in branch.
func OpenSelection(b ir.Block, merge ir.ID, branch spv.Instruction) {
	b.Terminator().Rewrite(branch)
	b.Terminator().Before().Add(ir.Raw(spv.OpSelectionMerge, 0, 0, uint32(merge), 0))
}

// Return returns the terminator that leaves f, with value unless f is void.
func Return(f ir.Function, value ir.ID) spv.Instruction {
	if f.Type().IsVoid() {
		return ir.Make(spv.OpReturn, 0, 0)
	}
	return ir.Make(spv.OpReturnValue, 0, 0, value)
}

// Returnable requires what [Return] needs at the given instruction.
func (s *State) Returnable(at ir.Inst, value ir.ID) error {
	if f := at.Function(); !f.Type().IsVoid() {
		return s.Typed(at, value, f.TypeID())
	}
	return nil
}

// Replace puts instruction, which has the same result, in the place of in. As
// when in is deleted, its names and decorations go.
func Replace(in ir.Inst, instruction spv.Instruction) {
	in.Module().Strip(in.ID())
	in.Rewrite(instruction)
}

// A Clamp keeps an index within a composite:
//
//	%Test   = OpULessThanEqual %bool %Index %Last
//	%Result = OpSelect %type %Test %Index %Last
type Clamp struct{ Index, Last, Test, Result ir.ID }

// ClampFor requires what it takes to clamp index to composite, under the given ids.
func (s *State) ClampFor(index ir.ID, composite ir.Type, ids IDPair) (Clamp, error) {
	t := s.TypeOf(index)
	if t.Number().Width != 32 || !t.IsInt() || composite.Len() == 0 {
		return Clamp{}, Reason("%v cannot be clamped to type %v", index, composite.ID())
	}
	c := Clamp{index, s.Scalar(Either, t, uint64(composite.Len()-1)), ids.First, ids.Second}
	return c, cmp.Or(Exists(c.Last, "constant for the last index"), Exists(s.BoolType().ID(), "boolean type"))
}

// Add writes c at p.
func (c Clamp) Add(s *State, p ir.Point) {
	p.Add(ir.Make(spv.OpULessThanEqual, s.BoolType().ID(), c.Test, c.Index, c.Last))
	p.Add(ir.Make(spv.OpSelect, s.Def(c.Index).TypeID(), c.Result, c.Test, c.Index, c.Last))
}
