package bitvec

import (
	"encoding/binary"
	"slices"
)

// A Pool makes terms in a normal form, and each only once. Two programs that
// compute the same thing in much the same way then come to the very same term, and
// no solver need be asked.
type Pool struct {
	False, True *Term

	terms      map[key]*Term // by their own parts, and by the parts of what simplifies to them
	calls      map[string]*Term
	size       int32
	choices    map[[3]int32]*Term
	restricted map[[2]int32]*Term
	effort     int // what the running choice may still spend
}

type key struct {
	op    Op
	width uint8
	args  [3]int32
	bits  uint64
}

// NewPool returns an empty pool.
func NewPool() *Pool {
	p := &Pool{
		terms: map[key]*Term{}, calls: map[string]*Term{},
		choices: map[[3]int32]*Term{}, restricted: map[[2]int32]*Term{},
	}
	p.False, p.True = p.Const(0, 1), p.Const(1, 1)
	return p
}

// Size tells how much memory p takes, in entries of some tens of bytes.
func (p *Pool) Size() int { return len(p.terms) + len(p.calls) + len(p.choices) + len(p.restricted) }

// ID returns a number that only t has in its pool, and that is greater than its arguments'.
func (t *Term) ID() int { return int(t.id) }

// Span returns bounds on a term of a pool.
func (t *Term) Span() Range { return t.span }

func (p *Pool) add(t Term) *Term {
	p.size++
	t.pool, t.id = p, p.size
	return &t
}

// Const returns the constant that has the low bits of a value.
func (p *Pool) Const(bits uint64, width uint8) *Term {
	k := key{op: Constant, width: width, bits: bits & Ones(width)}
	t := p.terms[k]
	if t == nil {
		t = p.add(Term{Op: Constant, Width: width, Bits: k.bits, span: Range{k.bits, k.bits}, form: ofConstants})
		p.terms[k] = t
	}
	return t
}

// Call applies the function of the given name, which always takes and gives the same widths.
func (p *Pool) Call(name string, width uint8, args ...*Term) *Term {
	k := append([]byte(name), 0, width)
	for _, arg := range args {
		k = binary.LittleEndian.AppendUint32(k, uint32(arg.id))
	}
	t := p.calls[string(k)]
	if t == nil {
		t = p.add(Term{Op: Call, Width: width, Name: name, Args: slices.Clone(args), span: Full(width)})
		p.calls[string(k)] = t
	}
	return t
}

// Variable returns a variable that is at most the given value, which must be the same for one name.
func (p *Pool) Variable(name string, width uint8, most uint64) *Term {
	if most == 0 {
		return p.Const(0, width)
	}
	t := p.Call(name, width)
	t.span.Most = most
	return t
}

func keyOf(op Op, width uint8, args []*Term) key {
	k := key{op: op, width: width}
	for i, arg := range args {
		k.args[i] = arg.id
	}
	return k
}

func spanOf(op Op, width uint8, args []*Term) Range {
	var spans [3]Range
	for i, arg := range args {
		spans[i] = arg.span
	}
	return bound(op, args[0].Width, width, spans)
}

// node returns a term that has exactly the given parts.
func (p *Pool) node(op Op, width uint8, args ...*Term) *Term {
	k := keyOf(op, width, args)
	k.bits = 1 // which sets it apart from a term that is yet to be simplified
	t := p.terms[k]
	if t == nil {
		t = p.add(Term{Op: op, Width: width, Args: args, span: spanOf(op, width, args)})
		p.terms[k] = t
	}
	return t
}

func (p *Pool) build(op Op, width uint8, args []*Term) *Term {
	switch {
	case op == Select:
		return p.choose(args[0], args[1], args[2])
	case len(args) == 2 && args[0].Width == 1:
		return p.logic(op, args[0], args[1])
	case op == Resize && args[0].Width == 1:
		return p.choose(args[0], p.Const(1, width), p.Const(0, width))
	}
	k := keyOf(op, width, args)
	if t := p.terms[k]; t != nil {
		return t
	}
	span := spanOf(op, width, args)
	t := p.Const(span.Least, width)
	if span.Least != span.Most {
		t = p.simplify(op, width, args)
		// The normal form may hide what bounded the term as it was written.
		t.span = Range{max(t.span.Least, span.Least), min(t.span.Most, span.Most)}
	}
	p.terms[k] = t
	return t
}
