package bitvec

import "math/bits"

// A Func computes a formula from the zero-extended bits of its operands.
type Func func(a, b, c, d uint64) uint64

func bit(holds bool) uint64 {
	if holds {
		return 1
	}
	return 0
}

// primitive returns what op does to arguments of the width from, with a result of the width to.
func primitive(op Op, from, to uint8) Func {
	mask := Ones(to)
	switch op {
	case Add:
		return func(a, b, _, _ uint64) uint64 { return (a + b) & mask }
	case Sub:
		return func(a, b, _, _ uint64) uint64 { return (a - b) & mask }
	case Mul:
		return func(a, b, _, _ uint64) uint64 { return a * b & mask }
	case MulHigh:
		return func(a, b, _, _ uint64) uint64 {
			high, low := bits.Mul64(a, b)
			return high<<(64-to) | low>>to
		}
	case UDiv, URem, SDiv, SRem:
		return division(op, to)
	case Shl:
		return func(a, b, _, _ uint64) uint64 { return a << b & mask }
	case LShr:
		return func(a, b, _, _ uint64) uint64 { return a >> b }
	case AShr:
		return func(a, b, _, _ uint64) uint64 { return uint64(Signed(a, from)>>b) & mask }
	case And:
		return func(a, b, _, _ uint64) uint64 { return a & b }
	case Or:
		return func(a, b, _, _ uint64) uint64 { return a | b }
	case Xor:
		return func(a, b, _, _ uint64) uint64 { return a ^ b }
	case Equal:
		return func(a, b, _, _ uint64) uint64 { return bit(a == b) }
	case ULess:
		return func(a, b, _, _ uint64) uint64 { return bit(a < b) }
	case SLess:
		sign := SignBit(from)
		return func(a, b, _, _ uint64) uint64 { return bit(a^sign < b^sign) }
	case Select:
		return func(a, b, c, _ uint64) uint64 { return c ^ (b^c)&-a }
	case Resize:
		return func(a, _, _, _ uint64) uint64 { return a & mask }
	case SignExtend:
		return func(a, _, _, _ uint64) uint64 { return uint64(Signed(a, from)) & mask }
	case Count:
		return func(a, _, _, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) }
	case Length:
		return func(a, _, _, _ uint64) uint64 { return uint64(bits.Len64(a)) }
	case Reverse:
		return func(a, _, _, _ uint64) uint64 { return bits.Reverse64(a) >> (64 - to) }
	}
	panic("bitvec: a leaf has no primitive")
}

func division(op Op, width uint8) Func {
	mask := Ones(width)
	return func(a, b, _, _ uint64) uint64 {
		switch x, y := Signed(a, width), Signed(b, width); {
		case b == 0 && (op == URem || op == SRem):
			return a
		case b == 0 && op == SDiv && x < 0:
			return 1
		case b == 0:
			return mask
		case op == UDiv:
			return a / b
		case op == URem:
			return a % b
		case op == SDiv:
			return uint64(x/y) & mask
		default:
			return uint64(x%y) & mask
		}
	}
}

// Compile returns a function that computes the formula t.
func (t *Term) Compile() Func {
	if value := t.Bits; t.Op == Constant {
		return func(_, _, _, _ uint64) uint64 { return value }
	} else if t.Op == Operand {
		return func(a, b, c, d uint64) uint64 { return [...]uint64{a, b, c, d}[value&3] }
	}
	fn, inOrder := primitive(t.Op, t.Args[0].Width, t.Width), true
	var args [3]Func
	for i, arg := range t.Args {
		args[i], inOrder = arg.Compile(), inOrder && arg.Op == Operand && arg.Bits == uint64(i)
	}
	x, y, z := args[0], args[1], args[2]
	switch last := t.Args[len(t.Args)-1]; {
	case inOrder: // most formulas are one primitive, which then costs one call
		return fn
	case z != nil:
		return func(a, b, c, d uint64) uint64 { return fn(x(a, b, c, d), y(a, b, c, d), z(a, b, c, d), 0) }
	case y == nil || last.Op == Constant:
		return func(a, b, c, d uint64) uint64 { return fn(x(a, b, c, d), last.Bits, 0, 0) }
	}
	return func(a, b, c, d uint64) uint64 { return fn(x(a, b, c, d), y(a, b, c, d), 0, 0) }
}
