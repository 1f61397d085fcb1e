package generate

import (
	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

const maxTrips = 6

// A loop has the blocks that break and continue lead to.
type loop struct{ merge, next *junction }

// An induction is how a loop counts.
type induction struct {
	kind               kind
	first, step, bound uint64
	advance, test      spv.Op
	boundFirst         bool // the bound is the test's first operand
	exitIfTrue         bool
	testLast           bool // as in do-while
}

// ends reports whether the loop stops within maxTrips. The counter may wrap.
func (c induction) ends() bool {
	i := c.first
	for trip := range maxTrips + 1 {
		a, b := i, c.bound
		if c.boundFirst {
			a, b = b, a
		}
		holds, _ := interp.Fold(c.test, spv.Number{}, c.kind.Number, a, b)
		if (holds != 0) == c.exitIfTrue && (trip > 0 || !c.testLast) {
			return true
		}
		i, _ = interp.Fold(c.advance, c.kind.Number, c.kind.Number, i, c.step)
	}
	return false
}

func (g *generator) anyInduction() induction {
	for {
		k := oneOf(g, intKind, uintKind, g.anyInteger(1))
		c := induction{
			kind: k, first: oneOf(g, 0, g.Uint64N(8), -g.Uint64N(8), g.boundary(k)) & k.ones(),
			step:    oneOf(g, 1, 1, 1, 2, 3, k.ones(), k.ones()-1),
			advance: oneOf(g, spv.OpIAdd, spv.OpIAdd, spv.OpISub), test: oneOf(g, comparisons()...),
			boundFirst: g.chance(20), exitIfTrue: g.chance(20), testLast: g.chance(25),
		}
		c.bound = (c.first + g.Uint64N(17) - 8) & k.ones()
		// A loop that never runs is worth having only now and then.
		never := c
		never.step, never.testLast = 0, false
		if c.ends() && (!never.ends() || g.chance(10)) {
			return c
		}
	}
}

func (g *generator) loopStatement() {
	if g.loopDepth == 0 {
		g.assignment()
		return
	}
	c := g.anyInduction()
	bound := g.splat(c.kind, c.bound)
	if g.chance(30) { // a trip count that is only known at run time
		c = induction{kind: c.kind, step: 1, advance: spv.OpIAdd, test: oneOf(g, spv.OpULessThan, spv.OpSLessThan, spv.OpSLessThanEqual), testLast: c.testLast}
		bound = g.masked(g.leaf(c.kind), 3)
	}
	counter := g.declare(g.splat(c.kind, c.first))
	counter.counter = true
	l, header, body := &loop{g.junction(), g.junction()}, g.Fresh(), g.junction()
	test := func() ir.ID {
		a, b := g.current(counter), bound
		if c.boundFirst {
			a, b = b, a
		}
		return g.op(c.test, boolKind, a, b).id
	}
	branch := func(condition, stay ir.ID) {
		if leave := g.toward(l.merge); c.exitIfTrue {
			g.do(spv.OpBranchConditional, condition, leave, stay)
		} else {
			g.do(spv.OpBranchConditional, condition, stay, leave)
		}
	}

	phis := g.loopHeader(header)
	switch {
	case c.testLast:
		g.loopMerge(l)
		g.jump(body)
	case g.chance(50):
		condition := test()
		g.loopMerge(l)
		branch(condition, g.toward(body))
	default: // as glslang writes it
		own := g.junction()
		g.loopMerge(l)
		g.jump(own)
		g.arrive(own)
		branch(test(), g.toward(body))
	}

	g.arrive(body)
	outerLoop, outerBreak := g.loops, g.breakable
	g.loops, g.breakable, g.loopDepth = l, l.merge, g.loopDepth-1
	g.nested()
	g.loops, g.breakable, g.loopDepth = outerLoop, outerBreak, g.loopDepth+1
	g.jump(l.next)

	g.arrive(l.next)
	g.assign(counter, g.op(c.advance, c.kind, g.current(counter), g.splat(c.kind, c.step)))
	for i, phi := range phis {
		if phi.Exists() {
			phi.AppendArgs(g.variables[i].id, g.block.ID())
		}
	}
	if c.testLast {
		branch(test(), header)
	} else {
		g.do(spv.OpBranch, header)
	}
	g.arrive(l.merge)
}

// loopHeader starts a header, and returns the phi of each variable in SSA form.
// They still lack their back edge.
func (g *generator) loopHeader(label ir.ID) []ir.Inst {
	from := g.block.ID()
	g.do(spv.OpBranch, label)
	g.enter(label)
	phis := make([]ir.Inst, len(g.variables))
	for i, v := range g.variables {
		if v.pointer == 0 {
			v.id = g.raw(spv.OpPhi, g.typeOf(v.kind), uint32(v.id), uint32(from))
			phis[i] = g.Def(v.id)
		}
	}
	return phis
}

func (g *generator) loopMerge(l *loop) {
	control := oneOf(g, spv.LoopControlNone, spv.LoopControlUnroll, spv.LoopControlUnroll, spv.LoopControlDontUnroll)
	g.block.End().Add(ir.Raw(spv.OpLoopMerge, 0, 0, uint32(l.merge.label), uint32(l.next.label), uint32(control)))
}
