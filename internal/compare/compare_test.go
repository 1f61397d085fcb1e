package compare_test

import (
	"os"
	"strings"
	"testing"

	"github.com/refract/refract/internal/compare"
	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/semantics"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/target/services"
	"github.com/refract/refract/internal/tooltest"
)

func TestMain(m *testing.M) {
	services.Main()
	os.Exit(m.Run())
}

// compute returns a shader in which invocation i reads x, y and z, and writes r.
func compute(t testing.TB, body string) *ir.Module {
	t.Helper()
	return tooltest.GLSL(t, "comp", `#version 450
		layout(local_size_x = 4) in;
		layout(binding = 0) readonly buffer In { ivec2 xy[4]; float zs[4]; int data[]; };
		layout(binding = 1) buffer Out { int o[4]; int more[]; };
		shared int s[4];
		void main() {
			uint i = gl_LocalInvocationIndex;
			int x = xy[i].x, y = xy[i].y, r = 0;
			float z = zs[i];
			`+body+`
			o[i] = r;
		}`)
}

// checkDifference requires that the interpreter shows it.
func checkDifference(t *testing.T, p compare.Pair, inputs *shaderio.Inputs) {
	t.Helper()
	a, b := interp.Run(p.A, inputs, interp.Options{}), interp.Run(p.B, inputs, interp.Options{MaxSteps: 1e6})
	if a.Status != interp.OK || b.Status == interp.OK && a.Compare(b) == nil {
		t.Errorf("the inputs show no difference: %s, %s", a.Status, b.Status)
	}
}

func TestSearchFindsRareFaults(t *testing.T) {
	for _, c := range []struct {
		body, old, new string
		runs           int
	}{
		{"r = x + y; if ((x & 7) == 5) r += 0;", "+= 0", "+= 1", 20},
		{"r = x > 1000 ? 1 : 2;", ">", ">=", 20},
		{"r = z < 77.25 ? 1 : 2;", "<", "<=", 100},
		{"if (x + 12345 == 987654321) r = 0;", "r = 0", "r = 1", 200},
		{"if ((x ^ 0x5a5a5a) == 0x1234567) if (y - x == 77) r = 0;", "r = 0", "r = 1", 1000},
		{"r = 5 / (x == 31337 ? 1 : 2);", "? 1", "? 0", 50},
	} {
		t.Run(c.body, func(t *testing.T) {
			t.Parallel()
			p := compare.Pair{A: compute(t, c.body), B: compute(t, strings.Replace(c.body, c.old, c.new, 1))}
			const seeds = 10
			found := 0
			for seed := range uint64(seeds) {
				if d := p.Search(t.Context(), seed, c.runs); d != nil {
					checkDifference(t, p, d.Inputs)
					found++
				}
			}
			if found < seeds*8/10 {
				t.Errorf("%d of %d searches found it", found, seeds)
			}
			if d := (compare.Pair{A: p.A, B: p.A}).Search(t.Context(), 1, 50); d != nil {
				t.Errorf("a module differs from itself: %s", d.Reason)
			}
		})
	}
}

func TestVaryReachesBoundaries(t *testing.T) {
	m := compute(t, "if (x == 123456) r = 1;")
	face, err := shaderio.Reflect(m)
	if err != nil {
		t.Fatal(err)
	}
	first, err := face.MakeInputs(1, shaderio.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	blocks := func(inputs *shaderio.Inputs) int { return interp.Run(m, inputs, interp.Options{}).Blocks }
	if varied := compare.Vary(m, first, semantics.Environment{}, 1, 50); blocks(varied) <= blocks(first) {
		t.Errorf("%d blocks, as before", blocks(varied))
	}
}
