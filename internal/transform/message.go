package transform

import (
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// An Instruction is one that a step carries with it.
type Instruction struct {
	Op       spv.Op    `wire:"1,opcode"`
	Type     ir.ID     `wire:"2,result_type_id"`
	Result   ir.ID     `wire:"3,result_id"`
	Operands []Operand `wire:"4,input_operand"`
}

// An Operand is some words of an [Instruction].
type Operand struct {
	// Kind is a hint for spirv-fuzz, in its own numbering. Refract reads operands
	// by the grammar.
	Kind  uint32   `wire:"1,operand_type"`
	Words []uint32 `wire:"2,operand_data"`
}

// The operand kinds whose numbers are the same in every version of spirv-fuzz.
const (
	IDOperand      = 1
	LiteralOperand = 6
)

// Flat returns the instruction that in stands for.
func (in Instruction) Flat() spv.Instruction {
	flat := ir.Raw(in.Op, in.Type, in.Result, make([]uint32, 0, len(in.Operands))...)
	for _, o := range in.Operands {
		flat.Args = append(flat.Args, o.Words...)
	}
	return flat
}

// CodeOf returns a function as a step carries it.
func CodeOf(f ir.Function) (code []Instruction) {
	for _, in := range slices.Insert(slices.Collect(f.Descendants()), 0, f.Inst) {
		carried := Instruction{Op: in.Op(), Type: in.TypeID(), Result: in.ID()}
		for i, word := range in.Args() {
			operand := Operand{LiteralOperand, []uint32{word}}
			if in.Arg(i) != 0 {
				operand.Kind = IDOperand
			}
			carried.Operands = append(carried.Operands, operand)
		}
		code = append(code, carried)
	}
	return code
}
