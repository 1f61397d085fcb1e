package bitvec

import "slices"

// simplify returns the normal form of an operation on numbers.
func (p *Pool) simplify(op Op, width uint8, args []*Term) *Term {
	a, b := args[0], args[len(args)-1]
	switch {
	case a.Op == Constant && b.Op == Constant:
		return p.Const(primitive(op, a.Width, width)(a.Bits, b.Bits, 0, 0), width)
	case a.form&b.form&ofConstants != 0 && (a == b || a.Op == Constant || b.Op == Constant):
		return p.distribute(op, width, args)
	}
	if sign := SignBit(a.Width); a.span.Most < sign && (b.span.Most < sign || op == AShr) && unsignedForm(op) != op {
		return p.build(unsignedForm(op), width, args)
	}
	if commutes := slices.Contains([]Op{Mul, MulHigh, And, Or, Xor, Equal}, op); commutes && isAfter(a, b) {
		a, b, args = b, a, []*Term{b, a}
	}
	var t *Term
	switch op {
	case Add, Sub, Mul:
		t = p.arithmetic(op, a, b)
	case Shl, LShr, AShr:
		t = p.shift(op, a, b)
	case And, Or, Xor:
		t = p.bitwise(op, a, b)
	case UDiv, URem, SDiv, SRem:
		t = p.quotient(op, a, b)
	case Equal, ULess, SLess:
		t = p.comparison(op, a, b)
	case Resize, SignExtend:
		t = p.conversion(op, width, a)
	}
	if t == nil {
		t = p.node(op, width, args...)
	}
	return t
}

// isAfter orders the operands of a commutative operation, with a constant last.
func isAfter(a, b *Term) bool { return b.Op != Constant && (a.Op == Constant || a.id > b.id) }

// distribute applies an operation to each leaf of a diagram of constants.
func (p *Pool) distribute(op Op, width uint8, args []*Term) *Term {
	atom := firstAtom(args[0], args[1:]...)
	yes, no := slices.Clone(args), slices.Clone(args)
	for i, arg := range args {
		yes[i], no[i] = arg.given(atom)
	}
	return p.choose(atom, p.build(op, width, yes), p.build(op, width, no))
}

func (p *Pool) shift(op Op, a, count *Term) *Term {
	switch width := uint64(a.Width); {
	case count.Width != a.Width:
		limit := count.Const(width)
		return a.Apply(op, count.ULess(limit).Select(count, limit).Resize(a.Width))
	case count.Op != Constant:
		return nil
	case count.Bits == 0:
		return a
	case op == Shl:
		return a.Mul(a.Const(1 << count.Bits))
	case a.Op == op && a.Args[1].Op == Constant:
		return a.Args[0].Apply(op, a.Const(min(min(count.Bits, width)+min(a.Args[1].Bits, width), width)))
	}
	return nil
}

func (p *Pool) bitwise(op Op, a, b *Term) *Term {
	switch {
	case a == b && op == Xor:
		return a.Const(0)
	case a == b:
		return a
	case b.Op != Constant:
		return nil
	case op != And && b.Bits == 0, op == And && a.span.Cover()&^b.Bits == 0:
		return a
	case op == And && a.span.Cover()&b.Bits == 0:
		return a.Const(0)
	case op == Or && a.span.Cover()&^b.Bits == 0:
		return b
	case a.Op == op && a.Args[1].Op == Constant:
		return a.Args[0].Apply(op, a.Args[1].Apply(op, b))
	}
	return nil
}

func (p *Pool) quotient(op Op, a, b *Term) *Term {
	switch {
	case op == URem && a.span.Most < b.span.Least:
		return a
	case b.Op != Constant || b.Bits == 0 || b.Bits&(b.Bits-1) != 0:
		return nil
	case op == URem:
		return a.And(a.Const(b.Bits - 1))
	case op == UDiv:
		return a.LShr(a.Const(b.Bits - 1).Unary(Length))
	case b.Bits == 1 && op == SDiv:
		return a
	case b.Bits == 1:
		return a.Const(0)
	}
	return nil
}

func (p *Pool) comparison(op Op, a, b *Term) *Term {
	if op != Equal {
		if a == b {
			return p.False
		}
		return nil
	}
	x := sumOf(a)
	switch difference := x.plus(sumOf(b).times(Ones(64), a.Width), a.Width); {
	case len(difference.parts) == 0:
		return p.Const(bit(difference.constant == 0), 1)
	case b.Op == Constant && x.constant != 0:
		return a.Sub(a.Const(x.constant)).Is(b.Bits - x.constant)
	}
	return nil
}

func (p *Pool) conversion(op Op, width uint8, a *Term) *Term {
	if a.Op != Resize && a.Op != SignExtend {
		return nil
	}
	switch inner := a.Args[0]; {
	case width <= min(inner.Width, a.Width), inner.Width < a.Width && a.Op == Resize:
		return inner.Resize(width)
	case a.Op == SignExtend && (op == SignExtend || width < a.Width):
		return inner.SignExtend(width)
	}
	return nil
}
