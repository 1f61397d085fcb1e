package interp

import (
	"math"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// A memory is shared between invocations: a buffer, an image or a workgroup variable.
type memory struct {
	name     string
	place    Place
	class    memoryClass
	readOnly bool
	coherent bool
	isOutput bool // of a stage, to which several invocations may write the same value
	// Whether a variable that reaches it has been used, and whether that is Aliased.
	viewed, aliased bool

	data  shaderio.Bytes // what it starts as; never written
	blank Value          // what workgroup memory, which has no data, starts as
	size  int

	pages []*page // made when first touched
	shift uint8   // from an offset to the number of its cell

	image shaderio.Image
	texel shaderio.Texel
}

// within names mem, which may be nil, at the end of a message.
func (mem *memory) within() string {
	if mem == nil {
		return ""
	}
	return " in " + mem.name
}

const pageCells = 16

type page [pageCells]cell

// A cell is a scalar in memory, with what is needed to detect races on it.
type cell struct {
	value   Value
	number  spv.Number // as which value is held
	state   cellState
	combine spv.Op // the atomic operation since the last ordered access, or OpNop for several

	reader, writer, updater access
}

type cellState uint8

const (
	untouched cellState = iota
	covered             // by a wider scalar that starts earlier
	clean
	dirty
)

// An access records who last touched a cell, and when.
type access struct {
	who  uint32 // the serial number of an invocation, from 1
	time uint32
}

const several = math.MaxUint32

type memoryClass uint8

const (
	bufferMemory memoryClass = iota
	imageMemory
	workgroupMemory
	memoryClasses
)

// clocks order accesses. Time advances with each batch and each barrier.
type clocks struct {
	now, batchStart uint32
	fenced          [memoryClasses]uint32 // the last barrier that ordered each class
	released        [memoryClasses]bool   // the next barrier will order it
}

func (m *machine) who(l lane) uint32 { return uint32(m.serial*m.lanes) + uint32(l) + 1 }

// ordered reports whether an earlier access happens before what lane l does now.
func (m *machine) ordered(a access, mem *memory, l lane) bool {
	return a.who == 0 || a.who == m.who(l) || a.time >= m.batchStart && a.time < m.fenced[mem.class]
}

// record adds an access that does not conflict with others of its sort.
func (m *machine) record(a *access, mem *memory, l lane) {
	if m.ordered(*a, mem, l) {
		*a = access{m.who(l), m.now}
	} else {
		a.who = several
	}
}

func (m *machine) race(l lane, verb string, mem *memory, offset int) {
	m.fail(l, "%s offset %d of %s in a data race with another invocation", verb, offset, mem.name)
}

func (m *machine) checkBounds(mem *memory, offset int, n spv.Number, l lane) {
	if mem.class != workgroupMemory && offset+int(n.Width)/8 > mem.size {
		m.fail(l, "accesses offset %d of %s, which has %d bytes", offset, mem.name, mem.size)
	}
}

func (m *machine) rawCell(mem *memory, offset int) *cell {
	i := offset >> mem.shift
	p := &mem.pages[i/pageCells]
	if *p == nil {
		m.reserve(3 * pageCells)
		*p = new(page)
	}
	return &(*p)[i%pageCells]
}

// cell returns the scalar of type n at offset. The first access fixes its width.
func (m *machine) cell(mem *memory, offset int, n spv.Number, l lane) *cell {
	m.checkBounds(mem, offset, n, l)
	if mem.readOnly {
		m.fail(l, "writes %s, which is read-only", mem.name)
	}
	c := m.rawCell(mem, offset)
	fits := c.state != covered && c.number.Width == n.Width
	if c.state == untouched {
		c.value, c.number, c.state, fits = mem.blank, n, clean, true
		if mem.class == workgroupMemory {
			return c
		}
		c.value = mem.initial(offset, n)
		for at := 1 << mem.shift; at < int(n.Width)/8; at += 1 << mem.shift {
			rest := m.rawCell(mem, offset+at)
			fits, rest.state = fits && rest.state == untouched, covered
		}
	}
	if !fits {
		m.unsupported("views of %s that overlap with different widths", mem.name)
	}
	return c
}

func (mem *memory) initial(offset int, n spv.Number) Value {
	bits := mem.data.Get(offset, n)
	if mem.texel.Normalized {
		f := formatOf(32, false, undefined)
		return f.pack(mem.code().decode(f, bits))
	}
	return Value{bits: bits}
}

// as returns the cell's value, read as type n.
func (c *cell) as(n spv.Number) Value {
	if c.number.Encoding == spv.Float && n.Encoding != spv.Float && c.state == dirty {
		return formatOf(n.Width, false, undefined).asBits(c.value)
	}
	return c.value
}

func (m *machine) read(mem *memory, offset int, n spv.Number, l lane) Value {
	if mem.readOnly {
		m.checkBounds(mem, offset, n, l)
		return mem.initial(offset, n)
	}
	c := m.cell(mem, offset, n, l)
	if !m.ordered(c.writer, mem, l) || !m.ordered(c.updater, mem, l) {
		m.race(l, "reads", mem, offset)
	}
	m.record(&c.reader, mem, l)
	if !mem.coherent && c.updater.who != 0 && c.state == dirty {
		return c.as(n).tainted(unknown)
	}
	return c.as(n).tainted(m.visibility(c, mem, l))
}

// visibility returns unknown if another invocation's plain write to c, though it is
// ordered, may not have reached lane l. It may then also land after one of l's.
func (m *machine) visibility(c *cell, mem *memory, l lane) note {
	if !mem.coherent && c.writer.who != 0 && c.writer.who != m.who(l) {
		return unknown
	}
	return exact
}

func (m *machine) write(mem *memory, offset int, n spv.Number, v Value, l lane) {
	c := m.cell(mem, offset, n, l)
	if mem.isOutput && c.state == dirty && c.value == v {
		return
	}
	if !m.ordered(c.writer, mem, l) || !m.ordered(c.updater, mem, l) || !m.ordered(c.reader, mem, l) {
		m.race(l, "writes", mem, offset)
	}
	if c.reader.who != 0 {
		m.watchOverwrite()
	}
	*c = cell{value: v.tainted(m.visibility(c, mem, l)), number: n, state: dirty, writer: access{m.who(l), m.now}}
}

func (m *machine) barrier(in ir.Inst) {
	if !in.Is(spv.OpControlBarrier, spv.OpMemoryBarrier) {
		m.unsupported("%v", in.Op())
	}
	wide := func(i int) bool {
		scope := spv.Scope(m.constantInt(in.ArgDef(i)))
		return scope != spv.ScopeSubgroup && scope != spv.ScopeInvocation
	}
	last := in.NumArgs() - 1
	waits, semantics := in.Op() == spv.OpControlBarrier && wide(0), spv.MemorySemantics(m.constantInt(in.ArgDef(last)))
	if !wide(last - 1) {
		semantics = 0
	}
	if m.face.Stage == spv.ExecutionModelTessellationControl { // there it orders the outputs
		semantics |= spv.MemorySemanticsWorkgroupMemory
	}
	classes := [memoryClasses]spv.MemorySemantics{spv.MemorySemanticsUniformMemory, spv.MemorySemanticsImageMemory, spv.MemorySemanticsWorkgroupMemory}
	m.emit(func() {
		if waits && len(m.active) != m.lanes {
			m.fail(m.active[0], "waits at a barrier that only %d of %d invocations reach", len(m.active), m.lanes)
		}
		m.now++
		for class, bit := range classes {
			if m.released[class] = m.released[class] || semantics&bit != 0; waits && m.released[class] {
				m.fenced[class], m.released[class] = m.now, false
			}
		}
	})
}
