package oracle

import (
	"cmp"
	"maps"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target"
)

// A binding is a descriptor's set and binding, and a resource is a variable that has one.
type (
	binding  struct{ set, number uint32 }
	resource struct {
		binding
		variable ir.ID
		// shape is what a compiler is unlikely to change about it.
		shape spv.Op
	}
)

func (b binding) compare(other binding) int {
	return cmp.Or(cmp.Compare(b.set, other.set), cmp.Compare(b.number, other.number))
}

// resourcesOf returns m's resources in the order of their bindings, one for each.
func resourcesOf(m *ir.Module) (all []resource) {
	for in := range m.All() {
		if in.Op() == spv.OpFunction {
			break
		}
		if number, bound := m.Decoration(in.ID(), -1, spv.DecorationBinding); bound && in.Op() == spv.OpVariable {
			set, _ := m.Decoration(in.ID(), -1, spv.DecorationDescriptorSet)
			all = append(all, resource{binding{set, number}, in.ID(), in.Type().Pointee().Op()})
		}
	}
	slices.SortStableFunc(all, func(a, b resource) int { return a.compare(b.binding) })
	return slices.CompactFunc(all, func(a, b resource) bool { return a.binding == b.binding })
}

// readings returns an output with its bindings matched to the input's in each way
// that the compiler may have meant, the likeliest first.
func (o Oracle) readings(job target.Job, output *ir.Module) []*ir.Module {
	const mostReadings = 24
	if !o.Target.MayRebind {
		return []*ir.Module{output}
	}
	input, _ := ir.Decode(job.Module) // it is valid
	before, after := resourcesOf(input), resourcesOf(output)
	isNew := func(r resource) bool {
		return !slices.ContainsFunc(before, func(old resource) bool { return old.binding == r.binding })
	}
	var all []*ir.Module
	if !slices.ContainsFunc(after, isNew) {
		if all = append(all, output); len(after) == len(before) {
			return all
		}
	}
	// It may have kept the variables' ids, or else their order, and dropped any that are unused.
	byID := map[binding]binding{}
	for _, r := range after {
		if at := slices.IndexFunc(before, func(old resource) bool { return old.variable == r.variable }); at >= 0 {
			byID[r.binding] = before[at].binding
		}
	}
	var matchings []map[binding]binding
	if len(byID) == len(after) {
		matchings = append(matchings, byID)
	}
	var match func(before, after []resource, sofar map[binding]binding)
	match = func(before, after []resource, sofar map[binding]binding) {
		if len(after) == 0 {
			matchings = append(matchings, maps.Clone(sofar))
		}
		for i := 0; len(after) > 0 && i+len(after) <= len(before) && len(matchings) <= mostReadings; i++ {
			if before[i].shape == after[0].shape {
				sofar[after[0].binding] = before[i].binding
				match(before[i+1:], after[1:], sofar)
			}
		}
	}
	if len(before) <= mostReadings {
		match(before, after, map[binding]binding{})
	}
	if len(matchings) == 0 || len(matchings) > mostReadings { // the interpreter says if the interfaces do not match
		return []*ir.Module{output}
	}
	for _, matching := range matchings {
		all = append(all, rebound(output, matching))
	}
	return all
}

func rebound(m *ir.Module, matching map[binding]binding) *ir.Module {
	moved := m.Clone()
	for note := range m.Section(ir.Annotations) {
		kind := spv.Decoration(note.Word(1))
		if note.Op() != spv.OpDecorate || kind != spv.DecorationBinding && kind != spv.DecorationDescriptorSet {
			continue
		}
		set, _ := m.Decoration(note.Arg(0), -1, spv.DecorationDescriptorSet)
		number, _ := m.Decoration(note.Arg(0), -1, spv.DecorationBinding)
		value := matching[binding{set, number}].number
		if kind == spv.DecorationDescriptorSet {
			value = matching[binding{set, number}].set
		}
		moved.Counterpart(note).Rewrite(ir.Raw(spv.OpDecorate, 0, 0, note.Word(0), uint32(kind), value))
	}
	return moved
}
