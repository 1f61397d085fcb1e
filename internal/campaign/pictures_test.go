package campaign_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	ct "github.com/refract/refract/internal/campaign/campaigntest"
	"github.com/refract/refract/internal/report"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/tooltest"
)

// confused is a real driver, but for taking a sine to be a cosine.
type confused struct{ target.Tool }

func (c confused) Run(ctx context.Context, job target.Job, in target.Artifact) (target.Outcome, error) {
	const sin, cos = 13, 14
	flat, err := spv.Decode(in.Data)
	if err != nil {
		return target.Outcome{}, err
	}
	for i, inst := range flat.Insts {
		if inst.Op == spv.OpExtInst && inst.Args[1] == sin {
			flat.Insts[i].Args = []uint32{inst.Args[0], cos, inst.Args[2]}
		}
	}
	job.Module = flat.Encode()
	return c.Tool.Run(ctx, job, target.Artifact{Language: target.SPIRV, Data: job.Module})
}

func TestDriversWrongPictureIsShownWithItsValues(t *testing.T) {
	shader := filepath.Join(t.TempDir(), "waves.spv")
	m := tooltest.GLSL(t, "frag", `#version 450
		layout(location = 0) out vec4 color;
		void main() { color = sin(gl_FragCoord / 16); }`)
	if err := os.WriteFile(shader, m.Encode(), 0o600); err != nil {
		t.Fatal(err)
	}
	config := ct.Config(t, ct.Plan(shader, seed), 1, "vulkan")
	driver := &config.Targets[0].Stages[0]
	driver.Tool = confused{driver.Tool}
	hunt(t, config)

	dir := filepath.Join(config.Dir, report.Dir(finished(t, config).ID))
	markdown, err := os.ReadFile(filepath.Join(dir, report.MarkdownFile))
	for _, want := range []string{"when a shader has Sin", "\n! output location 0, pixel (", report.DifferenceFile} {
		if !strings.Contains(string(markdown), want) {
			t.Errorf("want %q, got %v\n%s", want, err, markdown)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, report.DifferenceFile)); err != nil {
		t.Error(err)
	}
}
