package casts

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/source/tokens"
)

// fingerprint names each finding that is not safe by what stays the same when lines move, a file is
// laid out again or a project is checked out elsewhere. Findings that are alike in all that are numbered.
func fingerprint(findings []Finding) {
	seen := map[string]int{}
	for i := range findings {
		f := &findings[i]
		if f.Verdict == Safe {
			continue
		}
		words := []string{filepath.Base(f.File), f.Function, string(f.Rule), f.Integer(), fmt.Sprint(f.Waived)}
		for _, t := range tokens.Code(tokens.Split(f.Source)) {
			words = append(words, t.Text)
		}
		key := strings.Join(words, " ")
		seen[key]++
		f.Fingerprint = fmt.Sprintf("%.8x:%d", sha256.Sum256([]byte(key)), seen[key])
	}
}

// A Baseline holds the alarms of an earlier check: the level of each, by its fingerprint.
type Baseline map[string]Level

// ReadBaseline reads what [WriteJSON] or [WriteSARIF] wrote.
func ReadBaseline(path string) (Baseline, error) {
	text, err := files.ReadText(path)
	if err != nil {
		return nil, fmt.Errorf("%w; a baseline is the saved output of check --format json", err)
	}
	var saved struct {
		Casts []entry
		Runs  []struct {
			Results []struct {
				PartialFingerprints map[string]string
				Properties          entry
			}
		}
	}
	if err := json.Unmarshal(text, &saved); err != nil {
		return nil, files.Named(path, files.JSONError(text, err))
	} else if saved.Casts == nil && saved.Runs == nil {
		return nil, files.Named(path, errors.New("it is not the output of check --format json or sarif"))
	}
	baseline := Baseline{}
	for _, e := range saved.Casts {
		baseline[e.Fingerprint] = e.Level
	}
	for _, run := range saved.Runs {
		for _, result := range run.Results {
			baseline[result.PartialFingerprints[fingerprintName]] = result.Properties.Level
		}
	}
	return baseline, nil
}

// Accept marks the findings that the baseline has, unless they have risen to a higher level.
func (b Baseline) Accept(findings []Finding) {
	for i := range findings {
		f := &findings[i]
		f.InBaseline = f.Verdict != Safe && b[f.Fingerprint].AtLeast(f.Level())
	}
}
