package aggregate

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/lower"
	"github.com/refract/refract/internal/transform"
)

// MergeChains joins an access chain to the one that is its base:
//
//	%a = OpAccessChain %pa %v %i      %a = OpAccessChain %pa %v %i
//	%b = OpAccessChain %pb %a %j  =>  %b = OpAccessChain %pb %v %i %j
type MergeChains struct {
	Chain ir.ID           `wire:"1,access_chain_id"`
	Fresh transform.Range `wire:"2,fresh_ids"` // for the sum of an index and an Element
}

func (t MergeChains) Check(s *transform.State) error {
	if err := lower.CanMerge(s.Def(t.Chain)); err != nil {
		return transform.Reason("%v cannot be merged: %v", t.Chain, err)
	}
	return t.Fresh.Check(s)
}

func (t MergeChains) Risk(s *transform.State) error {
	chain := s.Def(t.Chain)
	return cmp.Or(relevantIndices(s, chain), relevantIndices(s, chain.ArgDef(0)))
}

func (t MergeChains) Apply(s *transform.State) { lower.Merge(t.Fresh.Builder(s), s.Def(t.Chain)) }
