package memory

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// Push stores a value in a new variable and loads it again, as a synonym.
type Push struct {
	Value       ir.ID             `wire:"1,value_id"`
	Synonym     ir.ID             `wire:"2,value_synonym_id"`
	Variable    ir.ID             `wire:"3,variable_id"`
	Initializer ir.ID             `wire:"4,initializer_id"`
	Storage     spv.StorageClass  `wire:"5,variable_storage_class"`
	Before      transform.InstRef `wire:"6,instruction_descriptor"`
}

func (t Push) variable(s *transform.State) transform.Variable {
	return s.VariableFor(t.Variable, t.Storage, s.Def(t.Value).TypeID(), t.Initializer)
}

func (t Push) Check(s *transform.State) error {
	at, err := s.Slot(t.Before)
	if err != nil {
		return err
	}
	return cmp.Or(
		transform.Require(at.Block().Reachable(), "%v is unreachable", at.Block().ID()),
		s.Available(at, t.Value),
		s.Fresh(t.Synonym, t.Variable),
		t.variable(s).Check(s, false))
}

func (t Push) Risk(s *transform.State) error { return t.variable(s).Risk(s) }

func (t Push) Apply(s *transform.State) {
	at := s.Find(t.Before)
	throughVariable(s, t.variable(s), at, t.Value)
	at.Before().Add(ir.Make(spv.OpLoad, s.Def(t.Value).TypeID(), t.Synonym, t.Variable))
	if s.CanHaveSynonym(t.Value) {
		s.Facts.Equate(t.Synonym, t.Value)
	}
}
