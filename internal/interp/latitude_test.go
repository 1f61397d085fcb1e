package interp_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/semantics"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/tooltest"
)

func TestWhatACompilerMayChangeIsNotComparable(t *testing.T) {
	for _, c := range []struct {
		body       string
		comparable bool
	}{
		{"o[i] = int(x[2] - 1.0 < 1e-8);", false}, // it may become x[2] < 1.0
		{"o[i] = int(step(1e-8, x[2] - 1.0));", false},
		{"o[i] = int(x[2] - 1.0 < 0.25);", true},
		{"o[i] = int(x[2] - 1.0 == 0.0);", true},
		{"o[i] = int(x[0] < 1e-8);", true},
		{"precise float d = x[2] - 1.0; o[i] = int(d < 1e-8);", true},
		{"o[i] = int(packHalf2x16(vec2(x[1] < 0.0 ? -1.0 : 0.0, 1.0)));", false},
		{"o[i] = floatBitsToInt(x[1] < 0.0 ? -1.0 : 0.0);", false},
		{"o[i] = int(packHalf2x16(vec2(x[1] < 0.0 ? -1.0 : 2.0, 1.0)));", true},
	} {
		t.Run(c.body, func(t *testing.T) {
			t.Parallel()
			if r := run(t, compute(t, "", c.body)); r.Status != interp.OK || r.Comparable() != c.comparable {
				t.Errorf("comparable: %v, with %+v\n%s", r.Comparable(), r.Tally(), r.Reason)
			}
		})
	}
}

func TestIndicesThatMustBeUniform(t *testing.T) {
	const globals = `layout(binding = 2) uniform texture2D t[4]; layout(binding = 3) uniform sampler s;
		layout(push_constant) uniform P { int p[4]; ivec4 v; };`
	for body, uncertain := range map[string]bool{
		"f[i] = textureLod(sampler2D(t[nonuniformEXT(i)], s), vec2(0.125), 0.0).x;":                true,
		"f[i] = textureLod(nonuniformEXT(sampler2D(t[nonuniformEXT(i)], s)), vec2(0.125), 0.0).x;": false,
		"f[i] = textureLod(sampler2D(t[n[1]], s), vec2(0.125), 0.0).x;":                            false,
		"o[i] = p[i];":           true,
		"o[i] = p[n[1]] + v[i];": false,
	} {
		t.Run(body, func(t *testing.T) {
			t.Parallel()
			if r := run(t, compute(t, globals, body)); r.Status != interp.OK || r.Uncertain != uncertain {
				t.Errorf("%s, uncertain %v\n%s%s", r.Status, r.Uncertain, r.Reason, r.Uncertainty)
			}
		})
	}
}

func TestFragmentsMayRunTwice(t *testing.T) {
	for body, comparable := range map[string]bool{
		"atomicAdd(n, 1u);": false,
		"atomicXor(n, 1u);": false,
		"atomicMax(n, 9u);": true,
		"if (ivec2(gl_FragCoord.xy) == ivec2(0)) n = 5u;":  true,
		"if (ivec2(gl_FragCoord.xy) == ivec2(0)) n += 5u;": false,
	} {
		m := tooltest.GLSL(t, "frag", "#version 450\n"+
			"layout(binding = 0) coherent buffer B { uint n; }; void main() {"+body+"}")
		if r := interp.Run(m, inputsFor(t, m, 1), interp.Options{}); r.Status != interp.OK ||
			r.Tally().Incomparable == 0 != comparable {
			t.Errorf("%s: %s, with %+v\n%s", body, r.Status, r.Tally(), r.Reason)
		}
	}
}

func TestUndefinedDivisors(t *testing.T) {
	const divide = "\n%r = OpSDiv %int %five %d\nOpStore %out %one\nOpReturn"
	for body, want := range map[string]interp.Status{
		"%u = OpUndef %int\n%d = OpBitwiseOr %int %u %most":  interp.OK,
		"%u = OpUndef %int\n%d = OpBitwiseAnd %int %u %five": interp.Undefined,
		"%d = OpUndef %int": interp.Undefined,
		"%p = OpShiftLeftLogical %int %one %most\n%d = OpBitwiseOr %int %p %most":    interp.Undefined,
		"%p = OpPoisonKHR %int\n%d = OpBitwiseOr %int %p %one":                       interp.Undefined,
		"%p = OpPoisonKHR %int\n%f = OpFreezeKHR %int %p\n%d = OpIAdd %int %f %five": interp.OK,
	} {
		if r := run(t, assembled(t, "", body+divide)); r.Status != want {
			t.Errorf("%s: got %s, want %s\n%s", body, r.Status, want, r.Reason)
		}
	}
}

