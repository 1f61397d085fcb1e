package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/refract/refract/internal/triage"
)

// A Copy is a campaign that is kept elsewhere, as it stood at one moment.
type Copy struct {
	Ledger
	Findings []*triage.Finding
	Examples map[string]Files // by the findings' ids
	Mistakes []Files          // the variants that Refract got wrong
	Queue    [][]byte         // the symptoms that wait, packed
}

// Write makes dir the folder that a hunt would have left. It replaces nothing but
// an earlier copy of the same campaign.
func (c Copy) Write(dir string) error {
	unlock, err := claim(dir)
	if err != nil {
		return err
	}
	defer unlock()
	switch earlier, err := read(dir); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case earlier.CopyOf != c.CopyOf:
		return fmt.Errorf("%s: it holds another campaign, or a hunt has gone on in it; choose another --out", dir)
	default:
		if err := c.removeOutdated(dir, earlier.findings); err != nil {
			return err
		}
	}
	c.Format = Format // first, so that a copy which is cut short is known for one
	if err := writeJSON(filepath.Join(dir, ledgerFile), c.Ledger); err != nil {
		return err
	}
	for _, f := range c.Findings {
		if err := c.Examples[f.ID].Write(findingDir(dir, f.ID), f); err != nil {
			return err
		}
	}
	for i, example := range c.Mistakes {
		if err := example.shelve(filepath.Join(dir, string(SelfErrors), ID(i+1))); err != nil {
			return err
		}
	}
	for i, packed := range c.Queue {
		if err := writeQueued(dir, queueName(i+1, false), packed); err != nil {
			return err
		}
	}
	return nil
}

// removeOutdated removes what an earlier copy has, and c no longer does.
func (c Copy) removeOutdated(dir string, earlier []*triage.Finding) error {
	for _, f := range earlier {
		if c.Examples[f.ID] == nil {
			if err := removeFinding(findingDir(dir, f.ID)); err != nil {
				return err
			}
		}
	}
	return os.RemoveAll(filepath.Join(dir, queueDir))
}
