package ir

import (
	"slices"

	"github.com/refract/refract/internal/spv"
)

func (b Block) sharesFunction(other Block) bool {
	return b.Exists() && other.Exists() && b.node().parent == other.node().parent
}

func (b Block) dominatesIn(v view, other Block) bool {
	if !b.sharesFunction(other) {
		return false
	}
	tree := b.tree(v)
	return tree.dominates(b.number(), other.number())
}

func (b Block) idomIn(v view) Block {
	tree := b.tree(v)
	return b.numbered(tree[b.number()].idom)
}

// Reachable reports whether branches lead from the function's entry to b.
func (b Block) Reachable() bool {
	tree := b.tree(forward)
	return tree.reachable(b.number())
}

// Dominates reports whether other is reachable, and only by way of b.
func (b Block) Dominates(other Block) bool { return b.dominatesIn(forward, other) }

// Idom returns the nearest other block that dominates b.
func (b Block) Idom() Block { return b.idomIn(forward) }

// StructurallyDominates is Dominates with the edges that merge instructions
// declare, as the rules of structured control flow count them.
func (b Block) StructurallyDominates(other Block) bool { return b.dominatesIn(structural, other) }

// PostDominates reports whether other can leave the function, and only by way of b.
func (b Block) PostDominates(other Block) bool { return b.dominatesIn(backward, other) }

// Ipdom returns the nearest other block that post-dominates b.
func (b Block) Ipdom() Block { return b.idomIn(backward) }

// AvailableBefore reports whether in's result may be used directly before at:
// it is global, a parameter of at's function, or strictly dominates at.
func (in Inst) AvailableBefore(at Inst) bool {
	here, there := in.Block(), at.Block()
	switch {
	case !in.Exists() || !there.Exists():
		return false
	case !here.Exists():
		return in.IsGlobal() || in.Op() == spv.OpFunctionParameter && in.Function() == at.Function()
	case in.Op() == spv.OpVariable && here != there:
		return here.sharesFunction(there) // even where nothing is reachable
	case here == there:
		return in.Precedes(at) && (in.Op() == spv.OpVariable || here.Reachable())
	}
	return here.Dominates(there)
}

// An Edge is a branch from one block to another of the same function.
type Edge struct{ From, To Block }

// SurvivesEdges reports whether, with some edges removed and others added, every
// definition would still dominate its uses and every block would follow its
// dominator. It does not look at phi operands for the new edges.
func SurvivesEdges(remove, add []Edge) bool {
	if len(remove) == 0 && !slices.ContainsFunc(add, changesDominators) {
		return true
	}
	some := slices.Concat(remove, add)[0].From
	old := some.tree(forward)
	numbers := func(e Edge) edge { return edge{e.From.number(), e.To.number()} }
	g := some.m.graphOf(some.flow(), forward)
	for _, gone := range remove {
		g.edges = slices.DeleteFunc(g.edges, func(e edge) bool { return e == numbers(gone) })
	}
	for _, e := range add {
		g.edges = append(g.edges, numbers(e))
	}
	tree := g.dominators(nil)

	// Only a block that has lost part of its subtree can have lost a use.
	checked := make([]bool, len(tree))
	for v := int32(1); int(v) < len(tree); v++ {
		if !tree.reachable(v) {
			continue
		}
		if idom := some.numbered(tree[v].idom); !old.reachable(v) || idom.Exists() && some.numbered(v).Precedes(idom.Inst) {
			return false
		}
		for d := old[v].idom; !checked[d] && !tree.dominates(d, v); d = old[d].idom {
			if checked[d] = true; !some.numbered(d).dominatesUses(tree) {
				return false
			}
		}
	}
	return true
}

func changesDominators(e Edge) bool {
	return e.From.Reachable() && !e.To.Idom().Dominates(e.From)
}

// dominatesUses reports whether, by tree, b dominates the uses of its results.
func (b Block) dominatesUses(tree domTree) bool {
	for in := range b.Children() {
		for use := range b.m.Uses(in.ID()) {
			site := use.Site().Block()
			if site.Exists() && tree.reachable(site.number()) && !tree.dominates(b.number(), site.number()) {
				return false
			}
		}
	}
	return true
}
