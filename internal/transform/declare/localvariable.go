package declare

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// LocalVariable declares an initialised variable in a function.
type LocalVariable struct {
	Fresh       ir.ID `wire:"1,fresh_id"`
	Type        ir.ID `wire:"2,type_id"`
	Function    ir.ID `wire:"3,function_id"`
	Initializer ir.ID `wire:"4,initializer_id"`
	Irrelevant  bool  `wire:"5,value_is_irrelevant"`
}

func (t LocalVariable) variable(s *transform.State) transform.Variable {
	return transform.Variable{ID: t.Fresh, Type: s.Type(t.Type), Initializer: t.Initializer}
}

func (t LocalVariable) Check(s *transform.State) error {
	return cmp.Or(
		s.Fresh(t.Fresh),
		t.variable(s).Check(s, false),
		transform.Require(s.Type(t.Type).Storage() == spv.StorageClassFunction, "%v is not a Function pointer", t.Type),
		transform.Require(s.Function(t.Function).Entry().Exists(), "%v is not a function with a body", t.Function))
}

func (t LocalVariable) Risk(s *transform.State) error { return t.variable(s).Risk(s) }

func (t LocalVariable) Apply(s *transform.State) {
	v := t.variable(s)
	v.Add(s, s.Function(t.Function))
	if t.Irrelevant {
		v.MarkIrrelevant(s)
	}
}
