package interp

import (
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// A rayStage runs one shader of a ray tracing pipeline, once for each point of the
// launch. The other shaders are not there: the calls that it makes to them are
// outputs, and the scene says what they return.
type rayStage struct {
	m     *machine
	size  [3]int
	calls *journal
}

func (r *rayStage) run(ir.EntryPoint) {
	m := r.m
	for i, size := range m.inputs.Groups {
		r.size[i] = max(size, 1)
	}
	r.calls = m.newJournal(shaderio.Calls)
	// To return is how these two accept a hit, or find no more.
	returns := m.face.Stage == spv.ExecutionModelAnyHitKHR || m.face.Stage == spv.ExecutionModelIntersectionKHR
	m.runIndependently(r.size[0]*r.size[1]*r.size[2], func() {
		for _, l := range m.active {
			if returns && !m.states[l].killed {
				m.log(r.calls, l, nil, int(spv.OpReturn))
			}
		}
		m.flush(r.calls)
	})
}

func (r *rayStage) invocation(serial int, l lane) string {
	return "invocation " + coordinates(pointIn(r.size, serial*r.m.lanes+int(l)))
}

func (r *rayStage) input(s scalar) source {
	m, rows := r.m, len(r.m.inputs.Ports[s.Port])/shaderio.RowBytes
	switch {
	case s.is(spv.BuiltInLaunchIdKHR):
		return func(l lane) Value { return integer(pointIn(r.size, m.ordinal(l))[s.component()]) }
	case s.is(spv.BuiltInLaunchSizeKHR):
		return always(integer(r.size[s.component()]))
	case s.Kind == shaderio.ByBuiltIn && spv.BuiltInSubgroupSize <= s.BuiltIn && s.BuiltIn <= spv.BuiltInSubgroupLtMask:
		return m.commonBuiltIn(s)
	}
	return m.given(s, func(l lane) int { return m.ordinal(l) % rows })
}

func (r *rayStage) decode(in ir.Inst) bool {
	switch in.Op() {
	case spv.OpTraceRayKHR, spv.OpExecuteCallableKHR:
		r.callWithPayload(in)
	case spv.OpReportIntersectionKHR:
		r.reportIntersection(in)
	case spv.OpIgnoreIntersectionKHR, spv.OpTerminateRayKHR:
		r.logCall(in, arguments{}, nil, nil)
		r.m.emit(r.m.end)
	default:
		return false
	}
	return true
}

// logCall makes a call an output, with the payload that it passes, if any.
func (r *rayStage) logCall(in ir.Inst, args arguments, layout *shaderio.Layout, payload []register) []scalar {
	m := r.m
	var scalars []scalar
	if layout != nil {
		parts, err := shaderio.Flatten(shaderio.CallPayload, layout)
		if err != nil {
			m.unsupported("%v", err)
		}
		scalars = scalarsOf(parts)
	}
	m.emit(func() {
		for _, l := range m.active {
			m.log(r.calls, l, record(nil).snapshot(args.scalars, args.regs, l).snapshot(scalars, payload, l), int(in.Op()))
		}
	})
	return scalars
}

func (r *rayStage) callWithPayload(in ir.Inst) {
	m, last := r.m, in.NumArgs()-1
	args, payload := m.arguments(in, 0, last), m.pointer(in, last)
	scalars := r.logCall(in, args, payload.pointee, m.load(payload))
	returned := m.temporaries(len(scalars))
	m.emit(func() {
		for _, l := range m.active {
			answer := m.ask(args, l)
			for i, s := range scalars {
				returned[i][l] = answer.number(s.Number, i)
			}
		}
	})
	m.store(payload, returned)
}

func (r *rayStage) reportIntersection(in ir.Inst) {
	m := r.m
	args, accepted := m.arguments(in, 0, 2), m.fresh(in)[0]
	globals := slices.Collect(m.module.Section(ir.Globals))
	if i := slices.IndexFunc(globals, func(v ir.Inst) bool {
		return v.Op() == spv.OpVariable && v.Type().Storage() == spv.StorageClassHitAttributeKHR && m.entry.Lists(v.ID())
	}); i >= 0 {
		attributes := m.operand(globals[i].ID())
		r.logCall(in, args, attributes.pointee, m.objectAt(attributes.regs[0][0]).regs)
	} else {
		r.logCall(in, args, nil, nil)
	}
	m.emit(func() {
		for _, l := range m.active {
			accepted[l] = m.ask(args, l).number(spv.Number{}, 0)
		}
	})
}
