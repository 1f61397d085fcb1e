package generate

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/profile"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/tooltest"
)

func run(t *testing.T, m *ir.Module, seed uint64) *interp.Result {
	t.Helper()
	face, err := shaderio.Reflect(m)
	if err != nil {
		t.Fatal(err)
	}
	inputs, err := face.MakeInputs(seed, shaderio.Settings{Quads: 2, Specialize: seed%2 == 1})
	if err != nil {
		t.Fatal(err)
	}
	return interp.Run(m, inputs, interp.Options{})
}

// check requires m to be valid and certainly defined, and returns how many of its results can be compared.
func check(t *testing.T, m *ir.Module, seed uint64) interp.Tally {
	t.Helper()
	if err := m.Check(); err != nil {
		t.Fatal(err)
	}
	tooltest.Validate(t, m)
	var tally interp.Tally
	for inputs := range uint64(2) {
		result := run(t, m, seed+inputs)
		if result.Status != interp.OK || result.Uncertain || result.Incomparable != "" {
			t.Fatalf("status %s: %s%s%s", result.Status, result.Reason, result.Uncertainty, result.Incomparable)
		}
		tally = result.Tally()
	}
	return tally
}

func TestProgramsAreValidAndDefined(t *testing.T) {
	var total interp.Tally
	for seed := range uint64(300) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tally := check(t, Program(seed), seed)
			total.Exact += tally.Exact
			total.Incomparable += tally.Incomparable
		})
	}
	if total.Incomparable*50 > total.Exact {
		t.Errorf("more than 2%% of the outputs prove nothing: %+v", total)
	}
}

func TestEveryFeatureIsGenerated(t *testing.T) {
	for _, feature := range profile.All.Each() {
		t.Run(feature.String(), func(t *testing.T) {
			for seed := range uint64(3) {
				m := Settings{Focus: profile.Focus{Features: feature}}.Program(seed)
				if check(t, m, seed); !profile.OfModule(m).Has(feature) {
					t.Errorf("program %d lacks its focus", seed)
				}
			}
		})
	}
}

func TestProgramDependsOnlyOnSeed(t *testing.T) {
	if !bytes.Equal(Program(7).Encode(), Program(7).Encode()) {
		t.Error("one seed gave two programs")
	}
	if bytes.Equal(Program(7).Encode(), Program(8).Encode()) {
		t.Error("two seeds gave one program")
	}
}

func BenchmarkProgram(b *testing.B) {
	for seed := uint64(0); b.Loop(); seed++ {
		Program(seed)
	}
}
