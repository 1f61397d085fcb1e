package ir

import (
	"slices"

	"github.com/refract/refract/internal/spv"
)

// A view is one of the graphs on a function's blocks.
type view uint8

const (
	forward    view = iota // the branches, which decide where a value may be used
	structural             // with the edges that merge instructions declare, which decide what a construct holds
	backward               // the branches reversed
	views
)

// A flow is what is known of one function's control flow. A part that is empty is
// built when next asked for. The commonest edits patch the parts, and others empty them.
type flow struct {
	// blocks gives each label a number. Number 0 is the world outside the function, and the root of each tree.
	blocks  []slot
	trees   [views]domTree
	nesting []nesting
}

// copyFrom keeps fl's own memory.
func (fl *flow) copyFrom(other *flow) {
	fl.blocks, fl.nesting = append(fl.blocks[:0], other.blocks...), fl.nesting[:0]
	for v := range views {
		fl.trees[v] = append(fl.trees[v][:0], other.trees[v]...)
	}
}

func (fl *flow) forget() { fl.copyFrom(&flow{}) }

func (b Block) flow() *flow { return &b.m.flows[b.m.nodes[b.node().parent].link] }

// number and numbered may be used once a tree has been asked for.
func (b Block) number() int32 { return b.node().link }

func (b Block) numbered(number int32) Block {
	if number == 0 {
		return b.none()
	}
	return Block{Inst{b.m, b.flow().blocks[number]}}
}

// noTree is for a block that does not exist, whose number is 0.
var noTree = domTree{{}}

// tree returns the dominators of b's function in one view.
func (b Block) tree(v view) domTree {
	if !b.Exists() {
		return noTree
	}
	if tree := b.flow().trees[v]; len(tree) > 0 {
		return tree
	}
	return b.buildTree(v)
}

func (b Block) buildTree(v view) domTree {
	m, fl := b.m, b.flow()
	if len(fl.blocks) == 0 {
		fl.blocks = append(fl.blocks, 0)
		for s := m.nodes[b.node().parent].first; s != 0; s = m.nodes[s].next {
			if label := &m.nodes[s]; label.op == spv.OpLabel {
				label.link, fl.blocks = int32(len(fl.blocks)), append(fl.blocks, s)
			}
		}
	}
	fl.trees[v] = m.graphOf(fl, v).dominators(fl.trees[v])
	return fl.trees[v]
}

// graphOf returns a graph that lasts until the next call.
func (m *Module) graphOf(fl *flow, v view) *graph {
	edges := m.graph.edges[:0]
	if v != backward {
		edges = append(edges, edge{0, 1})
	}
	for _, s := range fl.blocks[1:] {
		edges = m.appendEdges(edges, &m.nodes[s], v)
	}
	m.graph.size, m.graph.edges = len(fl.blocks), edges
	return &m.graph
}

// appendEdges appends the edges that the end of one block declares. It runs for
// every block whenever a tree is built, so it reads the arrays directly.
func (m *Module) appendEdges(edges []edge, label *node, v view) []edge {
	end := &m.nodes[label.last]
	first, branches := firstTarget(end.op)
	if !branches && v == backward && end.op.IsTerminator() {
		return append(edges, edge{0, label.link})
	}
	for n := end; branches; n, first = &m.nodes[n.prev], 0 {
		for at := n.start + 1 + int32(first); at <= n.start+int32(n.size); at++ {
			if m.links[at].user == 0 {
				continue
			}
			if target := m.nodes[m.ids[m.words[at]].def].link; v == backward {
				edges = append(edges, edge{target, label.link})
			} else {
				edges = append(edges, edge{label.link, target})
			}
		}
		branches = v == structural && n == end && m.nodes[n.prev].op.IsMerge()
	}
	return edges
}

func shapesFlow(op spv.Op) bool { return op == spv.OpLabel || op.IsMerge() || op.IsTerminator() }

// forgetFlow is for a label, merge instruction or terminator that is going.
func (in Inst) forgetFlow() {
	if f := in.Function(); f.Exists() {
		in.m.flows[f.node().link].forget()
	}
}

// extendFlow is for a label, merge instruction or terminator that has come.
func (in Inst) extendFlow() {
	b := in.Block()
	if !b.Function().Exists() || len(b.flow().blocks) == 0 {
		return
	}
	switch fl := b.flow(); {
	case in == b.Inst && !b.First().Exists() && !in.m.IsUsed(b.ID()) && b != b.Function().Entry():
		fl.admit(b)
	case in != b.Inst && (in == b.Terminator() || in == b.MergeInst()) && checkTargets(b) == nil:
		for v := range views {
			if leaves := 4; len(fl.trees[v]) > 0 && !b.connect(v, &leaves) {
				fl.trees[v] = fl.trees[v][:0]
			}
		}
		fl.nesting = fl.nesting[:0]
	default:
		fl.forget()
	}
}

// admit numbers a block that no edge leads to.
func (fl *flow) admit(b Block) {
	b.node().link, fl.blocks, fl.nesting = int32(len(fl.blocks)), append(fl.blocks, b.s), fl.nesting[:0]
	for v, tree := range &fl.trees {
		if len(tree) > 0 {
			fl.trees[v] = append(tree, domNode{})
		}
	}
}

// connect brings a tree up to date with b's edges, if they do no more than bring
// so many new leaves into reach. An edge that the tree has already changes nothing.
func (b Block) connect(v view, leaves *int) bool {
	var few [4]edge
	tree := b.tree(v)
	for _, e := range b.m.appendEdges(few[:0], b.node(), v) {
		switch {
		case !tree.reachable(e.from) || tree.reachable(e.to) && tree.dominates(tree[e.to].idom, e.from):
		case tree.reachable(e.to) || *leaves == 0 || v == backward && b.m.IsUsed(b.ID()):
			return false
		default:
			*leaves--
			if tree.addLeaf(e.from, e.to); v != backward && !b.numbered(e.to).connect(v, leaves) {
				return false
			}
		}
	}
	return true
}

// split is for a block that has handed its edges to rest, to which it now branches.
func (fl *flow) split(head, rest Block) {
	for v, tree := range &fl.trees {
		switch {
		case len(tree) == 0 || !tree.reachable(head.number()):
		case view(v) == backward:
			tree.putAbove(head.number(), rest.number())
		default:
			tree.putBelow(head.number(), rest.number())
		}
	}
}

// keepsEdges reports whether a branch or merge instruction loses no target by becoming another.
func (in Inst) keepsEdges(other *spv.Instruction) bool {
	targets := func(op spv.Op, args []uint32) []uint32 {
		switch op {
		case spv.OpBranch, spv.OpSelectionMerge:
			return args[:1]
		case spv.OpLoopMerge:
			return args[:2]
		case spv.OpBranchConditional:
			return args[1:3]
		}
		return nil
	}
	old, kept := targets(in.Op(), in.Args()), targets(other.Op, other.Args)
	return old != nil && in.Op().IsMerge() == other.Op.IsMerge() &&
		!slices.ContainsFunc(old, func(target uint32) bool { return !slices.Contains(kept, target) })
}
