package vulkan

import (
	"fmt"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target/vulkan/vk"
	"github.com/refract/refract/internal/testcase"
)

// draw puts the shader under test into a graphics pipeline, with the other stages
// that it cannot do without.
func (p *Plan) draw(subject Shader, entry ir.EntryPoint, f *shaderio.Interface, inputs *shaderio.Inputs) error {
	subject.Stage = 1 << f.Stage // the two enumerations have the same order
	p.Shaders, p.Topology, p.Frame = []Shader{subject}, vk.TriangleList, inputs.Frame
	for _, v := range slices.Concat(f.Inputs, f.Outputs) {
		p.Locations = max(p.Locations, int(v.Location)+1)
	}
	if f.Stage != spv.ExecutionModelFragment {
		p.Depth, p.Frame = Create, [2]int{2, 2}
	}
	switch f.Stage {
	case spv.ExecutionModelVertex:
		p.fetch(f.Inputs)
		return nil
	case spv.ExecutionModelFragment:
		if err := p.cover(inputs.Quads); err != nil {
			return err
		}
		for _, v := range f.Outputs {
			p.Colors = append(p.Colors, make([]spv.ImageFormat, max(0, int(v.Location)+1-len(p.Colors)))...)
			p.Colors[v.Location] = shaderio.WideFormat(v.Number)
		}
	case spv.ExecutionModelGeometry:
		p.Topology = inputTopology(entry)
	case spv.ExecutionModelTessellationControl:
		p.Topology = vk.PatchList
		p.accompany(vk.StageTessellationEvaluation, testcase.OtherTessellationShader(entry, nil))
	case spv.ExecutionModelTessellationEvaluation:
		p.Topology = vk.PatchList
		p.accompany(vk.StageTessellationControl, testcase.OtherTessellationShader(entry, f.Inputs))
		p.accompany(vk.StageVertex, testcase.VertexShader(nil, nil))
		return nil
	}
	p.accompany(vk.StageVertex, testcase.VertexShader(f.Inputs, inputs.Varyings))
	return nil
}

func (p *Plan) accompany(stage vk.Stage, text string) {
	m, err := spv.Assemble(text, spv.V1_0)
	if err != nil {
		panic(err) // the text is Refract's own
	}
	p.Shaders = append(p.Shaders, Shader{Stage: stage, Code: m.Encode(), Entry: "main"})
}

// cover draws only the quads that matter, since on others the shader may be undefined.
func (p *Plan) cover(quads [][2]int) error {
	width, height := p.Frame[0], p.Frame[1]
	if min(width, height) < 1 || width > shaderio.MaxBytes/shaderio.PixelBytes/height {
		return fmt.Errorf("a frame of %d by %d pixels", width, height)
	}
	for _, q := range quads {
		if min(q[0], q[1]) < 0 || q[0] > width-2 || q[1] > height-2 {
			return fmt.Errorf("a quad at %v, outside the frame", q)
		}
		p.Scissors = append(p.Scissors, vk.Rect{X: uint32(q[0]), Y: uint32(q[1]), Width: 2, Height: 2})
	}
	if p.Depth != Execute {
		p.Scissors = []vk.Rect{{}}
	} else if len(quads) == 0 {
		p.Scissors = []vk.Rect{{Width: uint32(width), Height: uint32(height)}}
	}
	return nil
}

func (p *Plan) fetch(inputs []shaderio.Varying) {
	for _, v := range inputs {
		if !slices.ContainsFunc(p.Attributes, func(a vk.VertexAttribute) bool { return a.Location == v.Location }) {
			p.Attributes = append(p.Attributes, vk.VertexAttribute{
				Location: v.Location, Format: Format(shaderio.WideFormat(v.Number)), Offset: v.Location * shaderio.PixelBytes,
			})
		}
	}
}

func inputTopology(entry ir.EntryPoint) vk.Topology {
	for in := range entry.Module().Section(ir.Modes) {
		if in.Op() != spv.OpExecutionMode || in.Arg(0) != entry.Main().ID() {
			continue
		}
		switch spv.ExecutionMode(in.Word(1)) {
		case spv.ExecutionModeInputPoints:
			return vk.PointList
		case spv.ExecutionModeInputLines:
			return vk.LineList
		case spv.ExecutionModeInputLinesAdjacency:
			return vk.LineListWithAdjacency
		case spv.ExecutionModeInputTrianglesAdjacency:
			return vk.TriangleListWithAdjacency
		}
	}
	return vk.TriangleList
}

// Format returns the Vulkan format of an image, or zero if it has none.
func Format(format spv.ImageFormat) vk.Format {
	switch format {
	case spv.ImageFormatRgb10A2:
		return 64
	case spv.ImageFormatRgb10a2ui:
		return 68
	case spv.ImageFormatR11fG11fB10f:
		return 122
	}
	texel := shaderio.TexelOf(format)
	// Each run of formats goes UNORM, SNORM, USCALED, SSCALED, UINT, SINT, SFLOAT.
	// Those of 32 bits have only the last three.
	uintFormat := map[[2]int]vk.Format{
		{1, 8}: 13, {2, 8}: 20, {4, 8}: 41, {1, 16}: 74, {2, 16}: 81, {4, 16}: 95, {1, 32}: 98, {2, 32}: 101, {4, 32}: 107,
	}[[2]int{texel.Channels, int(texel.Number.Width)}]
	if uintFormat == 0 {
		return 0
	}
	if texel.Normalized {
		uintFormat -= 4
	}
	return uintFormat + map[spv.Encoding]vk.Format{spv.Signed: 1, spv.Float: 2}[texel.Number.Encoding]
}
