package campaign

import (
	"context"
	"maps"
	"slices"

	"github.com/refract/refract/internal/report"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/store"
	"github.com/refract/refract/internal/target/program"
	"github.com/refract/refract/internal/target/tools/spirvcross"
	"github.com/refract/refract/internal/triage"
)

// renderer returns what gives the files of a finding of l's target, with all that a maintainer reads.
func (h *Hunter) renderer(ctx context.Context, l *lane) store.Render {
	return func(f *triage.Finding) (store.Files, error) {
		refresh(ctx, l, f)
		flat, err := spv.Decode(f.Reduced)
		if err != nil {
			return nil, err
		}
		example, err := store.FilesOf(f)
		if err != nil {
			return nil, err
		}
		if example["reduced.spvasm"], err = spv.Disassemble(flat, spv.Style{}); err != nil {
			return nil, err
		}
		if output := f.Outcome.Module(); output != nil {
			example[report.OutputFile] = output
		}
		e := report.Evidence{Values: wrongValues(l.Oracle, f), Usual: l.Target.Options.Usual()}
		if f.Finished && len(e.Usual) > 0 && !slices.Equal(f.Options, e.Usual) {
			e.WithUsual = glance(ctx, l, f, e.Usual)
		}
		if source := f.Outcome.Source; source.Data != nil {
			example[program.InputName(source.Language)] = source.Data
		} else if f.Finished && f.Outcome.Written.Data == nil {
			e.GLSL = spirvcross.GLSL(ctx, f.Reduced)
		}
		job := f.Job()
		if !f.Symptom.Always { // which needs its check left on
			job.Baseline, err = l.Target.Baseline(ctx)
		}
		e.Script = program.ScriptOf(l.Target, job)
		maps.Copy(example, driverEvidence(ctx, l.Target, f))
		e.Standalone, e.HasPictures = addStandalone(example, l.Oracle, f), example[report.ActualFile] != nil
		example[report.MarkdownFile] = report.Markdown(f, e)
		programs := report.Programs{Refract: h.Refract, Validator: l.Validator.Path}
		example["repro.sh"] = report.Repro(f, e.Script, programs, l.Target.Limits.Time)
		return example, err
	}
}
