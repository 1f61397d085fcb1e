package campaign

import (
	"bytes"
	"image/color"
	"image/png"
	"slices"
	"testing"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/tooltest"
)

func TestDifferenceMarksTheWrongPixel(t *testing.T) {
	m := tooltest.GLSL(t, "frag", "#version 450\nlayout(location = 0) out vec4 o; void main() { o = vec4(1); }")
	inputs := &shaderio.Inputs{Frame: [2]int{2, 2}}
	expected := interp.Run(m, inputs, interp.Options{}).Outputs
	wrong := slices.Clone(expected.Colors[0])
	clear(wrong[shaderio.PixelBytes:][:4])
	made := pictures(m, inputs, &expected, &shaderio.Outputs{Colors: map[uint32]shaderio.Bytes{0: wrong}})
	if len(made) != 3 {
		t.Fatalf("%d pictures", len(made))
	}
	difference, err := png.Decode(bytes.NewReader(made["difference.png"]))
	if err != nil || difference.At(0, 0) != (color.Gray{}) || difference.At(1, 0) != (color.Gray{Y: 255}) {
		t.Errorf("got %v, %v", difference, err)
	}
}
