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
	"maps"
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
	found := slices.Repeat([]ranges.Range{ranges.None(ranges.Bool)}, len(p.Sites))
	graph, everything := newCallGraph(p), newScope(func(uint64) bool { return true })
	for i := 0; i < len(graph.roots); i++ {
		root := graph.roots[i]
		if !graph.matters(root) {
			continue
		}
		quick := newAnalyser(graph, root, everything)
		operands := quick.run(root)
		// Most sites are settled by now. For the others, work harder on loops.
		open := func(site uint64) bool {
			r, reached := operands[site]
			return reached && !p.Sites[site].Allows(r)
		}
		if quick.looped && slices.ContainsFunc(slices.Collect(maps.Keys(operands)), open) {
			slow := newAnalyser(graph, root, newScope(open))
			slow.thorough = true
			again := slow.run(root)
			for site, r := range operands {
				if s, reached := again[site]; open(site) && reached {
					operands[site] = narrowed(r, s)
				} else if open(site) {
					delete(operands, site)
				}
			}
		}
		for site, r := range operands {
			found[site] = found[site].Join(r)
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
	*callGraph
	scope    *scope
	start    *facts // of the path that knows nothing
	thorough bool
	looped   bool // it has met a loop that repeats
	budget   int  // steps left
	serial   int  // the last number given to a term, a fact or an object

	terms     map[termKey]*term
	constants map[constantKey]*term
	inputs    map[uint64]*term
	globals   map[uint64]*object
	// exposure is the serial of the oldest object that has lately escaped or been
	// given a pointer to hold.
	exposure int

	tested []*term // the constants that values have been compared with, in order
	stack  []*form.Func
	visits []visit
}

// A visit is one abstract execution of a conversion.
type visit struct {
	site    uint64
	operand *term
	facts   *facts
}

func newAnalyser(graph *callGraph, root *form.Func, s *scope) *analyser {
	return &analyser{
		callGraph: graph, scope: s, start: &facts{}, budget: baseBudget + budgetPerInstruction*graph.size(root),
		terms: map[termKey]*term{}, constants: map[constantKey]*term{}, inputs: map[uint64]*term{}, globals: map[uint64]*object{},
	}
}

// run calls root with any arguments, and returns the operands of the sites that it reaches.
func (a *analyser) run(root *form.Func) map[uint64]ranges.Range {
	if slices.ContainsFunc(root.Instrs, func(in form.Instr) bool { return in.Kind == form.Param && in.Type == ranges.Address }) {
		a.exposeGlobals() // an argument may point to one
	}
	a.call(&state{facts: a.start}, root, nil)
	operands := map[uint64]ranges.Range{}
	for _, v := range a.visits {
		site := a.program.Sites[v.site]
		before, reached := operands[v.site]
		r := a.judge(v, site, !reached || site.Allows(before))
		if reached {
			r = before.Join(r)
		}
		operands[v.site] = r
	}
	return operands
}

func (a *analyser) nextSerial() int {
	a.serial++
	return a.serial
}
