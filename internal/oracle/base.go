package oracle

import (
	"context"
	"slices"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/target"
)

// markOnBase runs a job on the base build, and marks the symptoms that are not shown to be new.
func (o Oracle) markOnBase(ctx context.Context, job target.Job, expected *interp.Result, symptoms []Symptom) error {
	if o.Base == nil || len(symptoms) == 0 || o.Base.CheckOptions(job.Options) != nil { // such as a pass that is new
		return nil //nolint:nilerr // then every symptom is new
	}
	v, err := Oracle{Target: o.Base, Validator: o.Validator, Hasty: o.Hasty}.Judge(ctx, job, expected)
	for i, s := range symptoms {
		symptoms[i].OnBase = slices.ContainsFunc(v.Symptoms, func(old Symptom) bool {
			// A base that fails in another way may only be hiding this one, unless it gets further.
			return old.Always == s.Always && (old.Kind.Family() == s.Kind.Family() || phase(old.Kind) <= phase(s.Kind))
		})
	}
	return err
}

// phase orders kinds by how far a job gets before they show.
func phase(kind Kind) int {
	switch kind.Family() {
	case InvalidOutput:
		return 1
	case WrongResult:
		return 2
	}
	return 0
}
