package declare

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// TypeVector declares a vector of two to four scalars.
type TypeVector struct {
	Fresh     ir.ID  `wire:"1,fresh_id"`
	Component ir.ID  `wire:"2,component_type_id"`
	Count     uint32 `wire:"3,component_count"`
}

func (t TypeVector) Check(s *transform.State) error {
	return cmp.Or(
		s.Fresh(t.Fresh),
		transform.Require(s.Type(t.Component).IsScalar(), "%v is not a scalar type", t.Component),
		twoToFour(t.Count),
		duplicate(s.FindType(spv.OpTypeVector, uint32(t.Component), t.Count)))
}

func (t TypeVector) Apply(s *transform.State) {
	s.Declare(ir.Raw(spv.OpTypeVector, 0, t.Fresh, uint32(t.Component), t.Count))
}

func twoToFour(count uint32) error {
	if count < 2 || count > 4 {
		return transform.Reason("it cannot have %d parts", count)
	}
	return nil
}
