package campaign

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/report"
	"github.com/refract/refract/internal/source"
	"github.com/refract/refract/internal/triage"
)

// Format is the version of the folder's layout.
const Format = 1

// A Ledger is campaign.json: where a campaign has got to.
type Ledger struct {
	Format int    `json:"format"`
	Seed   uint64 `json:"seed"`
	// Next is the first variant that is not known to be done with.
	Next    uint64  `json:"next"`
	Seconds float64 `json:"seconds"`
	// CopyOf, if set, names the campaign elsewhere that the folder is a mere copy of.
	CopyOf string `json:"copy_of,omitempty"`
	Tally
}

const (
	ledgerFile = source.HuntMarker
	lockFile   = ".lock"
)

func findingDir(dir, id string) string { return filepath.Join(dir, report.Dir(id)) }

func selfErrorDir(dir string, number int) string {
	return filepath.Join(dir, "self-errors", ID(number))
}

func jsonFile(path string, value any) (files.File, error) {
	data, err := json.MarshalIndent(value, "", "  ")
	return files.File{Path: path, Data: append(data, '\n')}, err
}

func writeJSON(path string, value any) error {
	file, err := jsonFile(path, value)
	if err != nil {
		return err
	}
	return files.WriteAll(file)
}

// read loads a campaign's folder. Its error is fs.ErrNotExist only if there is no campaign.
func read(dir string) (l Ledger, findings []*triage.Finding, err error) {
	path := filepath.Join(dir, ledgerFile)
	data, err := files.Read(path)
	if err != nil {
		return l, nil, err
	}
	if err := json.Unmarshal(data, &l); err != nil {
		return l, nil, files.Named(path, err)
	}
	if l.Format != Format {
		return l, nil, fmt.Errorf("%s: it has format %d, and this Refract reads format %d", dir, l.Format, Format)
	}
	entries, _ := os.ReadDir(findingDir(dir, "")) // none until the first finding
	for _, entry := range entries {
		folder := findingDir(dir, entry.Name())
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

// removeFinding takes the record first, so that no half of a finding ever counts.
func removeFinding(dir string) error {
	return errors.Join(os.Remove(filepath.Join(dir, findingFile)), os.RemoveAll(dir))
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
	return l.Summary(findings), err
}

// Summary returns l's counts with the findings.
func (l Ledger) Summary(findings []*triage.Finding) report.Summary {
	return report.Summary{Variants: l.Variants, SelfErrors: l.SelfErrors, Seconds: l.Seconds, Findings: findings, Steps: l.Steps}
}

// claim makes dir a campaign's folder if it is not one yet, and locks it.
func claim(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, files.Named(dir, err)
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	if locked, err := lock.TryLock(); err != nil {
		return nil, files.Named(dir, err)
	} else if !locked {
		return nil, fmt.Errorf("%s: another hunt is using it; give this one its own --out", dir)
	}
	files.RemoveDrafts(dir)
	return func() { _ = lock.Unlock() }, nil // the lock ends with the process anyway
}
