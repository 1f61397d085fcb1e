package spirv

import (
	"encoding/binary"
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/refract/refract/internal/casts/analysis"
	"github.com/refract/refract/internal/casts/form"
	"github.com/refract/refract/internal/casts/randomcode"
	"github.com/refract/refract/internal/casts/ranges"
	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/tooltest"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first random program")
	programs  = flag.Uint64("programs", 30, "how many random programs to run")
)

const shaderStart = `#version 450
layout(binding = 0) buffer Floats { float fin[4]; };
layout(binding = 1) buffer Ints { int iin[4]; float sink; };
#define F float
#define I int
#define U uint
#define PROBE(x) sink = x
void NUDGE(inout float x, float by) { x += by; }
void main() {
`

// TestRangesHoldEveryValue runs random shaders in the interpreter, and looks for
// each number that they compute in the range that the analysis gave it.
func TestRangesHoldEveryValue(t *testing.T) {
	var values, bounded int
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		rng := rand.New(rand.NewPCG(seed, 0))
		text := shaderStart + randomcode.Body(rng) + "}\n"
		m := tooltest.GLSL(t, "comp", text, [][]string{nil, {"-Os"}}[seed%2]...)
		// With fewer probes, more of the program is sliced away.
		sites, share := map[ir.ID]int{}, []int{1, 1, 20}[seed%3]
		program := translate(m, func(tr *translator, in ir.Inst) {
			if in.Type().IsScalar() && rng.IntN(share) == 0 {
				sites[in.ID()] = len(tr.program.Sites)
				form.CheckUse(tr.Builder, len(tr.program.Sites), tr.lanes(in), form.Use[ir.Inst]{}, tr.lanes)
				tr.program.Sites = append(tr.program.Sites, form.Site{Rule: form.FloatToInt, Bits: 8})
			}
		}).program
		operands := analysis.Operands(program)
		observe := func(id ir.ID, scalars []interp.Value) {
			site, probed := sites[id]
			if !probed || !scalars[0].Defined() {
				return
			}
			r, typ, bits := operands[site].Range, scalarType(m.TypeOf(id)), scalars[0].Bits()
			if typ.Kind == ranges.Float {
				bits = math.Float64bits(typ.Decode(bits))
			}
			if value := ranges.Exactly(typ, bits); r.Empty() || value.Meet(r).Empty() {
				t.Fatalf("seed %d: %v is %v, outside %v\n%s", seed, m.Def(id), value, r, text)
			}
			if values++; !r.Contains(ranges.Any(typ)) {
				bounded++
			}
		}
		for range 40 {
			inputs := &shaderio.Inputs{Groups: [3]int{1, 1, 1}, Buffers: map[shaderio.Slot]shaderio.Bytes{}}
			for binding := range uint32(2) {
				var data []byte
				for range randomcode.Inputs + 1 {
					data = binary.LittleEndian.AppendUint32(data, randomcode.Word(rng, binding == 0))
				}
				inputs.Buffers[shaderio.Slot{Binding: binding}] = data
			}
			if result := interp.Run(m, inputs, interp.Options{Observe: observe}); result.Status == interp.Unsupported {
				t.Fatalf("seed %d: %s", seed, result.Reason)
			}
		}
	}
	t.Logf("%d values, %d of them in a range short of their whole type", values, bounded)
	if bounded < values/3 || values == 0 {
		t.Error("the ranges say too little for this test to mean anything")
	}
}
