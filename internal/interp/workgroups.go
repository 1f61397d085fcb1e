package interp

import (
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// A computeStage runs one workgroup after another. The task and mesh stages build on it.
type computeStage struct {
	m                 *machine
	localSize, groups [3]int
}

func (c *computeStage) run(entry ir.EntryPoint) {
	c.prepare(entry)
	c.m.alone = c.m.lanes == 1 && c.groups == [3]int{1, 1, 1}
	c.dispatch(func() {})
}

func (c *computeStage) prepare(entry ir.EntryPoint) {
	m := c.m
	m.setLanes(1) // enough to evaluate the specialisation constants that give the size
	c.localSize = shaderio.LocalSize(entry, m.constantInt)
	lanes := 1
	for i, size := range c.localSize {
		if lanes *= size; lanes < 1 || lanes > maxLanes {
			m.unsupported("a workgroup of %v invocations; the most is %d", c.localSize, maxLanes)
		}
		c.groups[i] = max(m.inputs.Groups[i], 1)
	}
	m.setLanes(lanes)
}

func (c *computeStage) dispatch(collect func()) {
	for range c.groups[0] * c.groups[1] * c.groups[2] {
		c.m.runBatch(c.m.lanes, collect)
	}
}

func (c *computeStage) groupID(serial int) [3]int {
	id := pointIn(c.groups, serial)
	for i, first := range c.m.inputs.FirstGroup {
		id[i] += first
	}
	return id
}

func (c *computeStage) globalID(serial int, l lane) [3]int {
	id, group := pointIn(c.localSize, int(l)), c.groupID(serial)
	for i := range id {
		id[i] += group[i] * c.localSize[i]
	}
	return id
}

func (c *computeStage) invocation(serial int, l lane) string {
	return "invocation " + coordinates(c.globalID(serial, l))
}

func (c *computeStage) decode(ir.Inst) bool { return false }

func (c *computeStage) input(s scalar) source {
	m, i := c.m, s.component()
	if s.Kind != shaderio.ByBuiltIn {
		return m.given(s, func(lane) int { return 0 })
	}
	switch s.BuiltIn {
	case spv.BuiltInLocalInvocationId:
		return func(l lane) Value { return integer(pointIn(c.localSize, int(l))[i]) }
	case spv.BuiltInGlobalInvocationId:
		return func(l lane) Value { return integer(c.globalID(m.serial, l)[i]) }
	case spv.BuiltInLocalInvocationIndex:
		return func(l lane) Value { return integer(int(l)) }
	case spv.BuiltInWorkgroupId:
		return func(lane) Value { return integer(c.groupID(m.serial)[i]) }
	case spv.BuiltInNumWorkgroups:
		return always(integer(c.groups[i]))
	case spv.BuiltInWorkgroupSize:
		return always(integer(c.localSize[i]))
	}
	return m.commonBuiltIn(s)
}
