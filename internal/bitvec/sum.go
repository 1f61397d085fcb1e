package bitvec

import "slices"

// A sum is the normal form of additions, subtractions and products with constants.
type sum struct {
	parts    []multiple // in the order of their terms' ids
	constant uint64
}

type multiple struct {
	term   *Term
	factor uint64
}

// maxParts keeps a long chain of additions from costing the square of its length.
const maxParts = 12

// sumOf takes apart a term that [Pool.sum] has made. Any other is a sum of itself.
func sumOf(t *Term) (s sum) {
	rest := t
	for last := false; !last; {
		part := rest
		if last = rest.Op != Add; !last {
			rest, part = rest.Args[0], rest.Args[1]
		}
		switch {
		case len(s.parts) > maxParts:
			return sum{parts: []multiple{{t, 1}}}
		case part.Op == Constant:
			s.constant += part.Bits
		case part.Op == Mul && part.Args[1].Op == Constant:
			s.parts = append(s.parts, multiple{part.Args[0], part.Args[1].Bits})
		default:
			s.parts = append(s.parts, multiple{part, 1})
		}
	}
	slices.Reverse(s.parts)
	return s
}

func (s sum) times(factor uint64, width uint8) sum {
	product := sum{constant: s.constant * factor & Ones(width)}
	for _, m := range s.parts {
		if m.factor = m.factor * factor & Ones(width); m.factor != 0 {
			product.parts = append(product.parts, m)
		}
	}
	return product
}

func (s sum) plus(other sum, width uint8) sum {
	all := slices.Concat(s.parts, other.parts)
	slices.SortFunc(all, func(a, b multiple) int { return int(a.term.id - b.term.id) })
	total := sum{constant: s.constant + other.constant}
	for _, m := range all {
		if n := len(total.parts); n > 0 && total.parts[n-1].term == m.term {
			total.parts[n-1].factor += m.factor
		} else {
			total.parts = append(total.parts, m)
		}
	}
	return total.times(1, width) // which drops the parts that have cancelled
}

func (p *Pool) sum(s sum, width uint8) (t *Term) {
	add := func(part *Term) {
		if t != nil {
			part = p.node(Add, width, t, part)
		}
		t = part
	}
	for _, m := range s.parts {
		if m.factor == 1 {
			add(m.term)
		} else {
			add(p.node(Mul, width, m.term, p.Const(m.factor, width)))
		}
	}
	if t == nil || s.constant != 0 {
		add(p.Const(s.constant, width))
	}
	return t
}

// arithmetic simplifies a sum, a difference, or a product whose constant is b if it has one.
func (p *Pool) arithmetic(op Op, a, b *Term) *Term {
	x, y, width := sumOf(a), sumOf(b), a.Width
	switch {
	case op == Add:
		return p.sum(x.plus(y, width), width)
	case op == Sub:
		return p.sum(x.plus(y.times(Ones(64), width), width), width)
	case b.Op == Constant:
		return p.sum(x.times(b.Bits, width), width)
	}
	for i, s := range [...]sum{x, y} { // (c × u) × v = c × (u × v)
		if m := s.parts; len(m) == 1 && s.constant == 0 && m[0].factor != 1 {
			return m[0].term.Mul([...]*Term{b, a}[i]).Mul(a.Const(m[0].factor))
		}
	}
	return nil
}
