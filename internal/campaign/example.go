package campaign

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/report"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/transform/record"
	"github.com/refract/refract/internal/triage"
)

// Files are the contents of a finding's folder, by name.
type Files map[string][]byte

// The files that a finding is read back from.
const (
	findingFile   = "finding.json"
	referenceFile = "reference.spv"
	factsFile     = "reference.facts" // for "refract replay" alone
	stepsFile     = "steps.transformations"
	reducedFile   = "reduced.spv"
	inputsFile    = "inputs.json"
	logFile       = "log.txt"
)

// A file is one of [Files].
type file struct {
	name string
	data []byte
}

// exampleOf returns what it takes to see f again, and any further files.
func exampleOf(f *triage.Finding, more ...file) (Files, error) {
	const mostLog = 1 << 20
	inputs, errInputs := json.Marshal(f.Inputs)
	finding, errFinding := json.Marshal(f)
	example := Files{
		findingFile: finding, referenceFile: f.Reference, stepsFile: record.Encode(f.Steps), inputsFile: inputs,
		reducedFile: f.Reduced, logFile: []byte(f.Symptom.Log[:min(len(f.Symptom.Log), mostLog)]),
	}
	if reference, _ := ir.Decode(f.Reference); reference != nil && len(f.Steps) > 0 {
		if facts := triage.Facts(reference, f.Inputs); facts != nil {
			example[factsFile] = facts
		}
	}
	for _, file := range more {
		example[file.name] = file.data
	}
	return example, cmp.Or(errInputs, errFinding)
}

// render returns f's example with all that a maintainer reads.
func (h *Hunter) render(ctx context.Context, t target.Target, f *triage.Finding) (Files, error) {
	flat, err := spv.Decode(f.Reduced)
	if err != nil {
		return nil, err
	}
	assembly, err := spv.Disassemble(flat, spv.Style{})
	if err != nil {
		return nil, err
	}
	var glsl string
	if f.Cause.Reduced {
		glsl = target.GLSL(ctx, f.Reduced)
	}
	script := t.Script(f.Job())
	evidence := driverEvidence(ctx, t, f)
	amber := slices.ContainsFunc(evidence, func(f file) bool { return filepath.Ext(f.name) == ".amber" })
	return exampleOf(f, append(evidence,
		file{"reduced.spvasm", assembly},
		file{"report.md", report.Markdown(f, script, glsl, amber)},
		file{"repro.sh", report.Repro(f, script, h.Oracle.Validator.Path, h.Refract, target.LimitsOf(t, h.Limits).Time)})...)
}

// Finding returns the finding that example holds.
func (example Files) Finding() (*triage.Finding, error) {
	f := &triage.Finding{Reference: example[referenceFile], Reduced: example[reducedFile]}
	f.Symptom.Log = string(example[logFile])
	var errSteps error
	f.Steps, errSteps = record.Decode(example[stepsFile])
	err := cmp.Or(
		files.Named(findingFile, json.Unmarshal(example[findingFile], f)),
		files.Named(stepsFile, errSteps),
		files.Named(inputsFile, json.Unmarshal(example[inputsFile], &f.Inputs)))
	f.Hits = max(f.Hits, 1) // the first is counted only once its variant is done with
	return f, err
}

// ReadFinding loads the folder of one finding.
func ReadFinding(dir string) (*triage.Finding, error) {
	example := Files{}
	for _, name := range []string{findingFile, referenceFile, reducedFile, stepsFile, inputsFile, logFile} {
		var err error
		if example[name], err = files.Read(filepath.Join(dir, name)); err != nil && name != logFile { // only for show
			return nil, err
		}
	}
	f, err := example.Finding()
	if err != nil {
		return nil, fmt.Errorf("%s%c%w", filepath.Clean(dir), filepath.Separator, err)
	}
	return f, nil
}

// write puts example in dir, with f as its record. That goes last, as it is what
// makes the folder count.
func (example Files) write(dir string, f *triage.Finding) error {
	record, err := jsonFile(filepath.Join(dir, findingFile), f)
	if err = cmp.Or(err, os.MkdirAll(dir, 0o777)); err != nil {
		return files.Named(dir, err)
	}
	var list []files.File
	for name, data := range example {
		if !filepath.IsLocal(name) || name != filepath.Base(name) {
			return fmt.Errorf("%s: %q is not the name of a file", dir, name)
		}
		if name != findingFile {
			list = append(list, files.File{Path: filepath.Join(dir, name), Data: data, Executable: filepath.Ext(name) == ".sh"})
		}
	}
	return files.WriteAll(append(list, record)...)
}
