package interp

import "github.com/refract/refract/internal/shaderio"

// An Overrun is an access beyond the end of a runtime array or an image, which larger inputs would have held.
type Overrun struct {
	Slot   shaderio.Slot
	Axis   int // 0 for an array
	Factor int // how many times as long it would have to be
}

// noteOverrun is called before a run ends on an index that is not within length.
func (m *machine) noteOverrun(mem *memory, axis int, index int64, length int) {
	if mem != nil && index >= 0 && length > 0 {
		m.result.Overrun = &Overrun{mem.place.Slot, axis, int(min(index/int64(length), 1<<30)) + 1}
	}
}
