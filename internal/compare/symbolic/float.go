package symbolic

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/refract/refract/internal/bitvec"
	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/semantics"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// A floatOperation is a lane-wise operation that takes or gives floats.
type floatOperation struct {
	*machine
	row             *semantics.Operation
	result, operand spv.Number
	mode            semantics.FloatMode
}

func numberOf(t ir.Type) spv.Number {
	for t.Elem(0).Exists() {
		t = t.Elem(0)
	}
	return t.Number()
}

func (m *machine) floatOperation(in ir.Inst, row *semantics.Operation, first int) floatOperation {
	f := floatOperation{machine: m, row: row, result: numberOf(in.Type()), operand: numberOf(in.ArgDef(first).Type())}
	if max(f.result.Encoding, f.operand.Encoding) > spv.Float {
		m.unsupported("floats that are not IEEE 754")
	}
	if f.mode = m.controls.For(in, f.operand.Width); f.result.Encoding == spv.Float {
		f.mode = m.controls.For(in, f.result.Width)
	}
	m.Notes[Floats] = true
	return f
}

// as returns another operation on the same types.
func (f floatOperation) as(op spv.Op) floatOperation {
	f.row = semantics.Core(op)
	return f
}

func (f floatOperation) apply(x []scalar) scalar {
	args, undefined := bitsOf(x), f.anyUndefined(x...)
	if bits := f.onBits(args); bits != nil {
		return scalar{bits, undefined}
	}
	op, glsl := f.row.Opcode()
	if op == spv.OpFSub {
		return f.as(spv.OpFAdd).apply([]scalar{x[0], f.as(spv.OpFNegate).apply(x[1:])})
	}
	if glsl == spv.GLSLFma && !f.mode.AsWritten {
		return f.as(spv.OpFAdd).apply([]scalar{f.as(spv.OpFMul).apply(x[:2]), x[2]})
	}
	if f.row.Is(semantics.Commutes) && args[1].Op != bitvec.Constant &&
		(args[0].Op == bitvec.Constant || args[0].ID() > args[1].ID()) {
		slices.Reverse(args)
	}
	if bits := f.folded(args); bits != nil {
		return scalar{bits, undefined}
	}
	return f.machine.apply(floatName(op, glsl, f.mode), max(f.result.Width, 1), args, undefined,
		f.row.Is(semantics.Partial))
}

func magnitude(x term) term { return x.And(x.Const(bitvec.SignBit(x.Width) - 1)) }

func infinity(x term) term { return x.Const(shaderio.FloatBits(math.Inf(1), x.Width)) }

func isNaN(x term) term { return infinity(x).ULess(magnitude(x)) }

// rank returns a signed integer that is ordered as the float x is. Both zeros have one rank.
func rank(x term) term {
	sign := x.Apply(bitvec.AShr, x.Const(uint64(x.Width)-1))
	return magnitude(x).Xor(sign).Sub(sign)
}

// onBits returns the result of an operation that never rounds, or nil for any other.
func (f floatOperation) onBits(args []term) term {
	a, b := args[0], args[len(args)-1]
	if c := f.row.Comparison; c.Exists() {
		if c.Outcomes&semantics.Unordered != 0 {
			return f.as(c.Opposite().Op()).onBits(args).Not()
		}
		if c.Encoding = spv.Signed; !c.Orders() {
			c.Encoding = spv.Unsigned
		}
		holds := semantics.Core(c.Op()).Meaning(semantics.Rules{}, 1, rank(a), rank(b)).Value
		return holds.And(isNaN(a).Or(isNaN(b)).Not())
	}
	switch op, glsl := f.row.Opcode(); {
	case op == spv.OpFNegate:
		return a.Xor(a.Const(bitvec.SignBit(a.Width)))
	case op == spv.OpIsNan:
		return isNaN(a)
	case op == spv.OpIsInf:
		return magnitude(a).Equal(infinity(a))
	case glsl == spv.GLSLFAbs:
		return magnitude(a)
	}
	return nil
}

