package flow

import (
	"cmp"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/transform"
)

// A deadEdge is a branch that is never taken, added beside a plain one.
type deadEdge struct {
	from, to ir.Block
	value    bool    // of the condition
	values   []ir.ID // one for each phi of to
}

func (e deadEdge) exists() bool { return e.from.Terminator().Arg(0) == e.to.ID() }

func (e deadEdge) check(s *transform.State) error {
	if !e.to.Reachable() {
		return transform.Reason("%v is unreachable", e.to.ID())
	}
	if err := constantFor(s, transform.Relevant, e.value); err != nil {
		return err
	}
	if e.exists() {
		return cmp.Or(
			transform.Require(len(e.values) == 0, "the phis of %v have their values already", e.to.ID()),
			distinctTargets(s, e.to.ID(), e.to.ID()))
	}
	values := e.values
	for phi := range e.to.Phis() {
		if len(values) == 0 {
			return transform.Reason("there is no value for phi %v", phi.ID())
		}
		if err := s.Typed(e.from.Terminator(), values[0], phi.TypeID()); err != nil {
			return err
		}
		values = values[1:]
	}
	survives := ir.SurvivesEdges(nil, []ir.Edge{{From: e.from, To: e.to}})
	return transform.Require(survives, "a new edge to %v would pass by a definition", e.to.ID())
}

func (e deadEdge) add(s *transform.State) {
	if !e.exists() {
		for i, phi := range slices.Collect(e.to.Phis()) {
			phi.AppendArgs(e.values[i], e.from.ID())
		}
	}
	branch := e.from.Terminator()
	branch.Rewrite(transform.BranchIf(s.Bool(transform.Relevant, e.value), e.value, branch.Arg(0), e.to.ID()))
}

// InnermostLoop returns b if it is a loop header, and otherwise the loop around it.
func InnermostLoop(b ir.Block) ir.Block {
	if b.IsLoopHeader() {
		return b
	}
	return b.Loop()
}
