package motion

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// SwapVariables exchanges the places of two variables of a function.
type SwapVariables struct {
	First  ir.ID `wire:"1,result_id1"`
	Second ir.ID `wire:"2,result_id2"`
}

func (t SwapVariables) Check(s *transform.State) error {
	a, errA := s.Local(t.First, spv.OpVariable)
	b, errB := s.Local(t.Second, spv.OpVariable)
	if err := cmp.Or(errA, errB); err != nil {
		return err
	}
	if a == b || a.Block() != b.Block() {
		return transform.Reason("%v and %v are not two variables of one function", t.First, t.Second)
	}
	if b.Precedes(a) {
		a, b = b, a
	}
	for use := range s.Uses(a.ID()) {
		if use.User.Block() == a.Block() && use.User.Precedes(b) {
			return transform.Reason("%v would be used before it is defined", a.ID())
		}
	}
	return nil
}

func (t SwapVariables) Apply(s *transform.State) { swap(s.Def(t.First), s.Def(t.Second)) }
