package interp

import (
	"slices"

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

// startOf returns the address of the object that address is in.
func startOf(address Value) Value {
	return Value{bits: address.bits >> objectShift << objectShift, note: address.note}
}

func offsetIn(address Value) int { return int(uint32(address.bits)) }

// isLocal reports whether each invocation has its own copy of what lies in storage.
func (m *machine) isLocal(storage spv.StorageClass) bool {
	switch storage {
	case spv.StorageClassFunction, spv.StorageClassPrivate, spv.StorageClassUniformConstant:
		return true
	}
	return isStageStorage(storage) && !m.isSharedByStage(storage)
}

// hasExplicitLayout reports whether decorations place what lies in storage, in bytes.
func (m *machine) hasExplicitLayout(storage spv.StorageClass) bool {
	switch storage {
	case spv.StorageClassUniform, spv.StorageClassStorageBuffer, spv.StorageClassPushConstant,
		spv.StorageClassPhysicalStorageBuffer, spv.StorageClassShaderRecordBufferKHR:
		return true
	case spv.StorageClassWorkgroup:
		return m.workgroupBlocks() != nil
	}
	return false
}

func (m *machine) layoutIn(storage spv.StorageClass, t ir.Type) *shaderio.Layout {
	switch {
	case m.hasExplicitLayout(storage):
		return m.layouts.Explicit(t)
	case !m.isLocal(storage) && !isStageStorage(storage) && storage != spv.StorageClassWorkgroup && storage != spv.StorageClassImage:
		m.unsupported("the %v storage class", storage)
	}
	return m.layouts.Packed(t)
}

// A pointer is an operand that points somewhere, as one instruction uses it.
type pointer struct {
	*operand
	address         register
	local, physical bool
	manner          manner
}

func (m *machine) pointer(in ir.Inst, i int) pointer {
	o, storage := m.operand(in.Arg(i)), in.ArgDef(i).Type().Storage()
	return pointer{
		operand: o, address: o.regs[0], local: m.isLocal(storage), physical: storage == spv.StorageClassPhysicalStorageBuffer,
	}
}

// pointerTo returns Args[i] of in, which points to a t even if it is untyped.
func (m *machine) pointerTo(t ir.Type, in ir.Inst, i int) pointer {
	p, own := m.pointer(in, i), in.ArgDef(i).Type()
	if own.Op() != spv.OpTypeUntypedPointerKHR {
		return p
	}
	if p.pointee.Type != t { // else keep what a chain has found, such as the stride of a matrix
		if p.descriptors {
			m.unsupported("an array of descriptors that is indexed as another type")
		}
		typed := *p.operand
		p.operand, typed.pointee = &typed, m.layoutIn(own.Storage(), t)
	}
	p.manner.alignment = uint32(numberOf(t).Width / 8)
	return p
}

// memoryOperands applies those that start at Args[mask] of in, and returns the index after them.
func (m *machine) memoryOperands(p *pointer, in ir.Inst, mask int) (next int) {
	next = mask + 1
	for rest := in.Word(mask); rest != 0; rest &= rest - 1 {
		switch spv.MemoryAccess(rest & -rest) {
		case spv.MemoryAccessAligned:
			if p.physical { // nothing else has an address that the shader could misjudge
				p.manner.alignment = in.Word(next)
			}
			next++
		case spv.MemoryAccessMakePointerAvailable, spv.MemoryAccessMakePointerVisible:
			p.manner.coherent = m.spansWorkgroup(in.ArgDef(next))
			next++
		case spv.MemoryAccessAliasScopeINTELMask, spv.MemoryAccessNoAliasINTELMask:
			next++
		}
	}
	return next
}

func (m *machine) spansWorkgroup(scope ir.Inst) bool {
	s := spv.Scope(m.constantInt(scope))
	return s != spv.ScopeSubgroup && s != spv.ScopeInvocation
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
		p := m.pointerTo(in.Type(), in, 0)
		m.memoryOperands(&p, in, 1)
		m.define(in, m.load(p))
	case spv.OpStore:
		p := m.pointerTo(in.ArgDef(1).Type(), in, 0)
		m.memoryOperands(&p, in, 2)
		m.store(p, m.arg(in, 1))
	case spv.OpCopyMemory:
		t := in.ArgDef(0).Type().Pointee()
		if !t.Exists() {
			t = in.ArgDef(1).Type().Pointee()
		}
		m.copyMemory(in, m.pointerTo(t, in, 0), m.pointerTo(t, in, 1), 2)
	case spv.OpCopyMemorySized:
		m.copyBytes(in)
	case spv.OpAccessChain, spv.OpInBoundsAccessChain, spv.OpPtrAccessChain, spv.OpInBoundsPtrAccessChain,
		spv.OpUntypedAccessChainKHR, spv.OpUntypedInBoundsAccessChainKHR,
		spv.OpUntypedPtrAccessChainKHR, spv.OpUntypedInBoundsPtrAccessChainKHR:
		m.accessChain(in)
	case spv.OpArrayLength, spv.OpUntypedArrayLengthKHR:
		m.arrayLength(in)
	case spv.OpPtrEqual, spv.OpPtrNotEqual, spv.OpPtrDiff:
		m.comparePointers(in)
	default:
		m.unsupported("%v", in.Op())
	}
}

