package bitvec

import "math/bits"

// A Range holds the unsigned values from Least to Most.
type Range struct{ Least, Most uint64 }

// Full returns the range of all values of a width.
func Full(width uint8) Range { return Range{0, Ones(width)} }

// Range returns bounds on the formula t, given those on its operands.
func (t *Term) Range(operands []Range) Range {
	switch t.Op {
	case Constant:
		return Range{t.Bits, t.Bits}
	case Operand:
		return operands[t.Bits]
	}
	var args [3]Range
	for i, arg := range t.Args {
		args[i] = arg.Range(operands)
	}
	return bound(t.Op, t.Args[0].Width, t.Width, args)
}

// Cover returns the least value of the form 2ⁿ-1 that is not below any of r.
func (r Range) Cover() uint64 { return Ones(uint8(bits.Len64(r.Most))) }

// bound returns bounds on what [primitive] gives for arguments within their ranges.
func bound(op Op, from, to uint8, args [3]Range) Range {
	a, b, c, full := args[0], args[1], args[2], Full(to)
	if sign := SignBit(from); a.Most < sign && (b.Most < sign || op == AShr) {
		op = unsignedForm(op)
	}
	switch op {
	case Add:
		if a.Most <= full.Most-b.Most {
			return Range{a.Least + b.Least, a.Most + b.Most}
		}
	case Sub:
		if a.Least >= b.Most {
			return Range{a.Least - b.Most, a.Most - b.Least}
		}
	case Mul:
		if high, low := bits.Mul64(a.Most, b.Most); high == 0 && low <= full.Most {
			return Range{a.Least * b.Least, low}
		}
	case UDiv:
		if b.Least > 0 {
			return Range{a.Least / b.Most, a.Most / b.Least}
		}
	case URem:
		if b.Least > 0 {
			return Range{0, min(a.Most, b.Most-1)}
		}
	case Shl:
		if b.Most < uint64(to) && a.Most <= full.Most>>b.Most {
			return Range{a.Least << b.Least, a.Most << b.Most}
		}
	case LShr:
		return Range{a.Least >> b.Most, a.Most >> b.Least}
	case And:
		return Range{0, min(a.Most, b.Most)}
	case Or:
		return Range{max(a.Least, b.Least), a.Cover() | b.Cover()}
	case Xor:
		if to == 1 && a.Least == a.Most && b.Least == b.Most {
			return Range{a.Least ^ b.Least, a.Least ^ b.Least}
		}
		return Range{0, a.Cover() | b.Cover()}
	case Equal:
		return Range{bit(a == b && a.Least == a.Most), bit(a.Least <= b.Most && b.Least <= a.Most)}
	case ULess:
		return Range{bit(a.Most < b.Least), bit(a.Least < b.Most)}
	case Select:
		return Range{min(b.Least, c.Least), max(b.Most, c.Most)}
	case Resize:
		if a.Most <= full.Most {
			return a
		}
	case Count, Length:
		return Range{0, uint64(bits.Len64(a.Most))}
	}
	return full
}

// unsignedForm returns the operation that does what op does, if no argument is negative.
func unsignedForm(op Op) Op {
	switch op {
	case SRem:
		return URem
	case AShr:
		return LShr
	case SLess:
		return ULess
	case SignExtend:
		return Resize
	case SDiv:
		return UDiv
	}
	return op
}
