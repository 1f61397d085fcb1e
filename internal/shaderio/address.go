package shaderio

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/refract/refract/internal/spv"
)

// Two sets that no descriptor can be in name the memory that has no descriptor.
const (
	addressedSet = math.MaxUint32
	pushSet      = math.MaxUint32 - 1
)

// PushSlot stands for the push constants. As text it is "push".
var PushSlot = Slot{Set: pushSet}

// Addressed returns the slot of the nth buffer that shaders reach by its address.
// As text it is "@N". Such a buffer is writable, and aligned to [AddressAlignment].
func Addressed(n int) Slot { return Slot{Set: addressedSet, Binding: uint32(n)} }

// IsAddressed reports whether s is the slot of a buffer that shaders reach by its address.
func (s Slot) IsAddressed() bool { return s.Set == addressedSet }

// AddressAlignment divides the address of every addressed buffer.
const AddressAlignment = 256

// An Address says that eight bytes of the inputs hold the address of a buffer. Only the
// device knows its value, so in [Inputs] and [Outputs] those bytes are a placeholder.
type Address struct {
	In     Slot `json:"in"` // any buffer, or PushSlot
	Offset int  `json:"offset"`
	Of     Slot `json:"of"` // an addressed buffer
}

// IsAddress reports whether l is that of a physical pointer.
func (l *Layout) IsAddress() bool {
	return l.Type.Exists() && l.Type.IsPointer() && l.Type.Storage() == spv.StorageClassPhysicalStorageBuffer
}

var addressNumber = spv.Number{Encoding: spv.Unsigned, Width: 64}

// AddressedSlots returns the slots of the buffers that shaders reach by address, in order.
func (in *Inputs) AddressedSlots() []Slot {
	slots := slices.SortedFunc(maps.Keys(in.Buffers), Slot.Compare)
	return slices.DeleteFunc(slots, func(s Slot) bool { return !s.IsAddressed() })
}

func (in *Inputs) bytesAt(s Slot) Bytes {
	if s == PushSlot {
		return in.PushConstants
	}
	return in.Buffers[s]
}

// Link writes a device's addresses into data, a copy of the buffer or push constants at s.
func (in *Inputs) Link(s Slot, data Bytes, addressOf func(Slot) uint64) {
	for _, a := range in.Addresses {
		if a.In == s {
			data.Put(a.Offset, addressNumber, addressOf(a.Of))
		}
	}
}

// Unlink undoes [Inputs.Link] in what a run left of a buffer, wherever the address is still there.
func (in *Inputs) Unlink(s Slot, data Bytes, addressOf func(Slot) uint64) {
	for _, a := range in.Addresses {
		if a.In == s && data.Get(a.Offset, addressNumber) == addressOf(a.Of) {
			data.Put(a.Offset, addressNumber, in.bytesAt(s).Get(a.Offset, addressNumber))
		}
	}
}

// CheckResources says why no device could take the images, samplers or addresses.
func (in *Inputs) CheckResources() error {
	for _, slot := range slices.SortedFunc(maps.Keys(in.Images), Slot.Compare) {
		if err := in.Images[slot].Check(); err != nil {
			return fmt.Errorf("image %v %w", slot, err)
		}
	}
	for _, slot := range slices.SortedFunc(maps.Keys(in.Samplers), Slot.Compare) {
		if err := in.Samplers[slot].Check(); err != nil {
			return fmt.Errorf("sampler %v %w", slot, err)
		}
	}
	for _, a := range in.Addresses {
		if !a.Of.IsAddressed() || len(in.Buffers[a.Of]) == 0 {
			return fmt.Errorf("an address is of %v, which is not among the buffers named @N", a.Of)
		}
		if size := len(in.bytesAt(a.In)); a.Offset < 0 || a.Offset%4 != 0 || a.Offset > size-8 {
			return fmt.Errorf("an address lies at offset %d of %v, which is not a multiple of 4 within its %d bytes",
				a.Offset, a.In, size)
		}
	}
	return nil
}
