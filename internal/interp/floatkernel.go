package interp

import (
	"math"

	"github.com/refract/refract/internal/spv"
)

func (f *format) unary(fn func(x float) float) kernel {
	return binary(func(a, _ Value) Value { return f.pack(fn(f.open(a))) })
}

func (f *format) binary(fn func(x, y float) float) kernel {
	return binary(func(a, b Value) Value { return f.pack(fn(f.open(a), f.open(b))) })
}

func (f *format) ternary(fn func(x, y, z float) float) kernel {
	return kernel{nary: func(x []Value) Value { return f.pack(fn(f.open(x[0]), f.open(x[1]), f.open(x[2]))) }}
}

// relation returns the comparison that holds for the given outcomes.
func (f *format) relation(less, equal, more, unordered bool) kernel {
	return binary(func(a, b Value) Value {
		x, y := f.open(a), f.open(b)
		holds := less && x.v < y.v || equal && x.v == y.v || more && x.v > y.v || unordered && (math.IsNaN(x.v) || math.IsNaN(y.v))
		return boolean(holds, ordering(x, y))
	})
}

func (f *format) remainder(whole func(float64) float64) kernel {
	return f.binary(func(x, y float) float {
		return f.within(y.v != 0, f.sub(x, f.mul(y, f.stepwise(f.div(x, y), whole))))
	})
}

func floatKernel(op spv.Op, s signature) kernel {
	if s.operand.Encoding != spv.Float {
		return kernel{}
	}
	switch f := s.operandFormat(); op {
	case spv.OpFAdd:
		return f.swept(op, func(a, b Value) Value { return f.pack(f.add(f.open(a), f.open(b))) })
	case spv.OpFSub:
		return f.swept(op, func(a, b Value) Value { return f.pack(f.sub(f.open(a), f.open(b))) })
	case spv.OpFMul, spv.OpVectorTimesScalar, spv.OpMatrixTimesScalar:
		return f.swept(op, func(a, b Value) Value { return f.pack(f.mul(f.open(a), f.open(b))) })
	case spv.OpFDiv:
		return f.binary(f.div)
	case spv.OpFNegate:
		return f.unary(float.negated)
	case spv.OpFRem:
		return f.remainder(math.Trunc)
	case spv.OpFMod:
		return f.remainder(math.Floor)
	case spv.OpFOrdEqual, spv.OpFUnordEqual:
		return f.relation(false, true, false, op == spv.OpFUnordEqual)
	case spv.OpFOrdNotEqual, spv.OpFUnordNotEqual:
		return f.relation(true, false, true, op == spv.OpFUnordNotEqual)
	case spv.OpFOrdLessThan, spv.OpFUnordLessThan:
		return f.relation(true, false, false, op == spv.OpFUnordLessThan)
	case spv.OpFOrdLessThanEqual, spv.OpFUnordLessThanEqual:
		return f.relation(true, true, false, op == spv.OpFUnordLessThanEqual)
	case spv.OpFOrdGreaterThan, spv.OpFUnordGreaterThan:
		return f.relation(false, false, true, op == spv.OpFUnordGreaterThan)
	case spv.OpFOrdGreaterThanEqual, spv.OpFUnordGreaterThanEqual:
		return f.relation(false, true, true, op == spv.OpFUnordGreaterThanEqual)
	case spv.OpIsNan, spv.OpIsInf:
		return binary(func(a, _ Value) Value {
			x := f.open(a)
			return boolean(op == spv.OpIsNan && math.IsNaN(x.v) || op == spv.OpIsInf && math.IsInf(x.v, 0), x.loss())
		})
	}
	return kernel{}
}
