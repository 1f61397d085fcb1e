package generate

import (
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// rearranged puts x's components through shuffles, insertions and extractions.
func (g *generator) rearranged(x value) value {
	v := x
	if x.lanes == 1 {
		v = g.build(x.withLanes(2+g.IntN(3)), func() value { return oneOf(g, g.partner, func(x value) value { return x })(x) })
	}
	for range 1 + g.IntN(2) {
		switch g.IntN(5) {
		case 0, 1:
			v = g.shuffle(v, 2+g.IntN(3))
		case 2:
			v.id = g.raw(spv.OpCompositeInsert, g.typeOf(v.kind), uint32(g.leaf(x.scalar()).id), uint32(v.id), g.Uint32N(uint32(v.lanes)))
		case 3:
			v = g.op(spv.OpVectorInsertDynamic, v.kind, v, g.leaf(x.scalar()), g.below(v.lanes))
		default: // a construction may take vectors as well as scalars
			a, b := g.shuffled(g.shuffle(v, 2), g.leaf(x.withLanes(1+g.IntN(2))))
			v = g.op(spv.OpCompositeConstruct, x.withLanes(a.lanes+b.lanes), a, b)
		}
	}
	switch {
	case x.lanes == 1 && g.chance(25):
		return g.op(spv.OpVectorExtractDynamic, x.kind, v, g.below(v.lanes))
	case g.chance(50) || x.lanes == 1:
		return g.build(x.kind, func() value { return g.component(v, g.IntN(v.lanes)) })
	}
	return g.shuffle(v, x.lanes)
}

func (g *generator) shuffle(v value, lanes int) value {
	other := v
	if g.chance(70) {
		other = oneOf(g, g.constant, g.leaf)(v.withLanes(2 + g.IntN(3)))
	}
	a, b := g.shuffled(v, other)
	args := []uint32{uint32(a.id), uint32(b.id)}
	for range lanes {
		args = append(args, g.Uint32N(uint32(a.lanes+b.lanes)))
	}
	return value{g.raw(spv.OpVectorShuffle, g.typeOf(v.withLanes(lanes)), args...), v.withLanes(lanes)}
}

// A shape is an integer kind, or an array or struct of shapes.
type shape struct {
	id      ir.ID
	kind    kind
	parts   []*shape
	isArray bool
}

func (g *generator) anyShape(depth int) *shape {
	if depth == 0 {
		k := g.anyInteger(g.anyLanes())
		return &shape{id: g.typeOf(k), kind: k}
	}
	if g.chance(55) {
		part, length := g.anyShape(g.IntN(depth)), 1+g.IntN(4)
		id := g.Intern(spv.OpTypeArray, 0, uint32(part.id), uint32(g.Index(length)))
		return &shape{id: id, parts: slices.Repeat([]*shape{part}, length), isArray: true}
	}
	s := &shape{}
	var members []uint32
	for i := range 1 + g.IntN(3) {
		s.parts = append(s.parts, g.anyShape(g.IntN(depth)))
		members = append(members, uint32(s.parts[i].id))
	}
	s.id = g.Intern(spv.OpTypeStruct, 0, members...)
	return s
}

// filled returns a value of shape s whose integers come from leaf, or are null.
func (g *generator) filled(s *shape, leaf func(kind) value) ir.ID {
	switch {
	case g.chance(15):
		return g.Intern(spv.OpConstantNull, s.id)
	case s.parts == nil:
		return leaf(s.kind).id
	}
	parts := make([]ir.ID, len(s.parts))
	for i, part := range s.parts {
		parts[i] = g.filled(part, leaf)
	}
	return g.composite(s.id, parts)
}

// descend picks a part of s, stopping above the integers with the given chance.
func (g *generator) descend(s *shape, stop int, visit func(whole *shape, i int)) *shape {
	for s.parts != nil {
		i := g.IntN(len(s.parts))
		visit(s, i)
		if s = s.parts[i]; g.chance(stop) {
			break
		}
	}
	return s
}

func (g *generator) literalPath(s *shape, stop int) (part *shape, path []uint32) {
	part = g.descend(s, stop, func(_ *shape, i int) { path = append(path, uint32(i)) })
	return part, path
}

// extractFrom keeps one integer of a value of shape s.
func (g *generator) extractFrom(s *shape, whole ir.ID) {
	for s.parts != nil {
		var path []uint32
		s, path = g.literalPath(s, 30)
		whole = g.raw(spv.OpCompositeExtract, s.id, append([]uint32{uint32(whole)}, path...)...)
	}
	g.remember(value{whole, s.kind})
}

// insertions builds an aggregate as a value, changes parts of it and reads others.
func (g *generator) insertions() {
	s := g.anyShape(1 + g.IntN(2))
	whole := g.filled(s, oneOf(g, g.constant, g.leaf))
	for range 1 + g.IntN(4) {
		part, path := g.literalPath(s, 30)
		whole = g.raw(spv.OpCompositeInsert, s.id, append([]uint32{uint32(g.filled(part, g.leaf)), uint32(whole)}, path...)...)
	}
	for range 1 + g.IntN(3) {
		g.extractFrom(s, whole)
	}
}

// An aggregate is a variable that holds an array or a struct.
type aggregate struct {
	*shape
	pointer ir.ID
}

// place returns a pointer to a part of a, by indices that may be dynamic.
func (g *generator) place(a aggregate) (*shape, ir.ID) {
	var path []ir.ID
	part := g.descend(a.shape, 20, func(whole *shape, i int) {
		if whole.isArray && g.chance(50) {
			path = append(path, g.below(len(whole.parts)).id)
		} else {
			path = append(path, g.Index(i))
		}
	})
	if part.kind.lanes > 1 && g.chance(40) {
		path = append(path, g.below(part.kind.lanes).id)
		part = &shape{id: g.typeOf(part.kind.scalar()), kind: part.kind.scalar()}
	}
	return part, g.element(part.id, a.pointer, path...)
}

// memoryStatement declares, copies, writes and reads aggregates in memory.
func (g *generator) memoryStatement() {
	if g.aggregates == nil || g.chance(25) {
		s := g.anyShape(1 + g.IntN(2))
		a := aggregate{s, g.storage(s.id)}
		g.do(spv.OpStore, a.pointer, g.filled(s, oneOf(g, g.constant, g.leaf)))
		g.aggregates = append(g.aggregates, a)
	}
	a := oneOf(g, g.aggregates...)
	if g.chance(25) {
		copied := aggregate{a.shape, g.storage(a.id)}
		if g.chance(30) {
			g.do(spv.OpCopyMemory, copied.pointer, a.pointer)
		} else {
			g.do(spv.OpStore, copied.pointer, g.raw(spv.OpLoad, a.id, uint32(a.pointer)))
		}
		g.aggregates = append(g.aggregates, copied)
		defer g.readPart(copied) // after the original has changed
	}
	for range g.IntN(3) {
		part, pointer := g.place(a)
		g.do(spv.OpStore, pointer, g.filled(part, g.leaf))
	}
	g.readPart(a)
}

func (g *generator) readPart(a aggregate) {
	part, pointer := g.place(a)
	g.extractFrom(part, g.raw(spv.OpLoad, part.id, uint32(pointer)))
}
