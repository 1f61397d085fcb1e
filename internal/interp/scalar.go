package interp

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// A kernel is an operation on scalars. It has one of binary and nary, or neither
// if there is no such operation.
type kernel struct {
	binary func(a, b Value) Value // a unary operation ignores b
	nary   func(x []Value) Value
	sweep  sweep // if set, it does what binary does, for many lanes
	// trap, if set, names the undefined behaviour that the operands cause, or returns "".
	trap func(a, b Value) string
}

func (k kernel) exists() bool { return k.binary != nil || k.nary != nil }

// apply returns the result for the operands x.
func (k kernel) apply(x []Value) Value {
	if k.nary != nil {
		return k.nary(x)
	}
	return k.binary(x[0], x[min(1, len(x)-1)])
}

func (k kernel) traps(x []Value) bool { return k.trap != nil && k.trap(x[0], x[1]) != "" }

// A signature is what picks a kernel besides the opcode. Booleans have the zero Number.
type signature struct {
	result, operand spv.Number // operand is the type of the first
	second          spv.Number
	relaxed         bool
	fault           note // what an undefined result is given
}

func (s signature) resultFormat() *format  { return formatOf(s.result.Width, s.relaxed, s.fault) }
func (s signature) operandFormat() *format { return formatOf(s.operand.Width, s.relaxed, s.fault) }

// Fold returns the result of a scalar instruction whose first operand has the
// given type. Booleans have the zero Number, and bits are zero-extended. ok is
// false unless every implementation must give exactly these bits.
func Fold(op spv.Op, result, operand spv.Number, args ...uint64) (bits uint64, ok bool) {
	s := signature{result: result, operand: operand, second: operand, fault: undefined}
	return fold(coreKernel(op, s), s, args)
}

// FoldGLSL is [Fold] for the scalar instructions of GLSL.std.450.
func FoldGLSL(op spv.GLSL, result, operand spv.Number, args ...uint64) (bits uint64, ok bool) {
	s := signature{result: result, operand: operand, second: uint32Number, fault: undefined}
	return fold(glslKernel(op, s), s, args)
}

func fold(k kernel, s signature, args []uint64) (uint64, bool) {
	var x [4]Value
	for i, bits := range args[:min(len(args), len(x))] {
		x[i].bits = bits
	}
	if !k.exists() || k.traps(x[:]) {
		return 0, false
	}
	v := k.apply(x[:])
	if s.result.Encoding == spv.Float {
		v = s.resultFormat().asBits(v)
	}
	return v.bits, v.Exact()
}

func coreKernel(op spv.Op, s signature) kernel {
	for _, family := range [...]func(spv.Op, signature) kernel{arithmetic, division, bitwise, comparison, floatKernel, conversion} {
		if k := family(op, s); k.exists() {
			return k
		}
	}
	return kernel{}
}

func binary(fn func(a, b Value) Value) kernel { return kernel{binary: fn} }

// join returns an integer that was computed from a and b.
func join(bits uint64, a, b Value) Value { return Value{bits: bits, note: max(a.note, b.note)} }

func arithmetic(op spv.Op, s signature) kernel {
	mask := ones(s.result.Width)
	switch op {
	case spv.OpIAdd:
		return binary(func(a, b Value) Value { return join((a.bits+b.bits)&mask, a, b) })
	case spv.OpISub:
		return binary(func(a, b Value) Value { return join((a.bits-b.bits)&mask, a, b) })
	case spv.OpIMul:
		return binary(func(a, b Value) Value { return join(a.bits*b.bits&mask, a, b) })
	case spv.OpSNegate:
		return binary(func(a, _ Value) Value { return join(-a.bits&mask, a, a) })
	case spv.OpSelect:
		return kernel{nary: choose}
	}
	return kernel{}
}

// choose passes on only the chosen side.
func choose(x []Value) Value {
	condition, chosen := x[0], x[2]
	if condition.bits != 0 {
		chosen = x[1]
	}
	if condition.note == unknown && x[1] == x[2] {
		return chosen
	}
	return chosen.tainted(condition.note)
}

// wrapTrap enforces NoSignedWrap or NoUnsignedWrap.
func wrapTrap(op spv.Op, width uint8, isSigned bool) func(a, b Value) string {
	widen := func(bits uint64) *big.Int {
		if isSigned {
			return big.NewInt(signed(bits, width))
		}
		return new(big.Int).SetUint64(bits)
	}
	wrapping := coreKernel(op, signature{result: spv.Number{Encoding: spv.Unsigned, Width: width}}).binary
	return func(a, b Value) string {
		x, y := widen(a.bits), widen(b.bits)
		switch op {
		case spv.OpIAdd:
			x.Add(x, y)
		case spv.OpISub:
			x.Sub(x, y)
		case spv.OpIMul:
			x.Mul(x, y)
		case spv.OpSNegate:
			x.Neg(x)
		case spv.OpShiftLeftLogical:
			x.Lsh(x, uint(min(b.bits, 64)))
		default:
			return ""
		}
		if x.Cmp(widen(wrapping(a, b).bits)) != 0 {
			return "overflows in an instruction that is decorated not to wrap"
		}
		return ""
	}
}

