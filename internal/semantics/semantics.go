// Package semantics has one row for each operation: its properties, its value, and
// when it is undefined. The interpreter, the prover, the steps, the generator and
// the reducer all ask here.
//
// The value and the domain of an operation on integers or booleans are formulas
// over bit vectors, which can be run, bounded or given to a solver. The value of a
// float is a range that depends on the whole expression, so the interpreter works
// it out; the rows say what kind of operation it is, and [FloatControls] how free.
package semantics

import (
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// An Environment is what a target defines otherwise than Vulkan's base does.
type Environment struct {
	// NegativeRemainders defines OpSRem and OpSMod for negative operands, as the
	// maintenance8 feature does, and WGSL, HLSL and MSL.
	NegativeRemainders bool `json:"negative_remainders,omitempty"`
	// LooseFloats says that the target cannot be told of NoContraction or float
	// controls, so that it is not held to them.
	LooseFloats bool `json:"loose_floats,omitempty"`
}

// Traits is a set of properties of an operation.
type Traits uint32

// The traits.
const (
	LaneWise    Traits = 1 << iota // it does the same to each component of a vector
	Commutes                       // its first two operands may be exchanged
	Idempotent                     // to combine with the same value again changes nothing
	IgnoresSign                    // its operands may have either signedness
	Divides                        // on integers; the divisor is the second operand
	Remainder                      // of a signed division
	Shifts                         // the count is the second operand
	Partial                        // it gives poison for some floats
	UsesPointer                    // an extended instruction that reads or writes through an operand
	MatrixMath                     // a product of vectors or matrices, or a transposition

	Updates  // an atomic operation that reads and writes
	Reduces  // a reduction or scan over a subgroup
	Polls    // a vote or broadcast, whose first operand is any value of each invocation
	Samples  // it filters texels
	Gathers  // it gives one component of four texels
	Fetches  // it reads one texel
	Implicit // it takes its level of detail from derivatives
	Projects // it divides the coordinate by its last component
	Dref     // it compares with a reference depth
	Sparse   // it also says whether the texels are resident

	ReadsTexels = Samples | Gathers | Fetches
)

// An Operation is a row of the table.
type Operation struct {
	Traits     Traits
	Comparison Comparison
	// Dual turns into this one when its result and operands are complemented, or
	// for a sum or difference, its result and its first operand.
	Dual spv.Op
	// Combines is what an atomic operation or a reduction does to two values.
	Combines *Operation
	// As either operand, Identity leaves the other as it is, and Absorber hides it.
	Identity, Absorber Element

	core spv.Op
	glsl spv.GLSL
	formulas
}

// An Element gives the bits of a particular value of a type.
type Element func(n spv.Number) uint64

// Is reports whether o has any of the given traits.
func (o *Operation) Is(traits Traits) bool { return o.Traits&traits != 0 }

// Opcode returns o's opcode. For OpExtInst it also returns the instruction of GLSL.std.450.
func (o *Operation) Opcode() (spv.Op, spv.GLSL) { return o.core, o.glsl }

var (
	none     Operation // the row of an instruction that has no properties
	coreRows []*Operation
	glslRows [spv.GLSLNClamp + 1]*Operation
)

func init() {
	for op, row := range glslTable() {
		row.core, row.glsl, glslRows[op] = spv.OpExtInst, op, row
	}
	coreRows = make([]*Operation, spv.OpAtomicFAddEXT+1)
	tables := [...]func() map[spv.Op]*Operation{integerTable, floatTable, comparisonTable, combiningTable, imageTable}
	for _, table := range tables {
		for op, row := range table() {
			row.core, coreRows[op] = op, row
		}
	}
}

func lookUp(rows []*Operation, i int) *Operation {
	if i < len(rows) && rows[i] != nil {
		return rows[i]
	}
	return &none
}

// Core returns the row of an opcode. An opcode without one gets an empty row.
func Core(op spv.Op) *Operation { return lookUp(coreRows, int(op)) }

// GLSL returns the row of an instruction of GLSL.std.450.
func GLSL(op spv.GLSL) *Operation { return lookUp(glslRows[:], int(op)) }

// Of returns the row of what an instruction does, and the index of its first
// operand. It looks inside OpExtInst and OpSpecConstantOp.
func Of(in ir.Inst) (o *Operation, first int) {
	switch op := in.Op(); {
	case op == spv.OpSpecConstantOp:
		return Core(spv.Op(in.Word(0))), 1
	case op == spv.OpExtInst && in.ExtSet().IsGLSL():
		return GLSL(spv.GLSL(in.Word(1))), 2
	default:
		return Core(op), 0
	}
}
