package operand

import (
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/transform/facts"
)

// DeadEdge replaces what a phi takes from a block that never runs.
type DeadEdge struct {
	Phi  ir.ID `wire:"1,opphi_id"`
	Pred ir.ID `wire:"2,pred_label_id"`
	By   ir.ID `wire:"3,replacement_id"`
}

func (t DeadEdge) Check(s *transform.State) error {
	phi, err := s.Local(t.Phi, spv.OpPhi)
	if err != nil {
		return err
	}
	if phi.Incoming(t.Pred) < 0 || !s.Facts.Has(t.Pred, facts.Dead) {
		return transform.Reason("%v is not a dead predecessor", t.Pred)
	}
	return s.Typed(s.Block(t.Pred).Terminator(), t.By, phi.TypeID())
}

func (t DeadEdge) Risk(s *transform.State) error {
	return transform.Require(s.TypeOf(t.By).IsPlain(), "where %v comes from may matter", t.Phi)
}

func (t DeadEdge) Apply(s *transform.State) {
	phi := s.Def(t.Phi)
	phi.SetArg(phi.Incoming(t.Pred), t.By)
}
