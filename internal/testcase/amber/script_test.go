package amber_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/testcase/amber"
	"github.com/refract/refract/internal/tooltest"
)

func play(t *testing.T, path string) *amber.Report {
	t.Helper()
	tooltest.UseProjectTools()
	script, err := amber.Read(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	report, err := script.Play(amber.Interpreter(t.Context(), interp.DefaultMaxSteps))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// Each expectation of a script in testdata has its outcome in a comment, and so has a run that is not ok.
func TestScripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*")
	if len(paths) == 0 {
		t.Fatal("there are no scripts")
	}
	comment := regexp.MustCompile(`# (holds|fails|not judged|unsupported|undefined)`)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			report, got := play(t, path), map[int]string{}
			for _, run := range report.Runs {
				if run.Status != interp.OK {
					got[run.Line] = fmt.Sprintf("%s: %s", run.Status, run.Reason)
				}
			}
			for _, v := range report.Expectations {
				got[v.Line] = fmt.Sprintf("%s: %s", v.Outcome, v.Reason)
			}
			text, _ := os.ReadFile(path)
			for i, line := range strings.Split(string(text), "\n") {
				outcome, _, _ := strings.Cut(got[i+1], ":")
				if want := strings.TrimPrefix(comment.FindString(line), "# "); outcome != want {
					t.Errorf("line %d: got %q, want %q", i+1, got[i+1], want)
				}
			}
		})
	}
}

// Whatever a script says, reading and playing it ends in a report or an error.
func FuzzScript(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*")
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		path := filepath.Join(t.TempDir(), "a.amber")
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		tooltest.UseProjectTools()
		if script, err := amber.Read(t.Context(), path); err == nil {
			if _, err := script.Play(amber.Interpreter(t.Context(), 1e5)); err != nil {
				t.Error(err)
			}
		}
	})
}
