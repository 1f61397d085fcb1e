package bitvec

import (
	"errors"
	"math"
)

// Selections and booleans are kept as ordered decision diagrams. A node tests an
// atom, which is a boolean that is no selection, and the oldest atom comes first.
// So the shape of a program's branches and flags does not show in its terms.

// A form says what is known of a term's shape.
type form uint8

const (
	ordered     form = 1 << iota // it is a node of a diagram
	ofConstants                  // it is a constant, or a diagram whose leaves all are
)

// maxEffort limits the nodes that one selection may visit. A diagram can grow
// exponentially, so past this the selection is left as it is written.
const maxEffort = 300

// top returns the id of the first atom that t tests.
func (t *Term) top() int32 {
	switch {
	case t.form&ordered != 0:
		return t.Args[0].id
	case t.Width == 1 && t.Op != Constant:
		return t.id
	}
	return math.MaxInt32
}

// firstAtom returns the first atom that any of the terms tests, one of which must test some.
func firstAtom(first *Term, others ...*Term) *Term {
	for _, t := range others {
		if t.top() < first.top() {
			first = t
		}
	}
	if first.form&ordered != 0 {
		return first.Args[0]
	}
	return first
}

// given returns t where an atom holds, and where it does not. t must test no earlier atom.
func (t *Term) given(atom *Term) (yes, no *Term) {
	switch {
	case t == atom:
		return t.pool.True, t.pool.False
	case t.top() == atom.id:
		return t.Args[1], t.Args[2]
	}
	return t, t
}

func (p *Pool) decision(atom, yes, no *Term) *Term {
	switch {
	case yes == no:
		return yes
	case yes == p.True && no == p.False:
		return atom
	}
	t := p.node(Select, yes.Width, atom, yes, no)
	t.form = ordered | yes.form&no.form&ofConstants
	return t
}

func (p *Pool) logic(op Op, a, b *Term) *Term {
	switch op {
	case And:
		return p.choose(a, b, p.False)
	case Or:
		return p.choose(a, p.True, b)
	case Xor:
		return p.choose(a, p.choose(b, p.False, p.True), b)
	case Equal:
		return p.choose(a, b, p.choose(b, p.False, p.True))
	}
	panic(errors.New("arithmetic on booleans"))
}

func (p *Pool) choose(condition, yes, no *Term) *Term {
	p.effort = maxEffort
	t := p.merge(condition, yes, no)
	if t == nil {
		// It is not made by node, as a diagram may have the same parts.
		args := []*Term{condition, yes, no}
		t = p.add(Term{Op: Select, Width: yes.Width, Args: args, span: spanOf(Select, yes.Width, args)})
		p.choices[[3]int32{condition.id, yes.id, no.id}] = t
	}
	return t
}

// merge returns the diagram of a selection, or nil if that takes too much effort.
func (p *Pool) merge(condition, yes, no *Term) *Term {
	switch {
	case condition == p.True, yes == no:
		return yes
	case condition == p.False:
		return no
	case yes == p.True && no == p.False:
		return condition
	}
	k := [3]int32{condition.id, yes.id, no.id}
	if t := p.choices[k]; t != nil {
		return t
	}
	if p.effort--; p.effort < 0 {
		return nil
	}
	atom := firstAtom(condition, yes, no)
	c1, c0 := condition.given(atom)
	y1, y0 := yes.given(atom)
	n1, n0 := no.given(atom)
	high, low := p.merge(c1, y1, n1), p.merge(c0, y0, n0)
	if high == nil || low == nil {
		return nil
	}
	p.choices[k] = p.decision(atom, high, low)
	return p.choices[k]
}

// Where returns a term that equals t wherever the boolean care holds, without the
// cases that care rules out.
func (t *Term) Where(care *Term) *Term {
	p := t.pool
	if care.Op == Constant || t.top() == math.MaxInt32 {
		return t
	}
	k := [2]int32{t.id, care.id}
	if known := p.restricted[k]; known != nil {
		return known
	}
	atom := firstAtom(t, care)
	t1, t0 := t.given(atom)
	c1, c0 := care.given(atom)
	var result *Term
	switch {
	case c0 == p.False:
		result = t1.Where(c1)
	case c1 == p.False:
		result = t0.Where(c0)
	case t1 == t0:
		result = t.Where(c1.Or(c0))
	default:
		result = p.decision(atom, t1.Where(c1), t0.Where(c0))
	}
	p.restricted[k] = result
	return result
}
