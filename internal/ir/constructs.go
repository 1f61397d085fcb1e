package ir

// nesting places a block among the structured constructs of its function. A
// header counts as outside its own construct.
type nesting struct {
	header     int32 // of the innermost selection or loop
	loop       int32 // the header of the innermost loop
	continuing bool  // in that loop's continue construct
	known      bool
}

func (b Block) nesting() nesting {
	if !b.Exists() {
		return nesting{}
	}
	tree, fl := b.tree(structural), b.flow()
	if len(fl.nesting) == 0 {
		fl.nesting = zeroed(fl.nesting, len(tree))
		fl.nesting[0].known = true
	}
	return fl.nest(b.m, b.number())
}

// nest goes up the structural dominator tree, in which a merge block and a
// continue target are always children of their header.
func (fl *flow) nest(m *Module, v int32) nesting {
	if fl.nesting[v].known {
		return fl.nesting[v]
	}
	d := fl.trees[structural][v].idom
	label, above, n := m.nodes[fl.blocks[v]].result, Block{Inst{m, fl.blocks[d]}}, fl.nest(m, d)
	if merge := above.MergeInst(); merge.Exists() && merge.Arg(0) != label {
		n.header = d
		if target := merge.Arg(1); target != 0 {
			n.loop, n.continuing = d, target == label || target == above.ID()
		}
	}
	fl.nesting[v] = n
	return n
}

// Header returns the header of the innermost construct around b.
func (b Block) Header() Block { return b.numbered(b.nesting().header) }

// Loop returns the header of the innermost loop around b.
func (b Block) Loop() Block { return b.numbered(b.nesting().loop) }

// Continuing reports whether b is in the continue construct of b.Loop().
func (b Block) Continuing() bool { return b.nesting().continuing }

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
