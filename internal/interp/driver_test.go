package interp_test

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/refract/refract/internal/generate"
	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/profile"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/target/services"
	"github.com/refract/refract/internal/target/tools"
)

var (
	driverName = flag.String("driver", "vulkan=@llvmpipe", "the target that the interpreter is compared with")
	programs   = flag.Uint64("programs", 12, "how many generated programs to compare")
)

func TestMain(m *testing.M) {
	services.Main()
	os.Exit(m.Run())
}

func openDriver(t *testing.T) *target.Pipeline {
	t.Helper()
	driver, err := tools.Open(t.Context(), *driverName, proc.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(driver.Close)
	return driver
}

// disagreement runs m both ways.
func disagreement(t *testing.T, driver *target.Pipeline, m *ir.Module, inputs *shaderio.Inputs) *interp.Mismatch {
	t.Helper()
	want := interp.Run(m, inputs, interp.Options{})
	if tally := want.Tally(); want.Status != interp.OK || tally.Exact+tally.Bounded == 0 {
		t.Fatalf("nothing to compare: %s %s", want.Status, want.Reason)
	}
	got, err := driver.Run(t.Context(), target.Job{Module: m.Encode(), Env: m.Version().Vulkan(), Inputs: inputs})
	if got.Unsupported != "" && *driverName != flag.Lookup("driver").DefValue {
		t.Skip(got.Reason())
	}
	if err != nil || !got.OK() {
		t.Fatalf("the driver failed: %v %s", err, got.Reason())
	}
	return want.CompareOutputs(got.Outputs)
}

func TestGeneratedProgramsAgree(t *testing.T) {
	driver := openDriver(t)
	for seed := range *programs {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := generate.Settings{Profile: profile.Plain}.Program(seed)
			if mismatch := disagreement(t, driver, m, inputsFor(t, m, 1)); mismatch != nil {
				t.Error(mismatch)
			}
		})
	}
}

func inputsFor(t testing.TB, m *ir.Module, seed uint64) *shaderio.Inputs {
	t.Helper()
	face, err := shaderio.Reflect(m)
	if err != nil {
		t.Fatal(err)
	}
	inputs, err := face.MakeInputs(seed, shaderio.Settings{Frame: [2]int{4, 4}})
	if err != nil {
		t.Fatal(err)
	}
	return inputs
}
