package declare

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// TypeBoolean declares the boolean type.
type TypeBoolean struct {
	Fresh ir.ID `wire:"1,fresh_id"`
}

func (t TypeBoolean) Check(s *transform.State) error {
	return cmp.Or(s.Fresh(t.Fresh), duplicate(s.BoolType()))
}

func (t TypeBoolean) Apply(s *transform.State) { s.Declare(ir.Make(spv.OpTypeBool, 0, t.Fresh)) }
