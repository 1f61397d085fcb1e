package ir

// orderStep is the distance between the keys of appended siblings. With at most
// 2^31 slots, keys cannot overflow.
const orderStep = 1 << 32

// link puts in, which is in no list, at p.
func (p Point) link(in Inst) {
	nodes, parent, n := in.m.nodes, p.parent.node(), in.node()
	n.parent, n.next = p.parent.s, p.before
	if p.before == 0 {
		n.prev, parent.last = parent.last, in.s
	} else {
		// The instruction that p stands before may have moved to another block.
		next := Inst{in.m, p.before}.node()
		n.parent, parent = next.parent, &nodes[next.parent]
		n.prev, next.prev = next.prev, in.s
	}
	if n.prev == 0 {
		parent.first = in.s
	} else {
		nodes[n.prev].next = in.s
	}
	in.m.assignOrder(in.s)
}

func (in Inst) unlink() {
	nodes, n := in.m.nodes, in.node()
	in.m.edits++
	if n.prev == 0 {
		nodes[n.parent].first = n.next
	} else {
		nodes[n.prev].next = n.next
	}
	if n.next == 0 {
		nodes[n.parent].last = n.prev
	} else {
		nodes[n.next].prev = n.prev
	}
}

// moveTail moves in and all that follows it to an empty block. They keep their keys.
func (in Inst) moveTail(to Block) {
	nodes, n := in.m.nodes, in.node()
	from := &nodes[n.parent]
	to.node().first, to.node().last, from.last = in.s, from.last, n.prev
	if n.prev == 0 {
		from.first = 0
	} else {
		nodes[n.prev].next, n.prev = 0, 0
	}
	for s := in.s; s != 0; s = nodes[s].next {
		nodes[s].parent = to.s
	}
}

// assignOrder gives the newly linked s a key between its neighbours'. Where
// there is no gap it respaces the shortest run of n nodes that spans more than
// n² keys, which takes amortised logarithmic time (Dietz and Sleator, 1987).
func (m *Module) assignOrder(s slot) {
	base := m.nodes[m.nodes[s].prev].order // slot 0 has key 0
	count, end := uint64(2), m.nodes[s].next
	for end != 0 && m.nodes[end].order-base <= count*count {
		count, end = count+1, m.nodes[end].next
	}
	step := uint64(orderStep)
	if end != 0 {
		step = (m.nodes[end].order - base) / count
	}
	for ; s != end; s = m.nodes[s].next {
		base += step
		m.nodes[s].order = base
	}
}
