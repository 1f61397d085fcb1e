package shaderio

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/refract/refract/internal/files"
)

// Limits on one run.
const (
	MaxGroups = 65535 // along each axis
	MaxFrame  = 1024  // in width and height
)

// FrameFor returns the even size that covers a picture, as far as [MaxFrame] allows.
func FrameFor(width, height int) [2]int {
	even := func(n int) int { return (min(max(n, 1), MaxFrame) + 1) &^ 1 }
	return [2]int{even(width), even(height)}
}

// ParseInputs reads inputs as JSON, and refuses those that no shader could be run on.
func ParseInputs(text []byte) (in Inputs, err error) {
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil { // a decoder would stop after one value
		return in, files.JSONError(text, err)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&in); err != nil {
		return in, files.JSONError(text, err)
	}
	within := func(most int, numbers ...int) bool { return slices.Min(numbers) >= 0 && slices.Max(numbers) <= most }
	switch width, height := in.Frame[0], in.Frame[1]; {
	case !within(MaxGroups, in.Groups[:]...):
		return in, fmt.Errorf("groups takes counts of at most %d, not %v", MaxGroups, in.Groups)
	case !within(MaxFrame, width, height) || (width|height)&1 != 0:
		return in, fmt.Errorf("frame takes an even width and height of at most %d, not %v", MaxFrame, in.Frame)
	case slices.ContainsFunc(in.Quads, func(q [2]int) bool {
		return !within(width-2, q[0]) || !within(height-2, q[1]) || (q[0]|q[1])&1 != 0
	}):
		return in, fmt.Errorf("quads takes even positions within the frame of %v", in.Frame)
	case !within(MaxGroups, in.FirstGroup[:]...):
		return in, fmt.Errorf("first_group takes ids of at most %d, not %v", MaxGroups, in.FirstGroup)
	case !within(MaxVertices, in.Vertices, in.FirstVertex, in.Instance):
		return in, fmt.Errorf("vertices, first_vertex and instance take numbers from 0 to %d", MaxVertices)
	}
	for port, rows := range in.Ports {
		if len(rows)%RowBytes != 0 {
			return in, fmt.Errorf("port %q has %d bytes, which is not whole rows of %d", port, len(rows), RowBytes)
		}
	}
	return in, in.CheckResources()
}