func division(op spv.Op, s signature) kernel {
	width, mask := s.result.Width, ones(s.result.Width)
	isSigned := op != spv.OpUDiv && op != spv.OpUMod
	var fn func(a, b Value) Value
	switch op {
	case spv.OpUDiv:
		fn = func(a, b Value) Value { return join(a.bits/b.bits, a, b) }
	case spv.OpUMod:
		fn = func(a, b Value) Value { return join(a.bits%b.bits, a, b) }
	case spv.OpSDiv:
		fn = func(a, b Value) Value { return join(uint64(signed(a.bits, width)/signed(b.bits, width))&mask, a, b) }
	case spv.OpSRem, spv.OpSMod: // they differ only where Vulkan leaves both undefined
		fn = func(a, b Value) Value {
			if (a.bits|b.bits)>>(width-1) != 0 {
				a.note = max(a.note, s.fault)
			}
			return join(a.bits%b.bits, a, b)
		}
	default:
		return kernel{}
	}
	return kernel{binary: fn, trap: func(a, b Value) string {
		switch {
		case !b.Defined():
			return "divides by an undefined value"
		case b.bits == 0:
			return "divides by zero"
		case isSigned && b.bits == mask && (a.bits == mask>>1+1 || !a.Defined()):
			return "divides the least integer by -1"
		}
		return ""
	}}
}

// absorbing returns the result of an and or an or. An operand that is exactly
// the absorbing element hides the other's uncertainty, though a value that
// touched an undefined one is never compared.
func absorbing(bits, absorber uint64, a, b Value) Value {
	v := join(bits, a, b)
	if v.note != exact && (a == Value{bits: absorber} || b == Value{bits: absorber}) {
		if v.note == unknown {
			return Value{bits: bits}
		}
		v.note = unknown
	}
	return v
}

func bitwise(op spv.Op, s signature) kernel {
	width := max(s.result.Width, 1)
	mask := ones(width)
	shifted := func(bits uint64, a, count Value) Value {
		if count.bits >= uint64(width) {
			a.note = max(a.note, s.fault)
		}
		return join(bits&mask, a, count)
	}
	field := func(bits uint64, x []Value, offset, count uint64) Value {
		v := Value{bits: bits & mask, note: worst(x)}
		if offset > uint64(width) || count > uint64(width)-offset {
			return v.tainted(s.fault)
		}
		return v
	}
	switch op {
	case spv.OpBitwiseAnd, spv.OpLogicalAnd:
		return binary(func(a, b Value) Value { return absorbing(a.bits&b.bits, 0, a, b) })
	case spv.OpBitwiseOr, spv.OpLogicalOr:
		return binary(func(a, b Value) Value { return absorbing(a.bits|b.bits, mask, a, b) })
	case spv.OpBitwiseXor:
		return binary(func(a, b Value) Value { return join(a.bits^b.bits, a, b) })
	case spv.OpNot, spv.OpLogicalNot:
		return binary(func(a, _ Value) Value { return join(a.bits^mask, a, a) })
	case spv.OpShiftLeftLogical:
		return binary(func(a, b Value) Value { return shifted(a.bits<<b.bits, a, b) })
	case spv.OpShiftRightLogical:
		return binary(func(a, b Value) Value { return shifted(a.bits>>b.bits, a, b) })
	case spv.OpShiftRightArithmetic:
		return binary(func(a, b Value) Value { return shifted(uint64(signed(a.bits, width)>>b.bits), a, b) })
	case spv.OpBitCount:
		return binary(func(a, _ Value) Value { return join(uint64(bits.OnesCount64(a.bits)), a, a) })
	case spv.OpBitReverse:
		return binary(func(a, _ Value) Value { return join(bits.Reverse64(a.bits)>>(64-width), a, a) })
	case spv.OpBitFieldInsert:
		return kernel{nary: func(x []Value) Value {
			offset, count := x[2].bits, x[3].bits
			hole := (uint64(1)<<count - 1) << offset
			return field(x[0].bits&^hole|x[1].bits<<offset&hole, x, offset, count)
		}}
	case spv.OpBitFieldUExtract, spv.OpBitFieldSExtract:
		return kernel{nary: func(x []Value) Value {
			offset, count := x[1].bits, x[2].bits
			part := x[0].bits >> offset & (1<<count - 1)
			if op == spv.OpBitFieldSExtract {
				part = uint64(signed(part, uint8(count)))
			}
			return field(part, x, offset, count)
		}}
	}
	return kernel{}
}