func TestArithmeticPoisonDefersATrap(t *testing.T) {
	text := tooltest.Text(assembled(t, "", "%r = OpSDiv %int %five %zero\nOpStore %out %one\nOpReturn"))
	if r := run(t, tooltest.Assemble(t, "OpCapability PoisonFreezeKHR\n"+text)); r.Status != interp.OK {
		t.Error(r.Reason)
	}
}

func TestEnvironmentDefinesNegativeRemainders(t *testing.T) {
	text, err := os.ReadFile("testdata/negative-remainder.spvasm")
	if err != nil {
		t.Fatal(err)
	}
	for op, want := range map[string]int32{"OpSRem": -3, "OpSMod": 4} {
		m := tooltest.Assemble(t, strings.Replace(string(text), "OpSRem", op, 1))
		inputs := inputsFor(t, m, 0)
		_, _ = binary.Encode(inputs.Buffers[shaderio.Slot{}], binary.LittleEndian, int32(-10)) // it fits
		if r := interp.Run(m, inputs, interp.Options{}); r.Status != interp.Undefined {
			t.Errorf("%s is %s in Vulkan's base", op, r.Status)
		}
		r := interp.Run(m, inputs, interp.Options{Environment: semantics.Environment{NegativeRemainders: true}})
		if got := integersOf(r)[0]; got != want {
			t.Errorf("%s: got %d, want %d\n%s", op, got, want, r.Reason)
		}
	}
}

// floatShader computes %r from the floats %a and %b, and stores it after them.
const floatShader = `OpCapability Shader
	OpMemoryModel Logical GLSL450
	OpEntryPoint GLCompute %%main "main"
	OpExecutionMode %%main LocalSize 1 1 1
	%s
	OpDecorate %%block Block
	OpMemberDecorate %%block 0 Offset 0
	OpDecorate %%buffer DescriptorSet 0
	OpDecorate %%buffer Binding 0
	%%void = OpTypeVoid
	%%bool = OpTypeBool
	%%uint = OpTypeInt 32 0
	%%half = OpTypeFloat 16
	%%float = OpTypeFloat 32
	%%float3 = OpTypeVector %%float 3
	%%0u = OpConstant %%uint 0
	%%2u = OpConstant %%uint 2
	%%odd = OpConstant %%uint 16777219
	%%one = OpConstant %%float 1
	%%block = OpTypeStruct %%float3
	%%toBlock = OpTypePointer StorageBuffer %%block
	%%toAll = OpTypePointer StorageBuffer %%float3
	%%toOne = OpTypePointer StorageBuffer %%float
	%%buffer = OpVariable %%toBlock StorageBuffer
	%%action = OpTypeFunction %%void
	%%main = OpFunction %%void None %%action
	%%entry = OpLabel
	%%in = OpAccessChain %%toAll %%buffer %%0u
	%%all = OpLoad %%float3 %%in
	%%a = OpCompositeExtract %%float %%all 0
	%%b = OpCompositeExtract %%float %%all 1
	%s
	%%out = OpAccessChain %%toOne %%buffer %%0u %%2u
	OpStore %%out %%r
	OpReturn
	OpFunctionEnd`

