package report_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/report"
	"github.com/refract/refract/internal/shaders"
	"github.com/refract/refract/internal/triage"
)

const hostile = "</pre><script>alert(1)</script>\n```\n# heading \x1b[2J $(touch pwned) '\""

func finding() *triage.Finding {
	module := shaders.Read("bit_mixer.opt.spv")
	return &triage.Finding{
		ID: "001", Target: "cmd=" + hostile, Origin: hostile, TargetVersion: hostile, Env: "vulkan1.1", Reference: module, Reduced: module,
		Symptom: triage.Symptom{Kind: triage.Crash, Detail: hostile, Log: hostile}, Cause: triage.Cause{Kind: triage.Crash, Rule: hostile},
	}
}

func TestTextFromTargetsStaysText(t *testing.T) {
	summary := report.Summary{Findings: []*triage.Finding{finding()}}
	page, err := summary.HTML()
	if err != nil || bytes.Contains(page, []byte("<script>alert")) || !bytes.Contains(page, []byte("&lt;script&gt;alert")) {
		t.Errorf("the page does not escape a log: %v", err)
	}
	var table bytes.Buffer
	if err := summary.Table(&table); err != nil || bytes.ContainsRune(table.Bytes(), '\x1b') || bytes.Count(table.Bytes(), []byte("\n")) != 3 {
		t.Errorf("the table obeys a log: %v\n%s", err, &table)
	}

	fence := ""
	for line := range strings.Lines(string(report.Markdown(finding(), "", hostile))) {
		switch ticks := line[:len(line)-len(strings.TrimLeft(line, "`"))]; {
		case fence == "" && len(ticks) >= 3:
			fence = ticks
		case fence != "" && len(ticks) >= len(fence):
			fence = ""
		case fence == "" && (strings.Contains(line, "<script>") || strings.HasPrefix(line, "# heading")):
			t.Errorf("Markdown would obey %q", line)
		}
	}
}

func TestReproPassesArgumentsAsTheyAre(t *testing.T) {
	dir := t.TempDir()
	script := report.Repro(finding(), proc.Quote("printf", "%s", hostile), "spirv-val", "refract", time.Minute)
	if err := os.WriteFile(filepath.Join(dir, "repro.sh"), script, 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := proc.Command{Args: []string{"sh", "repro.sh"}, Dir: dir}.Run(t.Context())
	if err != nil || !r.OK() || string(r.Stdout) != hostile {
		t.Errorf("got %q, status %d, %v", r.Log(), r.Code, err)
	}
}
