package aggregate

import (
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/lower"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/transform/facts"
)

// SplitChain moves the first indices of an access chain to a new one, which
// becomes its base. It undoes [MergeChains].
type SplitChain struct {
	Chain   ir.ID           `wire:"1,access_chain_id"`
	Indices uint32          `wire:"2,num_indices"`
	Fresh   transform.Range `wire:"3,fresh_ids"`
}

func (t SplitChain) Check(s *transform.State) error {
	if err := lower.CanSplit(s.Def(t.Chain), int(t.Indices)); err != nil {
		return transform.Reason("%v cannot be split: %v", t.Chain, err)
	}
	return t.Fresh.Check(s)
}

func (t SplitChain) Apply(s *transform.State) {
	base := lower.Split(t.Fresh.Builder(s), s.Def(t.Chain), int(t.Indices))
	s.Facts.Inherit(base, s.Def(base).Arg(0), facts.IrrelevantPointee)
}
