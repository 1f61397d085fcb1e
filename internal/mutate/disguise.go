package mutate

import (
	"cmp"
	"math"
	"strings"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/transform/disguise"
	"github.com/refract/refract/internal/transform/memory"
	"github.com/refract/refract/internal/transform/reshape"
	"github.com/refract/refract/internal/transform/restate"
	"github.com/refract/refract/internal/transform/synonym"
)

// spareIDs is enough for any step of these families.
const spareIDs = 24

// disguised returns a pass that gives a use of an integer to the step that kind makes.
func disguised(kind func(disguise.Site) transform.Step) func(*mutator) {
	return func(m *mutator) {
		use, value, at := m.subject(isInteger)
		if value.Exists() {
			other := m.value(at, func(in ir.Inst) bool {
				return in.Type() == value.Type() && m.CanHaveSynonym(in.ID()) && m.Defined(in.ID())
			})
			m.try(kind(m.site(use, cmp.Or(other.ID(), value.ID()), value.Type())))
		}
	}
}

// folded is disguised for a use of a constant, with another constant.
func folded(kind func(disguise.Site) transform.Step) func(*mutator) {
	return func(m *mutator) {
		use := m.operand(func(value ir.Inst) bool { return value.Op() == spv.OpConstant && isInteger(value.Type()) })
		if t := m.TypeOf(use.ID()); t.Exists() {
			m.try(kind(m.site(use, m.splat(transform.Relevant, t, m.bits(t)), t)))
		}
	}
}

func (m *mutator) site(use ir.Use, other ir.ID, t ir.Type) disguise.Site {
	return disguise.Site{Use: transform.RefToUse(use), Form: uint32(m.below(2520)), Other: other, Bits: m.bits(t), Fresh: m.freshRange(spareIDs)}
}

func addPredicate(m *mutator) {
	use, _, _ := m.subject(ir.Type.IsBool)
	m.predicate(use)
}

// predicate hides a use of a boolean behind a test of something that a compiler cannot know.
func (m *mutator) predicate(use ir.Use) bool {
	if !use.User.Exists() || !m.enables("add_opaque_predicate") {
		return false
	}
	at := slotFor(use)
	unknown := func(in ir.Inst) bool {
		return in.Type().IsInt() && !in.IsConstant() && m.CanHaveSynonym(in.ID()) && m.Defined(in.ID())
	}
	other := m.value(at, unknown)
	if !other.Exists() {
		other = m.builtinLane(at)
	}
	return m.try(disguise.Predicate(m.site(use, other.ID(), other.Type())))
}

// builtinLane reads a built-in input, such as the invocation's index, as an integer.
func (m *mutator) builtinLane(at ir.Inst) ir.Inst {
	for e := range m.EntryPoints() {
		for i := range min(e.NumArgs(), 32) {
			v := e.ArgDef(i)
			builtIn, ok := m.Decoration(v.ID(), ir.NoMember, spv.DecorationBuiltIn)
			// A value that depends on how invocations are grouped would make the run uncertain.
			ok = ok && !strings.Contains(spv.BuiltIn(builtIn).String(), "Subgroup")
			if !ok || v.Type().Storage() != spv.StorageClassInput || !isInteger(v.Type().Pointee()) {
				continue
			}
			load := memory.Load{Fresh: m.fresh(), Pointer: v.ID(), Before: transform.RefTo(at)}
			if !m.try(load) || !v.Type().Pointee().IsVector() {
				return m.Def(load.Fresh)
			}
			lane := synonym.Extract{Before: transform.RefTo(at), Fresh: m.fresh(), Composite: load.Fresh, Path: []uint32{0}}
			m.try(lane)
			return m.Def(lane.Fresh)
		}
	}
	return m.Def(0)
}

// restated returns a pass that gives an instruction in a range of opcodes to the step that kind makes.
func restated(first, last spv.Op, kind func(restate.Site) transform.Step) func(*mutator) {
	return func(m *mutator) {
		fresh := m.freshRange(spareIDs)
		for range attempts / 2 {
			if m.try(kind(restate.Site{At: transform.RefTo(m.findBetween(first, last)), Fresh: fresh})) {
				return
			}
		}
	}
}

// reshaped returns a pass that gives a region to the step that kind makes.
func reshaped(kind func(reshape.Site) transform.Step) func(*mutator) {
	return func(m *mutator) {
		if r := m.smallRegion(); r != nil {
			m.try(kind(reshape.Site{Entry: r.Entry.ID(), Exit: r.Exit.ID(), Form: uint32(m.below(48)), Fresh: m.freshRange(spareIDs)}))
		}
	}
}

func branchToSwitch(m *mutator) {
	header := m.find(spv.OpSelectionMerge).Block()
	m.try(reshape.ToSwitch{Header: header.ID(), Case: oneOf[uint32](m, 0, 1, 7, math.MaxInt32, math.MaxUint32), Fresh: m.freshRange(spareIDs)})
}
