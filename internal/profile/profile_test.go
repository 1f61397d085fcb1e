package profile_test

import (
	"strings"
	"testing"

	"github.com/refract/refract/internal/profile"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/tooltest"
)

func TestFeaturesOfCompiledShaders(t *testing.T) {
	const header = `#version 450
		#extension GL_EXT_shader_explicit_arithmetic_types : require
		layout(binding = 0) buffer B { uint u; int i; float f; };
	`
	for _, c := range []struct {
		globals, body string
		want          profile.Features
	}{
		{"", "u = u + 1;", 0},
		{"", "u = uint(uint64_t(u) * u);", profile.Int64},
		{"", "u = u << i;", 0},
		{"", "u = findMSB(u);", profile.BitFields | profile.MixedSigns},
		{"", "switch (i) { case 1: u += 1u; case 2: u += 1u; }", profile.Fallthrough},
		{"", "switch (i) { case 1: case 3: u += 1u; break; case 2: while (u < 3) u += 1u; }", 0},
		{"", "while (u < 3) while (i < 3) i++;", profile.LoopNests},
		{"", "while (u < 3) u += 1u; while (i < 3) i++;", 0},
		{"shared uint s;", "atomicAdd(s, 1);", profile.Atomics | profile.WorkgroupMemory},
		{
			"layout(binding = 1) uniform sampler2D t[2];", "f = textureLod(t[1], vec2(0), 0).x;",
			profile.Images | profile.DescriptorArrays,
		},
		{"layout(push_constant) uniform P { float p; };", "f = sin(p);", profile.PushConstants | profile.Math},
	} {
		m := tooltest.GLSL(t, "comp", header+c.globals+"void main() {"+c.body+"}")
		const common = profile.Core&^profile.LoopNests | profile.Names | profile.Lines | profile.OddDeclarations
		if got := profile.OfModule(m) &^ common; got != c.want|profile.Compute {
			t.Errorf("%s uses %v, want %v", c.body, got, c.want|profile.Compute)
		}
		for _, feature := range (c.want &^ profile.Core).Each() {
			err := profile.Profile{Without: feature}.Check(m)
			if err == nil || !strings.Contains(err.Error(), feature.String()) {
				t.Errorf("%s without %v: %v", c.body, feature, err)
			}
		}
	}
}

func TestAndTakesWhatBothTake(t *testing.T) {
	a := profile.Profile{MaxVersion: spv.V1_3, Capabilities: []spv.Capability{spv.CapabilityShader, spv.CapabilityInt8}}
	b := profile.Profile{Without: profile.Int8, WithoutOps: []spv.Op{spv.OpFRem}}
	for _, both := range []profile.Profile{a.And(b), b.And(a)} {
		if both.TakesVersion(spv.V1_4) || both.TakesOp(spv.OpFRem) || both.TakesCapability(spv.CapabilityInt8) ||
			both.TakesCapability(spv.CapabilityInt16) {
			t.Errorf("%+v takes too much", both)
		}
		if !both.TakesVersion(spv.V1_3) || !both.TakesOp(spv.OpFMod) || !both.TakesCapability(spv.CapabilityShader) {
			t.Errorf("%+v takes too little", both)
		}
	}
}

func TestParseFocus(t *testing.T) {
	focus, err := profile.ParseFocus([]string{"sdiv", " OpFRem", "fmix", "Loops"})
	if want := "loops, OpSDiv, OpFRem, FMix"; err != nil || focus.String() != want {
		t.Errorf("got %v, %v; want %s", focus, err, want)
	}
	focus, err = profile.ParseFocus(strings.Split(profile.All.String(), ","))
	if err != nil || focus.Features != profile.All {
		t.Errorf("the names of all features give %v, %v", focus, err)
	}
	for name, want := range map[string]string{"OpSDivide": "OpSDiv", "lops": "loop-nests", "": "odd-declarations"} {
		if _, err := profile.ParseFocus([]string{name}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: the error does not offer %s: %v", name, want, err)
		}
	}
}
