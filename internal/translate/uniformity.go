package translate

import (
	"slices"

	"github.com/refract/refract/internal/spv"
)

// anyDerivatives switches off WGSL's check that derivatives are taken in uniform control flow.
const anyDerivatives = "diagnostic(off, derivative_uniformity)"

// checkUniformity declines a barrier unless WGSL's analysis, which cannot be switched off
// for barriers, is sure to find it in uniform control flow. This one is coarser: a variable,
// or a function's result, varies everywhere if it varies anywhere.
func (p *program) checkUniformity() {
	u := uniformity{varying: map[any]bool{}}
	for known := -1; known != len(u.varying); {
		known = len(u.varying)
		for _, u.function = range p.functions {
			u.list(u.function.body, u.varying[entryOf{u.function}])
		}
	}
}

type uniformity struct {
	function *function
	// varying holds what may differ between invocations: variables, functions for their
	// results, loops for how many trips they make, and entryOf values.
	varying map[any]bool
}

// entryOf stands for whether a function is called.
type entryOf struct{ *function }

func (u *uniformity) mark(what any, varies bool) {
	if varies {
		u.varying[what] = true
	}
}

func (u *uniformity) varies(e *expr) bool {
	return e.contains(func(e *expr) bool {
		if v := e.variable; v != nil && v.class == inputClass {
			return v.builtIn != "workgroup_id" && v.builtIn != "num_workgroups"
		} else if v != nil {
			return v.isShared() || v.class == pointerClass || u.varying[v]
		}
		return e.effects || e.callee != nil && (u.varying[e.callee] || slices.ContainsFunc(e.args, u.varies))
	})
}

// list takes whether control flow may have diverged before the statements, and returns whether it may have after.
func (u *uniformity) list(list []*stmt, diverged bool) bool {
	for _, s := range list {
		inside := diverged || u.varying[s]
		if s.init != nil {
			u.head(s.init, diverged)
		}
		u.head(s, inside)
		inside = inside || u.varies(s.value)
		after := inside
		for _, inner := range s.lists() {
			after = u.list(*inner, inside || after && s.kind != ifStmt) || after
		}
		if s.step != nil {
			u.head(s.step, after)
		}
		u.mark(s, s.isLoop() && after)
		// Invocations meet again after a statement, unless some of them can jump out of it.
		whole := []*stmt{s}
		if jumps(whole, returnStmt) || jumps(whole, breakStmt) || jumps(whole, continueStmt) {
			diverged = after
		}
	}
	return diverged
}

func (u *uniformity) head(s *stmt, diverged bool) {
	switch s.kind {
	case assignStmt, declareStmt:
		u.mark(s.target.root(), s.value != nil && (diverged || u.varies(s.value) || u.varies(s.target)))
	case returnStmt:
		u.mark(u.function, diverged || u.varies(s.value))
	}
	s.value.walk(func(e *expr) {
		switch {
		case e.is(spv.OpControlBarrier) && diverged:
			decline("a barrier in control flow that may not be uniform")
		case e.kind == addressExpr:
			u.mark(e.args[0].root(), true)
		case e.callee != nil:
			u.mark(entryOf{e.callee}, diverged || e != s.value) // an operand may be skipped
			for i, arg := range e.args {
				u.mark(e.callee.params[i], u.varies(arg))
			}
		}
	})
}
