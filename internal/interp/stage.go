package interp

import (
	"fmt"
	"math"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// A batch is a workgroup, or some quads of a frame.
type batch struct {
	serial    int  // how many came before
	alone     bool // the whole run is one invocation
	localSize [3]int
	groups    [3]int
	group     [3]int
	quads     [][2]int
}

const (
	quadsPerBatch = 16
	maxPixels     = 1 << 20
)

func (m *machine) isFragment() bool { return m.face.Stage == spv.ExecutionModelFragment }

// hasWorkgroups reports whether the stage's invocations run in workgroups.
func (m *machine) hasWorkgroups() bool { return m.face.HasWorkgroups() }

// mayRepeat reports whether an implementation may run an invocation more than once.
func (m *machine) mayRepeat() bool { return m.face.Stage <= spv.ExecutionModelFragment }

// isStageStorage reports whether storage holds what one stage hands to another.
func isStageStorage(storage spv.StorageClass) bool { return shaderio.IsStageStorage(storage) }

// isSharedByStage reports whether the invocations of a patch or a workgroup share such storage.
func (m *machine) isSharedByStage(storage spv.StorageClass) bool {
	return storage == spv.StorageClassTaskPayloadWorkgroupEXT || storage == spv.StorageClassOutput &&
		(m.face.Stage == spv.ExecutionModelTessellationControl || m.face.Stage == spv.ExecutionModelMeshEXT)
}

func (m *machine) run() {
	var err error
	if m.face, err = shaderio.Reflect(m.module); err != nil {
		m.unsupported("%v", err)
	}
	entry, _ := shaderio.EntryPoint(m.module) // Reflect has found it
	if m.isFragment() {
		m.draw(entry)
	} else {
		m.dispatch(entry)
	}
	m.at = ir.Inst{}
	m.collectStorage()
}

// setLanes starts decoding afresh for batches of n lanes.
func (m *machine) setLanes(n int) {
	clear(m.operands)
	m.lanes, m.all, m.states = n, make([]lane, n), make([]laneState, n)
	for l := range m.all {
		m.all[l] = lane(l)
	}
}

func (m *machine) runBatch(entry ir.EntryPoint, lanes int) {
	m.now++
	m.batchStart, m.released, m.doubters = m.now, [memoryClasses]bool{}, 0
	clear(m.states)
	m.active = m.all
	for _, reset := range m.resets {
		reset()
	}
	m.active = slices.Clone(m.all[:lanes])
	m.execute(m.function(entry.Main()))
	m.serial++
}

func (m *machine) dispatch(entry ir.EntryPoint) {
	m.setLanes(1) // enough to evaluate the specialisation constants that give the size
	m.localSize = shaderio.LocalSize(entry, m.constantInt)
	lanes := 1
	for i, size := range m.localSize {
		if lanes *= size; lanes < 1 || lanes > maxLanes {
			m.unsupported("a workgroup of %v invocations; the most is %d", m.localSize, maxLanes)
		}
		m.groups[i] = max(m.inputs.Groups[i], 1)
	}
	m.setLanes(lanes)
	m.alone = lanes == 1 && m.groups == [3]int{1, 1, 1}
	for z := range m.groups[2] {
		for y := range m.groups[1] {
			for x := range m.groups[0] {
				m.group = [3]int{x, y, z}
				m.runBatch(entry, lanes)
			}
		}
	}
}

// quadsOf returns the quads that matter.
func quadsOf(inputs *shaderio.Inputs) [][2]int {
	if len(inputs.Quads) > 0 {
		return inputs.Quads
	}
	var quads [][2]int
	for y := 0; y < inputs.Frame[1]; y += 2 {
		for x := 0; x < inputs.Frame[0]; x += 2 {
			quads = append(quads, [2]int{x, y})
		}
	}
	return quads
}

func (m *machine) draw(entry ir.EntryPoint) {
	width, height := m.inputs.Frame[0], m.inputs.Frame[1]
	if width < 2 || height < 2 || (width|height)&1 != 0 || width > maxPixels/height {
		m.unsupported("a frame of %d×%d; the sides must be even, with at most %d pixels", width, height, maxPixels)
	}
	quads := quadsOf(m.inputs)
	for _, q := range quads {
		if min(q[0], q[1]) < 0 || q[0] >= width || q[1] >= height || (q[0]|q[1])&1 != 0 {
			m.unsupported("a quad at %v; it must be within the frame, at even coordinates", q)
		}
	}
	m.setLanes(4 * min(len(quads), quadsPerBatch))
	attachments := m.attachments(entry)
	for m.quads = range slices.Chunk(quads, quadsPerBatch) {
		m.runBatch(entry, 4*len(m.quads))
		m.at = ir.Inst{}
		m.watchDerivatives()
		for _, a := range attachments {
			m.collectColors(a)
		}
	}
}

// pixel returns the position of a lane. Those that the last batch leaves idle repeat others.
func (m *machine) pixel(l lane) (x, y int) {
	quad := m.quads[int(l/4)%len(m.quads)]
	return quad[0] + int(l&1), quad[1] + int(l>>1&1)
}

func (m *machine) localID(l lane) [3]int {
	i, size := int(l), m.localSize
	return [3]int{i % size[0], i / size[0] % size[1], i / (size[0] * size[1])}
}

func (m *machine) globalID(l lane) [3]int {
	id := m.localID(l)
	for i := range id {
		id[i] += m.group[i] * m.localSize[i]
	}
	return id
}

func (m *machine) invocation(l lane) string {
	switch {
	case len(m.quads) > 0:
		x, y := m.pixel(l)
		return fmt.Sprintf("fragment (%d,%d)", x, y)
	case m.now == 0:
		return "specialisation"
	}
	id := m.globalID(l)
	return fmt.Sprintf("invocation (%d,%d,%d)", id[0], id[1], id[2])
}

func (m *machine) builtInOf(v ir.Inst) (spv.BuiltIn, bool) {
	builtIn, ok := m.module.Decoration(v.ID(), ir.NoMember, spv.DecorationBuiltIn)
	if v.Type().Pointee().Has(ir.HasBuiltIn) {
		m.unsupported("a block of built-ins")
	}
	return spv.BuiltIn(builtIn), ok
}

func (m *machine) inputVariable(v ir.Inst) {
	regs := m.ownRegisters(v, m.scalars(v.Type().Pointee()))
	var value func(l lane, i int) Value
	if builtIn, ok := m.builtInOf(v); ok {
		value = m.builtIn(builtIn, v.ID())
	} else {
		value = m.varying(v)
	}
	m.everyBatch(func() {
		for i, r := range regs {
			for l := range r {
				r[l] = value(lane(l), i)
			}
		}
	})
}

// builtIn returns what gives component i of a built-in input.
func (m *machine) builtIn(builtIn spv.BuiltIn, id ir.ID) func(l lane, i int) Value {
	always := func(v Value) func(lane, int) Value { return func(lane, int) Value { return v } }
	f := formatOf(32, false, undefined)
	switch builtIn {
	case spv.BuiltInLocalInvocationId:
		return func(l lane, i int) Value { return integer(m.localID(l)[i]) }
	case spv.BuiltInGlobalInvocationId:
		return func(l lane, i int) Value { return integer(m.globalID(l)[i]) }
	case spv.BuiltInLocalInvocationIndex:
		return func(l lane, _ int) Value { return integer(int(l)) }
	case spv.BuiltInWorkgroupId:
		return func(_ lane, i int) Value { return integer(m.group[i]) }
	case spv.BuiltInNumWorkgroups:
		return func(_ lane, i int) Value { return integer(m.groups[i]) }
	case spv.BuiltInWorkgroupSize:
		return func(_ lane, i int) Value { return integer(m.localSize[i]) }
	case spv.BuiltInFragCoord:
		return func(l lane, i int) Value {
			x, y := m.pixel(l)
			if i == 3 {
				return f.pack(f.div(f.constant(1), f.constant(1)))
			}
			return f.pack(f.constant([3]float64{float64(x) + 0.5, float64(y) + 0.5, 0}[i]))
		}
	case spv.BuiltInSamplePosition:
		return always(f.pack(f.constant(0.5)))
	case spv.BuiltInFrontFacing, spv.BuiltInSampleMask:
		return always(integer(1))
	case spv.BuiltInHelperInvocation:
		if m.module.Has(spv.CapabilityDemoteToHelperInvocation) {
			return always(Value{note: unknown})
		}
		return always(Value{})
	case spv.BuiltInSampleId, spv.BuiltInLayer, spv.BuiltInViewportIndex, spv.BuiltInViewIndex,
		spv.BuiltInDeviceIndex, spv.BuiltInPrimitiveId, spv.BuiltInShadingRateKHR:
		return always(Value{})
	case spv.BuiltInPointCoord: // a triangle is being drawn
		return always(Value{note: blame(id)})
	}
	return m.subgroupBuiltIn(builtIn)
}

// interpolationError is relative to the corners. Vulkan gives no figure; this is
// far more than barycentric coordinates in single precision lose.
const interpolationError = 0x1p-16

func (m *machine) varying(v ir.Inst) func(l lane, i int) Value {
	parts, err := shaderio.Varyings(v, m.layouts)
	if err != nil {
		m.unsupported("%v", err)
	}
	type scalar struct {
		corners      [3]uint64
		interpolated bool
	}
	var scalars []scalar
	for _, part := range parts {
		corners, given := m.inputs.Varyings[part.Location]
		if !given {
			m.unsupported("location %d, for which there is no input", part.Location)
		}
		for c := int(part.Component); c < int(part.Component)+part.Count; c++ {
			scalars = append(scalars, scalar{
				[3]uint64{uint64(corners[0][c]), uint64(corners[1][c]), uint64(corners[2][c])},
				!part.Flat && part.Number.Encoding == spv.Float,
			})
		}
	}
	f := formatOf(32, false, undefined)
	return func(l lane, i int) Value {
		s := scalars[i]
		if !s.interpolated {
			return Value{bits: s.corners[0]}
		}
		x, y := m.pixel(l)
		across, down := (float64(x)+0.5)/float64(2*m.inputs.Frame[0]), (float64(y)+0.5)/float64(2*m.inputs.Frame[1])
		var sum, size float64
		for corner, weight := range [3]float64{1 - across - down, across, down} {
			at := shaderio.FloatValue(s.corners[corner], 32)
			sum, size = sum+float64(weight*at), size+math.Abs(at)
		}
		return f.pack(f.rounded(sum, size*interpolationError, math.Abs(sum), 1, history{}))
	}
}
