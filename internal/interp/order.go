package interp

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// This file decides whether one access to memory happens before another. Time
// advances with each batch and each barrier. A release covers what its own
// invocation did earlier, and a control barrier then hands that to the others.

// An access records who last touched a cell, and when.
type access struct {
	who  uint32 // the serial number of an invocation, from 1; or several, or a subgroup
	time uint32
}

// several stands for any invocations. The numbers just below it stand for any of one subgroup.
const several = math.MaxUint32

func anyOfSubgroup(index int) uint32 { return several - 1 - uint32(index) }

func isOneInvocation(who uint32) bool { return who < anyOfSubgroup(maxLanes) }

// A memoryClass is what a barrier names to say which memory it orders.
type memoryClass uint8

const (
	bufferMemory memoryClass = iota
	imageMemory
	workgroupMemory
	outputMemory
	memoryClasses
)

var classSemantics = [memoryClasses]spv.MemorySemantics{
	spv.MemorySemanticsUniformMemory, spv.MemorySemanticsImageMemory,
	spv.MemorySemanticsWorkgroupMemory, spv.MemorySemanticsOutputMemory,
}

// clocks hold what is known of the order of accesses.
type clocks struct {
	now, batchStart uint32
	fenced          [memoryClasses]uint32 // all of the batch's accesses before this time are ordered
	released        [memoryClasses]bool   // some lane has released since the last control barrier
	partial         [memoryClasses]*partialOrder
	signalled       [memoryClasses]uint32 // the latest release that an atomic write has followed
	listened        uint32                // the latest atomic read
	// manner is that of the access being made.
	manner manner
}

// A partialOrder holds the order that reaches only some invocations. Most shaders never need one.
type partialOrder struct {
	lanes []laneOrder
	met   uint32 // the last control barrier of the workgroup
	all   uint32 // what every lane had released by then
	// By subgroup, what its own barriers have ordered: surely, and if subgroups are as the interpreter has them.
	inSubgroup, perhapsInSubgroup []uint32
}

type laneOrder struct {
	released, releasedToSubgroup uint32
	published                    uint32 // its release before the last control barrier of the workgroup
	acquired                     uint32
}

func (m *machine) partialOrder(class memoryClass) *partialOrder {
	if m.partial[class] == nil {
		m.partial[class] = &partialOrder{
			lanes: make([]laneOrder, m.lanes), inSubgroup: make([]uint32, m.lanes), perhapsInSubgroup: make([]uint32, m.lanes),
		}
	}
	return m.partial[class]
}

// who returns who makes the current access in lane l.
func (m *machine) who(l lane) uint32 {
	switch m.manner.maker {
	case byInvocation:
		return uint32(m.serial*m.lanes) + uint32(l) + 1
	case bySubgroup:
		return anyOfSubgroup(m.subgroupAt(int(l)))
	}
	return several
}

func (m *machine) subgroupAt(l int) int {
	return l >> bits.TrailingZeros(uint(cmp.Or(m.inputs.SubgroupSize, followedSubgroupSize)))
}

// subgroupOf returns the subgroup of someone in this batch, or -1 if there may be several.
func (m *machine) subgroupOf(who uint32) int {
	if isOneInvocation(who) {
		return m.subgroupAt(int(who-1) - m.serial*m.lanes)
	}
	return several - 1 - int(who)
}

// ordered reports whether an earlier access happens before what lane l does now.
func (m *machine) ordered(a access, mem *memory, l lane) bool {
	return a.who == 0 || a.time >= m.batchStart && a.time < m.fenced[mem.class] || m.orderedSinceFence(a, mem, l)
}

func (m *machine) orderedSinceFence(a access, mem *memory, l lane) bool {
	me, p := m.who(l), m.partial[mem.class]
	switch {
	case a.who == me && isOneInvocation(me):
		return true
	case p == nil || a.time < m.batchStart:
		return false
	}
	if s := m.subgroupOf(a.who); s >= 0 && s == m.subgroupOf(me) && a.time < p.inSubgroup[s] {
		return true
	}
	published := p.all
	if isOneInvocation(a.who) {
		published = p.lanes[int(a.who-1)%m.lanes].published
	}
	return a.time < published && p.lanes[l].acquired >= p.met && isOneInvocation(me)
}

// require ends the run unless an earlier access to offset of mem happens before lane l's.
func (m *machine) require(a access, verb string, mem *memory, offset int, l lane) {
	if m.ordered(a, mem, l) {
		return
	}
	p, s := m.partial[mem.class], -1
	if a.time >= m.batchStart {
		s = m.subgroupOf(a.who)
	}
	switch {
	case a.time < m.signalled[mem.class] && m.listened >= max(a.time, m.batchStart):
		// Whether an atomic read sees a release depends on timing, so no result can be promised.
		m.distrust("accesses to " + mem.name + " are ordered only through atomics")
	case p != nil && s >= 0 && s == m.subgroupOf(m.who(l)) && a.time < p.perhapsInSubgroup[s]:
		m.distrust("accesses to " + mem.name + " are ordered only if the invocations share a subgroup")
	default:
		m.fail(l, "%s offset %d of %s in a data race with another invocation", verb, offset, mem.name)
	}
}

// record adds an access that does not conflict with others of its sort.
func (m *machine) record(a *access, mem *memory, l lane) {
	switch me := m.who(l); {
	case m.ordered(*a, mem, l):
		*a = access{me, m.now}
	case a.time < m.batchStart: // no barrier can order it any more
		a.who = several
	case m.subgroupOf(a.who) == m.subgroupOf(me):
		*a = access{anyOfSubgroup(m.subgroupOf(me)), m.now}
	default:
		*a = access{several, m.now}
	}
}

