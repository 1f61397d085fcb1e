package reduce

import (
	"cmp"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/transform/function"
)

func hasBody(in ir.Inst) bool { return in.Op() == spv.OpFunction && in.Function().Entry().Exists() }

func functionSites(b *base) []site { return b.where(hasBody) }

// emptyFunction makes a function return at once.
func emptyFunction(e *editor, s site) {
	f := s.in.Function()
	value := e.zeroOf(f.Type(), e.Function(0))
	if value == 0 && !f.Type().IsVoid() {
		return
	}
	label := f.Entry().ID()
	var body []ir.Inst
	for b := range f.Blocks() {
		body = append(body, b.Inst)
	}
	if ir.Erase(body...) == nil {
		f.BeforeEnd().AddBlock(label).End().Add(transform.Return(f, value))
	}
}

// wholeModule returns sites, unless only one function may change.
func (b *base) wholeModule(sites []site) []site {
	if b.reducer.Within != 0 {
		return nil
	}
	return sites
}

func parameterSites(b *base) []site {
	return b.where(func(in ir.Inst) bool { return in.Op() == spv.OpFunctionParameter })
}

func dropParameter(e *editor, s site) {
	f := s.in.Function()
	i := slices.Index(f.Params(), s.in)
	calls := f.Calls()
	argument := func(e *editor, param ir.Inst) ir.ID {
		if len(calls) > 0 && calls[0].ArgDef(1+i).IsGlobal() {
			return calls[0].Arg(1 + i)
		}
		return zero(e, param)
	}
	if e.remove(s.in, argument) {
		for _, call := range calls {
			dropArgs(call, 1+i, 1)
		}
		e.resign(f)
	}
}

// resign gives f the function type that its result and parameters now have.
func (e *editor) resign(f ir.Function) {
	signature := []ir.ID{f.TypeID()}
	for _, param := range f.Params() {
		signature = append(signature, param.TypeID())
	}
	e.discarded[f.Arg(1)] = true
	f.SetArg(1, e.Intern(spv.OpTypeFunction, 0, ir.Words(signature...)...))
}

func resultSites(b *base) []site {
	return b.wholeModule(b.where(func(in ir.Inst) bool { return hasBody(in) && !in.Type().IsVoid() }))
}

func dropResult(e *editor, s site) {
	f, void := s.in.Function(), e.Intern(spv.OpTypeVoid, 0)
	for _, call := range f.Calls() {
		if e.IsUsed(call.ID()) {
			e.ReplaceUses(call.ID(), cmp.Or(zero(e, call), call.ID()))
		}
		call.SetArg(ir.TypeArg, void)
	}
	for b := range f.Blocks() {
		if end := b.Terminator(); end.Op() == spv.OpReturnValue {
			end.Rewrite(ir.Make(spv.OpReturn, 0, 0))
		}
	}
	f.SetArg(ir.TypeArg, void)
	e.resign(f)
}

// callSites are the calls whose callee goes once they are inlined.
func callSites(b *base) []site {
	return b.wholeModule(b.where(func(in ir.Inst) bool {
		return in.Op() == spv.OpFunctionCall && hasBody(in.ArgDef(0)) && len(in.ArgDef(0).Function().Calls()) == 1
	}))
}

func inline(e *editor, s site) {
	callee := s.in.ArgDef(0)
	if s.in.Block().IsLoopHeader() {
		return
	}
	rest := s.in.Next().SplitBefore(e.Fresh())
	step, state := function.Inline{Call: s.in.ID()}, &transform.State{Module: e.Module, Overflow: e.Bound()}
	if step.Check(state) == nil {
		step.Apply(state)
		_ = ir.Erase(callee)
	}
	joinBlock(e, site{in: rest.Inst})
}

// successorSites are the functions that could be the entry point instead of their callers.
func successorSites(b *base) []site {
	return b.wholeModule(b.where(func(in ir.Inst) bool {
		return b.frozen == nil && hasBody(in) && in.Type().IsVoid() && in.ArgDef(1).NumArgs() == 1 &&
			!(&transform.State{Module: b.Module}).IsEntryPoint(in.Function())
	}))
}

func takeOverEntryPoint(e *editor, s site) {
	for entry := range e.EntryPoints() {
		if main := entry.Main(); main.Inst != s.in {
			e.replace(main.Inst, s.in.ID())
		}
		return
	}
}

func entryPointSites(b *base) []site {
	if sites := b.where(func(in ir.Inst) bool { return in.Op() == spv.OpEntryPoint }); len(sites) > 1 {
		return sites
	}
	return nil
}

func dropEntryPoint(e *editor, s site) {
	main := s.in.Arg(1)
	_ = ir.Erase(s.in)
	if (&transform.State{Module: e.Module}).IsEntryPoint(e.Function(main)) {
		return
	}
	for mode := range e.Section(ir.Modes) {
		if mode.Arg(0) == main {
			_ = ir.Erase(mode)
		}
	}
}
