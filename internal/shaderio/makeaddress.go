package shaderio

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// Each address that a shader is given is of a buffer of its own, so that none alias.
// Those beyond these limits are null.
const (
	maxAddressed   = 64
	maxAddressHops = 3
	linkedElements = 5 // of an array; small indices stay below this
)

// A linker makes the buffers that addresses lead to.
type linker struct {
	*maker
	layouts *Layouts
	// casts holds the pointer types that integers are turned into, by where the integers come from.
	casts   map[addressSource]ir.Type
	pending []holder
}

// An addressSource is an integer type, as the member of some struct with this index.
// Compilers copy blocks into structs of other types, so the struct itself says nothing.
type addressSource struct {
	integer ir.ID
	member  int // or ir.NoMember, for any
}

// A holder is memory that may hold addresses.
type holder struct {
	slot   Slot
	layout *Layout
	hops   int
}

func (k *maker) addresses(f *Interface) {
	if !f.module.Has(spv.CapabilityPhysicalStorageBufferAddresses) {
		return
	}
	n := linker{maker: k, layouts: NewLayouts(defaultValue), casts: addressCasts(f.module)}
	if f.PushConstants != nil {
		n.pending = append(n.pending, holder{PushSlot, f.PushConstants, 0})
	}
	for _, r := range f.Resources {
		if r.Layout != nil {
			n.pending = append(n.pending, holder{r.Slot, r.Layout, 0})
		}
	}
	for i := 0; i < len(n.pending) && k.room >= 0; i++ {
		n.link(n.pending[i], n.pending[i].layout, 0, ir.NoMember)
	}
}

// link gives a buffer to each address in the part l of h, which lies at offset within the given member of a struct.
func (n *linker) link(h holder, l *Layout, offset, member int) {
	pointer := l.Type
	if !l.IsAddress() && pointer.Exists() {
		pointer = cmp.Or(n.casts[addressSource{l.Type.ID(), member}], n.casts[addressSource{l.Type.ID(), ir.NoMember}])
	}
	switch data := n.bytesAt(h.slot); {
	case pointer.Exists() && offset+8 <= len(data):
		data.Put(offset, addressNumber, 0)
		if h.hops < maxAddressHops && len(n.Addresses) < maxAddressed && pointer.Pointee().Exists() {
			target := holder{Addressed(len(n.Addresses)), n.pointee(pointer), h.hops + 1}
			n.Buffers[target.slot] = n.buffer(target.slot, target.layout)
			n.Addresses = append(n.Addresses, Address{h.slot, offset, target.slot})
			n.pending = append(n.pending, target)
		}
	case l.Elem != nil:
		for i := range min(cmp.Or(l.Count, linkedElements), linkedElements) {
			n.link(h, l.Elem, offset+i*l.Stride, member)
		}
	default:
		for i, part := range l.Members {
			n.link(h, part.Layout, offset+part.Offset, i)
		}
	}
}

// pointee returns the layout of a buffer for a pointer: an array, if the shader may step from what it points to.
func (n *linker) pointee(pointer ir.Type) *Layout {
	l := n.layouts.Explicit(pointer.Pointee())
	stride, steps := decoration(pointer, ir.NoMember, spv.DecorationArrayStride)
	if l.Type.Op() == spv.OpTypeStruct && (l.Type.Has(ir.HasRuntimeArray) || !steps && len(n.casts) == 0) {
		return l
	}
	array := l
	if l.Type.Op() != spv.OpTypeRuntimeArray {
		array = &Layout{Elem: l, Stride: cmp.Or(stride, l.Size), Size: l.Size}
	}
	return &Layout{Type: pointer.Module().Type(0), Members: []Member{{Layout: array}}, Size: l.Size}
}

// addressCasts finds the integers that m turns into pointers.
func addressCasts(m *ir.Module) map[addressSource]ir.Type {
	casts := map[addressSource]ir.Type{}
	for in := range m.All() {
		if !in.Is(spv.OpConvertUToPtr, spv.OpBitcast) || !in.Type().IsPointer() || in.ArgDef(0).Type().IsPointer() {
			continue
		}
		source, _ := sourceOf(in.ArgDef(0), map[ir.Inst]bool{})
		casts[source] = in.Type()
	}
	return casts
}

// sourceOf follows an integer back to the member that it was loaded from. A sum is followed
// through its first term. One that was a pointer before has the zero source.
func sourceOf(v ir.Inst, seen map[ir.Inst]bool) (source addressSource, found bool) {
	anywhere := addressSource{v.TypeID(), ir.NoMember}
	if seen[v] {
		return anywhere, false
	}
	switch seen[v] = true; {
	case v.Op() == spv.OpConvertPtrToU, v.Op() == spv.OpBitcast && v.ArgDef(0).Type().IsPointer():
		return addressSource{}, true
	case v.Is(spv.OpIAdd, spv.OpISub, spv.OpCopyObject, spv.OpBitcast, spv.OpPhi):
		return sourceOf(v.ArgDef(0), seen)
	case v.Op() == spv.OpCompositeExtract && v.NumArgs() == 2 && v.ArgDef(0).Type().Op() == spv.OpTypeStruct:
		return addressSource{v.TypeID(), int(v.Word(1))}, true
	case v.Op() != spv.OpLoad:
	case v.ArgDef(0).IsPlainChain():
		if member, found := lastMember(v.ArgDef(0)); found {
			return addressSource{v.TypeID(), member}, true
		}
	default:
		for use := range v.Module().Uses(v.Arg(0)) {
			if use.User.Op() != spv.OpStore {
				continue
			}
			if source, found := sourceOf(use.User.ArgDef(1), seen); found {
				return source, true
			}
		}
	}
	return anywhere, false
}

// lastMember returns the last index into a struct that an access chain has.
func lastMember(chain ir.Inst) (member int, found bool) {
	t := chain.ArgDef(0).Type().Pointee()
	for i := 1; i < chain.NumArgs(); i++ {
		index, _ := chain.ArgDef(i).ScalarValue()
		if t.Op() == spv.OpTypeStruct {
			member, found = int(index), true
		}
		t = t.Elem(int(index))
	}
	return member, found
}
