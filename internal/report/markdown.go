// Package report writes findings for people. Whatever comes from a shader or a
// target stays text, in Markdown, HTML, a shell script and a terminal.
package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/oracle"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/target/program"
	"github.com/refract/refract/internal/triage"
)

// Title says in one line what is wrong.
func Title(f *triage.Finding) string {
	verb := map[oracle.Kind]string{
		oracle.Crash:               "crashes",
		oracle.Hang:                "hangs",
		oracle.Sanitizer:           "trips a sanitizer",
		oracle.InvalidOutput:       "writes invalid output",
		oracle.RejectsValid:        "rejects a valid module",
		oracle.WrongResult:         "computes a wrong result",
		oracle.IntroducesUndefined: "makes a defined program undefined",
	}[f.Symptom.Kind]
	name, _, _ := strings.Cut(f.Target, "=")
	if name == "cmd" {
		name = "The compiler"
	}
	return oneLine(fmt.Sprintf("%s %s (%v)", name, verb, f.Cause))
}

func oneLine(text string) string { return files.Printable(strings.Join(strings.Fields(text), " ")) }

// Assembly returns a binary as text with readable names, or why it cannot.
func Assembly(module []byte) string {
	flat, err := spv.Decode(module)
	var text []byte
	if err == nil {
		text, err = spv.Disassemble(flat, spv.Style{Names: true})
	}
	if err != nil {
		return "; " + err.Error() + "\n"
	}
	return string(text)
}

// escape makes one line of text mean nothing to Markdown.
func escape(text string) string {
	var escaped strings.Builder
	for _, r := range oneLine(text) {
		if strings.ContainsRune("\\`*_[]<>#|!&~@$", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

// fenced returns text as a code block that it cannot close, cut to so many lines.
func fenced(language, text string, lines int) string {
	const widest = 400
	all := strings.Split(files.Printable(strings.TrimRight(text, "\n")), "\n")
	if len(all) > lines {
		all = append(all[:lines], fmt.Sprintf("… and %d more lines", len(all)-lines))
	}
	for i, line := range all {
		all[i] = strings.ToValidUTF8(line[:min(len(line), widest)], "")
	}
	text, fence := strings.Join(all, "\n"), "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + language + "\n" + text + "\n" + fence + "\n"
}

// Markdown returns a report to paste into a tracker. Script is the target's, and glsl may
// be "". Tests are further commands that show the bug.
func Markdown(f *triage.Finding, script program.Script, glsl string, tests []string) []byte {
	var page bytes.Buffer
	section := func(title, body string) { fmt.Fprintf(&page, "\n## %s\n\n%s", title, body) }
	fmt.Fprintf(&page, "# %s\n\n- Version: %s\n- The module is valid for %s, says spirv-val %s.\n",
		escape(Title(f)), escape(f.TargetVersion), f.Env, escape(f.ValidatorVersion))
	if f.Symptom.Kind.NeedsInputs() {
		page.WriteString("- On the values in `inputs.json` it has no undefined behaviour, says Refract's interpreter.\n")
	}
	if f.Symptom.Opinion != "" {
		fmt.Fprintf(&page, "- Second opinion: %s\n", escape(f.Symptom.Opinion))
	} else if f.Outcome.Written.Data != nil {
		page.WriteString("- There is no second opinion on what reads the output back.\n")
	}
	if f.Symptom.Always {
		page.WriteString("- Every input shows this, even an empty shader.\n")
	}
	if !f.Finished {
		page.WriteString("- The reduction is not finished. To finish it, run the same hunt again with `--for 0s`.\n")
	}
	command := "./repro.sh"
	if len(script.Lines) > 0 {
		command = strings.Join(commands(script), "\n")
	}
	command = strings.Join(append([]string{command}, tests...), "\n")
	if f.Symptom.OfValidator {
		command += fmt.Sprintf("\nspirv-val --target-env %s out.spv", oracle.OutputEnv(f.Job(), f.Outcome.Module()))
	}
	section("Command", fenced("sh", command, 10))

	expected := "It compiles the module, and any output is valid.\n"
	if f.Symptom.Kind.NeedsInputs() {
		expected = "The compiled shader gives the module's results, within what Vulkan allows.\n"
	}
	section("Expected", expected)
	section("Actual", fenced("", f.Symptom.Detail, 20))
	if strings.TrimSpace(f.Symptom.Log) != "" {
		section("Log", fenced("", f.Symptom.Log, 60))
	}
	if source := f.Outcome.Source; source.Data != nil {
		section("Source", fenced(string(source.Language), string(source.Data), 400))
	}
	section("Module", fenced("spirv", Assembly(f.Reduced), 400))
	if written := f.Outcome.Written; written.Data != nil && written.Language != target.SPIRV {
		section("Output", fenced(string(written.Language), string(written.Data), 200))
	} else if output := f.Outcome.Module(); output != nil {
		section("Output", fenced("spirv", Assembly(output), 200))
	}
	if glsl != "" {
		section("The module as GLSL", fenced("glsl", glsl, 200))
	}
	return page.Bytes()
}