// copyMemory decodes a copy whose memory operands start at Args[mask]. One set of them serves for both ends.
func (m *machine) copyMemory(in ir.Inst, to, from pointer, mask int) {
	if next := m.memoryOperands(&to, in, mask); next < in.NumArgs() {
		mask = next
	}
	m.memoryOperands(&from, in, mask)
	m.store(to, m.load(from))
}

// copyBytes decodes OpCopyMemorySized as a copy of an array of the narrowest numbers that the module has.
func (m *machine) copyBytes(in ir.Inst) {
	unit := &shaderio.Layout{Number: spv.Number{Encoding: spv.Unsigned, Width: 8 << m.cellShift()}, Scalars: 1}
	unit.Size = int(unit.Number.Width / 8)
	ends := [2]pointer{m.pointer(in, 0), m.pointer(in, 1)}
	if !in.ArgDef(2).IsConstant() || m.constantInt(in.ArgDef(2))%unit.Size != 0 {
		m.unsupported("a copy whose size is not a constant number of words")
	}
	count := m.constantInt(in.ArgDef(2)) / unit.Size
	for i, p := range ends {
		if !m.hasExplicitLayout(in.ArgDef(i).Type().Storage()) {
			m.unsupported("a copy of bytes in memory without an explicit layout")
		}
		ends[i].manner.alignment = uint32(unit.Size)
		ends[i].operand = &operand{regs: p.regs, pointee: &shaderio.Layout{Elem: unit, Count: count, Stride: unit.Size, Scalars: count}}
	}
	m.copyMemory(in, ends[0], ends[1], 3)
}

// A field is a scalar within a value in memory.
type field struct {
	offset    int
	number    spv.Number
	isAddress bool // it is a physical pointer, which memory holds as an integer
}

func (m *machine) fields(l *shaderio.Layout) []field {
	m.reserve(l.Scalars)
	fields := make([]field, 0, l.Scalars)
	l.WalkScalars(0, 0, func(offset int, scalar *shaderio.Layout) {
		if scalar.IsAddress() {
			fields = append(fields, field{offset, uint64Number, true})
		} else {
			fields = append(fields, field{offset, scalar.Number, false})
		}
	})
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
		m.manner = p.manner
		for _, l := range m.active {
			address := p.address[l]
			mem, offset := m.follow(address, l).memory, m.aligned(address, l)
			for i, f := range fields {
				dst[i][l] = m.read(mem, offset+f.offset, f.number, l).tainted(address.note)
			}
		}
	})
	for i, f := range fields {
		if f.isAddress {
			m.emitBinary(m.toPointer, dst[i], dst[i], dst[i])
		}
	}
}

func (m *machine) storeShared(p pointer, src []register) {
	fields, src := m.fields(p.pointee), slices.Clone(src)
	for i, f := range fields {
		if pointers := src[i]; f.isAddress {
			src[i] = m.temporaries(1)[0]
			m.emitBinary(toInteger, src[i], pointers, pointers)
		}
	}
	m.emit(func() {
		m.manner = p.manner
		for _, l := range m.active {
			if mem := m.destination(p.address[l], l); mem != nil {
				offset := m.aligned(p.address[l], l)
				for i, f := range fields {
					m.write(mem, offset+f.offset, f.number, src[i][l], l)
				}
			}
		}
	})
}

// aligned returns the offset of address, which must have the alignment that the current access claims.
func (m *machine) aligned(address Value, l lane) int {
	if m.manner.alignment > 1 {
		m.checkAlignment(address, l)
	}
	return offsetIn(address)
}

func (m *machine) checkAlignment(address Value, l lane) {
	if offset, want := offsetIn(address), int(m.manner.alignment); offset%want != 0 {
		m.fail(l, "accesses offset %d of %s, which is not a multiple of %d", offset, m.objectAt(address).memory.name, want)
	} else if want > shaderio.AddressAlignment {
		m.distrust("an access claims a greater alignment than its buffer may have")
	}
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
