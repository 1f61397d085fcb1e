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
	cut func(e *editor, s site)
}

// A site is an instruction, and one of the choices that a pass has there.
type site struct {
	in     ir.Inst
	choice int
}

// opening takes large modules down in few tests. Its cuts cascade.
func opening() []pass {
	return []pass{
		{debugSites, erase},
		{entryPointSites, dropEntryPoint},
		{garbageSites, discard},
		{workgroupSites, dropOptions},
		{functionSites, emptyFunction},
		{constructSites, skipConstruct},
		{effectSites, deleteFor(zero)},
		{branchSites, foldBranch},
		{loopSites, unloop},
		{pinchSites, pinch},
		{valueSites, deleteFor(zero)},
		{joinSites, joinBlock},
	}
}

// passes is the round that is repeated to the end. A failure may depend on
// unused code, so here that goes only by cuts of its own.
func passes() []pass {
	return []pass{
		{garbageSites, discard},
		{decorationSites, erase},
		{standInSites, useStandIn},
		{parameterSites, dropParameter},
		{resultSites, dropResult},
		{callSites, inline},
		{successorSites, takeOverEntryPoint},
		{constructSites, skipConstruct},
		{branchSites, foldBranch},
		{loopSites, unloop},
		{pinchSites, pinch},
		{caseSites, dropCase},
		{unreachableSites, dropBlock},
		{joinSites, joinBlock},
		{bypassSites, bypassBlock},
		{effectSites, deleteFor(zero)},
		{valueSites, deleteFor(zero)},
		{observedSites, deleteFor(observed)},
		{integerSites, deleteFor(one)},
		{undefSites, deleteFor(undef)},
		{optionSites, dropOptions},
		{garbageSites, discard},
		{memberSites, dropMember},
		{wrapperSites, unwrap},
		{twinSites, mergeTwin},
		{compositeSites, nullify},
		{debugSites, erase},
		{declarationSites, erase},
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
