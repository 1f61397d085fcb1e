package interp

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// declare makes v a pointer to address.
func (m *machine) declare(v ir.Inst, address Value) *operand {
	o := m.define(v, []register{m.uniform(address)})
	o.fixed, o.relaxed = true, m.isRelaxed(v.ID())
	return o
}

// ownRegisters gives each invocation a copy of v.
func (m *machine) ownRegisters(v ir.Inst, scalars int) []register {
	regs := m.registers(scalars)
	m.declare(v, m.addObject(object{regs: regs}))
	return regs
}

// localVariable declares v, and returns what initialises it in the active lanes.
func (m *machine) localVariable(v ir.Inst) func() {
	regs := m.ownRegisters(v, m.scalars(v.Type().Pointee()))
	first := m.firstValue(v, len(regs))
	return func() {
		m.charge(len(regs) / 16 * len(m.active))
		move(regs, first, m.active)
	}
}

func (m *machine) firstValue(v ir.Inst, scalars int) []register {
	if v.Arg(1) != 0 {
		return m.operand(v.Arg(1)).regs
	}
	m.reserve(2 * scalars)
	return slices.Repeat([]register{m.uniform(Value{note: blame(v.ID())})}, scalars)
}

// everyBatch runs reset in all lanes, now and at the start of each later batch.
func (m *machine) everyBatch(reset func()) {
	m.resets = append(m.resets, reset)
	m.emit(reset)
}

func (m *machine) globalVariable(v ir.Inst) {
	if m.stageVariable(v) {
		return
	}
	switch storage := v.Type().Storage(); storage {
	case spv.StorageClassPrivate:
		m.everyBatch(m.localVariable(v))
	case spv.StorageClassWorkgroup:
		m.workgroupVariable(v)
	case spv.StorageClassPushConstant:
		data := m.inputs.PushConstants
		m.declare(v, m.addObject(object{memory: &memory{name: "the push constants", data: data, size: len(data), readOnly: true}}))
	case spv.StorageClassUniform, spv.StorageClassStorageBuffer, spv.StorageClassUniformConstant:
		m.resourceVariable(v)
	default:
		m.unsupported("the %v storage class", storage)
	}
}

func (m *machine) workgroupVariable(v ir.Inst) {
	t := v.Type().Pointee()
	if t.Has(ir.HasBlock) {
		m.unsupported("workgroup memory with an explicit layout")
	}
	mem := &memory{name: "workgroup variable " + v.ID().String(), size: m.scalars(t), class: workgroupMemory}
	// In the Vulkan memory model each access says for itself whether it is shared, which is not modelled.
	mem.coherent = !m.module.Has(spv.CapabilityVulkanMemoryModel)
	if v.Arg(1) == 0 { // the only initialiser allowed is null
		mem.blank.note = blame(v.ID())
	}
	m.reserve(mem.size / pageCells)
	mem.pages = make([]*page, mem.size/pageCells+1)
	m.declare(v, m.addObject(object{memory: mem}))
	m.everyBatch(func() {
		m.charge(mem.size / 16)
		for _, p := range mem.pages {
			if p != nil {
				*p = page{}
			}
		}
	})
}

// resourceVariable declares a buffer, an image or a sampler, or an array of them.
func (m *machine) resourceVariable(v ir.Inst) {
	first, t := shaderio.SlotOf(v), v.Type().Pointee()
	var addresses []Value
	for _, r := range m.face.Resources {
		if r.Slot.Set == first.Set && r.Slot.Binding == first.Binding {
			mem := m.resource(r)
			mem.coherent = mem.coherent || m.module.IsDecorated(v.ID(), spv.DecorationCoherent, spv.DecorationVolatile)
			m.watchViews(mem, v)
			addresses = append(addresses, m.addObject(object{memory: mem}))
		}
	}
	if addresses == nil {
		m.unsupported("a resource of type %v", t.Op())
	}
	stride := 1 << objectShift // from one buffer to the next
	if m.isLocal(v.Type().Storage()) {
		// A variable holds the handle of an image, and a handle is its address.
		stride = 1
		for i, r := range m.ownRegisters(v, len(addresses)) {
			fill(r, addresses[i])
		}
	} else {
		m.declare(v, addresses[0])
	}
	if o := m.operands[v.ID()]; o.pointee.Elem != nil {
		array := *o.pointee
		array.Count, array.Stride = min(cmp.Or(array.Count, len(addresses)), len(addresses)), stride
		o.pointee, o.descriptors = &array, true
	}
}

func (m *machine) hasStorage() bool {
	return slices.ContainsFunc(m.face.Resources, func(r shaderio.Resource) bool { return r.Writable })
}

// resource returns the memory behind a descriptor, which variables may share.
func (m *machine) resource(r shaderio.Resource) *memory {
	if mem := m.memories[r.Slot]; mem != nil {
		return mem
	}
	mem, given := &memory{readOnly: !r.Writable}, true
	if r.Layout != nil {
		mem.place, mem.class = Place{Kind: Buffer, Slot: r.Slot}, bufferMemory
		mem.data, given = m.inputs.Buffers[r.Slot]
		mem.coherent = m.module.IsDecorated(r.Layout.Type.ID(), spv.DecorationCoherent, spv.DecorationVolatile)
		if !m.hasNarrowNumbers() {
			mem.shift = 2
		}
	} else if r.Kind != shaderio.Sampler {
		mem.place, mem.class = Place{Kind: Image, Slot: r.Slot}, imageMemory
		mem.image, given = m.inputs.Images[r.Slot]
		mem.data, mem.texel = mem.image.Texels, shaderio.TexelOf(mem.image.Format)
		mem.shift = uint8(bits.Len8(mem.texel.Number.Width / 16))
	}
	if mem.name, mem.size = mem.place.String(), len(mem.data); !given {
		m.unsupported("%s, for which there is no input", mem.name)
	}
	if !mem.readOnly {
		mem.pages = make([]*page, mem.size>>mem.shift/pageCells+1)
	}
	m.memories[r.Slot] = mem
	return mem
}

func (m *machine) hasNarrowNumbers() bool {
	for in := range m.module.Section(ir.Globals) {
		if in.Is(spv.OpTypeInt, spv.OpTypeFloat) && in.Word(0) < 32 {
			return true
		}
	}
	return false
}
