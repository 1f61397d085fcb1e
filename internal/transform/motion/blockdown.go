package motion

import (
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// BlockDown swaps a block with the next one in the layout.
type BlockDown struct {
	Block ir.ID `wire:"1,block_id"`
}

func (t BlockDown) Check(s *transform.State) error {
	b, err := s.BlockOf(t.Block)
	if err != nil {
		return err
	}
	next := b.NextBlock()
	if b == b.Function().Entry() || !next.Exists() || !b.Reachable() || b.Dominates(next) {
		return transform.Reason("%v must stay where it is", t.Block)
	}
	if !next.Reachable() { // dominance says nothing of what it uses
		for in := range next.Children() {
			for _, id := range in.IDArgs() {
				if def := s.Def(id); def.IsValue() && def.Block() == b && in.Op() != spv.OpPhi {
					return transform.Reason("%v would be used before it is defined", id)
				}
			}
		}
	}
	return nil
}

func (t BlockDown) Apply(s *transform.State) {
	b := s.Block(t.Block)
	b.NextBlock().After().Take(b.Inst)
}
