package interp

import (
	"fmt"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// A vertexStage runs once for each vertex.
type vertexStage struct{ m *machine }

func (v *vertexStage) run(ir.EntryPoint) {
	if v.m.inputs.Vertices < 1 {
		v.m.unsupported("a vertex shader whose inputs give no vertices")
	}
	v.m.runIndependently(v.m.inputs.Vertices, nil)
}

func (v *vertexStage) decode(ir.Inst) bool { return false }

func (v *vertexStage) invocation(serial int, l lane) string {
	return fmt.Sprintf("vertex (%d)", serial*v.m.lanes+int(l))
}

func (v *vertexStage) input(s scalar) source {
	m := v.m
	switch {
	case s.Kind != shaderio.ByBuiltIn:
		return m.given(s, m.ordinal)
	case s.is(spv.BuiltInVertexIndex):
		return func(l lane) Value { return integer(m.inputs.FirstVertex + m.ordinal(l)) }
	case s.is(spv.BuiltInBaseVertex):
		return always(integer(m.inputs.FirstVertex))
	case s.is(spv.BuiltInInstanceIndex), s.is(spv.BuiltInBaseInstance):
		return always(integer(m.inputs.Instance))
	}
	return m.commonBuiltIn(s)
}
