package declare

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// TypeFunction declares a function type.
type TypeFunction struct {
	Fresh  ir.ID   `wire:"1,fresh_id"`
	Result ir.ID   `wire:"2,return_type_id"`
	Params []ir.ID `wire:"3,argument_type_id"`
}

func (t TypeFunction) signature() []ir.ID { return append([]ir.ID{t.Result}, t.Params...) }

func (t TypeFunction) Check(s *transform.State) error {
	for i, id := range t.signature() {
		if part := s.Type(id); !part.Exists() || part.Op() == spv.OpTypeFunction || i > 0 && part.IsVoid() {
			return transform.Reason("%v cannot be part of a signature", id)
		}
	}
	return cmp.Or(
		s.Fresh(t.Fresh),
		transform.Require(len(t.Params) <= transform.MaxParams, "%v would have too many parameters", t.Fresh),
		duplicate(s.FindType(spv.OpTypeFunction, ir.Words(t.signature()...)...)))
}

func (t TypeFunction) Apply(s *transform.State) {
	s.Declare(ir.Make(spv.OpTypeFunction, 0, t.Fresh, t.signature()...))
}
