package generate

import (
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/profile"
	"github.com/refract/refract/internal/spv"
)

func allStatements() []weighted[func(*generator)] {
	return []weighted[func(*generator)]{
		{16, (*generator).compute, 0},
		{8, (*generator).assignment, 0},
		{3, func(g *generator) { g.observe(g.condition()) }, 0},
		{6, (*generator).floatStatement, profile.Floats},
		{2, (*generator).insertions, profile.Aggregates},
		{3, (*generator).memoryStatement, profile.Aggregates},
		{3, (*generator).call, profile.Calls},
		{2, (*generator).swap, 0},
		{2, (*generator).uniformStatement, profile.UniformBuffers},
		{1, (*generator).recordStatement, profile.Compute},
		{1, (*generator).atomicStatement, profile.Atomics},
		{1, (*generator).subgroupStatement, profile.Subgroups},
		{4, (*generator).ifStatement, 0},
		{2, (*generator).switchStatement, profile.Switches},
		{4, (*generator).loopStatement, profile.Loops},
		{2, (*generator).earlyExit, 0},
	}
}

func (g *generator) statement() {
	g.budget--
	g.line()
	draw(g, g.statements)(g)
}

func (g *generator) compute() { g.remember(g.chain(g.anyInteger(g.anyLanes()))) }

func (g *generator) assignment() {
	switch v := oneOf(g, g.variables...); {
	case v.counter:
		g.compute()
	case g.chance(50) || v.Encoding == spv.Float: // floats stay exact only if they start afresh
		g.assign(v, g.reused(v.kind, oneOf(g, g.chain, g.leaf, g.constant)))
	case v.shape != nil:
		g.assign(v, g.altered(g.current(v)))
	case v.Width == 0:
		g.assign(v, g.logical(g.current(v)))
	default:
		g.assign(v, draw(g, g.links)(g, g.current(v)))
	}
}

// swap exchanges two variables, which in a loop makes phis read each other. Or it
// keeps what one held from before an assignment.
func (g *generator) swap() {
	v := oneOf(g, g.variables...)
	old, w := g.current(v), g.variableOf(v.kind)
	switch {
	case v.counter:
	case w != v && !w.counter:
		g.assign(v, g.current(w))
		g.assign(w, old)
		return
	default:
		g.assign(v, g.anyValue(v.kind, g.leaf))
	}
	g.remember(g.integerOf(old))
}

// atomicStatement changes a word that is the invocation's own.
func (g *generator) atomicStatement() {
	op := g.anyOp(spv.OpAtomicIAdd, spv.OpAtomicISub, spv.OpAtomicSMin, spv.OpAtomicUMin, spv.OpAtomicSMax, spv.OpAtomicUMax, spv.OpAtomicOr, spv.OpAtomicXor)
	scope, relaxed := value{id: g.Index(int(spv.ScopeDevice))}, value{id: g.Index(0)}
	if old := g.op(op, uintKind, value{id: g.next(&g.words)}, scope, relaxed, g.leaf(uintKind)); g.invocations == 1 {
		g.remember(old)
	}
}

// subgroupStatement works on a value that all invocations share, so that the
// result does not depend on how they are grouped.
func (g *generator) subgroupStatement() {
	scope, x := g.Index(int(spv.ScopeSubgroup)), g.uniformWord()
	switch g.IntN(3) {
	case 0:
		g.require(spv.CapabilityGroupNonUniformBallot)
		g.remember(g.op(spv.OpGroupNonUniformBroadcastFirst, uintKind, value{id: scope}, x))
	case 1:
		g.require(spv.CapabilityGroupNonUniformVote)
		vote := g.anyOp(spv.OpGroupNonUniformAll, spv.OpGroupNonUniformAny, spv.OpGroupNonUniformAllEqual)
		g.observe(g.op(vote, boolKind, value{id: scope}, g.op(spv.OpULessThan, boolKind, x, g.constant(uintKind))))
	default:
		g.require(spv.CapabilityGroupNonUniformArithmetic)
		op := g.anyOp(spv.OpGroupNonUniformUMin, spv.OpGroupNonUniformUMax, spv.OpGroupNonUniformBitwiseAnd, spv.OpGroupNonUniformBitwiseOr)
		operation := oneOf(g, spv.GroupOperationReduce, spv.GroupOperationInclusiveScan)
		g.remember(value{g.raw(op, g.typeOf(uintKind), uint32(scope), uint32(operation), uint32(x.id)), uintKind})
	}
}

// nested writes the body of a construct, which usually assigns to something outside it.
func (g *generator) nested() {
	g.scope(func() {
		for n := g.IntN(4); n > 0 && g.budget > 0; n-- {
			g.statement()
		}
		if g.chance(75) {
			oneOf(g, g.assignment, g.assignment, g.assignment, g.swap)()
		}
	})
}

// A junction is a block that several edges may lead to.
type junction struct {
	label    ir.ID
	arrivals []arrival
}