// A fence is the decoded scope and semantics of a barrier or an atomic operation.
type fence struct {
	classes            []memoryClass
	releases, acquires bool
	scope              spv.Scope
}

func (m *machine) fence(scope, semantics ir.Inst) fence {
	const both = spv.MemorySemanticsAcquireRelease | spv.MemorySemanticsSequentiallyConsistent
	flags := spv.MemorySemantics(m.constantInt(semantics))
	f := fence{
		releases: flags&(both|spv.MemorySemanticsRelease) != 0,
		acquires: flags&(both|spv.MemorySemanticsAcquire) != 0,
		scope:    spv.Scope(m.constantInt(scope)),
	}
	for class, bit := range classSemantics {
		if flags&bit != 0 && f.scope != spv.ScopeInvocation {
			f.classes = append(f.classes, memoryClass(class))
		}
	}
	return f
}

func (m *machine) usesVulkanMemoryModel() bool { return m.module.Has(spv.CapabilityVulkanMemoryModel) }

func (m *machine) barrier(in ir.Inst) {
	if !in.Is(spv.OpControlBarrier, spv.OpMemoryBarrier) {
		m.unsupported("%v", in.Op())
	}
	last, execution := in.NumArgs()-1, spv.ScopeInvocation
	f := m.fence(in.ArgDef(last-1), in.ArgDef(last))
	if in.Op() == spv.OpControlBarrier {
		execution = spv.Scope(m.constantInt(in.ArgDef(0)))
	}
	// GLSL's idiom has no acquire after the control barrier, and the older memory model lets that pass.
	implicit := !m.usesVulkanMemoryModel()
	switch execution {
	case spv.ScopeInvocation:
		m.emit(func() {
			m.now++
			m.release(f, m.active)
			m.acquire(f)
		})
	case spv.ScopeSubgroup:
		size, grouping := m.subgroupSize()
		m.emit(func() { m.meetInSubgroups(f, implicit, size, grouping == exact) })
	default:
		ordersOutputs := m.face.Stage == spv.ExecutionModelTessellationControl
		m.emit(func() {
			if m.meetInWorkgroup(f, implicit); ordersOutputs {
				m.fenced[outputMemory] = m.now
			}
		})
	}
}

func (m *machine) release(f fence, lanes []lane) {
	for i := 0; f.releases && i < len(f.classes); i++ {
		p, wide := m.partialOrder(f.classes[i]), f.scope != spv.ScopeSubgroup
		m.released[f.classes[i]] = m.released[f.classes[i]] || wide
		for _, l := range lanes {
			if p.lanes[l].releasedToSubgroup = m.now; wide {
				p.lanes[l].released = m.now
			}
		}
	}
}

func (m *machine) acquire(f fence) {
	for _, class := range f.classes {
		p := m.partial[class]
		if p == nil || !f.acquires || f.scope == spv.ScopeSubgroup {
			continue
		}
		for _, l := range m.active {
			p.lanes[l].acquired = m.now
		}
		if len(m.active) == m.lanes {
			m.fenced[class] = max(m.fenced[class], p.all)
		}
	}
}

func (m *machine) meetInWorkgroup(f fence, implicitAcquire bool) {
	if len(m.active) != m.lanes {
		m.fail(m.active[0], "waits at a barrier that only %d of %d invocations reach", len(m.active), m.lanes)
	}
	m.now++
	if f.releases && f.acquires && f.scope != spv.ScopeSubgroup {
		for _, class := range f.classes {
			m.fenced[class] = m.now
		}
	} else {
		m.release(f, m.active)
	}
	for class, p := range m.partial {
		if !m.released[class] {
			continue
		}
		m.released[class], p.met, p.all = false, m.now, m.now
		for l := range p.lanes {
			p.lanes[l].published = p.lanes[l].released
			p.all = min(p.all, p.lanes[l].released)
		}
		if implicitAcquire {
			m.acquire(fence{classes: []memoryClass{memoryClass(class)}, acquires: true})
		}
	}
	m.acquire(f)
}

func (m *machine) meetInSubgroups(f fence, implicitAcquire bool, size int, promised bool) {
	m.now++
	m.release(f, m.active)
	for class, p := range m.partial {
		if p == nil || !implicitAcquire && !(f.acquires && slices.Contains(f.classes, memoryClass(class))) {
			continue
		}
		var present [maxLanes]uint16
		for _, l := range m.active {
			s, released := m.subgroupAt(int(l)), p.lanes[l].releasedToSubgroup
			if present[s]++; present[s] == 1 || released < p.perhapsInSubgroup[s] {
				p.perhapsInSubgroup[s] = released
			}
			if promised && int(present[s]) == size {
				p.inSubgroup[s] = p.perhapsInSubgroup[s]
			}
		}
	}
}

// synchronize notes that lane l makes an atomic access with the fence f, which may
// hand what it has released to another invocation, or take that from one.
func (m *machine) synchronize(f fence, reads, writes bool, l lane) {
	if f.releases && writes && len(f.classes) > 0 {
		m.now++
		m.release(f, []lane{l})
	}
	for class, p := range m.partial {
		if writes {
			m.signalled[class] = max(m.signalled[class], m.fenced[class])
		}
		if writes && p != nil {
			m.signalled[class] = max(m.signalled[class], p.lanes[l].released)
		}
	}
	if reads {
		m.listened = m.now
	}
}
