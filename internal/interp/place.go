package interp

import (
	"fmt"

	"github.com/refract/refract/internal/shaderio"
)

// A PlaceKind is a sort of output.
type PlaceKind uint8

// The sorts of output.
const (
	Buffer PlaceKind = iota
	Image
	Color
)

// A Place is an output: a buffer or an image at Slot, or the attachment at Location.
type Place struct {
	Kind     PlaceKind
	Slot     shaderio.Slot
	Location uint32
}

func (p Place) String() string {
	switch p.Kind {
	case Buffer:
		return fmt.Sprintf("buffer %v", p.Slot)
	case Image:
		return fmt.Sprintf("image %v", p.Slot)
	}
	return fmt.Sprintf("output location %d", p.Location)
}

// initial returns what p holds before a run.
func (p Place) initial(inputs *shaderio.Inputs) shaderio.Bytes {
	switch p.Kind {
	case Buffer:
		return inputs.Buffers[p.Slot]
	case Image:
		return inputs.Images[p.Slot].Texels
	}
	return make(shaderio.Bytes, inputs.Frame[0]*inputs.Frame[1]*shaderio.PixelBytes)
}

// final returns what p holds after a run.
func (p Place) final(inputs *shaderio.Inputs, outputs *shaderio.Outputs) shaderio.Bytes {
	if data := [...]shaderio.Bytes{outputs.Buffers[p.Slot], outputs.Images[p.Slot], outputs.Colors[p.Location]}[p.Kind]; data != nil {
		return data
	}
	return p.initial(inputs)
}
