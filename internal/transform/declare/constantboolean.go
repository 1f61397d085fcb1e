package declare

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// ConstantBoolean declares true or false.
type ConstantBoolean struct {
	Fresh      ir.ID `wire:"1,fresh_id"`
	Value      bool  `wire:"2,is_true"`
	Irrelevant bool  `wire:"3,is_irrelevant"`
}

func (t ConstantBoolean) Check(s *transform.State) error {
	return cmp.Or(s.Fresh(t.Fresh), transform.Exists(s.BoolType().ID(), "boolean type"))
}

func (t ConstantBoolean) Apply(s *transform.State) {
	op := spv.OpConstantFalse
	if t.Value {
		op = spv.OpConstantTrue
	}
	constant(s, ir.Make(op, s.BoolType().ID(), t.Fresh), t.Irrelevant)
}