func comparison(op spv.Op, s signature) kernel {
	var flip uint64 // turns signed order into unsigned order
	switch op {
	case spv.OpSLessThan, spv.OpSLessThanEqual, spv.OpSGreaterThan, spv.OpSGreaterThanEqual:
		flip = 1 << (s.operand.Width - 1)
	}
	switch op {
	case spv.OpIEqual, spv.OpLogicalEqual, spv.OpPtrEqual:
		return binary(func(a, b Value) Value { return boolean(a.bits == b.bits, max(a.note, b.note)) })
	case spv.OpINotEqual, spv.OpLogicalNotEqual, spv.OpPtrNotEqual:
		return binary(func(a, b Value) Value { return boolean(a.bits != b.bits, max(a.note, b.note)) })
	case spv.OpULessThan, spv.OpSLessThan:
		return binary(func(a, b Value) Value { return boolean(a.bits^flip < b.bits^flip, max(a.note, b.note)) })
	case spv.OpULessThanEqual, spv.OpSLessThanEqual:
		return binary(func(a, b Value) Value { return boolean(a.bits^flip <= b.bits^flip, max(a.note, b.note)) })
	case spv.OpUGreaterThan, spv.OpSGreaterThan:
		return binary(func(a, b Value) Value { return boolean(a.bits^flip > b.bits^flip, max(a.note, b.note)) })
	case spv.OpUGreaterThanEqual, spv.OpSGreaterThanEqual:
		return binary(func(a, b Value) Value { return boolean(a.bits^flip >= b.bits^flip, max(a.note, b.note)) })
	}
	return kernel{}
}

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

// truncate converts x to an integer.
func truncate(x float, width uint8, isSigned bool, fault note) Value {
	v, err := spread(x, math.Trunc)
	least, end := 0.0, math.Ldexp(1, int(width))
	if isSigned {
		least, end = -end/2, end/2
	}
	if !(least <= v && v < end) {
		return Value{note: max(x.note, fault)}
	}
	result := Value{bits: uint64(math.Abs(v)), note: x.loss()}
	if v < 0 {
		result.bits = -result.bits & ones(width)
	}
	if err != 0 {
		return result.tainted(unknown)
	}
	return result
}

func conversion(op spv.Op, s signature) kernel {
	from, to := s.operand.Width, s.result.Width
	switch op {
	case spv.OpUConvert:
		return binary(func(a, _ Value) Value { return join(a.bits&ones(to), a, a) })
	case spv.OpSConvert:
		return binary(func(a, _ Value) Value { return join(uint64(signed(a.bits, from))&ones(to), a, a) })
	case spv.OpConvertFToS, spv.OpConvertFToU:
		f := s.operandFormat()
		return binary(func(a, _ Value) Value { return truncate(f.open(a), to, op == spv.OpConvertFToS, s.fault) })
	case spv.OpConvertSToF, spv.OpConvertUToF:
		f := s.resultFormat()
		zero, short := f.pack(f.constant(0)), min(uint64(1)<<f.digits, 1<<(from-1))
		return binary(func(a, _ Value) Value {
			if a.bits == 0 {
				return zero.tainted(a.note)
			} else if a.bits < short { // the usual case
				return Value{bits: shaderio.FloatBits(float64(int64(a.bits)), to)}.tainted(a.note)
			}
			negative := op == spv.OpConvertSToF && signed(a.bits, from) < 0
			if negative {
				a.bits = -a.bits & ones(from)
			}
			x := f.constant(float64(a.bits))
			if a.bits>>53 != 0 { // float64 may have rounded it to something short
				x.note = bounded
			}
			if x = f.convert(x); negative {
				x = x.negated()
			}
			return f.pack(x).tainted(a.note)
		})
	case spv.OpFConvert:
		f, g := s.operandFormat(), s.resultFormat()
		return binary(func(a, _ Value) Value { return g.pack(g.convert(f.open(a))) })
	case spv.OpQuantizeToF16:
		f := s.operandFormat()
		return f.unary(formatOf(16, false, s.fault).convert)
	case spv.OpBitcast:
		if s.operand.Encoding == spv.Float && s.result.Encoding != spv.Float {
			f := s.operandFormat()
			return binary(func(a, _ Value) Value { return f.asBits(a) })
		}
		return binary(func(a, _ Value) Value { return a })
	}
	return kernel{}
}
