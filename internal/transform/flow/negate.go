package flow

import (
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// Negate branches on the opposite condition, with the targets exchanged.
type Negate struct {
	Branch transform.InstRef `wire:"1,instruction_descriptor"`
	Fresh  ir.ID             `wire:"2,fresh_id"`
}

func (t Negate) Check(s *transform.State) error {
	if s.Find(t.Branch).Op() != spv.OpBranchConditional {
		return transform.Reason("there is no conditional branch at %v", t.Branch)
	}
	return s.Fresh(t.Fresh)
}

func (t Negate) Apply(s *transform.State) {
	branch := s.Find(t.Branch)
	branch.Block().Tail().Before().Add(ir.Make(spv.OpLogicalNot, branch.ArgDef(0).TypeID(), t.Fresh, branch.Arg(0)))
	negated := branch.Copy()
	negated.Args[0] = uint32(t.Fresh)
	slices.Reverse(negated.Args[1:3])
	slices.Reverse(negated.Args[3:]) // the weights
	branch.Rewrite(negated)
}