// An arrival is an edge, with the values that the variables have along it.
type arrival struct {
	from   ir.ID
	values []ir.ID
}

func (g *generator) junction() *junction { return &junction{label: g.Fresh()} }

// toward records an edge from the current block, and returns its target.
func (g *generator) toward(j *junction) ir.ID {
	a := arrival{from: g.block.ID()}
	for _, v := range g.variables {
		a.values = append(a.values, v.id)
	}
	j.arrivals = append(j.arrivals, a)
	return j.label
}

func (g *generator) jump(j *junction) { g.do(spv.OpBranch, g.toward(j)) }

// arrive starts j's block, with phis for the variables that need one and a few that do not.
func (g *generator) arrive(j *junction) {
	g.enter(j.label)
	for i, v := range g.variables {
		var incoming []uint32
		differ := false
		for _, a := range j.arrivals {
			incoming = append(incoming, uint32(a.values[i]), uint32(a.from))
			differ = differ || a.values[i] != j.arrivals[0].values[i]
		}
		if v.id = j.arrivals[0].values[i]; v.pointer == 0 && (differ || g.chance(3)) {
			v.id = g.raw(spv.OpPhi, g.typeOf(v.kind), incoming...)
		}
	}
}

func (g *generator) selectionMerge(merge *junction) {
	control := oneOf(g, spv.SelectionControlNone, spv.SelectionControlNone, spv.SelectionControlFlatten, spv.SelectionControlDontFlatten)
	g.block.End().Add(ir.Raw(spv.OpSelectionMerge, 0, 0, uint32(merge.label), uint32(control)))
}

func (g *generator) ifStatement() {
	condition, merge := g.condition(), g.junction()
	sides := []*junction{g.junction(), oneOf(g, g.junction(), merge)}
	g.selectionMerge(merge)
	g.do(spv.OpBranchConditional, condition.id, g.toward(sides[0]), g.toward(sides[1]))
	for _, side := range sides {
		if side != merge {
			g.arrive(side)
			g.nested()
			g.jump(merge)
		}
	}
	g.arrive(merge)
}

// earlyExit breaks, continues, returns or discards under a condition.
func (g *generator) earlyExit() {
	var targets []*junction
	if g.breakable != nil {
		targets = append(targets, g.breakable)
	}
	if g.loops != nil {
		targets = append(targets, g.loops.merge, g.loops.next)
	}
	if targets == nil && g.continuing {
		g.compute()
		return
	}
	condition, exit, merge := g.condition(), g.junction(), g.junction()
	returns := targets == nil || !g.continuing && g.chance(20)
	discards := returns && g.uses(profile.Discard) && g.chance(40)
	if returns && g.isMain || discards { // that hides all that follows, so make it rare
		rare := g.op(spv.OpIEqual, boolKind, g.masked(g.invocation, 3), g.splat(uintKind, 3))
		condition = g.op(spv.OpLogicalAnd, boolKind, condition, rare)
	}
	g.selectionMerge(merge)
	g.do(spv.OpBranchConditional, condition.id, g.toward(exit), g.toward(merge))
	g.arrive(exit)
	switch g.nested(); {
	case discards && g.Version() >= spv.V1_6:
		g.do(spv.OpTerminateInvocation)
	case discards:
		g.do(spv.OpKill)
	case returns:
		g.leave()
	default:
		g.jump(oneOf(g, targets...))
	}
	g.arrive(merge)
}

func (g *generator) switchStatement() {
	k, merge := g.anyInteger(1), g.junction()
	// The cases are taken from four consecutive values that the selector can have.
	first := oneOf(g, 0, 0, g.boundary(k))
	selector := g.op(spv.OpIAdd, k, g.masked(g.leaf(k), 3), g.splat(k, first))
	fallback := oneOf(g, g.junction(), merge)
	args := []uint32{uint32(selector.id), uint32(g.toward(fallback))}
	var cases []*junction
	for _, i := range g.Perm(4)[:g.IntN(5)] {
		if cases == nil || g.chance(80) {
			cases = append(cases, g.junction())
			g.toward(cases[len(cases)-1])
		}
		args = append(k.AppendLiteral(args, first+uint64(i)), uint32(cases[len(cases)-1].label))
	}
	g.selectionMerge(merge)
	g.block.End().Add(ir.Raw(spv.OpSwitch, 0, 0, args...))
	if fallback != merge {
		cases = slices.Insert(cases, oneOf(g, len(cases), g.IntN(len(cases)+1)), fallback)
	}
	outer := g.breakable
	g.breakable = merge
	for i, c := range cases {
		g.arrive(c)
		if g.nested(); i+1 < len(cases) && g.uses(profile.Fallthrough) && g.chance(30) {
			g.jump(cases[i+1])
		} else {
			g.jump(merge)
		}
	}
	g.breakable = outer
	g.arrive(merge)
}
