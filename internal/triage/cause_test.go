package triage

import (
	"testing"

	"github.com/refract/refract/internal/tooltest"
)

func TestSightsOfOneBugHaveOneRule(t *testing.T) {
	for _, c := range []struct {
		kind Kind
		a, b string
		same bool
	}{
		{InvalidOutput, "ID '12[%12]' has not been defined", "ID '407[%sum]' has not been defined", true},
		{InvalidOutput, "'' : function does not return a value: _8", "'' : function does not return a value: heavier", true},
		{InvalidOutput, "'_31' : undeclared identifier", "'=' : cannot convert from ' temp int' to ' temp uint'", false},
		{Crash, "segmentation fault at cc+0x1091e5", "segmentation fault at cc+0x22a643", false},
		{Crash, "aborted after: lost %12 in block 7", "aborted after: lost %3 in block 90", true},
		{Crash, "bus error at cc+0x1a2b after: lost a phi", "bus error at cc+0x9c00 after: lost a phi", false},
		{Crash, "bus error after: slow in libvk.so+0x33f498", "bus error after: fast in libvk.so+0x33f498", true},
		{Crash, "aborted after: lost a phi", "aborted after: lost a loop", false},
	} {
		if a, b := ruleOf(c.kind, c.a), ruleOf(c.kind, c.b); (a == b) != c.same {
			t.Errorf("got the rules %q and %q", a, b)
		}
	}
}

func TestCausesAreGrouped(t *testing.T) {
	wrong := func(pass string, shape ...string) Cause {
		return Cause{Pass: pass, Kind: WrongResult, Shape: Shape{Sorts: shape}}
	}
	folding := func(kind Kind, rule, sort string) Cause {
		return Cause{Pass: "ccp", Kind: kind, Rule: rule, Shape: Shape{[]string{sort}, true}}
	}
	crash := func(pass, rule string) Cause { return Cause{Pass: pass, Kind: Crash, Rule: rule} }
	for _, c := range []struct {
		a, b Cause
		same bool
	}{
		{wrong("ccp", "SMin"), wrong("simplify-instructions", "OpUConvert", "SMin"), true},
		{wrong("ccp", "SMin"), wrong("ccp", "OpSDiv"), false},
		{wrong("ccp", "OpIAdd"), wrong("loop-unroll", "OpIAdd"), false},
		{wrong("ccp", "SMin"), wrong("ccp"), true},
		{wrong("loop-unroll"), Cause{Pass: "loop-unroll", Kind: IntroducesUndefined}, true},
		{folding(WrongResult, "", "OpSDiv"), wrong("ccp", "OpSDiv", "OpSNegate"), false},
		{folding(WrongResult, "", "OpSMod"), folding(InvalidOutput, "negative index", "OpSMod"), true},
		{folding(WrongResult, "", "OpSMod"), folding(Crash, "aborted", "OpSMod"), false},
		{folding(Crash, "bus error at cc+0x10", "OpDot"), folding(Crash, "bus error at cc+0x999", "OpDot"), true},
		{crash("vector-dce", "bus error at cc+0x10"), crash("loop-unroll", "bus error at cc+0x10"), true},
		{crash("ccp", "bus error at cc+0x1091e5"), crash("ccp", "bus error at cc+0x1091f4"), true},
		{crash("ccp", "bus error at cc+0x1091e5"), crash("ccp", "bus error at cc+0x10c2ec"), false},
		{crash("vector-dce", "aborted"), crash("loop-unroll", "aborted"), false},
	} {
		if c.a.Same(c.b) != c.same || c.b.Same(c.a) != c.same {
			t.Errorf("%v and %v are one cause: %v", c.a, c.b, !c.same)
		}
	}
}

func TestOddityJoinsAWrongResultToAMessage(t *testing.T) {
	module := func(code string) []byte {
		return tooltest.Assemble(t, `OpCapability Shader
			OpMemoryModel Logical GLSL450
			OpEntryPoint GLCompute %main "main"
			%void = OpTypeVoid
			%bool = OpTypeBool
			%true = OpConstantTrue %bool
			%signature = OpTypeFunction %void
			%main = OpFunction %void None %signature
			%entry = OpLabel
			`+code+"\nOpFunctionEnd").Encode()
	}
	const odd = "OpSelectionMerge %90 None\nOpBranchConditional %true %90 %90\n%90 = OpLabel\nOpReturn"
	shaped := func(c Cause, code string) Cause {
		c.Shape = c.shapeIn(module(code), nil)
		return c
	}
	wrong := shaped(Cause{Kind: WrongResult}, odd)
	for code, same := range map[string]bool{odd: true, "OpReturn": false} {
		if refused := shaped(Cause{Kind: InvalidOutput, Rule: "no return"}, code); wrong.Same(refused) != same {
			t.Errorf("%+v and %+v are one cause: %v", wrong, refused, !same)
		}
	}
}
