package bitvec

import (
	"math/rand/v2"
	"testing"
)

// A twin is one expression as it is written, and as a pool simplifies it.
type twin struct{ written, pooled *Term }

type expressions struct {
	*rand.Rand
	pool *Pool
	made map[uint8][]twin // by width
}

var widths = []uint8{8, 8, 32, 64}

func (e *expressions) bits(width uint8) uint64 {
	return [...]uint64{0, 1, 2, 7, Ones(64), SignBit(width), 1 << e.IntN(int(width)),
		e.Uint64()}[e.IntN(8)] & Ones(width)
}

// any returns an expression that shares parts with earlier ones.
func (e *expressions) any(width uint8, depth int) twin {
	if made := e.made[width]; len(made) > 0 && (depth == 0 || e.IntN(5) == 0) {
		return made[e.IntN(len(made))]
	}
	depth = max(depth-1, 0)
	other := widths[e.IntN(len(widths))]
	operand := func(width uint8) twin {
		if bits := e.bits(width); e.IntN(3) == 0 {
			return twin{NewOperand(0, width).Const(bits), e.pool.Const(bits, width)}
		}
		return e.any(width, depth)
	}
	var t twin
	switch op := Add + Op(e.IntN(int(Reverse-Add)+1)); {
	case op == Select || e.IntN(6) == 0:
		c, a, b := e.any(1, depth), operand(width), operand(width)
		t = twin{c.written.Select(a.written, b.written), c.pooled.Select(a.pooled, b.pooled)}
	case width == 1:
		if op = [...]Op{And, Or, Xor, Equal, ULess, SLess}[e.IntN(6)]; op <= Xor {
			other = 1
		}
		a, b := operand(other), operand(other)
		t = twin{a.written.Apply(op, b.written), a.pooled.Apply(op, b.pooled)}
	case op >= Count:
		a := operand(width)
		t = twin{a.written.Unary(op), a.pooled.Unary(op)}
	case op == SignExtend:
		a := operand(other)
		t = twin{a.written.SignExtend(width), a.pooled.SignExtend(width)}
	case op >= Equal:
		a := operand(other)
		t = twin{a.written.Resize(width), a.pooled.Resize(width)}
	default:
		if op < Shl || op > AShr {
			other = width
		}
		a, b := operand(width), operand(other)
		t = twin{a.written.Apply(op, b.written), a.pooled.Apply(op, b.pooled)}
	}
	e.made[width] = append(e.made[width], t)
	return t
}

// evaluate takes variable "a" as operand 0, and so on. It checks each term's span.
func evaluate(t *testing.T, x *Term, operands [4]uint64, known map[*Term]uint64) uint64 {
	value, found := known[x]
	switch {
	case found:
		return value
	case x.Op == Constant:
		value = x.Bits
	case x.Op == Operand:
		value = operands[x.Bits]
	case x.Op == Call:
		value = operands[x.Name[0]-'a']
	default:
		var args [3]uint64
		for i, arg := range x.Args {
			args[i] = evaluate(t, arg, operands, known)
		}
		value = primitive(x.Op, x.Args[0].Width, x.Width)(args[0], args[1], args[2], 0)
	}
	if x.pool != nil && (value < x.span.Least || value > x.span.Most) {
		t.Fatalf("%#x is outside the span %x of an operation %d", value, x.span, x.Op)
	}
	known[x] = value
	return value
}

func TestSimplificationKeepsValues(t *testing.T) {
	for seed := range uint64(3000) {
		e := &expressions{rand.New(rand.NewPCG(seed, 0)), NewPool(), map[uint8][]twin{}}
		for i, width := range widths {
			e.made[width] = append(e.made[width], twin{NewOperand(i, width), e.pool.Call(string(rune('a'+i)), width)})
		}
		a, b := e.made[8][0], e.made[8][1]
		e.made[1] = []twin{{a.written.ULess(b.written), a.pooled.ULess(b.pooled)}}
		x, care := e.any(widths[e.IntN(len(widths))], 5), e.any(1, 3)
		restricted := x.pooled.Where(care.pooled)
		for range 16 {
			operands, known := [4]uint64{e.bits(8), e.bits(8), e.bits(32), e.bits(64)}, map[*Term]uint64{}
			for _, made := range e.made {
				for _, y := range made {
					if want, got := evaluate(t, y.written, operands, known),
						evaluate(t, y.pooled, operands, known); got != want {
						t.Fatalf("seed %d: operation %d gives %#x, and %#x once simplified", seed, y.written.Op, want,
							got)
					}
				}
			}
			if known[care.written] != 0 &&
				evaluate(t, restricted, operands, known) != evaluate(t, x.written, operands, known) {
				t.Fatalf("seed %d: it changes where care holds", seed)
			}
		}
	}
}

func TestEqualProgramsMakeOneTerm(t *testing.T) {
	p := NewPool()
	x, y, c, d := p.Call("x", 32), p.Call("y", 32), p.Call("c", 1), p.Call("d", 1)
	k := x.Const
	for name, pair := range map[string][2]*Term{
		"sums":       {x.Add(k(3)).Mul(k(4)).Sub(y), k(12).Sub(y).Add(x.Shl(k(2)))},
		"products":   {x.Neg().Mul(y.Neg()), y.Mul(x)},
		"selections": {c.Select(d.Select(x, y), y), d.And(c).Not().Select(y, x)},
		"flags":      {c.Select(k(1), k(2)).Is(2), c.Not()},
		"bounds":     {x.And(k(7)).Apply(SLess, k(8)), p.True},
		"paths":      {c.Select(x, y).Where(c.And(d)), x},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s: two terms", name)
		}
	}
}
