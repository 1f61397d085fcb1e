package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/report"
	"github.com/refract/refract/internal/source"
	"github.com/refract/refract/internal/triage"
)

// Format is the version of the folder's layout.
const Format = 2

// A Ledger is campaign.json: where a campaign has got to.
type Ledger struct {
	Format int    `json:"format"`
	Seed   uint64 `json:"seed"`
	// Next is the first variant that is not known to be done with.
	Next    uint64  `json:"next"`
	Seconds float64 `json:"seconds"`
	// FixedKnown holds the keys of the known bugs that the latest hunt found fixed.
	FixedKnown []string `json:"fixed_known,omitempty"`
	// CopyOf, if set, names the campaign elsewhere that the folder is a mere copy of.
	CopyOf string `json:"copy_of,omitempty"`
	Tally
}

const (
	ledgerFile = source.HuntMarker
	lockFile   = ".lock"
)

func findingDir(dir, id string) string { return filepath.Join(dir, report.Dir(id)) }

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

type formatError int

func (format formatError) Error() string {
	return fmt.Sprintf("it has format %d, and this Refract reads up to format %d", int(format), Format)
}

// contents is what a campaign's folder holds, but for the queue.
type contents struct {
	Ledger
	findings []*triage.Finding
	// ledgerLost says why campaign.json could not be read, if so. The counts then start again.
	ledgerLost error
	damaged    []error // one for each finding that is left out
}

// read loads a campaign's folder. Its error is fs.ErrNotExist only if there is no campaign.
func read(dir string) (c contents, err error) {
	entries, _ := os.ReadDir(findingDir(dir, "")) // none until the first finding
	for _, entry := range entries {
		folder := findingDir(dir, entry.Name())
		if !isFinding(folder) {
			continue // a hunt was killed while it wrote this, and its symptom still waits
		}
		f, err := ReadFinding(folder)
		if errors.As(err, new(formatError)) {
			return c, err
		} else if err != nil {
			c.damaged = append(c.damaged, err)
			continue
		}
		f.ID, c.findings = entry.Name(), append(c.findings, f)
	}
	path := filepath.Join(dir, ledgerFile)
	text, err := files.Read(path)
	if err == nil {
		err = files.Named(path, files.JSONError(text, json.Unmarshal(text, &c.Ledger)))
	} else if !errors.Is(err, fs.ErrNotExist) || len(entries) == 0 && len(queueFiles(dir)) == 0 {
		return c, err
	}
	if c.Format > Format {
		return c, files.Named(dir, formatError(c.Format))
	}
	if c.ledgerLost = err; err != nil {
		c.Ledger = Ledger{}
		for _, f := range c.findings {
			c.Seconds = max(c.Seconds, f.FoundAt)
		}
	}
	return c, nil
}

// warnings says what could not be read.
func (c contents) warnings() (lines []string) {
	if c.ledgerLost != nil {
		lines = append(lines, fmt.Sprintf("%v; the findings are kept, and the counts start again", c.ledgerLost))
	}
	for _, err := range c.damaged {
		lines = append(lines, fmt.Sprintf("skipping %v", err))
	}
	return lines
}

func isFinding(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, findingFile))
	return err == nil
}

// removeFinding takes the record first, so that no half of a finding ever counts.
func removeFinding(dir string) error {
	return errors.Join(os.Remove(filepath.Join(dir, findingFile)), os.RemoveAll(dir))
}

// Read returns the results in a campaign's folder, or in that of one finding. It warns of what it skips.
func Read(dir string, warn func(string)) (report.Summary, error) {
	if isFinding(dir) {
		f, err := ReadFinding(dir)
		if err != nil {
			return report.Summary{}, err
		}
		f.Known = "" // whoever asks of one finding wants its answer, known or not
		return report.Summary{Findings: []*triage.Finding{f}}, nil
	}
	c, err := read(dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s: it is not the folder of a hunt, as it has no %s", dir, ledgerFile)
	}
	for _, line := range c.warnings() {
		warn(line)
	}
	var waiting backlog
	for _, name := range queueFiles(dir) {
		waiting.add(name, 1)
	}
	summary := c.Summary(c.findings)
	waiting.fill(&summary)
	summary.Damaged = len(c.damaged)
	return summary, err
}

// Summary returns l's counts with the findings.
func (l Ledger) Summary(findings []*triage.Finding) report.Summary {
	return report.Summary{
		Variants: l.Variants, SelfErrors: l.SelfErrors, Seconds: l.Seconds,
		Findings: findings, Steps: l.Steps, Targets: l.Targets, FixedKnown: l.FixedKnown,
	}
}

// claim makes dir a campaign's folder if it is not one yet, and locks it.
func claim(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, files.Named(dir, err)
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	// The lock of a hunt that has just been killed lives on in a child that it was starting.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if locked, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil && ctx.Err() == nil {
		return nil, files.Named(dir, err)
	} else if !locked {
		return nil, fmt.Errorf("%s: another hunt is using it; give this one its own --out", dir)
	}
	files.RemoveDrafts(dir)
	return func() { _ = lock.Unlock() }, nil // the lock ends with the process anyway
}
