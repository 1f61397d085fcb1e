package interp

import (
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// A pointer is one scalar: the index of an object, and below it an offset. The
// offset counts bytes in buffers and images, and scalars elsewhere.
const objectShift = 32

// An object is a variable. It has registers if each invocation has its own copy,
// and memory if they share it.
type object struct {
	regs   []register
	memory *memory
}

func (m *machine) addObject(o object) Value {
	m.objects = append(m.objects, o)
	return Value{bits: uint64(len(m.objects)-1) << objectShift}
}

func (m *machine) objectAt(address Value) *object { return &m.objects[address.bits>>objectShift] }

func offsetIn(address Value) int { return int(uint32(address.bits)) }

// isLocal reports whether each invocation has its own copy of what lies in storage.
func (m *machine) isLocal(storage spv.StorageClass) bool {
	switch storage {
	case spv.StorageClassFunction, spv.StorageClassPrivate, spv.StorageClassUniformConstant:
		return true
	}
	return isStageStorage(storage) && !m.isSharedByStage(storage)
}

func (m *machine) layoutIn(storage spv.StorageClass, t ir.Type) *shaderio.Layout {
	switch {
	case m.isLocal(storage), isStageStorage(storage), storage == spv.StorageClassWorkgroup, storage == spv.StorageClassImage:
		return m.layouts.Packed(t)
	case storage != spv.StorageClassUniform && storage != spv.StorageClassStorageBuffer && storage != spv.StorageClassPushConstant &&
		storage != spv.StorageClassShaderRecordBufferKHR:
		m.unsupported("the %v storage class", storage)
	}
	return m.layouts.Explicit(t)
}

// A pointer is an operand that points somewhere.
type pointer struct {
	*operand
	address register
	local   bool
}

func (m *machine) pointer(in ir.Inst, i int) pointer {
	o := m.operand(in.Arg(i))
	return pointer{o, o.regs[0], m.isLocal(in.ArgDef(i).Type().Storage())}
}

// follow returns the object that a lane's address is in.
func (m *machine) follow(address Value, l lane) *object {
	if address.note != exact {
		m.rely(l, address, "uses an address made from")
	}
	if address.bits>>objectShift == 0 {
		m.fail(l, "uses a null pointer")
	}
	return m.objectAt(address)
}

func (m *machine) access(in ir.Inst) {
	switch in.Op() {
	case spv.OpVariable:
		m.emit(m.localVariable(in))
	case spv.OpLoad:
		m.define(in, m.load(m.pointer(in, 0)))
	case spv.OpStore:
		m.store(m.pointer(in, 0), m.arg(in, 1))
	case spv.OpCopyMemory:
		m.store(m.pointer(in, 0), m.load(m.pointer(in, 1)))
	case spv.OpAccessChain, spv.OpInBoundsAccessChain:
		m.accessChain(in)
	case spv.OpArrayLength:
		p, dst := m.pointer(in, 0), m.fresh(in)[0]
		array, offset := p.pointee.Part(int(in.Word(1)))
		m.emit(func() {
			for _, l := range m.active {
				address := p.address[l]
				address.bits += uint64(offset)
				dst[l] = integer(m.runtimeLength(address, array, l)).tainted(address.note)
			}
		})
	default:
		m.unsupported("%v", in.Op())
	}
}

func (m *machine) runtimeLength(address Value, array *shaderio.Layout, l lane) int {
	return max(m.follow(address, l).memory.size-offsetIn(address), 0) / max(array.Stride, 1)
}

// accessChain adds up constant indices while decoding, and emits a step for each of the others.
func (m *machine) accessChain(in ir.Inst) {
	p := m.pointer(in, 0)
	result, address, constant := *p.operand, p.address, 0
	for i := 1; i < in.NumArgs(); i++ {
		l, descriptors := result.pointee, result.descriptors
		result.descriptors = false
		index, isConstant := in.ArgDef(i).ScalarValue()
		if l.Elem == nil || isConstant && index < uint64(l.Count) {
			part, offset := l.Part(int(index))
			result.pointee, constant = part, constant+offset
			result.relaxed = result.relaxed || part.Relaxed && part.Members == nil
			continue
		}
		if descriptors {
			m.watchDescriptorIndex(in, m.arg(in, i)[0])
		}
		address = m.index(address, constant, l, m.arg(in, i)[0], in.ArgDef(i).Type().Number())
		result.pointee, result.fixed, constant = l.Elem, false, 0
	}
	if result.fixed {
		address = m.uniform(Value{bits: address[0].bits + uint64(constant)})
	} else if constant != 0 {
		base := address
		address = m.temporaries(1)[0]
		m.emitBinary(func(a, _ Value) Value { return join(a.bits+uint64(constant), a, a) }, address, base, base)
	}
	result.regs = []register{address}
	m.operands[in.ID()] = &result
}

// index returns the address of an element of the sequence at base+offset.
func (m *machine) index(base register, offset int, sequence *shaderio.Layout, index register, n spv.Number) register {
	dst, stride := m.temporaries(1)[0], uint64(sequence.Stride)
	m.emit(func() {
		count := sequence.Count
		for _, l := range m.active {
			address, i := base[l], index[l]
			address.bits += uint64(offset)
			if sequence.Count == 0 {
				count = m.runtimeLength(address, sequence, l)
			}
			if i.note != exact {
				m.rely(l, i, "indexes with")
			}
			if at := signed(i.bits, n.Width); uint64(at) >= uint64(count) {
				m.fail(l, "indexes element %d of %d%s", at, count, m.objectAt(address).memory.within())
			}
			dst[l] = join(address.bits+i.bits*stride, address, i)
		}
	})
	return dst
}

// A field is a scalar within a value in memory.
type field struct {
	offset int
	number spv.Number
}

func (m *machine) fields(l *shaderio.Layout) []field {
	m.reserve(l.Scalars)
	fields := make([]field, 0, l.Scalars)
	l.Walk(0, 0, func(offset int, n spv.Number) { fields = append(fields, field{offset, n}) })
	return fields
}

func (m *machine) load(p pointer) []register {
	dst := m.temporaries(p.pointee.Scalars)
	switch {
	case !p.local:
		m.loadShared(p, dst)
	case p.fixed:
		src := m.objectAt(p.address[0]).regs[offsetIn(p.address[0]):]
		m.emit(func() { move(dst, src, m.active) })
	default:
		m.emit(func() {
			for _, l := range m.active {
				address := p.address[l]
				src := m.follow(address, l).regs[offsetIn(address):]
				for i, r := range dst {
					r[l] = src[i][l].tainted(address.note)
				}
			}
		})
	}
	if p.relaxed || p.pointee.Relaxed {
		return m.relaxed(dst, p.pointee.Type)
	}
	return dst
}

func (m *machine) store(p pointer, src []register) {
	if p.relaxed || p.pointee.Relaxed {
		src = m.relaxed(src, p.pointee.Type)
	}
	m.decoding.cost += len(src) / 16
	switch {
	case !p.local:
		m.storeShared(p, src)
	case p.fixed:
		dst := m.objectAt(p.address[0]).regs[offsetIn(p.address[0]):][:len(src)]
		m.emit(func() { move(dst, src, m.active) })
	default:
		m.emit(func() {
			for _, l := range m.active {
				address := p.address[l]
				whole := m.follow(address, l).regs
				for i, r := range src {
					whole[offsetIn(address)+i][l] = r[l]
				}
				if address.note != exact {
					m.forget(whole, l)
				}
			}
		})
	}
}

func (m *machine) loadShared(p pointer, dst []register) {
	fields := m.fields(p.pointee)
	m.emit(func() {
		for _, l := range m.active {
			address := p.address[l]
			mem, offset := m.follow(address, l).memory, offsetIn(address)
			for i, f := range fields {
				dst[i][l] = m.read(mem, offset+f.offset, f.number, l).tainted(address.note)
			}
		}
	})
}

func (m *machine) storeShared(p pointer, src []register) {
	fields := m.fields(p.pointee)
	m.emit(func() {
		for _, l := range m.active {
			if mem := m.destination(p.address[l], l); mem != nil {
				for i, f := range fields {
					m.write(mem, offsetIn(p.address[l])+f.offset, f.number, src[i][l], l)
				}
			}
		}
	})
}

// destination returns the memory that a lane writes at address, or nil if the
// lane is a helper, whose writes have no effect.
func (m *machine) destination(address Value, l lane) *memory {
	if m.states[l].demoted {
		return nil
	}
	if address.note == unknown {
		m.giveUp("the implementation's choices decide where shared memory is written")
	}
	return m.follow(address, l).memory
}
