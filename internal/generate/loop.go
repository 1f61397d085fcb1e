package generate

import (
	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

const maxTrips = 6

// A loop is the state of writing one.
type loop struct {
	induction
	header      ir.ID
	merge, next *junction // where break and continue lead
	counter     *variable
	limit       value
	phis        []ir.Inst // by variable
}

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
			advance: g.anyOp(spv.OpIAdd, spv.OpIAdd, spv.OpISub), test: g.anyOp(comparisons()...),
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

// startLoop declares a counter, and returns the loop that it will count.
func (g *generator) startLoop() *loop {
	l := &loop{merge: g.junction(), next: g.junction(), header: g.Fresh(), induction: g.anyInduction()}
	l.limit = g.splat(l.kind, l.bound)
	if g.chance(30) { // a trip count that is only known at run time
		l.induction = induction{kind: l.kind, step: 1, advance: spv.OpIAdd, test: g.anyOp(spv.OpULessThan, spv.OpSLessThan, spv.OpSLessThanEqual), testLast: l.testLast}
		l.limit = g.masked(g.leaf(l.kind), 3)
	}
	l.counter = g.declare(g.splat(l.kind, l.first))
	if l.counter.counter = true; g.initialized > 0 { // it may have been given any constant
		g.assign(l.counter, g.splat(l.kind, l.first))
	}
	l.phis = g.loopHeader(l.header)
	return l
}

func (g *generator) loopStatement() {
	if g.loopDepth == 0 {
		g.assignment()
		return
	}
	l, body := g.startLoop(), g.junction()
	switch {
	case l.testLast && g.chance(30): // all in one block
		l.next.label = l.header
		g.scope(oneOf(g, g.assignment, g.swap, g.memoryStatement))
		g.endLoop(l)
		return
	case l.testLast:
		g.loopMerge(l)
		g.jump(body)
	case g.chance(40):
		condition := g.loopTest(l)
		g.loopMerge(l)
		g.stayIf(l, condition, g.toward(body))
	default: // as glslang writes it
		own := g.junction()
		g.loopMerge(l)
		g.jump(own)
		if g.arrive(own); g.chance(25) {
			g.scope(oneOf(g, g.assignment, g.call))
		}
		g.stayIf(l, g.loopTest(l), g.toward(body))
	}

	outer := *g.function
	g.arrive(body)
	g.loops, g.breakable, g.loopDepth = l, l.merge, g.loopDepth-1
	g.nested()
	g.jump(l.next)
	g.arrive(l.next)
	if g.loops, g.breakable, g.continuing = nil, nil, true; g.chance(20) {
		g.nested()
	}
	g.loops, g.breakable, g.continuing, g.loopDepth = outer.loops, outer.breakable, outer.continuing, outer.loopDepth
	g.endLoop(l)
}

// endLoop advances the counter, writes the back edge, and starts the merge block.
func (g *generator) endLoop(l *loop) {
	g.assign(l.counter, g.op(l.advance, l.kind, g.current(l.counter), g.splat(l.kind, l.step)))
	for i, phi := range l.phis {
		if phi.Exists() {
			phi.AppendArgs(g.variables[i].id, g.block.ID())
		}
	}
	if l.testLast {
		condition := g.loopTest(l)
		if l.next.label == l.header {
			g.loopMerge(l)
		}
		g.stayIf(l, condition, l.header)
	} else {
		g.do(spv.OpBranch, l.header)
	}
	g.arrive(l.merge)
}

func (g *generator) loopTest(l *loop) ir.ID {
	a, b := g.current(l.counter), l.limit
	if l.boundFirst {
		a, b = b, a
	}
	return g.op(l.test, boolKind, a, b).id
}

func (g *generator) stayIf(l *loop, test, stay ir.ID) {
	if leave := g.toward(l.merge); l.exitIfTrue {
		g.do(spv.OpBranchConditional, test, leave, stay)
	} else {
		g.do(spv.OpBranchConditional, test, stay, leave)
	}
}

// onSomeTrips compares the innermost counter with a number near its start, as peeling looks for.
func (g *generator) onSomeTrips() value {
	l := g.loops
	a, b := g.shuffled(g.current(l.counter), g.splat(l.kind, (l.first+g.Uint64N(7)-3)&l.kind.ones()))
	return g.op(g.anyOp(comparisons()...), boolKind, a, b)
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
