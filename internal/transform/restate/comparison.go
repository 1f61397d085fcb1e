package restate

import (
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// The grammar numbers each run of orderings alike: the integers' as >, >=, <, <=,
// each unsigned and then signed, and the floats' as <, >, <=, >=, each ordered and then not.

func ordersIntegers(in ir.Inst) bool {
	return spv.OpUGreaterThan <= in.Op() && in.Op() <= spv.OpSLessThanEqual
}

// Mirror turns a < b into b > a, and likewise for the other orderings.
type Mirror Site

func (t Mirror) Check(s *transform.State) error {
	return Site(t).check(s, func(in ir.Inst) bool {
		return ordersIntegers(in) || spv.OpFOrdLessThan <= in.Op() && in.Op() <= spv.OpFUnordGreaterThanEqual
	})
}

func (t Mirror) Apply(s *transform.State) {
	Site(t).rewrite(s, func(_ transform.Calc, in ir.Inst) (spv.Op, []ir.ID) {
		op := spv.OpFOrdLessThan + (in.Op() - spv.OpFOrdLessThan ^ 2)
		if ordersIntegers(in) {
			op = spv.OpUGreaterThan + (in.Op() - spv.OpUGreaterThan ^ 4)
		}
		return op, []ir.ID{in.Arg(1), in.Arg(0)}
	})
}

// FlipSign orders two integers as the other signedness does, after flipping their top bits.
type FlipSign Site

func (t FlipSign) Check(s *transform.State) error { return Site(t).check(s, ordersIntegers) }
func (t FlipSign) Risk(s *transform.State) error  { return Site(t).risk(s) }

func (t FlipSign) Apply(s *transform.State) {
	Site(t).rewrite(s, func(c transform.Calc, in ir.Inst) (spv.Op, []ir.ID) {
		c.Type = in.ArgDef(0).Type()
		top := c.Const(1 << (c.Width() - 1))
		return spv.OpUGreaterThan + (in.Op() - spv.OpUGreaterThan ^ 1), []ir.ID{c.Op(spv.OpBitwiseXor, in.Arg(0), top), c.Op(spv.OpIAdd, in.Arg(1), top)}
	})
}
