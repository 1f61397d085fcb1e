package ir

// nesting places a block among the structured constructs of its function. A
// header counts as outside its own construct.
type nesting struct {
	header     int32 // of the innermost selection or loop
	loop       int32 // the header of the innermost loop
	continuing bool  // in that loop's continue construct
}

func (b Block) nesting() (*flow, nesting) {
	fl, n := b.flow()
	if fl.nesting == nil {
		fl.nest(b.m)
	}
	return fl, fl.nesting[n]
}

// nest goes down the structural dominator tree, in which a merge block and a
// continue target are always children of their header.
func (fl *flow) nest(m *Module) {
	tree := fl.structuralTree()
	preorder := make([]int32, tree[0].size)
	fl.nesting = make([]nesting, len(tree))
	for v := range int32(len(tree)) {
		fl.nesting[v] = nesting{header: noNode, loop: noNode}
		if tree.reachable(v) {
			preorder[tree[v].enter] = v
		}
	}
	for _, v := range preorder[1:] {
		d := tree[v].idom
		label, above, n := fl.block(m, v).ID(), fl.block(m, d), fl.nesting[d]
		if merge := above.MergeInst(); merge.Exists() && merge.Arg(0) != label {
			n.header = d
			if target := merge.Arg(1); target != 0 {
				n.loop, n.continuing = d, target == label || target == above.ID()
			}
		}
		fl.nesting[v] = n
	}
}

// Header returns the header of the innermost construct around b.
func (b Block) Header() Block {
	fl, n := b.nesting()
	return fl.block(b.m, n.header)
}

// Loop returns the header of the innermost loop around b.
func (b Block) Loop() Block {
	fl, n := b.nesting()
	return fl.block(b.m, n.loop)
}

// Continuing reports whether b is in the continue construct of b.Loop().
func (b Block) Continuing() bool {
	_, n := b.nesting()
	return n.continuing
}

// InAnyContinue reports whether b is in the continue construct of any loop,
// which includes a header that is its own continue target.
func (b Block) InAnyContinue() bool {
	for ; b.Exists(); b = b.Loop() {
		if b.Continuing() || b.Continue() == b {
			return true
		}
	}
	return false
}

// BackEdge returns the block that branches back to a loop header.
func (b Block) BackEdge() Block {
	for _, pred := range b.Preds() {
		if b.StructurallyDominates(pred) {
			return pred
		}
	}
	return b.none()
}
