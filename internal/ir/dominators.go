package ir

import "slices"

type edge struct{ from, to int32 }

// A domTree is the dominator tree of a graph whose root is node 0.
type domTree []domNode

// The zero domNode is that of an unreachable node.
type domNode struct {
	idom int32
	// The node's subtree is the numbers from enter up to enter+size.
	enter, size int32
}

func (t domTree) reachable(v int32) bool { return t[v].size != 0 }

// dominates reports whether both are reachable, and every path to w has v on it.
func (t domTree) dominates(v, w int32) bool {
	return t.reachable(w) && uint32(t[w].enter-t[v].enter) < uint32(t[v].size)
}

// addLeaf makes the unreachable leaf a child of the reachable v.
func (t domTree) addLeaf(v, leaf int32) {
	at := t[v].enter
	for i := range t {
		// In this form the loop compiles without branches.
		enter, size := t[i].enter, t[i].size
		if uint32(at-enter) < uint32(size) {
			size++
		}
		if enter > at {
			enter++
		}
		t[i].enter, t[i].size = enter, size
	}
	t[leaf] = domNode{v, at + 1, 1}
}

// putBelow makes the unreachable w the only child of v, in charge of v's children.
func (t domTree) putBelow(v, w int32) {
	t.addLeaf(v, w)
	for i := range t {
		if t[i].idom == v {
			t[i].idom = w
		}
	}
	t[w].idom, t[w].size = v, t[v].size-1
}

// putAbove puts the unreachable w in the place of v, which becomes its only child.
func (t domTree) putAbove(v, w int32) {
	t.addLeaf(v, w)
	t[w], t[v] = t[v], domNode{w, t[v].enter + 1, t[v].size - 1}
}

// A graph has nodes 0 to size-1. It keeps its memory from one use to the next.
type graph struct {
	size    int
	edges   []edge
	scratch []int32
}

// zeroed returns n zero elements, in the memory of s if that is large enough.
func zeroed[S ~[]E, E any](s S, n int) S {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// dominators runs the semi-NCA algorithm (Georgiadis, 2005). Unlike the simpler
// iterative one it stays near linear when thousands of breaks share a target.
// The result takes the memory of old.
func (g *graph) dominators(old domTree) domTree {
	n, e := g.size, len(g.edges)
	g.scratch = zeroed(g.scratch, 10*n+2*e)
	scratch := g.scratch
	take := func(length int) (s []int32) {
		s, scratch = scratch[:length:length], scratch[length:]
		return s
	}
	// Adjacency lists hold edge indices plus one, so that zero ends them.
	firstOut, nextOut, firstIn, nextIn := take(n), take(e), take(n), take(e)
	for i, edge := range g.edges {
		nextOut[i], firstOut[edge.from] = firstOut[edge.from], int32(i+1)
		nextIn[i], firstIn[edge.to] = firstIn[edge.to], int32(i+1)
	}

	// Number the nodes depth first. All arrays after number are indexed by that
	// order; number itself holds it plus one.
	number, vertex, parent := take(n), take(n), take(n)
	number[0] = 1
	count := int32(1)
	for at := int32(0); at != 0 || firstOut[0] != 0; {
		v := vertex[at]
		i := firstOut[v]
		if i == 0 {
			at = parent[at]
			continue
		}
		firstOut[v] = nextOut[i-1]
		if w := g.edges[i-1].to; number[w] == 0 {
			vertex[count], parent[count], number[w] = w, at, count+1
			at, count = count, count+1
		}
	}

	semi, least, ancestor, path := take(n), take(n), take(n), take(n)
	for w := range count {
		semi[w], least[w], ancestor[w] = w, w, parent[w]
	}
	for w := count - 1; w > 0; w-- {
		for i := firstIn[vertex[w]]; i != 0; i = nextIn[i-1] {
			v := number[g.edges[i-1].from] - 1
			if v < 0 {
				continue
			}
			// Compress the path from v through the nodes already done.
			depth := 0
			for u := v; ancestor[u] > w; u = ancestor[u] {
				path[depth] = u
				depth++
			}
			for depth--; depth >= 0; depth-- {
				u := path[depth]
				least[u], ancestor[u] = min(least[u], least[ancestor[u]]), ancestor[ancestor[u]]
			}
			semi[w] = min(semi[w], least[v])
		}
		least[w] = semi[w]
	}
	idom := parent
	for w := int32(1); w < count; w++ {
		for idom[w] > semi[w] {
			idom[w] = idom[idom[w]]
		}
	}
	return zeroed(old, n).layOut(vertex[:count], idom, take(n))
}

// layOut numbers a tree whose parents come before their children in vertex.
func (t domTree) layOut(vertex, idom, next []int32) domTree {
	for w := len(vertex) - 1; w > 0; w-- {
		node := &t[vertex[w]]
		node.idom, node.size = vertex[idom[w]], node.size+1
		t[node.idom].size += node.size
	}
	t[0].size++
	next[0] = 1
	for w := 1; w < len(vertex); w++ {
		node := &t[vertex[w]]
		node.enter = next[idom[w]]
		next[idom[w]] += node.size
		next[w] = node.enter + 1
	}
	return t
}
