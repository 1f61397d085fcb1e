package vulkan

import (
	"fmt"
	"slices"

	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target/vulkan/vk"
	"github.com/refract/refract/internal/testcase"
)

// A Draw is the part of a plan that only a graphics pipeline has.
type Draw struct {
	Topology                        testcase.Topology
	Vertices, FirstVertex, Instance int
	// Attributes are those of a vertex shader under test. Each has a buffer of its own.
	Attributes []Attribute
	Locations  int // how many the stages pass on, at most

	MeshVertices, MeshPrimitives int // the most that a mesh shader makes

	Discards bool // whether primitives end before the rasteriser
	Frame    [2]int
	Scissors []vk.Rect         // one draw for each
	Colors   []spv.ImageFormat // by location; Unknown where there is no output
}

// An Attribute is a vertex shader's input at one location.
type Attribute struct {
	Location uint32
	Format   spv.ImageFormat
	Rows     []byte
}

func (p *Plan) draw(h *testcase.Harness) error {
	f, inputs := h.Face, h.Inputs
	p.Draw = Draw{Topology: h.Topology, Vertices: h.Vertices, Frame: [2]int{2, 2}, Scissors: []vk.Rect{{}}}
	for _, v := range slices.Concat(f.Inputs, f.Outputs) {
		p.Locations = max(p.Locations, int(v.Location)+1)
	}
	p.Discards = h.Runs && f.Stage != spv.ExecutionModelFragment
	switch f.Stage {
	case spv.ExecutionModelVertex:
		p.FirstVertex, p.Instance = inputs.FirstVertex, inputs.Instance
		for _, location := range h.Locations() {
			rows, number := h.Attribute(location)
			p.Attributes = append(p.Attributes, Attribute{location, shaderio.WideFormat(number), rows})
		}
	case spv.ExecutionModelMeshEXT:
		p.MeshVertices, _ = shaderio.Mode(h.Entry, spv.ExecutionModeOutputVertices)
		p.MeshPrimitives, _ = shaderio.Mode(h.Entry, spv.ExecutionModeOutputPrimitivesEXT)
	case spv.ExecutionModelFragment:
		for _, v := range f.Outputs {
			p.Colors = append(p.Colors, make([]spv.ImageFormat, max(0, int(v.Location)+1-len(p.Colors)))...)
			p.Colors[v.Location] = shaderio.WideFormat(v.Number)
		}
		return p.cover(inputs.Frame, inputs.Quads)
	}
	return nil
}

// cover draws only the quads that matter, since on others the shader may be undefined.
func (p *Plan) cover(frame [2]int, quads [][2]int) error {
	width, height := frame[0], frame[1]
	if min(width, height) < 1 || width > shaderio.MaxBytes/shaderio.PixelBytes/height {
		return fmt.Errorf("a frame of %d by %d pixels", width, height)
	}
	if p.Frame = frame; p.Depth != Execute {
		return nil
	}
	if p.Scissors = nil; len(quads) == 0 {
		p.Scissors = []vk.Rect{{Width: uint32(width), Height: uint32(height)}}
	}
	for _, q := range quads {
		if min(q[0], q[1]) < 0 || q[0] > width-2 || q[1] > height-2 {
			return fmt.Errorf("a quad at %v, outside the frame", q)
		}
		p.Scissors = append(p.Scissors, vk.Rect{X: uint32(q[0]), Y: uint32(q[1]), Width: 2, Height: 2})
	}
	return nil
}

// Format returns the Vulkan format of an image, or zero if it has none.
func Format(format spv.ImageFormat) vk.Format {
	texel := shaderio.TexelOf(format)
	if texel.IsPacked() {
		return map[spv.ImageFormat]vk.Format{
			spv.ImageFormatRgb10A2: 64, spv.ImageFormatRgb10a2ui: 68, spv.ImageFormatR11fG11fB10f: 122,
		}[format]
	}
	// Each run of formats goes UNORM, SNORM, USCALED, SSCALED, UINT, SINT, SFLOAT.
	// Those of 32 and 64 bits have only the last three.
	uintFormat := map[[2]int]vk.Format{
		{1, 8}: 13, {2, 8}: 20, {4, 8}: 41, {1, 16}: 74, {2, 16}: 81, {4, 16}: 95,
		{1, 32}: 98, {2, 32}: 101, {4, 32}: 107, {1, 64}: 110,
	}[[2]int{texel.Channels, int(texel.Number.Width)}]
	if uintFormat == 0 {
		return 0
	}
	if texel.Normalized {
		uintFormat -= 4
	}
	return uintFormat + map[spv.Encoding]vk.Format{spv.Signed: 1, spv.Float: 2}[texel.Number.Encoding]
}
