package ir

import "slices"

// StructuredOrder returns the blocks that branches and merge instructions lead to
// from f's entry. Each comes after all that lead to it but by a back edge, and a
// merge block or a continue target comes after the whole of its construct.
func (f Function) StructuredOrder() (order []Block) {
	seen := map[ID]bool{}
	var visit func(b Block)
	visit = func(b Block) {
		if !b.Exists() || seen[b.ID()] {
			return
		}
		seen[b.ID()] = true
		visit(b.Merge())
		visit(b.Continue())
		for succ := range b.Succs() {
			visit(succ)
		}
		order = append(order, b)
	}
	visit(f.Entry())
	slices.Reverse(order)
	return order
}
