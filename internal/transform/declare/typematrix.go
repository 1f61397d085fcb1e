package declare

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// TypeMatrix declares a matrix of two to four columns.
type TypeMatrix struct {
	Fresh  ir.ID  `wire:"1,fresh_id"`
	Column ir.ID  `wire:"2,column_type_id"`
	Count  uint32 `wire:"3,column_count"`
}

func (t TypeMatrix) Check(s *transform.State) error {
	column := s.Type(t.Column)
	return cmp.Or(
		s.Fresh(t.Fresh),
		s.Shader(),
		transform.Require(column.IsVector() && column.Scalar().IsFloat(), "%v is not a float vector type", t.Column),
		twoToFour(t.Count),
		duplicate(s.FindType(spv.OpTypeMatrix, uint32(t.Column), t.Count)))
}

func (t TypeMatrix) Apply(s *transform.State) {
	s.Declare(ir.Raw(spv.OpTypeMatrix, 0, t.Fresh, uint32(t.Column), t.Count))
}
