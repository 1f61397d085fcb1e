package disguise

import (
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// Choice disguises an integer as a selection that gives it either way, as in x == y ? y : x.
type Choice Site

func (t Choice) Check(s *transform.State) error { return Site(t).check(s, isInteger, nil) }
func (t Choice) Risk(s *transform.State) error  { return Site(t).risk(s) }

func (t Choice) Apply(s *transform.State) {
	// The lesser of x and the greater of x and y.
	absorb := func(less spv.Op) form {
		return func(c transform.Calc, x, y ir.ID, _ uint64) ir.ID {
			greater := c.Op(spv.OpSelect, c.Bools().Op(less, x, y), y, x)
			return c.Op(spv.OpSelect, c.Bools().Op(less, greater, x), greater, x)
		}
	}
	Site(t).apply(s,
		absorb(spv.OpSLessThan),
		absorb(spv.OpULessThanEqual),
		func(c transform.Calc, x, y ir.ID, _ uint64) ir.ID {
			return c.Op(spv.OpSelect, c.Bools().Op(spv.OpIEqual, x, y), y, x)
		},
		func(c transform.Calc, x, _ ir.ID, k uint64) ir.ID {
			return c.Op(spv.OpSelect, c.Bools().Op(spv.OpINotEqual, c.Const(k), x), x, c.Const(k))
		},
		func(c transform.Calc, x, y ir.ID, k uint64) ir.ID {
			return c.Op(spv.OpSelect, c.Bools().Op(spv.OpSGreaterThan, y, c.Const(k)), x, x)
		},
	)
}
