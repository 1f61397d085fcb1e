package interp_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/source"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/tooltest"
)

// kernel returns a shader for Vulkan 1.3 with four invocations, numbered by i, and the buffers of [counting].
func kernel(t testing.TB, globals, body string) *ir.Module {
	t.Helper()
	var extensions string
	for name := range strings.FieldsSeq(`KHR_memory_scope_semantics KHR_shader_subgroup_basic KHR_cooperative_matrix
		NV_cooperative_matrix2 EXT_buffer_reference2 EXT_buffer_reference_uvec2 EXT_shader_explicit_arithmetic_types
		EXT_shared_memory_block`) {
		extensions += "#extension GL_" + name + " : enable\n"
	}
	text := "#version 450\n" + extensions + `layout(local_size_x = 4) in;
		layout(binding = 0) readonly buffer In { int n[8]; float x[8]; };
		layout(binding = 1) buffer Out { int o[4]; float f[4]; };
		` + globals + "\nvoid main() { int i = int(gl_LocalInvocationIndex);\n" + body + "\n}"
	tooltest.UseProjectTools()
	data, err := source.Compile(t.Context(), "test.comp", []byte(text), spv.V1_6)
	if err != nil {
		t.Fatal(err)
	}
	return tooltest.Decode(t, data)
}

// A verdict is what a row expects: exact integers, or else a part of the reason that there are none.
type verdict struct {
	want   [4]int32
	reason string
}

func (v verdict) check(t *testing.T, r *interp.Result) {
	t.Helper()
	reason := cmp.Or(r.WhyNotComparable(), r.Uncertainty)
	if v.reason != "" && !strings.Contains(reason, v.reason) {
		t.Errorf("got %q, want %q", reason, v.reason)
	}
	if got := integersOf(r); v.reason == "" && (got != v.want || reason != "" || r.Tally().Incomparable != 0) {
		t.Errorf("got %v with %+v, want exactly %v\n%s", got, r.Tally(), v.want, reason)
	}
}

type row struct {
	body string
	verdict
}

func exactly(a, b, c, d int32) verdict { return verdict{want: [4]int32{a, b, c, d}} }
func because(reason string) verdict    { return verdict{reason: reason} }

func TestOrderOfAccesses(t *testing.T) {
	const (
		buffer = "layout(binding = 2) coherent buffer B { int a[4]; int flag; }; shared int s[4];"
		vulkan = "#pragma use_vulkan_memory_model\n" + buffer

		put, get     = "a[i] = i;", "o[i] = a[3 - i];"
		fence, first = "memoryBarrierBuffer();", "if (i == 0) "
		meet         = "controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0);"
		releasing    = "gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsRelease"
		acquiring    = "gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquire"
		release      = "memoryBarrier(" + releasing + ");"
		acquire      = "memoryBarrier(" + acquiring + ");"
		swap         = "s[i] = i; subgroupBarrier(); o[i] = s[i ^ 1];"
	)
	flag := func(semantics string) string {
		return first + "{ a[0] = 5; atomicStore(flag, 1, " + semantics + "); }" +
			"if (i == 1 && atomicLoad(flag, " + acquiring + ") == 1) o[1] = a[0];"
	}
	reversed, race := exactly(3, 2, 1, 0), because("data race")
	for _, c := range []struct {
		name, globals, body string
		subgroup            int
		verdict
	}{
		{"all release", buffer, put + fence + meet + get, 0, reversed},
		{"a release before the stores", buffer, fence + put + meet + get, 0, race},
		{"one releases for all", buffer, put + first + fence + meet + get, 0, race},
		{"one writes", buffer, first + "{ a[0] = 7;" + fence + "}" + meet + "o[i] = a[0];", 0, exactly(7, 7, 7, 7)},
		{"a release after the barrier", buffer, put + meet + fence + get, 0, race},
		{"release and acquire", vulkan, put + release + meet + acquire + get, 0, reversed},
		{"no acquire", vulkan, put + release + meet + get, 0, race},
		{"one acquires for all", vulkan, put + release + meet + first + acquire + get, 0, race},
		{"shared, in the Vulkan model", vulkan, "s[i] = i; barrier(); o[i] = s[3 - i];", 0, reversed},
		{"within a subgroup", buffer, swap, 2, exactly(1, 0, 3, 2)},
		{"across subgroups", buffer, swap, 1, race},
		{"subgroups of any size", buffer, swap, 0, because("share a subgroup")},
		{"readers in two subgroups", buffer, "o[i] = a[0]; subgroupBarrier();" + first + "a[0] = 2;", 2, race},
		{"a flag", vulkan, flag(releasing), 0, because("either way")},
		{"a relaxed flag", vulkan, flag("gl_ScopeWorkgroup, 0, 0"), 0, race},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			m := kernel(t, c.globals, c.body)
			inputs := counting(t, m)
			inputs.SubgroupSize = c.subgroup
			c.check(t, interp.Run(m, inputs, interp.Options{}))
		})
	}
}

func TestWorkgroupBlocksAlias(t *testing.T) {
	const blocks = "shared W { uint words[4]; }; shared B { uint8_t bytes[16]; }; shared F { float floats[4]; };"
	for _, c := range []row{
		{"words[i] = 0x04030201u << i; barrier(); o[i] = int(bytes[13 - 4 * i]);", exactly(16, 8, 4, 2)},
		{
			"words[i] = 0x100; barrier(); if (i == 0) bytes[4] = uint8_t(7); barrier(); o[i] = int(words[i]);",
			exactly(256, 263, 256, 256),
		},
		{"floats[i] = 2.0; o[i] = int(words[i] >> 30);", exactly(1, 1, 1, 1)},
		{"bytes[4 * i] = uint8_t(1); o[i] = int(words[i]);", because("undefined value")},
		{"bytes[i] = uint8_t(1); if (i == 0) words[0] = 1;", because("data race")},
	} {
		t.Run(c.body, func(t *testing.T) {
			t.Parallel()
			c.check(t, run(t, kernel(t, blocks, c.body)))
		})
	}
}
