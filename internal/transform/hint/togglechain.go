package hint

import (
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// ToggleChain turns OpAccessChain into OpInBoundsAccessChain, or back.
type ToggleChain struct {
	Chain transform.InstRef `wire:"1,instruction_descriptor"`
}

func (t ToggleChain) Check(s *transform.State) error {
	if !s.Find(t.Chain).IsPlainChain() {
		return transform.Reason("there is no access chain at %v", t.Chain)
	}
	return nil
}

func (t ToggleChain) Risk(s *transform.State) error {
	chain := s.Find(t.Chain)
	safe := chain.Op() == spv.OpInBoundsAccessChain || s.Facts.InDeadBlock(chain) || s.InBounds(chain)
	return transform.Require(safe, "%v may be out of bounds", chain.ID())
}

func (t ToggleChain) Apply(s *transform.State) {
	chain := s.Find(t.Chain)
	toggled := chain.Copy()
	if toggled.Op = spv.OpAccessChain; chain.Op() == spv.OpAccessChain {
		toggled.Op = spv.OpInBoundsAccessChain
	}
	chain.Rewrite(toggled)
}
