package rewrite

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// Invert computes a comparison as the negation of its opposite:
//
//	%x = OpFOrdLessThan %a %b  =>  %n = OpFUnordGreaterThanEqual %a %b
//	                               %x = OpLogicalNot %n
type Invert struct {
	Comparison ir.ID `wire:"1,operator_id"`
	Fresh      ir.ID `wire:"2,fresh_id"`
}

var opposites = [...][2]spv.Op{
	{spv.OpIEqual, spv.OpINotEqual},
	{spv.OpULessThan, spv.OpUGreaterThanEqual},
	{spv.OpULessThanEqual, spv.OpUGreaterThan},
	{spv.OpSLessThan, spv.OpSGreaterThanEqual},
	{spv.OpSLessThanEqual, spv.OpSGreaterThan},
	{spv.OpFOrdEqual, spv.OpFUnordNotEqual},
	{spv.OpFOrdNotEqual, spv.OpFUnordEqual},
	{spv.OpFOrdLessThan, spv.OpFUnordGreaterThanEqual},
	{spv.OpFOrdLessThanEqual, spv.OpFUnordGreaterThan},
	{spv.OpFOrdGreaterThan, spv.OpFUnordLessThanEqual},
	{spv.OpFOrdGreaterThanEqual, spv.OpFUnordLessThan},
}

// Opposite returns the comparison that is true exactly when op is false, or zero.
func Opposite(op spv.Op) spv.Op {
	for _, pair := range &opposites {
		if op == pair[0] || op == pair[1] {
			return pair[0] + pair[1] - op
		}
	}
	return 0
}

func (t Invert) Check(s *transform.State) error {
	return cmp.Or(transform.Require(Opposite(s.Def(t.Comparison).Op()) != 0, "%v is not a comparison", t.Comparison), s.Fresh(t.Fresh))
}

func (t Invert) Risk(s *transform.State) error { return s.Undecorated(s.Def(t.Comparison)) }

func (t Invert) Apply(s *transform.State) {
	in := s.Def(t.Comparison)
	in.Rewrite(ir.Make(Opposite(in.Op()), in.TypeID(), t.Fresh, in.Arg(0), in.Arg(1)))
	in.After().Add(ir.Make(spv.OpLogicalNot, in.TypeID(), t.Comparison, t.Fresh))
}
