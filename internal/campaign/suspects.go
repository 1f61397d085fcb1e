package campaign

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"

	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/triage"
)

// Where the interpreter cannot run a shader, a driver can still be compared with
// itself. A difference may be rounding, or the shader's own undefined behaviour, so
// it makes a suspect and never a finding.

// mostSuspects is how many a folder keeps.
const mostSuspects = 20

// compareWithReference keeps a variant that gives other outputs on a driver than its reference does.
func (h *hunt) compareWithReference(ctx context.Context, t target.Target, r *reference, steps []transform.Step, job target.Job) error {
	folder, local := h.store.(*folder)
	if !local || r.blindInputs == nil || !target.Executes(t) {
		return nil
	}
	job.Inputs = r.blindInputs
	outputs := func(module []byte) *shaderio.Outputs {
		run := job
		run.Module = module
		outcome, _ := t.Run(ctx, run) // a fault in running what may be undefined says nothing
		return outcome.Outputs
	}
	want, got := outputs(r.module), outputs(job.Module)
	if want == nil || got == nil || reflect.DeepEqual(want, got) ||
		!reflect.DeepEqual(want, outputs(r.module)) || !reflect.DeepEqual(got, outputs(job.Module)) || h.invalidity(ctx, job) != "" {
		return nil
	}
	example, err := exampleOf(&triage.Finding{
		Target: t.Name(), TargetVersion: t.Version(), Env: r.env, Origin: r.name,
		Symptom:   triage.Symptom{Detail: "the variant and its reference give different outputs"},
		Reference: r.module, Steps: steps, Reduced: job.Module, Inputs: job.Inputs,
	})
	if err != nil || !r.suspected.CompareAndSwap(false, true) { // one for each reference
		return err
	}
	where, err := folder.keepSuspect(example)
	if where != "" && err == nil {
		h.Warn(fmt.Sprintf("a variant of %s differs from it on %s, which is no proof of a bug; kept in %s", r.name, t.Name(), where))
	}
	return err
}

func (s *folder) keepSuspect(example Files) (where string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	dir := filepath.Join(s.config.Dir, "suspects")
	kept, _ := os.ReadDir(dir) // none until the first
	if len(kept) >= mostSuspects {
		return "", nil
	}
	where = filepath.Join(dir, ID(len(kept)+1))
	return where, writeExampleFiles(where, example)
}