func TestFreedomThatAShaderTakesAway(t *testing.T) {
	const (
		mode, precise = "OpExecutionMode %main ", "\nOpDecorate %r NoContraction"
		add, multiply = "%r = OpFAdd %float %a %b", "%r = OpFMul %float %a %b"
		cancel        = "%s = OpFAdd %float %a %b\n%r = OpFSub %float %s %a"
		isInf         = "%c = OpIsInf %bool %a\n%r = OpSelect %float %c %one %b"
		specials      = mode + "SignedZeroInfNanPreserve 32"
		big, tiny     = 1 << 24, 0x1p-130
	)
	inf, minusZero := float32(math.Inf(1)), float32(math.Copysign(0, -1))
	type floats []float32
	for _, c := range []struct {
		name, notes, code  string
		a, b               float32
		allowed, forbidden floats
	}{
		{"free", "", cancel, big, 0.5, floats{0, 0.5, 2}, floats{100}},
		{"NoContraction", "OpDecorate %s NoContraction" + precise, cancel, big, 0.5, floats{0, 2}, floats{0.5, -2, 1}},
		{"no fast math", "OpDecorate %s FPFastMathMode None\nOpDecorate %r FPFastMathMode NSZ", cancel, big, 0.5,
			floats{0, 2}, floats{0.5}},
		{"some fast math", "OpDecorate %s FPFastMathMode AllowReassoc" + precise, cancel, big, 0.5, floats{0, 0.5, 2},
			nil},
		{"no fast math by default", "OpExecutionModeId %main FPFastMathDefault %float %0u", cancel, big, 0.5,
			floats{0, 2}, floats{0.5}},
		{"a term far below", precise, add, 1, -0x1p-90, floats{1, 1 - 0x1p-24}, floats{1 + 0x1p-23, 1 - 0x1p-23}},
		{"to nearest", mode + "RoundingModeRTE 32" + precise, add, big, 3, floats{big + 4}, floats{big + 2}},
		{"toward zero", mode + "RoundingModeRTZ 32", add, -big, -3, floats{-big - 2}, floats{-big - 4}},
		{"toward zero, rearranged", mode + "RoundingModeRTZ 32", cancel, big, 0.5, floats{0, 0.5}, nil},
		{"another width's mode", mode + "RoundingModeRTZ 16" + precise, add, big, 3, floats{big + 2, big + 4},
			floats{big}},
		{"an integer toward zero", mode + "RoundingModeRTZ 32", "%r = OpConvertUToF %float %odd", 0, 0, floats{big + 2},
			floats{big + 4}},
		{"a conversion up", "OpDecorate %h FPRoundingMode RTP" + precise,
			"%h = OpFConvert %half %a\n%r = OpFConvert %float %h",
			1.0003, 0, floats{1 + 0x1p-10}, floats{1, 1.0003}},
		{"quantising", "", "%r = OpQuantizeToF16 %float %a", 1.0003, 0, floats{1, 1 + 0x1p-10},
			floats{1.0003, 1 - 0x1p-11}},
		{"quantising what is too small", "", "%r = OpQuantizeToF16 %float %a", 0x1p-16, 0, floats{0, minusZero},
			floats{0x1p-16}},
		{"denormals free", precise, multiply, 0x1p-100, 0x1p-30, floats{0, tiny}, floats{tiny / 2}},
		{"denormals kept", mode + "DenormPreserve 32" + precise, multiply, 0x1p-100, 0x1p-30, floats{tiny}, floats{0}},
		{"denormals kept by a sum", mode + "DenormPreserve 32", add, tiny, tiny, floats{2 * tiny}, floats{0}},
		{"denormals flushed", mode + "DenormFlushToZero 32" + precise, multiply, 0x1p-100, 0x1p-30,
			floats{0, minusZero}, floats{tiny}},
		{"a zero's sign free", precise, add, minusZero, 0, floats{0, minusZero}, nil},
		{"a zero's sign kept", specials + precise, add, minusZero, 0, floats{0}, floats{minusZero}},
		{"a zero's sign copied", specials, "%r = OpCopyObject %float %a", minusZero, 0, floats{minusZero}, floats{0}},
		{"infinity free", precise, multiply, inf, 2, floats{inf, 7}, nil},
		{"infinity kept", specials + precise, multiply, inf, 2, floats{inf}, floats{7}},
		{"overflow either way", specials + precise, multiply, 0x1p127, 4, floats{inf, math.MaxFloat32}, nil},
		{"a test for infinity free", "", isInf, inf, 2, floats{1, 2}, nil},
		{"a test for infinity kept", specials, isInf, inf, 2, floats{1}, floats{2}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := tooltest.Assemble(t, fmt.Sprintf(floatShader, c.notes, c.code))
			holding := func(r float32) map[shaderio.Slot]shaderio.Bytes {
				data, _ := binary.Append(nil, binary.LittleEndian, floats{c.a, c.b, r}) // floats can be encoded
				return map[shaderio.Slot]shaderio.Bytes{{}: data}
			}
			inputs := &shaderio.Inputs{Buffers: holding(9)}
			want := interp.Run(m, inputs, interp.Options{})
			for i, r := range append(c.allowed, c.forbidden...) {
				mismatch := want.CompareOutputs(&shaderio.Outputs{Buffers: holding(r)})
				if (mismatch == nil) != (i < len(c.allowed)) {
					t.Errorf("%g: mismatch %v\n%s", r, mismatch, want.Reason)
				}
			}
			loose := interp.Run(m, inputs, interp.Options{Environment: semantics.Environment{LooseFloats: true}})
			if c.code == cancel && loose.CompareOutputs(&shaderio.Outputs{Buffers: holding(c.b)}) != nil {
				t.Error("a target that has no NoContraction is held to it")
			}
		})
	}
}
