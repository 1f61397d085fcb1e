package interp

import (
	"fmt"
	"math"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// An element is a scalar that a run wrote to an output.
type element struct {
	offset      int
	number      spv.Number
	loose       bool    // it need not have exactly the bits that the interpreter gave it
	least, most float64 // what a loose one may be; infinite if anything
}

func anything(offset int, n spv.Number) element {
	return element{offset, n, true, math.Inf(-1), math.Inf(1)}
}

func (e element) isComparable() bool { return !math.IsInf(e.most, 1) }

func elementOf(offset int, n spv.Number, v Value) element {
	if n.Encoding != spv.Float {
		if v.note == exact {
			return element{offset: offset, number: n}
		}
		return anything(offset, n)
	}
	x := formatOf(n.Width, false, undefined).open(v)
	if !x.isKnown() {
		return anything(offset, n)
	}
	return element{offset, n, x.v == 0 || !x.isExact(), x.least(), x.most()}
}

// normalized returns the code of a clamped float. Either neighbour will do.
func (mem *memory) normalized(offset int, v Value) (element, uint64) {
	f := formatOf(32, false, undefined)
	x, e := mem.code().scale(f, f.open(v)), anything(offset, mem.texel.Number)
	if x.isKnown() {
		e.least, e.most = math.Floor(x.least()), math.Ceil(x.most())
		if least, unit := mem.code().bounds(); least < 0 && e.least <= -unit {
			e.least-- // two codes mean -1
		}
	}
	return e, truncate(f.stepwise(x, math.Round), e.number.Width, mem.code().isSigned, unknown).bits
}

func (m *machine) collectStorage() {
	outputs := &m.result.Outputs
	outputs.Buffers, outputs.Images = map[shaderio.Slot]shaderio.Bytes{}, map[shaderio.Slot]shaderio.Bytes{}
	for _, r := range m.face.Resources {
		place, into := Place{Kind: Image, Slot: r.Slot}, outputs.Images
		if r.Layout != nil {
			place.Kind, into = Buffer, outputs.Buffers
		}
		if data := place.initial(m.inputs); r.Kind.IsStorage() && data != nil {
			into[r.Slot] = slices.Clone(data)
			if mem := m.memories[r.Slot]; mem != nil {
				m.collect(mem, into[r.Slot])
			}
		}
	}
}

// collect writes the cells that have changed into data.
func (m *machine) collect(mem *memory, data shaderio.Bytes) {
	var written []element
	for i, p := range mem.pages {
		for j := 0; p != nil && j < pageCells; j++ {
			c, offset := &p[j], (i*pageCells+j)<<mem.shift
			if c.state != dirty {
				continue
			}
			if !c.value.Defined() {
				panic(stop{Undefined, fmt.Sprintf("%s leaves an undefined value at offset %d of %s%s", m.author(c), offset, mem.name, m.origin(c.value))})
			}
			var e element
			bits := c.value.bits
			if mem.texel.Normalized {
				e, bits = mem.normalized(offset, c.value)
			} else {
				e = elementOf(offset, c.number, c.value)
			}
			data.Put(offset, c.number, bits)
			written = append(written, e)
		}
	}
	m.result.written[mem.place] = written
}

// author names the invocation that last wrote c. It rewinds the batch, so the run must be over.
func (m *machine) author(c *cell) string {
	if c.updater.who != 0 {
		return "an atomic operation"
	}
	serial, l := int(c.writer.who-1)/m.lanes, lane(int(c.writer.who-1)%m.lanes)
	if m.isFragment() {
		m.quads = quadsOf(m.inputs)[serial*quadsPerBatch:]
	} else {
		m.group = [3]int{serial % m.groups[0], serial / m.groups[0] % m.groups[1], serial / (m.groups[0] * m.groups[1])}
	}
	return m.invocation(l)
}

// An attachment is what a fragment shader writes at one location.
type attachment struct {
	place      Place
	number     spv.Number
	components [4]register // nil for those that the shader does not declare
}

func (m *machine) attachments(entry ir.EntryPoint) (all []*attachment) {
	m.result.Outputs.Colors = map[uint32]shaderio.Bytes{}
	byLocation := map[uint32]*attachment{}
	for v := range m.module.Section(ir.Globals) {
		if v.Op() != spv.OpVariable || v.Type().Storage() != spv.StorageClassOutput || !entry.Lists(v.ID()) {
			continue
		}
		if index, _ := m.module.Decoration(v.ID(), ir.NoMember, spv.DecorationIndex); index != 0 {
			continue // it only feeds blending
		}
		parts, err := shaderio.Varyings(v, m.layouts)
		if err != nil {
			m.unsupported("%v", err)
		}
		scalar := 0
		for _, part := range parts {
			a := byLocation[part.Location]
			if a == nil {
				a = &attachment{place: Place{Kind: Color, Location: part.Location}, number: part.Number}
				byLocation[part.Location], all = a, append(all, a)
				m.reserve(m.inputs.Frame[0] * m.inputs.Frame[1])
				m.result.Outputs.Colors[part.Location] = a.place.initial(m.inputs)
			}
			for i := range part.Count {
				a.components[int(part.Component)+i] = m.objectAt(m.operand(v.ID()).regs[0][0]).regs[scalar]
				scalar++
			}
		}
	}
	return all
}

func (m *machine) collectColors(a *attachment) {
	data, written := m.result.Outputs.Colors[a.place.Location], m.result.written[a.place]
	if written == nil {
		written = make([]element, 0, 16*len(quadsOf(m.inputs)))
	}
	for _, l := range m.all[:4*len(m.quads)] {
		x, y := m.pixel(l)
		state := m.states[l]
		for i, r := range a.components {
			offset := (y*m.inputs.Frame[0]+x)*shaderio.PixelBytes + 4*i
			v := Value{note: unknown}
			switch {
			case state.killed || state.demoted:
				v = Value{}
			case r != nil:
				v = r[l]
			}
			if !v.Defined() {
				m.fail(l, "leaves an undefined value in component %d of %v%s", i, a.place, m.origin(v))
			}
			if state.maybeKilled {
				v = v.tainted(unknown)
			}
			data.Put(offset, a.number, v.bits)
			written = append(written, elementOf(offset, a.number, v))
		}
	}
	m.result.written[a.place] = written
}
