// Package campaign is the hunt: the loop that makes variants and tries them on
// targets, and the folder that keeps what it finds.
package campaign

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/report"
	"github.com/refract/refract/internal/transform/record"
	"github.com/refract/refract/internal/triage"
)

// Format is the version of the folder's layout.
const Format = 1

// A ledger is campaign.json: where a campaign has got to.
type ledger struct {
	Format int    `json:"format"`
	Seed   uint64 `json:"seed"`
	// Next is the first variant that is not known to be done with.
	Next       uint64         `json:"next"`
	Variants   int            `json:"variants"`
	SelfErrors int            `json:"self_errors"`
	Seconds    float64        `json:"seconds"`
	Steps      map[string]int `json:"steps"`
}

// The files of a campaign, and of a finding.
const (
	ledgerFile    = "campaign.json"
	lockFile      = ".lock"
	findingFile   = "finding.json"
	referenceFile = "reference.spv"
	stepsFile     = "steps.transformations"
	reducedFile   = "reduced.spv"
	inputsFile    = "inputs.json"
	logFile       = "log.txt"
)

func readJSON(path string, value any) error {
	data, err := files.Read(path)
	if err != nil {
		return err
	}
	return files.Named(path, json.Unmarshal(data, value))
}

func writeJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return files.Write(path, append(data, '\n'))
}

// read loads a campaign's folder. Its error is fs.ErrNotExist only if there is no campaign.
func read(dir string) (l ledger, findings []*triage.Finding, err error) {
	if err := readJSON(filepath.Join(dir, ledgerFile), &l); err != nil {
		return l, nil, err
	}
	if l.Format != Format {
		return l, nil, fmt.Errorf("%s: it has format %d, and this Refract reads format %d", dir, l.Format, Format)
	}
	entries, _ := os.ReadDir(filepath.Join(dir, report.Dir(""))) // none until the first finding
	for _, entry := range entries {
		folder := filepath.Join(dir, report.Dir(entry.Name()))
		if !isFinding(folder) {
			continue // a hunt was killed while it wrote this, and will try that variant again
		}
		f, err := ReadFinding(folder)
		if err != nil {
			return l, nil, errors.New(err.Error())
		}
		f.ID, findings = entry.Name(), append(findings, f)
	}
	return l, findings, nil
}

func isFinding(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, findingFile))
	return err == nil
}

// Read returns the results in a campaign's folder, or in that of one finding.
func Read(dir string) (report.Summary, error) {
	if isFinding(dir) {
		f, err := ReadFinding(dir)
		return report.Summary{Findings: []*triage.Finding{f}}, err
	}
	l, findings, err := read(dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s: it is not the folder of a hunt, as it has no %s", dir, ledgerFile)
	}
	return l.summary(findings), err
}

func (l ledger) summary(findings []*triage.Finding) report.Summary {
	return report.Summary{Variants: l.Variants, SelfErrors: l.SelfErrors, Seconds: l.Seconds, Findings: findings, Steps: l.Steps}
}

// ReadFinding loads the folder of one finding.
func ReadFinding(dir string) (*triage.Finding, error) {
	f := &triage.Finding{}
	if err := readJSON(filepath.Join(dir, findingFile), f); err != nil {
		return nil, err
	}
	var errReference, errReduced, errSteps error
	f.Reference, errReference = files.Read(filepath.Join(dir, referenceFile))
	f.Reduced, errReduced = files.Read(filepath.Join(dir, reducedFile))
	f.Steps, errSteps = record.Load(filepath.Join(dir, stepsFile))
	errInputs := readJSON(filepath.Join(dir, inputsFile), &f.Inputs)
	log, _ := files.Read(filepath.Join(dir, logFile)) // only for show
	f.Symptom.Log = string(log)
	return f, cmp.Or(errReference, errReduced, errSteps, errInputs)
}

// A file is one to write.
type file struct {
	name string
	data []byte
}

// writeExample writes what it takes to see f again, and any further files. The
// record goes last, as it is what makes the folder count.
func writeExample(dir string, f *triage.Finding, more ...file) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return files.Named(dir, err)
	}
	const mostLog = 1 << 20
	inputs, err := json.Marshal(f.Inputs)
	for _, file := range append(more,
		file{referenceFile, f.Reference}, file{stepsFile, record.Encode(f.Steps)}, file{inputsFile, inputs},
		file{reducedFile, f.Reduced}, file{logFile, []byte(f.Symptom.Log[:min(len(f.Symptom.Log), mostLog)])},
	) {
		mode := fs.FileMode(0o666)
		if filepath.Ext(file.name) == ".sh" {
			mode = 0o777
		}
		if err == nil {
			err = files.WriteMode(filepath.Join(dir, file.name), file.data, mode)
		}
	}
	if err != nil {
		return err
	}
	return writeJSON(filepath.Join(dir, findingFile), f)
}

// claim makes dir a campaign's folder if it is not one yet, and locks it.
func claim(dir string) (unlock func() error, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, files.Named(dir, err)
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	if locked, err := lock.TryLock(); err != nil {
		return nil, files.Named(dir, err)
	} else if !locked {
		return nil, fmt.Errorf("%s: another hunt is using it; give this one its own --out", dir)
	}
	return lock.Unlock, nil
}
