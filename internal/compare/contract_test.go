package compare_test

import (
	"strings"
	"testing"
	"time"

	"github.com/refract/refract/internal/compare"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/tooltest"
)

func verdictOf(t *testing.T, a, b *ir.Module) compare.Result {
	t.Helper()
	result, err := compare.Pair{A: a, B: b}.Compare(t.Context(), compare.Options{For: 10 * time.Minute, Runs: 4})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// In each pair, every invocation computes the same bits, or nearly. Yet a pipeline can tell them apart.
func TestChangesThatTermsHideAreNotEqual(t *testing.T) {
	const colour, buffer = "layout(location = 0) out vec4 c;", "layout(binding = 1) buffer O { int x, o; float z; };"
	for _, c := range []struct{ name, stage, text, a, b, reason string }{
		{"an attachment", "frag", colour + `layout(input_attachment_index = @, binding = 0) uniform subpassInput s;
			void main() { c = subpassLoad(s); }`, "0", "1", "input attachment 1"},
		{"a member's interpolation", "frag",
			colour + "layout(location = 0) in B { @ vec4 p; }; void main() { c = p; }", "centroid", "", ""},
		{"the rate of shading", "frag", colour + "void main() { @ c = vec4(1); }", "", "c.x = gl_SampleID;", "sample"},
		{"an output's type", "frag", "layout(location = 0) out @ }",
			"float c; void main() { c = 1.0;", "int c; void main() { c = 0x3f800000;", "declared"},
		{"clipping", "vert", "void main() { gl_Position = vec4(1); @ }", "", "gl_ClipDistance[0] = -1.0;", "Clip"},
		{"invariance", "vert", "@ void main() { gl_Position = vec4(1); }", "invariant gl_Position;", "", "Invariant"},
		{"transform feedback", "vert", `layout(location = 0, xfb_buffer = 0, xfb_stride = 32, xfb_offset = @)
			out vec4 q; void main() { q = vec4(1); }`, "0", "16", "Offset 16"},
		{"an output after its vertex", "geom", `layout(points) in; layout(points, max_vertices = 2) out;
			layout(location = 0) in int x[]; layout(location = 0) out int o;
			void main() { o = 1; EmitVertex(); @ o = 1; EmitVertex(); }`, "", "if (x[0] * x[0] * x[0] != 12345)", ""},
		{"a descriptor's kind", "comp", buffer + "layout(binding = 0) @ I { int y; }; void main() { o = y; }",
			"uniform", "readonly buffer", "binding 0:0"},
		{"a new binding", "comp", buffer + "@ void main() { o = y; o = x; }",
			"const int y = 0;", "layout(binding = 0) uniform I { int y; };", "binding 0:0"},
		{"a constant's id", "comp", buffer + "layout(constant_id = @) const int n = 3; void main() { o = n; }",
			"0", "1", "constant 1"},
		{"coherence", "comp", "layout(binding = 0) @ buffer O { int o; }; void main() { o = 1; }",
			"coherent", "", "Coherent"},
		{"precision", "comp", buffer + "void main() { @ int t = x; o = t; }", "", "mediump", ""},
		{"a product with zero", "comp", buffer + "void main() { z = @ 0.0; }", "", "z *", ""},
		{"a sum with zero", "comp", buffer + "void main() { o = floatBitsToInt(z @); }", "", "+ 0.0", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			with := func(part string) *ir.Module {
				return tooltest.GLSL(t, c.stage, "#version 450\n"+strings.Replace(c.text, "@", part, 1))
			}
			a, b := with(c.a), with(c.b)
			if r := verdictOf(t, a, b); r.Verdict == compare.Equal || !strings.Contains(r.Reason, c.reason) {
				t.Errorf("got %s: %s", r.Verdict, r.Reason)
			}
			if r := verdictOf(t, b, b); r.Verdict != compare.Equal {
				t.Errorf("against itself, got %s: %s", r.Verdict, r.Reason)
			}
		})
	}
}

func TestAProofSaysThatUndefinedBitsSpread(t *testing.T) {
	r := verdictOf(t, compute(t, "int u; if (x == 5) u = 0; r = u & 1;"), compute(t, "r = x == 5 ? 0 : 77;"))
	if r.Verdict != compare.Equal || !strings.Contains(strings.Join(r.Assumptions, "\n"), "from an undefined one") {
		t.Errorf("got %s, assuming %q", r.Verdict, r.Assumptions)
	}
}

func TestEntryPointsArePairedByName(t *testing.T) {
	module := func(entries, modes string) *ir.Module {
		return tooltest.Assemble(t, "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"+entries+modes+`
			OpDecorate %o Location 0
			%void = OpTypeVoid
			%fn = OpTypeFunction %void
			%int = OpTypeInt 32 1
			%out = OpTypePointer Output %int
			%o = OpVariable %out Output
			%c1 = OpConstant %int 1
			%c2 = OpConstant %int 2
			%one = OpFunction %void None %fn
			%l1 = OpLabel
			OpStore %o %c1
			OpReturn
			OpFunctionEnd
			%two = OpFunction %void None %fn
			%l2 = OpLabel
			OpStore %o %c2
			OpReturn
			OpFunctionEnd`)
	}
	const one, two = "OpExecutionMode %one OriginUpperLeft\n", "OpExecutionMode %two OriginUpperLeft\n"
	a := module("OpEntryPoint Fragment %one \"main\" %o\n", one)
	for entries, want := range map[string]compare.Verdict{
		"OpEntryPoint Fragment %one \"other\" %o\nOpEntryPoint Fragment %two \"main\" %o\n": compare.Differs,
		"OpEntryPoint Fragment %two \"other\" %o\nOpEntryPoint Fragment %one \"main\" %o\n": compare.Equal,
	} {
		if r := verdictOf(t, a, module(entries, one+two)); r.Verdict != want {
			t.Errorf("%sgot %s: %s", entries, r.Verdict, r.Reason)
		}
	}
}
