package casts_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"github.com/refract/refract/internal/casts"
	"github.com/refract/refract/internal/casts/clang"
	"github.com/refract/refract/internal/tooltest"
)

// inProject makes a folder of files, and works there.
func inProject(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		must(0, os.MkdirAll(filepath.Dir(name), 0o700))
		must(0, os.WriteFile(name, []byte(text), 0o600))
	}
}

func TestABuildAsCMakeRecordsIt(t *testing.T) {
	inProject(t, map[string]string{
		"my include/common.h": "#define DEVICE __attribute__((device))\n" +
			"DEVICE inline int shared(float x) { return x; }\n" +
			"template <class T> int unused(T x) { return x; }\n",
		"a.cu": "#include <common.h>\nDEVICE int a(float x) {\n" +
			"#if __CUDA_ARCH__ == 750\n  return shared(x) + (int)x;\n#endif\n" +
			"  return x >= SMALL && x <= 1 ? (int)(1e-35f / (x * x)) : 0; }\n" +
			"int host(float x) { return x > 0 && x < 9 ? (int)x : 0; }",
		"b.cpp":              "#include <common.h>\nDEVICE int b(float x) { return shared(x); }",
		"unbuilt.cu":         "#include <absent.h>",
		"build/includes.rsp": `-I"../my include"`,
		"build/compile_commands.json": `[{"directory": ".", "file": "../a.cu", "command": "/absent/bin/nvcc ` +
			`-forward-unknown-to-host-compiler -DSMALL=1e-20f --options-file includes.rsp -std=c++17 ` +
			`\"--generate-code=arch=compute_75,code=[compute_75,sm_75]\" ` +
			`-gencode arch=compute_80,code=sm_80 --use_fast_math ` +
			`-Xcompiler=-fPIC,-ffast-math -Xptxas -v --expt-relaxed-constexpr -x cu -c ../a.cu -o a.o"},` +
			`{"directory": ".", "file": "../b.cpp", ` +
			`"arguments": ["hipcc", "@includes.rsp", "--offload-arch=gfx90a:xnack-", "-c", "../b.cpp"]}]`,
	})
	const want = "4:may-fail 6:may-fail 7:may-fail 2:may-fail 3:unchecked"
	options, calls := clang.Options{Database: "build", Flags: withStandIn}, 0
	report := check(t, casts.Checker{Options: options, Jobs: 2, Progress: func(int, int, string) { calls++ }})
	if got := outline(report); got != want || calls != 2 {
		t.Errorf("the build gives %s, in %d steps", got, calls)
	}
	report = check(t, flagged(withStandIn...), ".")
	if got := outline(report); !strings.HasPrefix(got, want+" clang cannot compile it") {
		t.Errorf("the folder gives %s", got)
	}
}

func TestAnIncludedCastIsReportedOnce(t *testing.T) {
	const shader = "#version 450\n#include \"common.glsl\"\nlayout(binding = 0) buffer B { float x; int o; };\n" +
		"void main() { o = f(x); }"
	inProject(t, map[string]string{"a.comp": shader, "b.comp": shader,
		"common.glsl": "\nint f(float x) { return int(x) + int(x * x); }\n"})
	if report := check(t, casts.Checker{}, "."); outline(report) != "2:may-fail 2:may-fail" ||
		report.Findings[0].File != "common.glsl" {
		t.Errorf("got %v", report)
	}
}

func TestWaivers(t *testing.T) {
	report := check(t, casts.Checker{}, write(t, "k.c", `void k(int *o, float x) {
  o[0] = x; // refract: allow well-known to be small
  o[1] = 1; // refract: allow
  o[2] = x; // refract: alow
  o[3] = x; /* refract: allow narowing */
  o[4] = x; // refract: allow narrowing
  const char *s = "// refract: allow"; o[5] = x;
#if 0
  o[6] = x; // refract: allow
#endif
}`))
	var got []string
	for _, bad := range report.BadWaivers {
		got = append(got, fmt.Sprintf("%d %.16s", bad.Line, bad.Text))
	}
	const want = `3 the waiver is st, 4 "refract: alow" , 5 the waiver names, 6 the waiver is st`
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
	if alarms := report.Shown(casts.Unknown); len(alarms) != 4 {
		t.Errorf("got %v", alarms)
	}
}

// sarifSchema returns the schema of SARIF 2.1.0, which go-sarif carries in its source.
func sarifSchema(t *testing.T) gojsonschema.JSONLoader {
	dir := run(t, "go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Stdout
	text := string(must(os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))))
	return gojsonschema.NewStringLoader(text[strings.Index(text, "`")+1 : strings.LastIndex(text, "`")])
}

func TestSARIFIsValid(t *testing.T) {
	schema := sarifSchema(t)
	schemaProblems := func(text string) []gojsonschema.ResultError {
		return must(gojsonschema.Validate(schema, gojsonschema.NewStringLoader(text))).Errors()
	}
	shader := tooltest.GLSL(t, "comp",
		"#version 450\nlayout(binding = 0) buffer B { float x; int o; }; void main() { o = int(x); }")
	inProject(t, map[string]string{
		"my shader.spv": string(shader.Encode()), "broken.c": "oops(",
		"k.c": "int k(float x) { return x; } // refract: allow\n" +
			"static int unused(float x) { return x; }\nint old(float x) { return x; }",
	})
	report := must(casts.Checker{}.Run(t.Context(), []string{"."}))
	casts.Baseline{report.Findings[1].Fingerprint: casts.Unknown}.Accept(report.Findings)
	var text strings.Builder
	must(0, casts.WriteSARIF(&text, report))
	if problems := schemaProblems(text.String()); len(problems) > 0 {
		t.Error(problems)
	}
	if len(schemaProblems(strings.Replace(text.String(), `"unchanged"`, `"old"`, 1))) == 0 {
		t.Error("the schema takes anything")
	}
	for _, want := range []string{
		fmt.Sprintf(`"name": "%%%d"`, report.Findings[2].ID), `"executionSuccessful": false`, `"uri": "broken.c"`,
		`"uri": "my%20shader.spv"`, "unused gave no code", report.Findings[0].Fingerprint,
	} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("no %s in %s", want, &text)
		}
	}
}

// BenchmarkManyFunctions shows whether time is linear in the size of a module.
func BenchmarkManyFunctions(b *testing.B) {
	for _, n := range []int{1000, 4000} {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text,
				"const float t%d[] = {1, 2}; void k%[1]d(int *o, float x, int i) { *o = x * t%[1]d[i]; }\n", i)
		}
		module := compile(b, write(b, "many.c", text.String()))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				check(b, casts.Checker{}, module)
			}
		})
	}
}
