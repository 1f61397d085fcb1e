package generate

import (
	"cmp"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// A function is the state of writing one.
type function struct {
	ir.Function
	block      ir.Block // where code goes
	result     kind     // zero for main
	invocation value
	budget     int // how many more statements to write
	loopDepth  int // how many more loops may nest

	// What is in scope.
	values     []*result
	variables  []*variable
	aggregates []aggregate
	loops      *loop     // the innermost
	breakable  *junction // the end of the innermost loop or switch
}

// A result is an integer that has to be used or observed before its scope ends.
type result struct {
	value
	used bool
}

// A variable is an integer that statements assign to. It lives in memory, as a
// front end would leave it, or else in SSA form, and then phis merge its values.
type variable struct {
	value         // the current one, in SSA form
	pointer ir.ID // or zero
	counter bool  // of a loop, which alone may assign it
}

// A helper is a function that main may call. A parameter is an integer or points to one.
type helper struct {
	id     ir.ID
	result kind
	params []variable
}

func (g *generator) beginFunction(result ir.ID, params []variable, loopDepth int) ir.ID {
	types := []uint32{uint32(result)}
	for _, p := range params {
		types = append(types, uint32(cmp.Or(p.pointer, g.typeOf(p.kind))))
	}
	control := spv.FunctionControlNone
	if params != nil {
		control = oneOf(g, control, control, control, spv.FunctionControlInline, spv.FunctionControlDontInline)
	}
	declared := g.End(ir.Functions).Add(ir.Raw(spv.OpFunction, result, g.Fresh(), uint32(control), uint32(g.Intern(spv.OpTypeFunction, 0, types...))))
	g.function = &function{Function: ir.Function{Inst: declared}, loopDepth: loopDepth}
	for i, p := range params {
		if p.id = declared.End().Add(ir.Make(spv.OpFunctionParameter, ir.ID(types[1+i]), g.Fresh())).ID(); p.pointer != 0 {
			p.pointer = p.id
		}
		g.variables = append(g.variables, &p)
	}
	declared.End().Add(ir.Make(spv.OpFunctionEnd, 0, 0))
	g.enter(g.Fresh())
	g.invocation = g.invocationIndex()
	return declared.ID()
}

func (g *generator) enter(label ir.ID) { g.block = g.BeforeEnd().AddBlock(label) }

// body writes so many statements, on a few new variables.
func (g *generator) body(statements int) {
	g.budget = statements
	g.scope(func() {
		for range 1 + g.IntN(3) {
			g.declare(g.leaf(g.anyInteger(g.anyLanes())))
		}
		for g.budget > 0 {
			g.statement()
		}
	})
}

func (g *generator) addHelper() {
	h := helper{result: g.anyInteger(g.anyLanes()), params: make([]variable, 1+g.IntN(3))}
	for i := range h.params {
		if h.params[i].kind = g.anyInteger(g.anyLanes()); g.chance(g.inMemory) {
			h.params[i].pointer = g.Pointer(spv.StorageClassFunction, g.typeOf(h.params[i].kind))
		}
	}
	h.id = g.beginFunction(g.typeOf(h.result), h.params, 1)
	g.result = h.result
	if g.chance(70) { // the others fold away when their arguments are constants
		g.body(1 + g.IntN(4))
	}
	g.leave()
	g.helpers = append(g.helpers, h)
}

func (g *generator) leave() {
	if g.result.lanes == 0 {
		g.do(spv.OpReturn)
	} else {
		g.do(spv.OpReturnValue, g.chain(g.result).id)
	}
}

func (g *generator) call() {
	if g.helpers == nil || g.result.lanes != 0 && g.loops != nil {
		g.compute()
		return
	}
	h, argument := oneOf(g, g.helpers...), oneOf(g, g.leaf, g.leaf, g.constant)
	args := []value{{id: h.id}}
	for _, p := range h.params {
		v := argument(p.kind)
		if p.pointer != 0 {
			own := &variable{value: v, pointer: g.local(g.typeOf(p.kind))}
			g.assign(own, v)
			g.variables, v.id = append(g.variables, own), own.pointer
		}
		args = append(args, v)
	}
	g.remember(g.op(spv.OpFunctionCall, h.result, args...))
}

func (g *generator) local(typ ir.ID) ir.ID {
	pointer := g.Pointer(spv.StorageClassFunction, typ)
	return g.Entry().Start().Add(ir.Raw(spv.OpVariable, pointer, g.Fresh(), uint32(spv.StorageClassFunction))).ID()
}

// storage returns a new variable, which the caller must initialise.
func (g *generator) storage(typ ir.ID) ir.ID {
	if g.chance(15) {
		return g.global(spv.StorageClassPrivate, typ)
	}
	return g.local(typ)
}

func (g *generator) declare(first value) *variable {
	v := &variable{value: first}
	if g.chance(g.inMemory) {
		v.pointer = g.storage(g.typeOf(first.kind))
	}
	g.assign(v, first)
	g.variables = append(g.variables, v)
	return v
}

func (g *generator) assign(v *variable, x value) {
	if v.pointer != 0 {
		g.do(spv.OpStore, v.pointer, x.id)
	} else {
		v.value = x
	}
}

func (g *generator) current(v *variable) value {
	if v.pointer != 0 {
		return g.load(v.kind, v.pointer)
	}
	return v.value
}

func (g *generator) remember(v value) { g.values = append(g.values, &result{value: v}) }

// recall returns some integer that is in scope.
func (g *generator) recall() value {
	switch i := g.IntN(len(g.values) + len(g.variables) + 1); {
	case i < len(g.values):
		// Half of them are observed all the same, since the use may hide a wrong bit.
		g.values[i].used = g.values[i].used || g.chance(50)
		return g.values[i].value
	case i < len(g.values)+len(g.variables):
		return g.current(g.variables[i-len(g.values)])
	}
	return g.invocation
}

// scope runs write, and then observes and forgets what it has declared.
func (g *generator) scope(write func()) {
	values, variables, aggregates := len(g.values), len(g.variables), slices.Clip(g.aggregates)
	write()
	for _, r := range g.values[values:] {
		if !r.used {
			g.observe(r.value)
		}
	}
	for _, v := range g.variables[variables:] {
		g.observe(g.current(v))
	}
	g.values, g.variables, g.aggregates = g.values[:values], g.variables[:variables], aggregates
}
