package compare_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/refract/refract/internal/compare"
	"github.com/refract/refract/internal/generate"
	"github.com/refract/refract/internal/generate/tiny"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/profile"
	"github.com/refract/refract/internal/semantics"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/tooltest"
)

// With larger numbers, and -v, these tests give the figures of the manual.
var (
	first    = flag.Uint64("first", 0, "the first seed")
	programs = flag.Uint64("programs", 6, "how many programs to optimise")
	faults   = flag.Uint64("faults", 30, "how many programs to give a fault")
	corpus   = flag.String("corpus", "../shaders/data/[b-g]*[^t].spv", "a pattern of modules to optimise")
	seeds    = flag.Uint64("seeds", 10, "how many searches to make for each planted fault")
	recheck  = flag.Int("recheck", 32, "on how many inputs to test a proof")
	patience = flag.Duration("patience", time.Minute, "how long a comparison may take")
)

var integerPrograms = generate.Settings{Profile: profile.Only(profile.Compute |
	profile.Int8 | profile.Int16 | profile.Int64 |
	profile.MixedSigns | profile.BitFields | profile.Carries | profile.SpecConstants | profile.SpecOperations |
	profile.UniformBuffers | profile.Fallthrough | profile.Undef | profile.Atomics | profile.WorkgroupMemory)}

// integerProgram returns the first program from a seed on that has no float.
func integerProgram(seed uint64) *ir.Module {
	for seed <<= 8; ; seed++ {
		if m := integerPrograms.Program(seed); profile.OfModule(m)&profile.Floats == 0 {
			return m
		}
	}
}

// optimised returns what the newest spirv-opt makes of m under -O, or nil if it fails.
func optimised(t *testing.T, m *ir.Module) *ir.Module {
	t.Helper()
	tool, found := spirvOpt()
	if !found {
		t.Fatal("spirv-opt is not installed")
	}
	result, err := proc.Command{
		Args: []string{tool.Path, "-O", "-", "-o", "-"}, Stdin: m.Encode(), Limits: proc.Limits{Output: 64 << 20},
	}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	out, _ := ir.Decode(result.Stdout) // nil for what is no module
	return out
}

var spirvOpt = sync.OnceValues(func() (proc.Tool, bool) {
	tooltest.UseProjectTools()
	return proc.Newest(context.Background(), "spirv-opt")
})

// A tally counts verdicts, and checks each against the interpreter.
type tally struct {
	verdicts map[compare.Verdict]int
	times    []time.Duration
}

func (y *tally) add(t *testing.T, name string, p compare.Pair, runs int) {
	t.Helper()
	start := proc.CPUTime()
	result, err := p.Compare(t.Context(), compare.Options{For: *patience, Runs: runs})
	if err != nil {
		t.Fatal(err)
	}
	took := proc.CPUTime() - start
	if y.verdicts == nil {
		y.verdicts = map[compare.Verdict]int{}
	}
	y.verdicts[result.Verdict]++
	y.times = append(y.times, took)
	t.Logf("%s: %s in %v: %.150q", name, result.Verdict, took.Round(time.Millisecond), result.Reason)
	switch result.Verdict {
	case compare.Differs:
		checkDifference(t, p, result.Inputs)
		if p.Search(t.Context(), 0, 1) == nil {
			t.Logf("%s: the first input does not show it; 32 inputs do: %v", name, p.Search(t.Context(), 0, 32) != nil)
		}
	case compare.Equal:
		if d := p.Search(t.Context(), 1, *recheck); d != nil {
			t.Errorf("%s is called equal, but %s", name, d.Reason)
		}
	}
}

func (y *tally) report(t *testing.T, wanted compare.Verdict) {
	t.Helper()
	slices.Sort(y.times)
	if y.verdicts[wanted] == 0 {
		t.Fatalf("none is %s: %v", wanted, y.verdicts)
	}
	t.Logf("%v, at a median of %v of CPU time", y.verdicts, y.times[len(y.times)/2])
}

func TestOptimisedPrograms(t *testing.T) {
	var y tally
	for seed := *first; seed < *first+*programs; seed++ {
		m := integerProgram(seed)
		if out := optimised(t, m); out != nil {
			y.add(t, fmt.Sprint(seed), compare.Pair{A: m, B: out}, 32)
		}
	}
	y.report(t, compare.Equal)
}

func TestOptimisedTinyPrograms(t *testing.T) {
	var y tally
	for i := *first; i < *first+*programs; i++ {
		n := i * 0x9e3779b97f4a7c15 // which spreads a short run over all sequences
		m := tiny.Program(n)
		if out := optimised(t, m); out != nil {
			y.add(t, fmt.Sprint(i), compare.Pair{A: m, B: out}, 32)
		}
	}
	y.report(t, compare.Equal)
}

func TestOptimisedCorpus(t *testing.T) {
	paths, err := filepath.Glob(*corpus)
	if err != nil {
		t.Fatal(err)
	}
	var y tally
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		m := tooltest.Decode(t, data)
		if out := optimised(t, m); out != nil {
			y.add(t, path, compare.Pair{A: m, B: out}, 8)
		}
	}
	y.report(t, compare.Equal)
}

// injectFault changes one operation on integers. A needle fires for only one value of an operand.
func injectFault(m *ir.Module, random *rand.Rand, needle bool) {
	sites := slices.DeleteFunc(slices.Collect(m.All()), func(in ir.Inst) bool {
		return !in.Block().Exists() || !semantics.Core(in.Op()).HasFormula() || !in.ArgDef(0).Type().IsInt()
	})
	if len(sites) == 0 {
		return
	}
	in, b := sites[random.IntN(len(sites))], ir.Builder{Module: m}
	x, typ, row := in.Arg(0), in.ArgDef(0).TypeID(), semantics.Core(in.Op())
	wrong := b.Emit(in.Before(), spv.OpBitwiseXor, typ, x, b.Constant(typ, 1<<random.IntN(3)))
	switch others := semantics.Comparisons(row.Comparison.Encoding); {
	case needle:
		value := b.Constant(typ, random.Uint64()>>(64-m.Number(typ).Width))
		fires := b.Emit(in.Before(), spv.OpIEqual, b.Intern(spv.OpTypeBool, 0), x, value)
		in.SetArg(0, b.Emit(in.Before(), spv.OpSelect, typ, fires, wrong, x))
	case len(others) > 0:
		others = slices.DeleteFunc(others, func(op spv.Op) bool { return op == in.Op() })
		in.Rewrite(ir.Make(others[random.IntN(len(others))], in.TypeID(), in.ID(), x, in.Arg(1)))
	case row.Dual != 0 && random.IntN(2) == 0:
		in.Rewrite(ir.Make(row.Dual, in.TypeID(), in.ID(), x, in.Arg(1)))
	default:
		in.SetArg(0, wrong)
	}
}

func TestInjectedFaults(t *testing.T) {
	var y tally
	for seed := *first; seed < *first+*faults; seed++ {
		m := integerProgram(seed)
		faulty := m.Clone()
		injectFault(faulty, rand.New(rand.NewPCG(seed, 1)), seed%4 == 0)
		y.add(t, fmt.Sprint(seed), compare.Pair{A: m, B: faulty}, 200)
	}
	y.report(t, compare.Differs)
}
