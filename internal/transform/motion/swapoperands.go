package motion

import (
	"github.com/refract/refract/internal/semantics"
	"github.com/refract/refract/internal/transform"
)

// SwapOperands exchanges the operands of a commutative operation.
type SwapOperands struct {
	Operation transform.InstRef `wire:"1,instruction_descriptor"`
}

func (t SwapOperands) Check(s *transform.State) error {
	if !semantics.Core(s.Find(t.Operation).Op()).Is(semantics.Commutes) {
		return transform.Reason("there is no commutative operation at %v", t.Operation)
	}
	return nil
}

func (t SwapOperands) Apply(s *transform.State) {
	in := s.Find(t.Operation)
	a, b := in.Arg(0), in.Arg(1)
	in.SetArg(0, b)
	in.SetArg(1, a)
}
