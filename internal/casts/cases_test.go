package casts_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/refract/refract/internal/casts"
	"github.com/refract/refract/internal/casts/clang"
	"github.com/refract/refract/internal/casts/llvm"
)

// toolkit holds CUDA 12.4 as conda lays it out, and libLLVM 23. scripts/install-tools makes it.
var toolkit = must(filepath.Abs("../../.tools/cuda"))

var (
	withToolkit = []string{"--cuda-path=" + toolkit}
	withStandIn = []string{"-nogpuinc"}
	// withPrelude is the quickest, for a kernel that needs no more than its coordinates.
	withPrelude = []string{"-nogpuinc", "-include", must(filepath.Abs("testdata/labelled/cuda_prelude.h"))}
)

func flagged(flags ...string) casts.Checker {
	return casts.Checker{Options: clang.Options{Flags: flags}}
}

// outline gives the line and the verdict of each finding, and the line of each gap.
func outline(r casts.Report) string {
	var words []string
	for _, f := range r.Findings {
		words = append(words, fmt.Sprintf("%d:%s", f.Line, f.Verdict))
	}
	for _, gap := range r.Gaps {
		words = append(words, fmt.Sprintf("%d:unchecked", gap.Line))
	}
	for _, part := range r.Skipped {
		words = append(words, part.Text)
	}
	return strings.Join(words, " ")
}

