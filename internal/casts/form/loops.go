package form

import (
	"slices"

	"github.com/refract/refract/internal/casts/ranges"
)

// Finish completes the function by finding its loops.
func (b *Builder) Finish() {
	f := b.f
	order := ReversePostorder(len(f.Blocks), func(block int) (targets []int) {
		for _, e := range f.Blocks[block].Edges {
			targets = append(targets, e.To)
		}
		return targets
	})
	if !f.findLoops(order) {
		b.forgetControlFlow()
		order = []int{0}
		f.findLoops(order)
	}
	f.Order = order
	b.carryOutOfLoops(order)
	f.Blocks[0].Code = append(b.prologue, f.Blocks[0].Code...)
}

// ReversePostorder returns the blocks that block 0 reaches, each before those it dominates.
func ReversePostorder(blocks int, targets func(block int) []int) (order []int) {
	seen := make([]bool, blocks)
	var visit func(int)
	visit = func(block int) {
		seen[block] = true
		for _, next := range slices.Backward(targets(block)) {
			if !seen[next] {
				visit(next)
			}
		}
		order = append(order, block)
	}
	visit(0)
	slices.Reverse(order)
	return order
}

// findLoops builds the tree of regions. It fails if a cycle has several entries.
func (f *Func) findLoops(order []int) bool {
	rank, sources := make([]int, len(f.Blocks)), make([][]int, len(f.Blocks))
	for i, block := range order {
		rank[block] = i
		for _, e := range f.Blocks[block].Edges {
			sources[e.To] = append(sources[e.To], block)
		}
	}
	// Inner loops come first, and are then known by their headers.
	headers := map[*Region]int{}
	for _, header := range slices.Backward(order) {
		work := slices.DeleteFunc(slices.Clone(sources[header]), func(s int) bool { return rank[s] < rank[header] })
		if len(work) == 0 {
			continue
		}
		loop := &Region{}
		f.Blocks[header].Heads, f.Blocks[header].region, headers[loop] = loop, loop, header
		for len(work) > 0 {
			block := work[len(work)-1]
			work = work[:len(work)-1]
			switch inner := f.Blocks[block].region.outermost(); {
			case rank[block] < rank[header] || header == 0:
				return false
			case inner == nil:
				f.Blocks[block].region, work = loop, append(work, sources[block]...)
			case inner != loop:
				inner.parent, work = loop, append(work, sources[headers[inner]]...)
			}
		}
	}
	for _, i := range order {
		block := &f.Blocks[i]
		if block.region == nil {
			block.region = &f.Body
		}
		block.region.Blocks = append(block.region.Blocks, i)
		if loop := block.Heads; loop != nil {
			if loop.parent == nil {
				loop.parent = &f.Body
			}
			loop.parent.Blocks = append(loop.parent.Blocks, i)
		}
	}
	return true
}

func (r *Region) outermost() *Region {
	for r != nil && r.parent != nil {
		r = r.parent
	}
	return r
}

// forgetControlFlow replaces the body with one block that makes the same calls
// and conversions, and the same stores, with any operands.
func (b *Builder) forgetControlFlow() {
	f, anything := b.f, []Value{}
	old := f.Blocks
	f.Blocks, b.block = []Block{{Returns: true}}, 0
	for _, v := range b.prologue {
		if f.Instrs[v].Type == ranges.Address {
			anything = append(anything, v)
		}
	}
	for _, block := range old {
		for _, v := range block.Code {
			if f.Instrs[v].Kind == Param {
				anything = append(anything, b.Emit(f.Instrs[v]))
			}
		}
	}
	for _, block := range old {
		for _, v := range block.Code {
			switch in := f.Instrs[v]; in.Kind {
			case Call:
				b.Emit(Instr{Kind: Clobber}, anything...)
				b.Emit(in)
			case Check:
				operand := b.Emit(Instr{Kind: Unknown, Type: b.Type(in.Args[0]), Signs: AllSigned})
				b.Emit(in, operand, b.Const(ranges.Bool, 1))
			}
		}
	}
	b.Emit(Instr{Kind: Clobber}, anything...)
}

// carryOutOfLoops passes through a variable each value that is used outside its
// loop, because the use may see it from any iteration.
func (b *Builder) carryOutOfLoops(order []int) {
	f := b.f
	home, carriers := make([]int, len(f.Instrs)), map[Value]uint64{}
	for _, i := range order {
		for _, v := range f.Blocks[i].Code {
			home[v] = i
		}
	}
	carry := func(use *Value) {
		if def := &f.Blocks[home[*use]]; def.region != &f.Body && !def.region.Holds(&f.Blocks[b.block]) {
			if _, known := carriers[*use]; !known {
				carriers[*use] = uint64(b.variables)
				b.variables++
				def.Code = append(def.Code, b.define(Instr{Kind: Set, N: carriers[*use]}, []Value{*use}))
			}
			*use = b.Emit(Instr{Kind: Get, Type: b.Type(*use), N: carriers[*use]})
		}
	}
	for _, b.block = range order {
		block := &f.Blocks[b.block]
		code := block.Code
		block.Code = make([]Value, 0, len(code))
		for _, v := range code {
			for i := range f.Instrs[v].Args {
				carry(&f.Instrs[v].Args[i])
			}
			block.Code = append(block.Code, v)
		}
		for i := range block.Edges {
			carry(&block.Edges[i].When)
		}
	}
}
