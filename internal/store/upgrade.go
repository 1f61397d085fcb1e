package store

import (
	"encoding/json"
	"strings"

	"github.com/refract/refract/internal/oracle"
	"github.com/refract/refract/internal/triage"
)

// upgradeRecord fills in what a finding.json of format 1 has in another form. Its cause keeps its
// signature and has no trigger, until a hunt reviews the finding on a build.
func upgradeRecord(text []byte, f *triage.Finding) error {
	var old struct {
		Cause struct{ Shape struct{ Sorts []string } }
	}
	if err := json.Unmarshal(text, &old); err != nil {
		return err
	}
	if sorts := old.Cause.Shape.Sorts; f.Cause.Kind.NeedsInputs() && len(sorts) > 0 {
		f.Cause.Rule = strings.Join(sorts, ", ")
	}
	f.Cause.Component = f.Cause.Pass
	f.Symptom.OfValidator = f.Symptom.Kind == oracle.InvalidOutput && !strings.HasPrefix(f.Symptom.Detail, "'")
	return nil
}
