package semantics

import (
	"cmp"
	"math"

	"github.com/refract/refract/internal/bitvec"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// Outcomes is a set of the ways in which two numbers may compare.
type Outcomes uint8

// The outcomes.
const (
	Less Outcomes = 1 << iota
	Equal
	Greater
	Unordered // one of them is NaN
)

// A Comparison holds if its operands, read in an encoding, compare in one of the
// given ways. Integer equality counts as unsigned. The zero value is no comparison.
type Comparison struct {
	Encoding spv.Encoding
	Outcomes Outcomes
}

var comparisons = [...]struct {
	op spv.Op
	Comparison
}{
	{spv.OpIEqual, Comparison{spv.Unsigned, Equal}},
	{spv.OpINotEqual, Comparison{spv.Unsigned, Less | Greater}},
	{spv.OpUGreaterThan, Comparison{spv.Unsigned, Greater}},
	{spv.OpUGreaterThanEqual, Comparison{spv.Unsigned, Greater | Equal}},
	{spv.OpULessThan, Comparison{spv.Unsigned, Less}},
	{spv.OpULessThanEqual, Comparison{spv.Unsigned, Less | Equal}},
	{spv.OpSGreaterThan, Comparison{spv.Signed, Greater}},
	{spv.OpSGreaterThanEqual, Comparison{spv.Signed, Greater | Equal}},
	{spv.OpSLessThan, Comparison{spv.Signed, Less}},
	{spv.OpSLessThanEqual, Comparison{spv.Signed, Less | Equal}},
	{spv.OpFOrdEqual, Comparison{spv.Float, Equal}},
	{spv.OpFUnordEqual, Comparison{spv.Float, Equal | Unordered}},
	{spv.OpFOrdNotEqual, Comparison{spv.Float, Less | Greater}},
	{spv.OpFUnordNotEqual, Comparison{spv.Float, Less | Greater | Unordered}},
	{spv.OpFOrdLessThan, Comparison{spv.Float, Less}},
	{spv.OpFUnordLessThan, Comparison{spv.Float, Less | Unordered}},
	{spv.OpFOrdGreaterThan, Comparison{spv.Float, Greater}},
	{spv.OpFUnordGreaterThan, Comparison{spv.Float, Greater | Unordered}},
	{spv.OpFOrdLessThanEqual, Comparison{spv.Float, Less | Equal}},
	{spv.OpFUnordLessThanEqual, Comparison{spv.Float, Less | Equal | Unordered}},
	{spv.OpFOrdGreaterThanEqual, Comparison{spv.Float, Greater | Equal}},
	{spv.OpFUnordGreaterThanEqual, Comparison{spv.Float, Greater | Equal | Unordered}},
}

func comparisonTable() map[spv.Op]*Operation {
	table := map[spv.Op]*Operation{}
	for _, c := range &comparisons {
		row := &Operation{Traits: LaneWise, Comparison: c.Comparison}
		if !c.Orders() {
			row.Traits |= Commutes
		}
		if c.Encoding != spv.Float {
			row.Traits |= IgnoresSign
			row.value = c.formula
		}
		table[c.op] = row
	}
	return table
}

// formula defines a comparison of integers.
func (c Comparison) formula(x operands) term {
	less := bitvec.ULess
	if c.Encoding == spv.Signed {
		less = bitvec.SLess
	}
	switch c.Outcomes {
	case Less:
		return x.a.Apply(less, x.b)
	case Greater:
		return x.b.Apply(less, x.a)
	case Equal:
		return x.a.Equal(x.b)
	}
	return c.Opposite().formula(x).Not()
}

// Comparisons returns the opcodes that compare in an encoding.
func Comparisons(encoding spv.Encoding) (ops []spv.Op) {
	for _, c := range &comparisons {
		if c.Encoding == encoding {
			ops = append(ops, c.op)
		}
	}
	return ops
}

// Op returns the opcode of c, or zero if there is none.
func (c Comparison) Op() spv.Op {
	for _, other := range &comparisons {
		if other.Comparison == c {
			return other.op
		}
	}
	return 0
}

// Exists reports whether c is a comparison at all.
func (c Comparison) Exists() bool { return c.Encoding != 0 }

// Orders reports whether c tells the lesser operand from the greater.
func (c Comparison) Orders() bool { return c != c.Mirror() }

// Mirror returns the comparison that holds when the operands are exchanged.
func (c Comparison) Mirror() Comparison {
	if one := c.Outcomes & (Less | Greater); one == Less || one == Greater {
		c.Outcomes ^= Less | Greater
	}
	return c
}

// Opposite returns the comparison that holds exactly when c does not.
func (c Comparison) Opposite() Comparison {
	if c.Outcomes ^= Less | Equal | Greater; c.Encoding == spv.Float {
		c.Outcomes ^= Unordered
	}
	return c
}

// Outcome returns how two numbers of type n compare.
func Outcome(n spv.Number, a, b uint64) Outcomes {
	order := cmp.Compare(a, b)
	switch n.Encoding {
	case spv.Signed:
		order = cmp.Compare(bitvec.Signed(a, n.Width), bitvec.Signed(b, n.Width))
	case spv.Float:
		x, y := shaderio.FloatValue(a, n.Width), shaderio.FloatValue(b, n.Width)
		if math.IsNaN(x) || math.IsNaN(y) {
			return Unordered
		}
		order = cmp.Compare(x, y)
	}
	return [...]Outcomes{Less, Equal, Greater}[order+1]
}
