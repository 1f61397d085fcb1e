package declare

import (
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// ConstantScalar declares a number.
type ConstantScalar struct {
	Fresh      ir.ID    `wire:"1,fresh_id"`
	Type       ir.ID    `wire:"2,type_id"`
	Words      []uint32 `wire:"3,word"`
	Irrelevant bool     `wire:"4,is_irrelevant"`
}

func (t ConstantScalar) Check(s *transform.State) error {
	switch n := s.Type(t.Type).Number(); {
	case !s.CanCompute(n):
		return transform.Reason("%v is not a type that numbers can be declared of", t.Type)
	case len(t.Words) != n.Words() || !slices.Equal(t.Words, n.AppendLiteral(nil, n.Bits(t.Words))):
		return transform.Reason("%#x is not a literal of type %v", t.Words, t.Type)
	}
	return s.Fresh(t.Fresh)
}

func (t ConstantScalar) Apply(s *transform.State) {
	constant(s, ir.Raw(spv.OpConstant, t.Type, t.Fresh, t.Words...), t.Irrelevant)
}
