package ir

import (
	"slices"

	"github.com/refract/refract/internal/spv"
)

// A flow is what is known of one function's control flow. Each part is built
// when first asked for and never changed; an edit to any edge drops them all.
type flow struct {
	blocks []slot // by number, which is layout order
	// edges are the branches, and then those from headers to their merge blocks and continue targets.
	edges, branches []edge

	plain      domTree // on branches, which decide where a value may be used
	structural domTree // on all edges, which decide what a construct holds
	post       domTree // node 0 is the exit, and block i is node i+1
	nesting    []nesting
}

// flow returns the analyses of b's function, and b's number in them.
func (b Block) flow() (*flow, int32) {
	m := b.m
	f := Function{Inst{m, b.node().parent}}
	fl := &m.flows[f.node().link]
	if fl.blocks == nil {
		fl.build(f)
	}
	return fl, b.node().link
}

func (fl *flow) build(f Function) {
	m, count := f.m, int32(0)
	for s := f.node().first; s != 0; s = m.nodes[s].next {
		if n := &m.nodes[s]; n.op == spv.OpLabel {
			n.link, count = count, count+1
		}
	}
	// This runs after most control-flow steps, so it reads the arrays directly.
	addEdges := func(edges []edge, from int32, n *node, first int) []edge {
		for at := n.start + 1 + int32(first); at <= n.start+int32(n.size); at++ {
			if m.links[at].user != 0 {
				edges = append(edges, edge{from, m.nodes[m.entry(ID(m.words[at])).def].link})
			}
		}
		return edges
	}
	fl.blocks, fl.edges = make([]slot, 0, count), make([]edge, 0, 2*count+count/2)
	for s := f.node().first; s != 0; s = m.nodes[s].next {
		if label := &m.nodes[s]; label.op == spv.OpLabel {
			fl.blocks = append(fl.blocks, s)
			if first, branches := firstTarget(m.nodes[label.last].op); branches {
				fl.edges = addEdges(fl.edges, label.link, &m.nodes[label.last], first)
			}
		}
	}
	branches := len(fl.edges)
	for from, s := range fl.blocks {
		if merge := &m.nodes[m.nodes[m.nodes[s].last].prev]; merge.op.IsMerge() {
			fl.edges = addEdges(fl.edges, int32(from), merge, 0)
		}
	}
	fl.branches = fl.edges[:branches:branches]
}

func (fl *flow) block(m *Module, number int32) Block {
	if number == noNode {
		return Block{Inst{m, 0}}
	}
	return Block{Inst{m, fl.blocks[number]}}
}

func (fl *flow) plainTree() domTree {
	if fl.plain == nil {
		fl.plain = graph{len(fl.blocks), fl.branches}.dominators()
	}
	return fl.plain
}

func (fl *flow) structuralTree() domTree {
	if fl.structural == nil {
		fl.structural = graph{len(fl.blocks), fl.edges}.dominators()
	}
	return fl.structural
}

func (fl *flow) postTree() domTree {
	if fl.post == nil {
		reversed := make([]edge, 0, len(fl.branches)+4)
		branches := make([]bool, len(fl.blocks))
		for _, e := range fl.branches {
			reversed, branches[e.from] = append(reversed, edge{e.to + 1, e.from + 1}), true
		}
		for i := range int32(len(fl.blocks)) {
			if !branches[i] {
				reversed = append(reversed, edge{0, i + 1})
			}
		}
		fl.post = graph{len(fl.blocks) + 1, reversed}.dominators()
	}
	return fl.post
}

func (b Block) sharesFunction(other Block) bool {
	return b.Exists() && other.Exists() && b.node().parent == other.node().parent
}

// Reachable reports whether branches lead from the function's entry to b.
func (b Block) Reachable() bool {
	fl, n := b.flow()
	return fl.plainTree().reachable(n)
}

// Dominates reports whether other is reachable, and only by way of b.
func (b Block) Dominates(other Block) bool {
	if !b.sharesFunction(other) {
		return false
	}
	fl, n := b.flow()
	return fl.plainTree().dominates(n, other.node().link)
}

// Idom returns the nearest other block that dominates b.
func (b Block) Idom() Block {
	fl, n := b.flow()
	return fl.block(b.m, fl.plainTree()[n].idom)
}

// StructurallyDominates is Dominates with the edges that merge instructions
// declare, as the rules of structured control flow count them.
func (b Block) StructurallyDominates(other Block) bool {
	if !b.sharesFunction(other) {
		return false
	}
	fl, n := b.flow()
	return fl.structuralTree().dominates(n, other.node().link)
}

// PostDominates reports whether other can leave the function, and only by way of b.
func (b Block) PostDominates(other Block) bool {
	if !b.sharesFunction(other) {
		return false
	}
	fl, n := b.flow()
	return fl.postTree().dominates(n+1, other.node().link+1)
}

// Ipdom returns the nearest other block that post-dominates b.
func (b Block) Ipdom() Block {
	fl, n := b.flow()
	return fl.block(b.m, max(fl.postTree()[n+1].idom-1, noNode))
}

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
	some := slices.Concat(remove, add)[0].From
	fl, _ := some.flow()
	old := fl.plainTree()
	if len(remove) == 0 && !slices.ContainsFunc(add, changesDominators) {
		return true
	}
	numbered := func(e Edge) edge { return edge{e.From.node().link, e.To.node().link} }
	edges := slices.DeleteFunc(slices.Clone(fl.branches), func(e edge) bool {
		return slices.ContainsFunc(remove, func(r Edge) bool { return numbered(r) == e })
	})
	for _, e := range add {
		edges = append(edges, numbered(e))
	}
	tree := graph{len(fl.blocks), edges}.dominators()

	// Only a block that has lost part of its subtree can have lost a use.
	checked := make([]bool, len(tree))
	for v := range int32(len(tree)) {
		if tree[v].idom > v || tree.reachable(v) && !old.reachable(v) {
			return false
		}
		if !tree.reachable(v) {
			continue
		}
		for d := old[v].idom; d != noNode && !checked[d] && !tree.dominates(d, v); d = old[d].idom {
			if checked[d] = true; !fl.block(some.m, d).dominatesUses(tree) {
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
			if site.Exists() && tree.reachable(site.node().link) && !tree.dominates(b.node().link, site.node().link) {
				return false
			}
		}
	}
	return true
}
