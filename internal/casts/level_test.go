package casts_test

import (
	"os"
	"strings"
	"testing"

	"github.com/refract/refract/internal/casts"
)

func TestLevelsAndCauses(t *testing.T) {
	const path = "testdata/levels.c"
	alarms := map[int]casts.Finding{}
	for _, f := range check(t, casts.Checker{}, path).Shown(casts.Unknown) {
		alarms[f.Line] = f
	}
	for i, line := range strings.Split(string(must(os.ReadFile(path))), "\n") {
		_, comment, _ := strings.Cut(line, "; // ")
		level, words, _ := strings.Cut(comment, ": ")
		f, alarmed := alarms[i+1]
		if alarmed != (level != "") || alarmed && (string(f.Level()) != level || !strings.Contains(f.Cause(), words)) {
			t.Errorf("%s:%d: alarm is %v, of level %q: %s", path, i+1, alarmed, f.Level(), f.Cause())
		}
	}
}

func TestArithmeticThatTheBuildAllows(t *testing.T) {
	const (
		tiny    = "x >= 1e-20f && x <= 1 ? (int)(1e-35f / (x * x)) : 0"
		cancels = "x >= 0 && x <= 1 ? (unsigned char)(((x + 1e9f) - 1e9f) * 1e6f) : 0"
		finite  = "__builtin_isfinite(x) ? (int)(x * 0) : 0"
		clamped = "(int)__builtin_fminf(__builtin_fmaxf(x, 0), 9)"
	)
	for _, c := range []struct{ expression, flag string }{
		{tiny, "-fdenormal-fp-math=preserve-sign"}, {cancels, "-funsafe-math-optimizations"},
		{finite, "-ffinite-math-only"}, {clamped, "-Ofast"},
	} {
		path := write(t, "k.c", "int k(float x) { return "+c.expression+"; }")
		got := outline(check(t, casts.Checker{}, path)) + ", " + outline(check(t, flagged(c.flag), path))
		if got != "1:safe, 1:may-fail" {
			t.Errorf("%s without and with %s: %s", c.expression, c.flag, got)
		}
	}
}

func TestFiniteInputs(t *testing.T) {
	for name, text := range map[string]string{
		"k.c": "float sinf(float); void k(int *o, float *in, float x) {\n" +
			"o[0] = sinf(x + 0 * in[0]);\no[1] = sinf(x * x); }",
		"k.comp": "#version 450\nlayout(binding = 0) buffer B { float x; int o; }; void main() { o = int(sin(x));\n" +
			"o = int(sin(x * x)); }",
	} {
		path := write(t, name, text)
		got := outline(check(t, casts.Checker{}, path)) + ", " +
			outline(check(t, casts.Checker{FiniteInputs: true}, path))
		if got != "2:may-fail 3:may-fail, 2:safe 3:may-fail" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestADriverMayDeleteTestsForNaN(t *testing.T) {
	const (
		body = "layout(binding = 0) buffer B { float x; uint u; };\n" +
			"void main() { float v = x; if (!isnan(v)) u = uint(clamp(v, 0, 9));\nu = uint(float(u & 7)); }"
		preserve = "#extension GL_EXT_spirv_intrinsics : require\n" +
			`spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4466], 4461, 32);`
		counted = "safe only if the driver keeps tests for NaN: 1;"
	)
	plain := write(t, "k.comp", "#version 450\n\n"+body)
	preserving := write(t, "k.comp", "#version 450\n"+preserve+body)
	for _, c := range []struct {
		path    string
		checker casts.Checker
		want    string
		counted bool
	}{
		{plain, flagged(), "4:safe 5:safe 5:safe", true},
		{plain, casts.Checker{FiniteInputs: true}, "4:safe 5:safe 5:safe", false},
		{plain, flagged("-ffinite-math-only"), "4:may-fail 5:safe 5:safe", false},
		{preserving, flagged(), "4:safe 5:safe 5:safe", false},
		{preserving, flagged("-ffast-math"), "4:safe 5:safe 5:safe", false},
	} {
		report := check(t, c.checker, c.path)
		if outline(report) != c.want || strings.Contains(report.Summary(), counted) != c.counted ||
			strings.Contains(report.Findings[0].Reason(), "need not") != c.counted {
			t.Errorf("%+v: got %s\n%s", c, outline(report), report.Summary())
		}
	}
}
