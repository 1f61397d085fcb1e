package vulkan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// A MatrixProduct is A×B+C on cooperative matrices, where A has M rows and K columns.
// A device lists those that it can do. What a module leaves open is zero.
type MatrixProduct struct {
	M, N, K    int
	A, B, C    spv.Number
	Result     spv.Number
	Saturating bool
}

// Admits reports whether a device that can do p can do what is wanted.
func (p MatrixProduct) Admits(wanted MatrixProduct) bool {
	size := func(has, wants int) bool { return wants == 0 || has == wants }
	number := func(has, wants spv.Number) bool { return wants.Width == 0 || has == wants }
	isProduct := wanted.Result.Width != 0
	return size(p.M, wanted.M) && size(p.N, wanted.N) && size(p.K, wanted.K) &&
		number(p.A, wanted.A) && number(p.B, wanted.B) &&
		(number(p.C, wanted.C) || !isProduct && p.Result == wanted.C) &&
		(!isProduct || p.Result == wanted.Result && p.Saturating == wanted.Saturating)
}

func (p MatrixProduct) String() string {
	return fmt.Sprintf("cooperative matrices with M, N and K of %d, %d and %d, and components of %d, %d and %d bits",
		p.M, p.N, p.K, p.A.Width, p.B.Width, p.C.Width)
}

// listMatrices finds the types and products of cooperative matrices, which a device must list.
func (p *Plan) listMatrices(entry ir.EntryPoint, inputs *shaderio.Inputs) error {
	if !entry.Module().Has(spv.CapabilityCooperativeMatrixKHR) {
		return nil
	}
	value := specializer{inputs.SpecConstants, map[ir.ID]specialized{}}.value
	component := func(t ir.Inst) spv.Number { return t.Module().Number(t.Arg(0)) }
	for in := range entry.Module().All() {
		var wanted MatrixProduct
		switch in.Op() {
		case spv.OpTypeCooperativeMatrixKHR:
			if spv.Scope(value(in.ArgDef(1))) != spv.ScopeSubgroup || entry.Model() != spv.ExecutionModelGLCompute {
				return errors.New("cooperative matrices outside the subgroups of a compute shader")
			}
			rows, columns, n := value(in.ArgDef(2)), value(in.ArgDef(3)), component(in)
			switch spv.CooperativeMatrixUse(value(in.ArgDef(4))) {
			case spv.CooperativeMatrixUseMatrixAKHR:
				wanted = MatrixProduct{M: rows, K: columns, A: n}
			case spv.CooperativeMatrixUseMatrixBKHR:
				wanted = MatrixProduct{K: rows, N: columns, B: n}
			default:
				wanted = MatrixProduct{M: rows, N: columns, C: n}
			}
		case spv.OpCooperativeMatrixMulAddKHR:
			a, b, c := in.ArgDef(0).Type().Inst, in.ArgDef(1).Type().Inst, in.ArgDef(2).Type().Inst
			wanted = MatrixProduct{
				M: value(a.ArgDef(2)), N: value(b.ArgDef(3)), K: value(a.ArgDef(3)),
				A: component(a), B: component(b), C: component(c), Result: component(in.Type().Inst),
				Saturating: in.Word(3)&uint32(spv.CooperativeMatrixOperandsSaturatingAccumulationKHR) != 0,
			}
		default:
			continue
		}
		if !slices.Contains(p.Matrices, wanted) {
			p.Matrices = append(p.Matrices, wanted)
		}
	}
	return nil
}
