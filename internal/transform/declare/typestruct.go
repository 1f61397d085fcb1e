package declare

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// TypeStruct declares a struct.
type TypeStruct struct {
	Fresh   ir.ID   `wire:"1,fresh_id"`
	Members []ir.ID `wire:"3,member_type_id"`
}

func (t TypeStruct) Check(s *transform.State) error {
	return cmp.Or(
		s.Fresh(t.Fresh),
		transform.Require(len(t.Members) <= transform.MaxMembers, "%v would have too many members", t.Fresh),
		transform.All(t.Members, func(member ir.ID) error { return part(s, member) }))
}

func (t TypeStruct) Risk(s *transform.State) error { return plain(s, t.Members...) }

func (t TypeStruct) Apply(s *transform.State) {
	s.Declare(ir.Make(spv.OpTypeStruct, 0, t.Fresh, t.Members...))
}
