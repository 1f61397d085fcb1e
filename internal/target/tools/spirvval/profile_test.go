package spirvval_test

import (
	"testing"

	"github.com/refract/refract/internal/generate"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/profile"
	"github.com/refract/refract/internal/target/tools/spirvval"
	"github.com/refract/refract/internal/tooltest"
)

func TestEveryValidatorTakesTheProgramsOfItsProfile(t *testing.T) {
	tooltest.UseProjectTools()
	tools := proc.Installed(t.Context(), spirvval.Name)
	if len(tools) == 0 {
		t.Fatal("spirv-val is not installed")
	}
	focus := profile.Focus{Features: profile.FloatControls | profile.VariablePointers | profile.MemoryModel}
	for _, tool := range tools {
		v, err := spirvval.Open(t.Context(), tool.Path)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(v.Close)
		for seed := range uint64(50) {
			m := generate.Settings{Profile: v.Profile(), Focus: focus}.Program(seed)
			if err := v.Validate(t.Context(), m.Encode(), m.Version().Vulkan()); err != nil {
				t.Errorf("spirv-val %s, program %d: %v", v.Version, seed, err)
			}
		}
	}
}
