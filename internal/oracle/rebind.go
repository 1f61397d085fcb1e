package oracle

import (
	"maps"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// A resource is a variable that has a binding.
type resource struct {
	binding  shaderio.Slot
	variable ir.ID
	// shape is what a compiler is unlikely to change about it.
	shape spv.Op
}

// resourcesOf returns m's resources in the order of their bindings, one for each.
func resourcesOf(m *ir.Module) (all []resource) {
	for in := range m.Section(ir.Globals) {
		if _, bound := m.Decoration(in.ID(), ir.NoMember, spv.DecorationBinding); bound && in.Op() == spv.OpVariable {
			all = append(all, resource{shaderio.SlotOf(in), in.ID(), in.Type().Pointee().Op()})
		}
	}
	slices.SortStableFunc(all, func(a, b resource) int { return a.binding.Compare(b.binding) })
	return slices.CompactFunc(all, func(a, b resource) bool { return a.binding == b.binding })
}

// readings returns an output with its bindings matched to the input's in each way
// that the compiler may have meant, the likeliest first. Sure says that no way is missing.
func (o Oracle) readings(input, output *ir.Module) (all []*ir.Module, sure bool) {
	const mostReadings = 24
	if !o.Target.MayRebind {
		return []*ir.Module{output}, true
	}
	before, after := resourcesOf(input), resourcesOf(output)
	isNew := func(r resource) bool {
		return !slices.ContainsFunc(before, func(old resource) bool { return old.binding == r.binding })
	}
	moved := slices.ContainsFunc(after, isNew)
	if !moved {
		if all = append(all, output); len(after) == len(before) {
			return all, true
		}
	}
	// It has most likely kept the variables' ids, and may have dropped any that are unused.
	byID := map[shaderio.Slot]shaderio.Slot{}
	for _, r := range after {
		if at := slices.IndexFunc(before, func(old resource) bool { return old.variable == r.variable }); at >= 0 {
			byID[r.binding] = before[at].binding
		}
	}
	if len(byID) == len(after) {
		all = append(all, rebound(output, byID))
	}
	var matchings []map[shaderio.Slot]shaderio.Slot
	var match func(free, rest []resource, sofar map[shaderio.Slot]shaderio.Slot)
	match = func(free, rest []resource, sofar map[shaderio.Slot]shaderio.Slot) {
		if len(rest) == 0 {
			matchings = append(matchings, maps.Clone(sofar))
		}
		for i := 0; len(rest) > 0 && i < len(free) && len(matchings) < mostReadings; i++ {
			if free[i].shape == rest[0].shape {
				sofar[rest[0].binding] = free[i].binding
				match(slices.Delete(slices.Clone(free), i, i+1), rest[1:], sofar)
			}
		}
	}
	const mostResources = 8
	if len(before) <= mostResources {
		match(before, after, map[shaderio.Slot]shaderio.Slot{})
	}
	for _, matching := range matchings {
		all = append(all, rebound(output, matching))
	}
	if len(all) == 0 { // the interpreter says if the interfaces do not match
		all = append(all, output)
	}
	return all, !moved || len(byID) == len(after) || len(before) <= mostResources && len(matchings) < mostReadings
}

func rebound(m *ir.Module, matching map[shaderio.Slot]shaderio.Slot) *ir.Module {
	moved := m.Clone()
	for note := range m.Section(ir.Annotations) {
		kind := spv.Decoration(note.Word(1))
		if note.Op() != spv.OpDecorate || kind != spv.DecorationBinding && kind != spv.DecorationDescriptorSet {
			continue
		}
		slot := matching[shaderio.SlotOf(note.ArgDef(0))]
		value := slot.Binding
		if kind == spv.DecorationDescriptorSet {
			value = slot.Set
		}
		moved.Counterpart(note).Rewrite(ir.Raw(spv.OpDecorate, 0, 0, note.Word(0), uint32(kind), value))
	}
	return moved
}
