package shaderio_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/tooltest"
)

func TestPlanes(t *testing.T) {
	for want, image := range map[string]shaderio.Image{
		"[{[5 2 3] 0 30} {[2 1 3] 30 6} {[1 1 3] 36 3}]": {Dim: spv.Dim2D, Arrayed: true, Levels: 3},
		"[{[5 2 3] 0 30} {[2 1 1] 30 2}]":                {Dim: spv.Dim3D, Levels: 2},
		"[{[5 2 3] 0 30} {[5 2 3] 30 30}]":               {Dim: spv.Dim2D, Multisampled: true, Samples: 2},
	} {
		image.Size, image.Format = [3]int{5, 2, 3}, spv.ImageFormatR8
		if got := fmt.Sprint(image.Planes()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestBadResources(t *testing.T) {
	const image = `{"images": {"0:1": {"dim": 1, "format": 15, "size": [2, 1, 1], "texels": "0000", %s}}}`
	const address = `{"buffers": {"@0": "00"}, "push_constants": "0000000000000000", "addresses": [{%s}]}`
	const sampler = `{"samplers": {"0:0": {%s}}}`
	for _, c := range []struct{ frame, text, want string }{
		{image, `"levels": 2`, "image 0:1 has 2 bytes"},
		{image, `"levels": 3`, "may have at most 2"},
		{image, `"samples": 2`, "is not multisampled"},
		{image, `"samples": 3, "multisampled": true`, "not a power of two"},
		{sampler, `"min": "cubic"`, `sampler 0:0 has the filter "cubic"`},
		{sampler, `"min_lod": 1`, "above its max_lod"},
		{sampler, `"unnormalized": true, "wrap": ["repeat"]`, "it must clamp"},
		{address, `"in": "push", "offset": 4, "of": "@0"`, "offset 4 of push"},
		{address, `"in": "push", "of": "@1"`, "an address is of @1"},
	} {
		_, err := shaderio.ParseInputs(fmt.Appendf(nil, c.frame, c.text))
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestInputsWithoutTheNewerFields(t *testing.T) {
	in, err := shaderio.ParseInputs([]byte(`{"images": {
		"0:0": {"dim": 1, "depth": true, "format": 3, "size": [1, 1, 1], "texels": "0000003f"},
		"0:1": {"dim": 1, "multisampled": true, "format": 15, "size": [1, 1, 1], "texels": "00"},
		"0:2": {"dim": 1, "format": 11, "size": [8, 8, 1], "texels": ""}}}`))
	got := in.SamplerFor(shaderio.Resource{Compares: true})
	if err != nil || got != (shaderio.SamplerState{Compare: shaderio.LessOrEqual}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestUnlinkKeepsWhatTheShaderWrote(t *testing.T) {
	slot, placeholders := shaderio.Addressed(0), bytes.Repeat([]byte{7}, 16)
	inputs := shaderio.Inputs{
		Buffers:   map[shaderio.Slot]shaderio.Bytes{slot: placeholders},
		Addresses: []shaderio.Address{{In: slot, Of: slot}, {In: slot, Offset: 8, Of: slot}},
	}
	data, addressOf := slices.Clone(placeholders), func(shaderio.Slot) uint64 { return 0x100 }
	inputs.Link(slot, data, addressOf)
	data[8] = 5
	inputs.Unlink(slot, data, addressOf)
	if want := []byte{7, 7, 7, 7, 7, 7, 7, 7, 5, 1, 0, 0, 0, 0, 0, 0}; !bytes.Equal(data, want) {
		t.Errorf("got %v, want %v", data, want)
	}
}

func TestSamplersCompareWhereTheShaderDoes(t *testing.T) {
	face, err := shaderio.Reflect(tooltest.GLSL(t, "frag", `#version 450
		layout(binding = 0) uniform texture2D colour; layout(binding = 1) uniform texture2D depth;
		layout(binding = 2) uniform sampler plain; layout(binding = 3) uniform samplerShadow comparing;
		layout(location = 0) out vec4 o;
		float lit(texture2D t, samplerShadow s) { return texture(sampler2DShadow(t, s), vec3(0)); }
		void main() { o = texture(sampler2D(colour, plain), vec2(0)) * lit(depth, comparing); }`))
	if err != nil {
		t.Fatal(err)
	}
	r, inputs := face.Resources, new(shaderio.Inputs)
	got := fmt.Sprintf("%v %v %q %q", r[0].Image.Depth, r[1].Image.Depth,
		inputs.SamplerFor(r[2]).Compare, inputs.SamplerFor(r[3]).Compare)
	if want := `false true "" "less_or_equal"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
