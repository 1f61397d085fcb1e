package mutate

import (
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/transform/flow"
	"github.com/refract/refract/internal/transform/reshape"
)

// smallLoop returns the header of a loop that is worth copying, and its code with the phis that follow it.
func (m *mutator) smallLoop() (header ir.Block, code []ir.Inst) {
	header = m.find(spv.OpLoopMerge).Block()
	for b := header; b.Exists() && b != header.Merge(); b = b.NextBlock() {
		if code = slices.AppendSeq(code, b.Children()); len(code) > 2*maxCopied {
			return m.Block(0), nil
		}
	}
	if header.Exists() { // each gets another before it
		code = slices.AppendSeq(code, header.Merge().Phis())
	}
	return header, code
}

// idsToCopy is enough to copy code, and to give its results phis.
func (m *mutator) idsToCopy(code []ir.Inst) transform.Range {
	return m.freshRange(3*len(code) + spareIDs)
}

func peelLoop(m *mutator) {
	header, code := m.smallLoop()
	m.try(reshape.Peel{Header: header.ID(), Trips: oneOf[uint32](m, 1, 1, 2, 3), Fresh: m.idsToCopy(code)})
}

func rotateLoop(m *mutator) {
	header, code := m.smallLoop()
	if branch := header.Terminator(); branch.Op() == spv.OpBranch { // glslang gives the test a block of its own
		m.try(flow.Merge{Block: branch.Arg(0)})
	}
	m.try(reshape.Rotate{Header: header.ID(), Fresh: m.idsToCopy(code)})
}

func unswitchLoop(m *mutator) {
	header, code := m.smallLoop()
	if !header.Exists() {
		return
	}
	invariant := func(in ir.Inst) bool {
		condition := in.ArgDef(0)
		return in.Is(spv.OpBranchConditional, spv.OpSelect) && condition.Type().IsBool() && !condition.IsFixedConstant() &&
			condition.AvailableBefore(header.First())
	}
	var condition ir.ID
	if i := slices.IndexFunc(code, invariant); i >= 0 {
		condition = code[i].Arg(0)
	} else {
		condition = m.definedOf(header.Idom().Tail(), m.boolType(), transform.Relevant)
	}
	m.try(reshape.Unswitch{Header: header.ID(), Condition: condition, Fresh: m.idsToCopy(code)})
}
