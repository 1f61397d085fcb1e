package compare_test

import (
	"fmt"
	"testing"

	"github.com/refract/refract/internal/compare"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/tooltest"
)

// Each fault waits for one key in 2³², so the prover must see it with no help from the search.
func TestHiddenFaultsAreNotEqual(t *testing.T) {
	const shader = `#version 450
		#extension GL_EXT_demote_to_helper_invocation : enable
		#extension GL_KHR_shader_subgroup_ballot : enable
		layout(binding = 0) uniform U { int key, x, y; };
		layout(binding = 1) buffer O { readonly int unused; int o; int more[]; };
		%s
		void main() { if ((key ^ key >> 13) * 3 == 0x3fc8270d) { %s } else { %s } }`
	const fragment = `layout(location = 0) in vec2 uv; layout(location = 0) out vec4 c;
		layout(binding = 2) uniform sampler2D t; layout(binding = 3) uniform texture2D image;
		layout(binding = 4) uniform sampler s[2];`
	const write, read = "imageStore(m, ivec2(0), ivec4(x));", "o = imageLoad(m, ivec2(0)).x;"
	for _, c := range []struct{ name, stage, globals, right, wrong string }{
		{"a block that is partly read-only", "comp", "", "o = x;", "o = y;"},
		{"descriptors that alias", "comp", "layout(binding = 2) buffer A { int v; } a[2];",
			"a[x & 1].v = 1; a[y & 1].v = 2; o = a[x & 1].v;", "a[x & 1].v = 1; a[y & 1].v = 2; o = 1;"},
		{"two views of a binding", "comp", "layout(binding = 1) buffer P { int p, q; };",
			"o = 1; q = 2; more[0] = o;", "o = 1; q = 2; more[0] = 1;"},
		{"a row-major matrix", "comp", "layout(binding = 2, row_major) buffer M { mat2 m; };",
			"o = floatBitsToInt(m[0][1]);", "o = floatBitsToInt(m[1][0]);"},
		{"an image read before its write", "comp", "layout(binding = 2, r32i) uniform iimage2D m;",
			write + read, read + write},
		{"a parameter that is copied back", "comp", "int g; void f(inout int a) { a = 1; g = 2; }",
			"f(g); o = g;", "o = 2;"},
		{"two calls", "comp", "int f(int a) { int t; if (a > 0) t = a; else return 3; return t; }",
			"o = f(x) + f(y);", "o = f(x) + f(x);"},
		{"a fall-through", "comp", "", "switch (x) { case 1: o = 1; case 2: o += 2; }",
			"switch (x) { case 1: o = 1; break; case 2: o += 2; }"},
		{"a late trip", "comp", "", "int r = 0; for (int k = 0; k < (x & 127); k++) r++; o = r;",
			"o = min(x & 127, 100);"},
		{"a loop that never ends", "comp", "", "o = 1;", "while (x == 77) {} o = 1;"},
		{"a barrier's memory", "comp", "", "memoryBarrierBuffer();", "memoryBarrierShared();"},
		{"an atomic operation", "comp", "", "atomicMin(o, x);", "atomicMax(o, x);"},
		{"a conversion's sign", "comp", "", "o = floatBitsToInt(float(x));", "o = floatBitsToInt(float(uint(x)));"},
		{"an offset", "frag", fragment, "c = textureLodOffset(t, uv, 0, ivec2(1));",
			"c = textureLodOffset(t, uv, 0, ivec2(2));"},
		{"a gathered component", "frag", fragment, "c = textureGather(t, uv, 1);", "c = textureGather(t, uv, 2);"},
		{"a sampler", "frag", fragment, "c = textureLod(sampler2D(image, s[0]), uv, 0);",
			"c = textureLod(sampler2D(image, s[1]), uv, 0);"},
		{"a write by a helper", "frag", "", "atomicAdd(o, 1); demote;", "demote; atomicAdd(o, 1);"},
		{"a write before a discard", "frag", "", "more[int(gl_FragCoord.x + 64 * gl_FragCoord.y)] = 1; discard;",
			"discard;"},
		{"a lost depth", "frag", "", "gl_FragDepth = 0.5;", ""},
		{"a new sample mask", "frag", "", "", "gl_SampleMask[0] = 0;"},
		{"a helper that does not know it", "frag", fragment,
			"if (uv.x > 0) demote; c.x = dFdx(float(helperInvocationEXT()));",
			"bool h = helperInvocationEXT(); if (uv.x > 0) demote; c.x = dFdx(float(h));"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			with := func(code string) *ir.Module {
				return tooltest.GLSL(t, c.stage, fmt.Sprintf(shader, c.globals, code, c.right))
			}
			if r := verdictOf(t, with(c.right), with(c.wrong)); r.Verdict == compare.Equal {
				t.Errorf("it is called equal, assuming %q", r.Assumptions)
			}
		})
	}
}
