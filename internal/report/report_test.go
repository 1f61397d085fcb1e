package report_test

import (
	"bytes"
	"errors"
	"fmt"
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
	for line := range strings.Lines(string(report.Markdown(finding(), "", hostile, false))) {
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

func TestReproTellsAFixFromTheBug(t *testing.T) {
	for _, c := range []struct {
		kind     triage.Kind
		compiler string
		want     int
	}{
		{triage.Crash, "kill -SEGV $$", 1},
		{triage.Crash, "exit 255", 0},
		{triage.Crash, `[ "$WORDS" = "it's; so" ] && kill -SEGV $$`, 1},
		{triage.Crash, "no-such-program", 125},
		{triage.Hang, "while :; do :; done", 1},
		{triage.Hang, "true", 0},
	} {
		f, dir := finding(), filepath.Join(t.TempDir(), "-a fólder")
		f.Symptom.Kind = c.kind
		script := "export " + proc.Quote("WORDS=it's; so") + "; " + proc.Quote("/an old/build") + ` "$in"`
		if err := errors.Join(os.Mkdir(dir, 0o700),
			os.WriteFile(filepath.Join(dir, "new build"), []byte("#!/bin/sh\n"+c.compiler), 0o700),
			os.WriteFile(filepath.Join(dir, "repro.sh"), report.Repro(f, script, "spirv-val", "refract", time.Second), 0o600)); err != nil {
			t.Fatal(err)
		}
		r, err := proc.Command{
			Args: []string{"sh", "--", "-a fólder/repro.sh"}, Dir: filepath.Dir(dir), Env: []string{"COMPILER=" + filepath.Join(dir, "new build")},
		}.Run(t.Context())
		if err != nil || r.Code != c.want {
			t.Errorf("%s, %q: it exits %d, not %d: %s %v", c.kind, c.compiler, r.Code, c.want, r.Log(), err)
		}
	}
}

// script plays a reader, who sorts by hits twice and then filters, and notes what is shown each time.
const script = `<script>
	const shown = () => [...document.getElementById("findings").tBodies[0].rows].filter(row => !row.hidden).map(row => row.cells[0].textContent).join();
	const hits = [...document.querySelectorAll("th")].find(heading => heading.textContent === "Hits");
	const filter = document.getElementById("filter");
	const seen = [];
	for (const act of [() => hits.click(), () => hits.click(), () => { filter.value = "HANG"; filter.dispatchEvent(new Event("input")); }]) {
		act();
		seen.push(shown());
	}
	document.title = seen.join(" ") + " " + document.scripts.length;
</script>`

func TestPageSortsAndFiltersInChromium(t *testing.T) {
	var summary report.Summary
	for i, hits := range []int{10, 9, 100} {
		f := finding()
		f.ID, f.Hits = fmt.Sprint(i+1), hits
		summary.Findings = append(summary.Findings, f)
	}
	summary.Findings[1].Symptom.Kind = triage.Hang
	page, err := summary.HTML()
	path := filepath.Join(t.TempDir(), "report.html")
	if err := errors.Join(err, os.WriteFile(path, append(page, script...), 0o600)); err != nil {
		t.Fatal(err)
	}
	r, err := proc.Command{Limits: proc.Limits{Time: time.Minute}, Args: []string{
		"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--no-first-run",
		"--user-data-dir=" + t.TempDir(), "--dump-dom", "file://" + path,
	}}.Run(t.Context())
	if want := "<title>2,1,3 3,1,2 2 2</title>"; err != nil || !bytes.Contains(r.Stdout, []byte(want)) {
		t.Errorf("want %s, got %v\n%.600s\n%.600s", want, err, r.Stdout, r.Stderr)
	}
}
