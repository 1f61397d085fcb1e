package campaign

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/png"
	"maps"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/oracle"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/store"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/testcase"
	"github.com/refract/refract/internal/triage"
)

const amberFile = "reduced.amber"

// driverEvidence returns what a driver's maintainers ask for: an Amber script, and
// for a wrong picture the expected, the actual and their difference. It leaves out
// what cannot be had.
func driverEvidence(ctx context.Context, t *target.Pipeline, f *triage.Finding) (evidence store.Files) {
	m, err := ir.Decode(f.Reduced)
	if err != nil || !t.IsDriver {
		return nil
	}
	job, isWrong := f.Job(), f.Symptom.Kind == oracle.WrongResult
	var expected *interp.Result
	if job.Inputs, expected = wholeRun(t, m, job.Inputs); isWrong && expected == nil {
		return nil
	}
	evidence = store.Files{}
	var actual *shaderio.Outputs
	if isWrong && f.Finished {
		if outcome, _ := t.Run(ctx, job); outcome.Outputs != nil {
			actual = outcome.Outputs
			maps.Copy(evidence, pictures(m, job.Inputs, &expected.Outputs, actual))
		}
	}
	if script, err := testcase.Amber(m, job.Inputs, actual); err == nil {
		evidence[amberFile] = script
	}
	return evidence
}

// wholeRun returns the inputs for the whole frame with their result, or nils if t
// is not to run m on those.
func wholeRun(t *target.Pipeline, m *ir.Module, inputs *shaderio.Inputs) (*shaderio.Inputs, *interp.Result) {
	if inputs == nil || t.Product != target.Buffers {
		return nil, nil
	}
	whole := *inputs
	whole.Quads = nil
	if result := interp.Run(m, &whole, interp.Options{Environment: t.Environment}); result.Status == interp.OK && !result.Uncertain {
		return &whole, result
	}
	return nil, nil
}

func pictures(m *ir.Module, inputs *shaderio.Inputs, expected, actual *shaderio.Outputs) store.Files {
	shape, _ := shaderio.ReflectNamed(m, inputs.Entry) // it has been run
	want, errWant := shape.Picture(inputs, expected)
	got, errGot := shape.Picture(inputs, actual)
	if errWant != nil || errGot != nil {
		return nil
	}
	difference := image.NewGray(want.Bounds())
	for y := range want.Bounds().Dy() {
		for x := range want.Bounds().Dx() {
			if want.At(x, y) != got.At(x, y) {
				difference.Set(x, y, color.White)
			}
		}
	}
	encode := func(picture image.Image) []byte {
		var data bytes.Buffer
		_ = png.Encode(&data, picture) // fails only for an empty picture
		return data.Bytes()
	}
	return store.Files{"expected.png": encode(want), "actual.png": encode(got), "difference.png": encode(difference)}
}
