package generate

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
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

func TestProgramsAreValidAndDefined(t *testing.T) {
	var total interp.Tally
	for seed := range uint64(300) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := Program(seed)
			if err := m.Check(); err != nil {
				t.Fatal(err)
			}
			tooltest.Validate(t, m)
			for inputs := range uint64(3) {
				result := run(t, m, seed+inputs)
				if result.Status != interp.OK || result.Uncertain {
					t.Fatalf("status %s, uncertain %v: %s", result.Status, result.Uncertain, result.Reason)
				}
				tally := result.Tally()
				total.Exact += tally.Exact
				total.Incomparable += tally.Incomparable
			}
		})
	}
	if total.Incomparable*100 > total.Exact {
		t.Errorf("more than 1%% of the outputs prove nothing: %+v", total)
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
