// Package analysis finds the range of the operand of each conversion in a program.
//
// It runs the program on symbols. A value is a term (term.go), which remembers how
// it was computed, and a path is a list of facts that narrow terms (facts.go). So
// what a branch learns of a value also holds for its copies in memory, in callees,
// and for all that was computed from it. Paths are merged where they meet, calls
// are followed, and loops are solved for an invariant (loop.go).
//
// Work is bounded. When a root's budget is spent, its remaining loops and calls
// are taken to do anything, which loses precision and never soundness.
package analysis

import (
	"slices"

	"github.com/refract/refract/internal/casts/form"
	"github.com/refract/refract/internal/casts/ranges"
)

// A root may take so many steps, and so many more for each instruction that it reaches.
const (
	baseBudget           = 100_000
	budgetPerInstruction = 32
)

// Operands returns, for each site, a range that holds its operand in every
// execution that uses the result.
func Operands(p *form.Program) []ranges.Range {
	open := make([]bool, len(p.Sites))
	for i := range open {
		open[i] = true
	}
	found := survey(p, open, false)
	// Most sites are settled by now. The others get the dearer methods.
	for i, site := range p.Sites {
		open[i] = !site.Allows(found[i])
	}
	for i, again := range survey(p, open, true) {
		if open[i] {
			found[i] = narrowed(found[i], again)
		}
	}
	return found
}

// narrowed combines two ranges that both hold a value.
func narrowed(r, s ranges.Range) ranges.Range {
	if s.Empty() {
		return s
	}
	r.Negative = r.Negative && s.Negative
	return r.Meet(s)
}

// An analyser holds the work on one root.
type analyser struct {
	program  *form.Program
	start    *facts // of the path that knows nothing
	thorough bool
	budget   int // steps left
	serial   int // the last number given to a term, a fact or an object

	terms     map[termKey]*term
	constants map[constantKey]*term
	inputs    map[uint64]*term
	globals   map[uint64]*object
	// exposure is the serial of the oldest object that has lately escaped or been
	// given a pointer to hold.
	exposure int

	stack   []*form.Func
	skipped []*form.Func // callees that were not followed
	visits  []visit
}

// A visit is one abstract execution of a conversion.
type visit struct {
	site    uint64
	operand *term
	facts   *facts
}

// survey bounds the open sites by analysing every root that reaches one.
func survey(p *form.Program, open []bool, thorough bool) []ranges.Range {
	found := make([]ranges.Range, len(p.Sites))
	for i := range found {
		found[i] = ranges.None(ranges.Bool)
	}
	if !slices.Contains(open, true) {
		return found
	}
	graph := newCallGraph(p, open)
	roots := slices.DeleteFunc(slices.Clone(p.Funcs), func(f *form.Func) bool { return !f.Root && graph[f].called })
	declared := len(roots)
	for i := 0; i < len(roots); i++ {
		size, matters := graph.reach(roots[i])
		if !matters {
			continue
		}
		a := &analyser{
			program: p, start: &facts{}, thorough: thorough, budget: baseBudget + budgetPerInstruction*size,
			terms: map[termKey]*term{}, constants: map[constantKey]*term{}, inputs: map[uint64]*term{}, globals: map[uint64]*object{},
		}
		if slices.ContainsFunc(roots[i].Instrs, func(in form.Instr) bool { return in.Kind == form.Param && in.Type == ranges.Address }) {
			a.exposeGlobals() // an argument may point to one
		}
		a.call(&state{facts: a.start}, roots[i], nil)
		for _, v := range a.visits {
			if site := p.Sites[v.site]; open[v.site] {
				found[v.site] = found[v.site].Join(a.judge(v, site, thorough && site.Allows(found[v.site])))
			}
		}
		for _, f := range a.skipped {
			if !slices.Contains(roots[declared:], f) {
				roots = append(roots, f)
			}
		}
	}
	return found
}

type callGraph map[*form.Func]*callNode

type callNode struct {
	callees      []*form.Func
	called, open bool
}

func newCallGraph(p *form.Program, open []bool) callGraph {
	graph := callGraph{}
	for _, f := range p.Funcs {
		graph[f] = &callNode{}
	}
	for f, node := range graph {
		for i := range f.Instrs {
			switch in := &f.Instrs[i]; in.Kind {
			case form.Call:
				callee := p.Funcs[in.N]
				node.callees, graph[callee].called = append(node.callees, callee), true
			case form.Check:
				node.open = node.open || open[in.N]
			}
		}
	}
	return graph
}

// reach returns the size of all that root can run, and whether that has an open site.
func (g callGraph) reach(root *form.Func) (size int, open bool) {
	seen := map[*form.Func]bool{root: true}
	for work := []*form.Func{root}; len(work) > 0; work = work[1:] {
		size, open = size+len(work[0].Instrs), open || g[work[0]].open
		for _, callee := range g[work[0]].callees {
			if !seen[callee] {
				seen[callee], work = true, append(work, callee)
			}
		}
	}
	return size, open
}

func (a *analyser) nextSerial() int {
	a.serial++
	return a.serial
}
