package reduce

import (
	"github.com/refract/refract/internal/ir"
)

// A pass is one sort of cut.
type pass struct {
	// sites lists where it could be made, in layout order.
	sites func(b *base) []site
	// cut makes it, or does nothing if other cuts have come in its way. The cuts
	// of one candidate are made from the last site to the first.
	cut  func(e *editor, s site)
	odds odds
}

// odds says how likely a cut is to keep a failure.
type odds bool

const (
	likely   odds = true
	unlikely odds = false
)

// A failure is a cut that did not work, on an instruction as it then was.
type failure struct {
	instruction string
	choice      int
}

func (s site) failure() failure {
	return failure{s.in.Block().ID().String() + string(s.in.Instruction().Append(nil)), s.choice}
}

// A site is an instruction, and one of the choices that a pass has there.
type site struct {
	in     ir.Inst
	choice int
}

// opening takes large modules down in few tests. Its cuts cascade.
func opening() []pass {
	return []pass{
		{debugSites, erase, likely},
		{entryPointSites, dropEntryPoint, likely},
		{garbageSites, discard, likely},
		{workgroupSites, dropOptions, likely},
		{functionSites, emptyFunction, unlikely},
		{constructSites, skipConstruct, likely},
		{effectSites, deleteFor(zero), likely},
		{branchSites, foldBranch, unlikely},
		{loopSites, unloop, unlikely},
		{pinchSites, pinch, unlikely},
		{joinSites, joinBlock, likely},
		{valueSites, deleteFor(zero), unlikely},
	}
}

// round is repeated until it cuts nothing. A failure may depend on unused code,
// so from here on that goes only by cuts of its own.
func round() []pass {
	return []pass{
		{garbageSites, discard, likely},
		{strandedSites, erase, likely},
		{decorationSites, erase, likely},
		{parameterSites, dropParameter, likely},
		{resultSites, dropResult, likely},
		{callSites, inline, likely},
		{successorSites, takeOverEntryPoint, unlikely},
		{standInSites, useStandIn, unlikely},
		{constructSites, skipConstruct, unlikely},
		{branchSites, foldBranch, unlikely},
		{loopSites, unloop, unlikely},
		{pinchSites, pinch, unlikely},
		{caseSites, dropCase, likely},
		{unreachableSites, dropBlock, unlikely},
		{joinSites, joinBlock, likely},
		{bypassSites, bypassBlock, likely},
		{effectSites, deleteFor(zero), unlikely},
		{valueSites, deleteFor(zero), unlikely},
		{observedSites, deleteFor(observed), unlikely},
		{integerSites, deleteFor(one), unlikely},
		{undefSites, deleteFor(undef), unlikely},
		{oddOperandSites, useOperand(0), unlikely},
		{oddOperandSites, useOperand(1), unlikely},
		{garbageSites, discard, likely},
		{memberSites, dropMember, likely},
		{wrapperSites, unwrap, unlikely},
		{twinSites, mergeTwin, unlikely},
		{compositeSites, nullify, likely},
		{optionSites, dropOptions, likely},
		{debugSites, erase, unlikely},
		{declarationSites, erase, unlikely},
	}
}

// where returns a site for each instruction that has the property.
func (b *base) where(has func(ir.Inst) bool) []site {
	return b.choices(func(in ir.Inst) int {
		if has(in) {
			return 1
		}
		return 0
	})
}

// choices returns as many sites for each instruction as count says.
func (b *base) choices(count func(ir.Inst) int) (sites []site) {
	for in := range b.All() {
		for choice := range count(in) {
			sites = append(sites, site{in, choice})
		}
	}
	return sites
}
