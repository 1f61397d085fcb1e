package mutate

import (
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/semantics"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/transform/motion"
)

func moveBlock(m *mutator) {
	for t := (motion.BlockDown{Block: m.block().ID()}); m.try(t) && m.coin(); {
	}
}

func swapFunctions(m *mutator) {
	m.try(motion.SwapFunctions{First: m.function().ID(), Second: m.function().ID()})
}

func swapVariables(m *mutator) {
	v := m.find(spv.OpVariable)
	m.try(motion.SwapVariables{First: v.ID(), Second: v.Block().First().ID()})
}

func permutePhi(m *mutator) {
	if phi := m.find(spv.OpPhi); phi.NumArgs() > 2 {
		m.try(motion.PermutePhi{Phi: phi.ID(), Order: m.permutation(phi.NumArgs() / 2)})
	}
}

func swapOperands(m *mutator) {
	in := m.draw(m.code, func(in ir.Inst) bool { return semantics.Core(in.Op()).Is(semantics.Commutes) })
	m.try(motion.SwapOperands{Operation: transform.RefTo(in)})
}

func moveInstruction(m *mutator) {
	for in := m.slot(); m.try(motion.InstructionDown{Moved: transform.RefTo(in)}) && m.chance(60); {
	}
}

func propagateUp(m *mutator) {
	b := m.block()
	m.try(motion.PropagateUp{Block: b.ID(), Copies: m.freshFor(transform.IDs(b.DistinctPreds()))})
}

func propagateDown(m *mutator) {
	b := m.block()
	succs := transform.IDs(slices.Collect(b.Succs()))
	slices.Sort(succs)
	m.try(motion.PropagateDown{Block: b.ID(), Phi: m.fresh(), Copies: m.freshFor(slices.Compact(succs))})
}