// An identity is an operation such as x * 1, whose constant operand decides the result.
type identity struct {
	op          spv.Op
	x, constant term
}

// folded returns what compilers make of an operation with constant operands, or nil.
func (f floatOperation) folded(args []term) term {
	if f.mode != (semantics.FloatMode{AsWritten: f.mode.AsWritten}) {
		return nil
	}
	if !slices.ContainsFunc(args, func(t term) bool { return t.Op != bitvec.Constant }) {
		constants := make([]uint64, len(args))
		for i, t := range args {
			constants[i] = t.Bits
		}
		if _, glsl := f.row.Opcode(); glsl == spv.GLSLLdexp && args[1].Width != 32 {
			return nil
		}
		if bits, ok := interp.Follow(f.row, f.result, f.operand, constants...); ok {
			return f.pool.Const(bits, max(f.result.Width, 1))
		}
		return nil
	}
	a, b := args[0], args[len(args)-1]
	op, _ := f.row.Opcode()
	if len(args) != 2 || b.Op != bitvec.Constant || op == spv.OpExtInst {
		return nil
	}
	var result term
	switch v := shaderio.FloatValue(b.Bits, b.Width); {
	case op == spv.OpFAdd && v == 0, (op == spv.OpFMul || op == spv.OpFDiv) && v == 1:
		result = a
	case op == spv.OpFMul && v == 0:
		result = a.Const(0)
	default:
		return nil
	}
	// The identity may flush a denormal, lose the sign of a zero or hide a NaN. The
	// first module may be taken at any result that it allows, but the second may not.
	used := identity{op, a, b}
	if f.First != nil && !f.First.identities[used] {
		return nil
	}
	f.Notes[FloatRewrites], f.identities[used] = true, true
	return result
}

// matrixProduct multiplies column-major matrices or vectors, in the order that the interpreter follows.
func (m *machine) matrixProduct(in ir.Inst, args [][]scalar) []scalar {
	f, left, n := m.floatOperation(in, nil, 0), in.ArgDef(0).Type(), len(m.widths(in.Type()))
	multiply, add := f.as(spv.OpFMul), f.as(spv.OpFAdd)
	rows, inner := 1, left.Len()
	switch in.Op() {
	case spv.OpVectorTimesScalar, spv.OpMatrixTimesScalar:
		return lanes(n, args, multiply.apply)
	case spv.OpMatrixTimesVector, spv.OpMatrixTimesMatrix:
		rows = left.Elem(0).Len()
	case spv.OpOuterProduct:
		rows, inner = left.Len(), 1
	}
	value := make([]scalar, n)
	for i := range value {
		for k := range inner {
			product := multiply.apply([]scalar{args[0][k*rows+i%rows], args[1][i/rows*inner+k]})
			if k > 0 {
				product = add.apply([]scalar{value[i], product})
			}
			value[i] = product
		}
	}
	return value
}

// DefineFloats gives a [bitvec.Script] the IEEE meaning, to nearest, of sums, products
// and conversions of integers. Unless all is set, it keeps to those that may not be rearranged.
func DefineFloats(all bool) func(call *bitvec.Term) string {
	return func(call *bitvec.Term) string {
		toFloat := map[uint8]string{16: "(_ to_fp 5 11)", 32: "(_ to_fp 8 24)", 64: "(_ to_fp 11 53)"}[call.Width]
		for op, body := range map[spv.Op]string{
			spv.OpFAdd: "fp.add RNE (TO x0) (TO x1)", spv.OpFMul: "fp.mul RNE (TO x0) (TO x1)",
			spv.OpConvertSToF: "TO RNE x0",
		} {
			if call.Name == floatName(op, 0, semantics.FloatMode{AsWritten: true}) ||
				all && call.Name == floatName(op, 0, semantics.FloatMode{}) {
				return "(fp.to_ieee_bv (" + strings.ReplaceAll(body, "TO", toFloat) + "))"
			}
		}
		return ""
	}
}

func floatName(op spv.Op, glsl spv.GLSL, mode semantics.FloatMode) string {
	return fmt.Sprint(op, uint32(glsl), mode)
}
