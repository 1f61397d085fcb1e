package testcase_test

import (
	"strings"
	"testing"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/testcase"
	"github.com/refract/refract/internal/tooltest"
)

// With its defaults this kernel never ends. It also needs a tile of 32, and a row of outputs
// that is as long as the workgroup.
const tiledKernel = `#version 450
#extension GL_KHR_shader_subgroup_arithmetic : enable
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint tile = 16;
layout(push_constant) uniform P { uint rows, inStride, outStride, base; };
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) writeonly buffer D { float d[]; };
shared float staged[2 * tile];
void main() {
	uint i = gl_LocalInvocationID.x;
	for (uint row = 0; row < rows; row += gl_WorkGroupSize.x / 32) {
		staged[i] = a[base * inStride + row * inStride + i];
		barrier();
		d[row * outStride / 4 + i] = subgroupAdd(staged[i ^ 33]) OPERATION 2;
		barrier();
	}
}`

func TestKernelsAreTuned(t *testing.T) {
	compile := func(replacements ...string) *testcase.Case {
		text := strings.NewReplacer(replacements...).Replace(tiledKernel)
		return &testcase.Case{Module: tooltest.GLSL(t, "comp", text)}
	}
	right, wrong := compile("OPERATION", "*"), compile("OPERATION", "+")
	frozen := compile("OPERATION", "*", "layout(constant_id = 1)", "")
	for seed := range uint64(3) {
		inputs, want, err := right.FindInputs(seed)
		if err != nil || want.Uncertain || want.Tally().Exact < 64 {
			t.Fatalf("seed %d: %v %+v", seed, err, want)
		}
		if size := len(inputs.Buffers[shaderio.Slot{}]); size > 400<<10 {
			t.Errorf("seed %d: a buffer is left with %d bytes", seed, size)
		}
		if want.Compare(interp.Run(wrong.Module, inputs, interp.Options{})) == nil {
			t.Errorf("seed %d: a wrong operation goes unseen", seed)
		}
		if got := interp.Run(frozen.Module, inputs, interp.Options{}); got.Status != interp.Unsupported {
			t.Errorf("seed %d: with the tile frozen, the run is %s", seed, got.Status)
		}
	}
}
