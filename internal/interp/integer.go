package interp

import (
	"math/big"
	"math/bits"

	"github.com/refract/refract/internal/spv"
)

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
