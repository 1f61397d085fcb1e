package interp

import (
	"fmt"
	"maps"
	"slices"

	"github.com/refract/refract/internal/shaderio"
)

// A PlaceKind is a sort of output.
type PlaceKind uint8

// The sorts of output.
const (
	Buffer PlaceKind = iota
	Image
	Color
	Port
)

// A Place is an output: a buffer or an image at Slot, the attachment at Location, or a Port.
type Place struct {
	Kind     PlaceKind
	Slot     shaderio.Slot
	Location uint32
	Port     shaderio.Port
}

func (p Place) String() string {
	switch p.Kind {
	case Buffer:
		return fmt.Sprintf("buffer %v", p.Slot)
	case Image:
		return fmt.Sprintf("image %v", p.Slot)
	case Port:
		return fmt.Sprintf("output %s", p.Port)
	}
	return fmt.Sprintf("output location %d", p.Location)
}

// isStageOutput reports whether p holds only what a run writes, and not what was there before.
func (p Place) isStageOutput() bool { return p.Kind == Color || p.Kind == Port }

// initial returns what p holds before a run.
func (p Place) initial(inputs *shaderio.Inputs) shaderio.Bytes {
	switch p.Kind {
	case Buffer:
		return inputs.Buffers[p.Slot]
	case Image:
		return inputs.Images[p.Slot].Texels
	case Port:
		return nil
	}
	return make(shaderio.Bytes, inputs.Frame[0]*inputs.Frame[1]*shaderio.PixelBytes)
}

// final returns what p holds after a run.
func (p Place) final(inputs *shaderio.Inputs, outputs *shaderio.Outputs) shaderio.Bytes {
	if data := p.In(outputs); data != nil {
		return data
	}
	return p.initial(inputs)
}

// In returns what outputs hold at p, or nil.
func (p Place) In(outputs *shaderio.Outputs) shaderio.Bytes {
	switch p.Kind {
	case Buffer:
		return outputs.Buffers[p.Slot]
	case Image:
		return outputs.Images[p.Slot]
	case Port:
		return outputs.Ports[p.Port]
	}
	return outputs.Colors[p.Location]
}

// Places returns all that outputs hold, in a fixed order. The ports that tell how
// many rows the others have come before those.
func Places(outputs *shaderio.Outputs) (places []Place) {
	for _, slot := range slices.SortedFunc(maps.Keys(outputs.Buffers), shaderio.Slot.Compare) {
		places = append(places, Place{Kind: Buffer, Slot: slot})
	}
	for _, slot := range slices.SortedFunc(maps.Keys(outputs.Images), shaderio.Slot.Compare) {
		places = append(places, Place{Kind: Image, Slot: slot})
	}
	for _, location := range slices.Sorted(maps.Keys(outputs.Colors)) {
		places = append(places, Place{Kind: Color, Location: location})
	}
	ports := slices.Sorted(maps.Keys(outputs.Ports))
	for _, logs := range []bool{true, false} {
		for _, port := range ports {
			if port.IsLog() == logs {
				places = append(places, Place{Kind: Port, Port: port})
			}
		}
	}
	return places
}
