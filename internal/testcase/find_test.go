package testcase_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/testcase"
	"github.com/refract/refract/internal/tooltest"
)

func computeCase(t *testing.T, body string) *testcase.Case {
	t.Helper()
	return &testcase.Case{Module: tooltest.GLSL(t, "comp", `#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform P { uint n[8]; float x[8]; };
layout(binding = 0) buffer Out { float o[]; };
layout(binding = 1) readonly buffer In { float a[]; };
layout(binding = 2) uniform sampler2D picture;
void main() { uint i = gl_LocalInvocationIndex; ivec2 at = ivec2(gl_GlobalInvocationID);`+body+"}")}
}

func TestFindInputsAvoidsUndefinedBehaviour(t *testing.T) {
	for _, body := range []string{
		"float two[2] = {1, 2}; o[i] = 0; for (int k = 0; k < 8; k++) o[i] += two[n[k]];",
		"float s = 0; for (int k = 0; k < 8; k++) s += asin(x[k]); o[i] = s;",
		"o[i] = texelFetch(picture, at - 1, 0).x + texelFetch(picture, at + 1, 0).x;",
		"o[i] = a[i * 100 + 5000];",
		"o[i] = texelFetch(picture, at * 20, 0).x;",
		"float s = 0; for (int j = 0; j < a.length(); j++) for (int k = 0; k < a.length(); k++) s += a[k]; o[i] = s;",
	} {
		t.Run(body, func(t *testing.T) {
			t.Parallel()
			c := computeCase(t, body)
			for seed := range uint64(3) {
				inputs, result, err := c.FindInputs(seed)
				if err != nil {
					t.Fatalf("seed %d: %v", seed, err)
				}
				again := result.Judge(interp.Run(c.Module, inputs, interp.Options{}))
				if again != (interp.Comparison{}) {
					t.Errorf("seed %d: %+v", seed, again)
				}
			}
		})
	}
}

func TestFindInputsPrefersMoreBlocks(t *testing.T) {
	c := computeCase(t, "o[i] = 0; if (x[0] > 0) { o[i] = 1; if (x[1] > 0) o[i] = 2; }")
	const seeds, blocks = 20, 5
	reachedAll := 0
	for seed := range uint64(seeds) {
		if _, result, err := c.FindInputs(seed); err == nil && result.Blocks == blocks {
			reachedAll++
		}
	}
	if reachedAll < seeds*9/10 { // one draw does about half the time
		t.Errorf("only %d of %d searches reach every block", reachedAll, seeds)
	}
}

func TestFindInputsSaysWhyItFoundNone(t *testing.T) {
	_, _, err := computeCase(t, "o[i] = a[a.length()];").FindInputs(0)
	none, ok := errors.AsType[*testcase.NoInputsError](err)
	if !ok || none.Inputs == nil || !strings.Contains(err.Error(), "buffer 0:1") {
		t.Errorf("got %v", err)
	}
}
