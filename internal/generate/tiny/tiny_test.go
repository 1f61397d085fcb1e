package tiny_test

import (
	"os"
	"testing"

	"github.com/refract/refract/internal/generate/tiny"
	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target/services"
	"github.com/refract/refract/internal/tooltest"
)

func TestMain(m *testing.M) {
	services.Main()
	os.Exit(m.Run())
}

func TestProgramsAreValidAndDefined(t *testing.T) {
	seen := map[spv.Op]bool{}
	for i := range uint64(300) {
		m := tiny.Program(i * 7919)
		tooltest.Validate(t, m)
		face, err := shaderio.Reflect(m)
		if err != nil {
			t.Fatal(err)
		}
		inputs, err := face.MakeInputs(i, shaderio.Settings{})
		if err != nil {
			t.Fatal(err)
		}
		if r := interp.Run(m, inputs, interp.Options{}); !r.Comparable() || r.Uncertain {
			t.Fatalf("program %d: %s%s", i, r.WhyNotComparable(), r.Uncertainty)
		}
		for in := range m.All() {
			seen[in.Op()] = true
		}
	}
	for _, op := range []spv.Op{spv.OpSMod, spv.OpUDiv, spv.OpShiftLeftLogical, spv.OpUConvert, spv.OpBitCount,
		spv.OpSelect, spv.OpExtInst} {
		if !seen[op] {
			t.Errorf("no program has an %v", op)
		}
	}
}
