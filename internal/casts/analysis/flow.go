package analysis

import (
	"slices"

	"github.com/refract/refract/internal/casts/form"
	"github.com/refract/refract/internal/casts/ranges"
)

// A flow says where the values of a function go. It follows the text, not executions.
type flow struct {
	*form.Func
	graph    *callGraph
	users    map[form.Value][]form.Value
	accesses map[slot][]form.Value // the loads and stores of each part of a variable, in order
	inHeader map[form.Value]bool   // the instructions that decide whether a loop goes on
}

// A slot is an address as a pointer and a constant offset.
type slot struct {
	base   form.Value
	offset uint64
}

func (g *callGraph) flowOf(f *form.Func) *flow {
	node := g.nodes[f]
	if node.flow != nil {
		return node.flow
	}
	w := &flow{f, g, map[form.Value][]form.Value{}, map[slot][]form.Value{}, map[form.Value]bool{}}
	for _, i := range f.Order {
		for _, v := range f.Blocks[i].Code {
			in := &f.Instrs[v]
			for _, arg := range in.Args {
				w.users[arg] = append(w.users[arg], v)
			}
			if in.Kind == form.Load || in.Kind == form.Store {
				w.accesses[w.slot(in.Args[0])] = append(w.accesses[w.slot(in.Args[0])], v)
			}
			if f.Blocks[i].Heads != nil {
				w.inHeader[v] = true
			}
		}
	}
	node.flow = w
	return w
}

func (w *flow) slot(pointer form.Value) (s slot) {
	for in := &w.Instrs[pointer]; in.Kind == form.Offset && w.isConst(in.Args[1]); in = &w.Instrs[pointer] {
		pointer, s.offset = in.Args[0], s.offset+w.Instrs[in.Args[1]].N
	}
	return slot{pointer, s.offset}
}

func (w *flow) isConst(v form.Value) bool { return w.Instrs[v].Kind == form.Const }

// testsConversionOf reports whether the integer that operand is converted to is then clamped or tested.
func (w *flow) testsConversionOf(operand form.Value) bool {
	const maxSteps = 12 // enough for CUDA's min, which is three calls deep
	return slices.ContainsFunc(w.users[operand], func(v form.Value) bool {
		op := w.Instrs[v].Op
		if op != ranges.FloatToS && op != ranges.FloatToU {
			return false
		}
		found := w.follow(v, maxSteps)
		return found&bounded != 0 || found&compared != 0 && found&indexes != 0
	})
}

// uses is a set of things that are done with an integer.
type uses uint8

const (
	bounded  uses = 1 << iota // by a minimum, a maximum or a comparison with a constant
	compared                  // with a variable
	indexes
)

func (w *flow) follow(v form.Value, steps int) (found uses) {
	if steps == 0 {
		return 0
	}
	for _, user := range w.users[v] {
		switch in := &w.Instrs[user]; {
		case in.Kind == form.Offset:
			found |= indexes
		case in.Kind == form.Store && in.Args[1] == v:
			for _, load := range w.loadsAfter(user) {
				found |= w.follow(load, steps-1)
			}
		case in.Kind == form.Call:
			callee := w.graph.flowOf(w.graph.program.Funcs[in.N])
			n := uint64(slices.Index(in.Args, v))
			if param := slices.IndexFunc(callee.Instrs, func(in form.Instr) bool {
				return in.Kind == form.Param && in.N == n
			}); param >= 0 {
				inside := callee.follow(form.Value(param), steps-1)
				if found |= inside; inside == compared && callee.Results == 1 { // as in a clamp of the program's own
					found |= bounded
				}
			}
		case in.Kind != form.Compute:
		case in.Op == ranges.ZeroExtend || in.Op == ranges.SignExtend:
			found |= w.follow(user, steps-1)
		case in.Op == ranges.Mul || in.Op == ranges.Add:
			found |= w.follow(user, steps/2) & indexes
		case ranges.UMin <= in.Op && in.Op <= ranges.SMax:
			found |= bounded
		case in.Op != ranges.ULess && in.Op != ranges.SLess || w.inHeader[user]:
		case slices.ContainsFunc(in.Args, w.isConst):
			found |= bounded
		default:
			found |= compared
		}
	}
	return found
}

// loadsAfter returns the loads that come between a store and the next to the same place.
func (w *flow) loadsAfter(store form.Value) []form.Value {
	all := w.accesses[w.slot(w.Instrs[store].Args[0])]
	after := all[slices.Index(all, store)+1:]
	if next := slices.IndexFunc(after, func(v form.Value) bool { return w.Instrs[v].Kind == form.Store }); next >= 0 {
		return after[:next]
	}
	return after
}
