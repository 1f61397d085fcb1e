package campaign

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/refract/refract/internal/triage"
)

// A Copy is a campaign that is kept elsewhere, as it stood at one moment.
type Copy struct {
	Ledger
	Findings []*triage.Finding
	Examples map[string]Files // by the findings' ids
	Mistakes []Files          // the variants that Refract got wrong
}

// Write makes dir the folder that a hunt would have left. It replaces nothing but
// an earlier copy of the same campaign.
func (c Copy) Write(dir string) error {
	unlock, err := claim(dir)
	if err != nil {
		return err
	}
	defer unlock()
	switch earlier, findings, err := read(dir); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case earlier.CopyOf != c.CopyOf:
		return fmt.Errorf("%s: it holds another campaign, or a hunt has gone on in it; choose another --out", dir)
	default:
		for _, merged := range slices.DeleteFunc(findings, func(f *triage.Finding) bool { return c.Examples[f.ID] != nil }) {
			if err := removeFinding(findingDir(dir, merged.ID)); err != nil {
				return err
			}
		}
	}
	for _, f := range c.Findings {
		if err := c.Examples[f.ID].write(findingDir(dir, f.ID), f); err != nil {
			return err
		}
	}
	for i, example := range c.Mistakes {
		if err := writeExampleFiles(selfErrorDir(dir, i+1), example); err != nil {
			return err
		}
	}
	c.Format = Format
	return writeJSON(filepath.Join(dir, ledgerFile), c.Ledger)
}
