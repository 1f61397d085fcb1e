package disguise

import (
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/transform"
)

// Masks disguises an integer with bitwise operations, as in (x & y) | (x & ~y).
type Masks Site

func (t Masks) Check(s *transform.State) error { return Site(t).check(s, isInteger, nil) }
func (t Masks) Risk(s *transform.State) error  { return Site(t).risk(s) }

func (t Masks) Apply(s *transform.State) {
	Site(t).apply(s,
		func(c transform.Calc, x, y ir.ID, _ uint64) ir.ID { return c.Op(xor, c.Op(xor, x, y), y) },
		func(c transform.Calc, x, y ir.ID, _ uint64) ir.ID {
			return c.Op(or, c.Op(and, x, y), c.Op(and, x, c.Op(not, y)))
		},
		func(c transform.Calc, x, y ir.ID, _ uint64) ir.ID {
			return c.Op(xor, c.Op(or, x, y), c.Op(and, y, c.Op(not, x)))
		},
		func(c transform.Calc, x, y ir.ID, _ uint64) ir.ID { return c.Op(and, x, c.Op(or, y, x)) },
		func(c transform.Calc, x, _ ir.ID, _ uint64) ir.ID { return c.Op(not, c.Op(not, x)) },
		func(c transform.Calc, x, _ ir.ID, k uint64) ir.ID {
			return c.Op(and, c.Op(or, x, c.Const(k)), c.Op(or, c.Const(^k), x))
		},
		func(c transform.Calc, x, _ ir.ID, k uint64) ir.ID {
			return c.Op(add, c.Op(and, x, c.Const(k)), c.Op(and, c.Const(^k), x))
		},
		func(c transform.Calc, x, _ ir.ID, k uint64) ir.ID {
			return c.Op(not, c.Op(xor, c.Const(^k), c.Op(xor, x, c.Const(k))))
		},
	)
}