func TestCases(t *testing.T) {
	for _, c := range []struct {
		name  string
		flags []string
		want  string
	}{
		{"launch.cu", withToolkit, "2:may-fail"},
		{"launch.cu", withStandIn, "2:may-fail"},
		{"hipblock.hip", nil, "2:may-fail"},
		{"hipblock.hip", withStandIn, "2:may-fail"},
		{"literal.cu", withPrelude, "3:fails 4:fails 5:fails"},
		{"literal.comp", nil, "4:fails"},
		{"half.cu", withToolkit, "3:may-fail 4:may-fail 6:safe"},
		{"half.cu", withStandIn, "3:may-fail 4:may-fail 6:safe"},
		{"fastmath.c", nil, "4:safe"},
		{"fastmath.c", []string{"-ffast-math"}, "4:may-fail"},
		{"flush.comp", nil, "4:may-fail"},
		{"signed-product.cu", withPrelude, "1:may-fail"},
		{"ownidx.c", nil, "4:may-fail 4:safe"},
		{"entry.comp.hlsl", nil, "2:may-fail"},
		{"branches.ll", nil, "0:safe 0:may-fail 0:may-fail"},
		{"typo.cu", withPrelude, "2:may-fail"},
		{"template.cuh", withPrelude, "2:may-fail 3:may-fail 1:unchecked"},
		{"hostside.cu", withPrelude, "2:may-fail"},
		{"narrow-index.cu", withPrelude, "2:may-fail"},
	} {
		report := check(t, flagged(c.flags...), "testdata/cases/"+c.name)
		if got := outline(report); got != c.want {
			t.Errorf("%s with %v: got %s, want %s", c.name, c.flags, got, c.want)
		}
		const rules = `typo.cu:2: the waiver names "sign-to-flaot", but ` +
			`the rules are float-to-int, sign-to-float and narrowing`
		if err := report.Err(); strings.HasSuffix(fmt.Sprint(err), rules) != (c.name == "typo.cu") {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
}

func TestLibLLVM23AgreesWith22(t *testing.T) {
	paths := []string{"testdata/cases/branches.ll", "testdata/harder/relations.cu", "testdata/harder/convert.cl"}
	listing := func() string {
		var text strings.Builder
		must(0, casts.WriteJSON(&text, check(t, casts.Checker{}, paths...)))
		return text.String()
	}
	want := listing()
	t.Setenv(llvm.LibraryVariable, filepath.Join(toolkit, "lib", "libLLVM-23.so"))
	if got := listing(); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestUnknownLibLLVMIsRefused(t *testing.T) {
	library := runClang(t, "libLLVM.so", "-shared", write(t, "future.c", `
		void LLVMGetVersion(unsigned *major) { *major = 99; }
		void LLVMGetGEPSourceElementType(void) {} void LLVMConstReal(void) {} void LLVMConstRealGetDouble(void) {}`))
	t.Setenv(llvm.LibraryVariable, library)
	_, err := casts.Check(t.Context(), "testdata/cases/branches.ll", clang.Options{})
	if !strings.Contains(fmt.Sprint(err), "14 to 23") {
		t.Errorf("got %v", err)
	}
}

func TestFoldedConversions(t *testing.T) {
	const header = "#version 450\nlayout(binding = 0) buffer B { uint u; ivec2 v; };\n"
	for _, c := range []struct{ name, text, want string }{
		{"a.comp", header + "#define BIG 1e10\nconst uint n = uint(-2.0);\nconst int size = int(4.0);\n" +
			"void main() { float a[size]; u = n;\nv = ivec2(1.0, BIG); }", "4:fails 5:safe 7:safe 7:fails"},
		{"a.comp.hlsl", "RWStructuredBuffer<uint> b;\nstatic const float bias = -3;\n" +
			"[numthreads(1,1,1)] void A() { b[0] = (uint)bias; }\n" +
			"[numthreads(1,1,1)] void B() { b[0] = (uint)2.5; }", "3:fails 4:safe"},
		{"a.comp", header + "const vec2 a = vec2(1), b = vec2(-2);\nvoid main() { u = uint(float(-3));\n" +
			"u = uint(exp2(40));\nu = uint(b.y);\nv = ivec2((1e10) + 1, u); }", "4:fails 5:fails 6:fails 7:fails"},
		{"a.comp.hlsl", `RWStructuredBuffer<uint> b;
			static const float2 bias = {-3, 1};
			static const uint n = -2.0;
			uint own(uint x, float y = 1.0) { return 1e10; }
			[numthreads(1,1,1)] void main() { uint a = -3.0;
				b[0] = bias.x;
				b[1] = own(1e20, -1.0);
				b[2] = ((uint2)float2(-1, -2)).x;
				uint list[2] = {-1.0, 1};
				const float size = 2.0; float floats[(int)size]; float3 fine = -1.0;
				b[3] = 7.5 == 1.0 ? 1 : 2; }`,
			"3:fails 4:fails 5:fails 6:fails 7:fails 8:fails 9:fails 10:unchecked"},
		{"a.comp", header + "#define ALL uint(-1.0)\nvoid main() { u = ALL; }", "4:fails"},
		{"a.comp", header + "layout(binding = 1) uniform sampler2D s;\n#define STEP(x) ivec2(x)\n" +
			"void main() { textureLodOffset(s, vec2(0), 0, STEP(1.0)); }", "its conversions of constants"},
		{"a.cpp", "unsigned table[] = {unsigned(-1.0f)};\nconst int big = 1e10f;", "2:fails"},
		{"a.cpp", "int f() {\nconst unsigned n = (unsigned)-1.0f;\nreturn n; }", "2:unchecked"},
	} {
		got := outline(check(t, casts.Checker{}, write(t, c.name, c.text)))
		if got, _, _ = strings.Cut(got, ", which"); got != c.want {
			t.Errorf("%s\ngot %s, want %s", c.text, got, c.want)
		}
	}
}

func TestHostCodeHasMinAndMaxAsUnderNVCC(t *testing.T) {
	path := write(t, "k.cu", "unsigned char f(int n) { return min(max(n, 0), 100) * 2.5f; }")
	if got := outline(check(t, flagged(withToolkit...), path)); got != "1:safe" {
		t.Errorf("got %s", got)
	}
}

func TestWithoutAToolkitTheErrorSaysHowToGetOne(t *testing.T) {
	_, err := casts.Check(t.Context(), write(t, "k.cu", "#include <cublas_v2.h>"), clang.Options{Flags: withStandIn})
	if text := fmt.Sprint(err); !strings.Contains(text, "'cublas_v2.h' file not found") ||
		!strings.Contains(text, "set CUDA_PATH") {
		t.Errorf("got %v", err)
	}
}

const kernelWithLibraryCalls = `#include <cuda_bf16.h>
#include <cuda_fp16.h>
__global__ void k(float *f, __half *h, __nv_bfloat16 *b, int *o, long long n) {
  o[0] = (unsigned)floorf(f[0]);
  o[1] = (int)h[0];
  o[2] = (int)b[0];
  o[3] = lroundf(powf(f[1], f[2]));
  o[4] = n * blockIdx.x;
  o[5] = __float2int_rn(f[3]);
}
int main() { k<<<1, 1>>>(0, 0, 0, 0, 0); }`

// The steps are those of the manual, up to a program that would run on a GPU.
func TestGuardedPTXGoesIntoAProgram(t *testing.T) {
	t.Setenv("CUDA_PATH", toolkit)
	headers := must(filepath.Abs("clang/headers/fallback")) // in place of cuRAND, which is large
	t.Chdir(filepath.Dir(write(t, "k.cu", kernelWithLibraryCalls)))
	ptx, guarded, err := casts.Guard(t.Context(), "k.cu", clang.Options{}, casts.Guarding{Format: casts.PTX})
	if err != nil || len(guarded) != 5 || strings.Count(string(ptx), "trap;") != 5 {
		t.Fatalf("%d casts were guarded: %v\n%s", len(guarded), err, ptx)
	}
	must(0, os.WriteFile("k.ptx", ptx, 0o600))
	must(0, os.Symlink(must(filepath.Glob(toolkit + "/targets/*/include"))[0], "include"))
	must(0, os.Symlink(toolkit+"/bin", "bin"))
	for _, line := range []string{
		"bin/ptxas -arch=sm_75 k.ptx -o k.cubin",
		"bin/fatbinary --create=k.fatbin --image3=kind=ptx,sm=75,file=k.ptx",
		must(clang.Find()) + " -I" + headers + " --cuda-path=. -nocudalib --cuda-host-only " +
			"-Xclang -fcuda-include-gpubinary -Xclang k.fatbin -c k.cu",
		must(clang.Find()) + " k.o -L" + toolkit + "/lib -lcudart -lstdc++ -o program",
	} {
		result := run(t, strings.Fields(line)...)
		if !result.OK() || strings.Contains(result.Log(), "ptxas warning") {
			t.Fatalf("%s: %s", line, result.Log())
		}
	}
}

func TestGuardedFormsAssemble(t *testing.T) {
	t.Setenv("CUDA_PATH", toolkit)
	const path = "testdata/cases/guardlink.cu"
	bitcode := write(t, "k.bc", guard(t, path, casts.Guarding{Format: casts.LLVMBitcode, Saturate: true}))
	ptx := write(t, "k.ptx", guard(t, bitcode, casts.Guarding{Format: casts.PTX}))
	if result := run(t, toolkit+"/bin/ptxas", "-arch=sm_75", ptx, "-o", ptx+".cubin"); !result.OK() {
		t.Error(result.Log())
	}
}

func TestNarrowingAndRoundingGuardsAreExact(t *testing.T) {
	source := write(t, "k.c", `int printf(const char *, ...); long lroundf(float);
		void utcc_assert(int fits) { printf("%d", fits); }
		volatile long long wide[] = {-2147483649, -2147483648, 2147483647, 2147483648, 4294967295, 4294967296}, sink;
		volatile float floats[] = {-0x1p63f, 0x1p63f};
		int main(void) {
			for (int i = 0; i < 6; i++) { int n = wide[i] * 1; sink = n; }
			for (int i = 0; i < 6; i++) { unsigned n = wide[i] * 1; sink = n; }
			for (int i = 0; i < 2; i++) sink = lroundf(floats[i]);
		}`)
	got := run(t, link(t, write(t, "k.ll", guard(t, source, casts.Guarding{})))).Log()
	if got != "011000"+"001110"+"10" {
		t.Errorf("utcc_assert was given %s", got)
	}
}
