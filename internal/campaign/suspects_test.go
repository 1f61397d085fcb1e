package campaign

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/testcase"
	"github.com/refract/refract/internal/tooltest"
	"github.com/refract/refract/internal/triage"
)

func TestOnlyADifferingVariantIsASuspect(t *testing.T) {
	shader := func(colour string) *ir.Module {
		return tooltest.GLSL(t, "frag", `#version 450
			layout(binding = 0) uniform sampler2D image;
			layout(location = 0) out vec4 colour;
			void main() { colour = vec4(textureGatherOffsets(image, vec2(0.5), ivec2[4](ivec2(0), ivec2(0), ivec2(0), ivec2(1))).x, gl_SampleID, 0, `+colour+`); }`)
	}
	driver, err := target.Open(t.Context(), "vulkan=@llvmpipe", proc.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	defer driver.Close()
	dir := t.TempDir()
	tools := Tools{Oracle: triage.Oracle{Validator: tooltest.Validator(t)}, Warn: func(string) {}}
	h := &hunt{Hunter: NewHunter(t.Context(), Plan{}, tools, &folder{config: Config{Dir: dir}})}
	r := newReference("reference", &testcase.Case{Module: shader("1")}, 0, 1)
	if r.env = "vulkan1.1"; r.blindInputs == nil {
		t.Fatal("the interpreter does not decline the shader")
	}
	for want, variant := range []*ir.Module{shader("1"), shader("0.5")} {
		err := h.compareWithReference(t.Context(), driver, r, nil, target.Job{Module: variant.Encode(), Env: r.env})
		if kept, _ := os.ReadDir(filepath.Join(dir, "suspects")); err != nil || len(kept) != want {
			t.Errorf("%d suspects are kept, want %d: %v", len(kept), want, err)
		}
	}
}
