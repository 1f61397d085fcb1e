package generate

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/refract/refract/internal/profile"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/tooltest"
)

// Features are kept to by construction, so even the first candidate must fit.
func TestProgramsKeepToTheirProfile(t *testing.T) {
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		p := profile.Profile{Without: profile.Features(random.Uint64()) &^ profile.Compute}
		p.MaxVersion = []spv.Version{0, spv.V1_0, spv.V1_3}[seed%3]
		m := write(random, Settings{Profile: p})
		if err := p.Check(m); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if seed%4 == 0 {
			tooltest.Validate(t, m)
		}
	}
}

func TestProgramsDoWithoutSingleInstructions(t *testing.T) {
	p := profile.Profile{
		WithoutOps:   []spv.Op{spv.OpSMod, spv.OpOuterProduct, spv.OpCopyMemory},
		WithoutGLSL:  []spv.GLSL{spv.GLSLModf},
		Capabilities: []spv.Capability{spv.CapabilityShader, spv.CapabilityInt64},
	}
	for seed := range uint64(100) {
		if err := p.Check(Settings{Profile: p}.Program(seed)); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func TestEveryProgramHasItsFocus(t *testing.T) {
	for _, name := range []string{"OpSMod", "OpUMulExtended", "FMix", "OpImageDrefGather", "OpEmitVertex", "Refract"} {
		focus, err := profile.ParseFocus([]string{name})
		if err != nil {
			t.Fatal(err)
		}
		s := Settings{Focus: focus}
		for seed := range uint64(5) {
			if s.focusShare(s.Program(seed)) == 0 {
				t.Errorf("program %d has no %s", seed, name)
			}
		}
	}
}

func TestCheckNamesWhatCannotBeHad(t *testing.T) {
	for want, s := range map[string]Settings{
		"OpEnqueueKernel: generated programs do not use it": {Focus: profile.Focus{Ops: []spv.Op{spv.OpEnqueueKernel}}},
		"int8: the target does not take it": {
			profile.Only(profile.Compute), profile.Focus{Features: profile.Int8},
		},
		"does not take OpStore": {Profile: profile.Profile{WithoutOps: []spv.Op{spv.OpStore}}},
	} {
		if err := s.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
