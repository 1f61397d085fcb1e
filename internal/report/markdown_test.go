package report_test

import (
	"strings"
	"testing"

	"github.com/refract/refract/internal/cause"
	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/oracle"
	"github.com/refract/refract/internal/report"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/tooltest"
	"github.com/refract/refract/internal/triage"
)

func TestTitlesAreWholeSentences(t *testing.T) {
	features := []cause.Feature{{Name: "integer comparison"}, {Name: "loop"}, {Name: "OpSDiv", Becomes: "OpUDiv"}}
	for want, f := range map[string]triage.Finding{
		"spirv-opt crashes in its ccp pass: segmentation fault in Fold": {
			Target: "spirv-opt=/build/spirv-opt", Cause: cause.Cause{Pass: "ccp"},
			Symptom: oracle.Symptom{Kind: oracle.Crash, Rule: "segmentation fault in Fold"},
		},
		"mycc -O2 writes invalid output: %7 is no type": {
			Target:  "cmd=env A=/b '/my builds/mycc' -O2 {in} -o {out}",
			Symptom: oracle.Symptom{Kind: oracle.InvalidOutput, Rule: "_ is no type", Detail: "%7 is no type."},
		},
		"vulkan (lvp.json) computes a wrong result " +
			"when a shader has an integer comparison, a loop and OpSDiv (which it turns into OpUDiv)": {
			Target: "vulkan=/icd/lvp.json", Cause: cause.Cause{Trigger: cause.Trigger{Features: features}},
			Symptom: oracle.Symptom{Kind: oracle.WrongResult},
		},
		"sh run.sh rejects a valid module": {
			Target:  "cmd=sh /tmp/run.sh {in}",
			Symptom: oracle.Symptom{Kind: oracle.RejectsValid, Rule: strings.Repeat("word ", 99)},
		},
	} {
		if got := report.Title(&f); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func wantAll(t *testing.T, markdown []byte, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(string(markdown), part) {
			t.Fatalf("want\n%s\nin\n%.3000s", part, markdown)
		}
	}
}

func TestWrongResultSaysWhereToLook(t *testing.T) {
	const shader = "#version 450\nlayout(binding = 0) buffer B { int a; float b; uint c[]; };" +
		"void main() { a = -a; b = 0.5; c[0] = 7; }"
	input := tooltest.GLSL(t, "comp", shader)
	output := tooltest.GLSL(t, "comp", strings.Replace(shader, "0.5", "1.5", 1))
	inputs := &shaderio.Inputs{Groups: [3]int{1, 1, 1}, Buffers: map[shaderio.Slot]shaderio.Bytes{{}: {0: 3, 399: 0}}}
	expected, actual := oracle.Expect(input, inputs), oracle.Expect(output, inputs)
	mismatch := expected.Compare(actual)
	f := &triage.Finding{
		Target: "spirv-opt", Options: []string{"--ccp"}, Reduced: input.Encode(), Inputs: inputs, Finished: true,
		Symptom: oracle.Symptom{Kind: oracle.WrongResult, Detail: mismatch.String()}, Cause: cause.Cause{Pass: "ccp"},
		Outcome: target.Outcome{Artifact: target.Artifact{Language: target.SPIRV, Data: output.Encode()}},
	}
	e := report.Evidence{Values: expected.Around(mismatch, actual, 16), Usual: []string{"-O"}}
	wantAll(t, report.Markdown(f, e), `
                       before the run   expected           actual
  buffer 0:0, byte 0   3 (0x3)          -3 (0xfffffffd)    -3 (0xfffffffd)
! buffer 0:0, byte 4   0 (0x0)          0.5 (0x3f000000)   1.5 (0x3fc00000)
  buffer 0:0, byte 8   0 (0x0)          7 (0x7)            7 (0x7)
`, "## What the ccp pass changed", "\n+  %float_1_5 = OpConstant %float 1.5", "## Inputs",
		"… cut here; it has 400 bytes")

	for want, v := range map[string]oracle.Verdict{
		"(-O) show the same symptom": {Symptoms: []oracle.Symptom{f.Symptom}},
		"(-O) show another symptom":  {Symptoms: []oracle.Symptom{{Kind: oracle.Crash}}},
		"(-O) do not show it":        {Compared: true},
	} {
		e.WithUsual = &v
		wantAll(t, report.Markdown(f, e), want)
	}
	if e.WithUsual = new(oracle.Verdict); strings.Contains(string(report.Markdown(f, e)), "(-O)") {
		t.Error("it speaks of options whose results were not compared")
	}
}

func TestPixelsHaveNoValueBeforeTheRun(t *testing.T) {
	const shader = "#version 450\nlayout(location = 0) flat in ivec2 i; layout(location = 0) out vec4 o;" +
		"void main() { o = vec4(i.y); }"
	m := tooltest.GLSL(t, "frag", shader)
	inputs := &shaderio.Inputs{Frame: [2]int{2, 2}, Varyings: map[uint32][3][4]uint32{0: {{1, 2}}}}
	expected := oracle.Expect(m, inputs)
	black := shaderio.Outputs{Colors: map[uint32]shaderio.Bytes{0: make([]byte, 64)}}
	actual := &interp.Result{Status: interp.OK, Outputs: black}
	f := &triage.Finding{Reduced: m.Encode(), Inputs: inputs, Symptom: oracle.Symptom{Kind: oracle.WrongResult}}
	wantAll(t, report.Markdown(f, report.Evidence{Values: expected.Around(expected.Compare(actual), actual, 16)}),
		"! output location 0, pixel (1,1), component 3   2 (0x40000000)   0 (0x0)", "vertex 0   1 (0x1), 2 (0x2)")
}

func TestLongLogKeepsItsStackAndSaysThatItIsCut(t *testing.T) {
	f := finding()
	f.Target = "cmd=my cc {in}"
	f.Symptom.Log = strings.Repeat(strings.Repeat("é", 300)+"\n", 100) + "#0 Fold (cc+0x12)\n#1 main (cc+0x34)\n"
	wantAll(t, report.Markdown(f, report.Evidence{}), "## Stack\n\n```\n#0 Fold (cc+0x12)\n#1 main (cc+0x34)\n```",
		"é … cut here\n", "… cut here, before 40 more lines",
		"refract hunt --target 'cmd=my cc {in}' --out ../.. --for 0s")
}
