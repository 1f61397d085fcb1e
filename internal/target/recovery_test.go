package target_test

import (
	"bytes"
	"context"
	"testing"
	"time"

	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/shaders"
	"github.com/refract/refract/internal/target"
)

// A device is lost when its function says so, given the number of the run and whether the module is the suspect.
type device struct {
	target.Tool
	runs   int
	isLost func(run int, suspect bool) bool
}

var suspect = shaders.Read("bit_mixer.spv")

func (d *device) Run(_ context.Context, _ target.Job, in target.Artifact) (o target.Outcome, _ error) {
	if d.runs++; d.isLost(d.runs, bytes.Equal(in.Data, suspect)) {
		o.Faults = []target.Fault{target.DeviceLost("")}
	}
	return o, nil
}

func TestLostDeviceIsBlamedOnAShaderOnlyAfterRecovery(t *testing.T) {
	for name, c := range map[string]struct {
		isLost         func(int, bool) bool
		blamed, failed bool
	}{
		"by the shader":      {isLost: func(_ int, suspect bool) bool { return suspect }, blamed: true},
		"by another program": {isLost: func(run int, _ bool) bool { return run == 2 || run == 3 }},
		"for good":           {isLost: func(run int, _ bool) bool { return run > 1 }, failed: true},
	} {
		p := &target.Pipeline{
			Stages:  []target.Stage{{Role: target.Compiler, Tool: &device{isLost: c.isLost}}},
			Options: target.Choices{}, Setup: target.Setup{Limits: proc.Limits{Time: 100 * time.Millisecond}},
		}
		if o, err := p.Run(t.Context(), target.Job{Module: suspect}); o.OK() == c.blamed || (err != nil) != c.failed {
			t.Errorf("lost %s: got %q, %v", name, o.Reason(), err)
		}
	}
}
