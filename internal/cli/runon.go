package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/target"
)

const onInterpreter = "interpreter"

// targetFault is the status of a run in which the target crashed, hung or refused a valid module.
const targetFault interp.Status = "fault"

// runOn runs m where --on says.
func (f *runFlags) runOn(cmd *cobra.Command, path string, m *ir.Module, inputs *shaderio.Inputs) (report runReport, err error) {
	if f.on == onInterpreter {
		return f.interpret(m, inputs), nil
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	on, err := target.Open(ctx, f.on, proc.Limits{})
	if err != nil {
		return report, err
	}
	defer on.Close()
	validator, err := target.OpenValidator(ctx, "")
	if err != nil {
		return report, err
	}
	defer validator.Close()
	job := target.Job{Module: m.Encode(), Options: on.Options(nil), Inputs: inputs}
	if job.Env, err = validator.EnvOf(ctx, job.Module, m.Version(), ""); err != nil {
		return report, fmt.Errorf("%s: it is not valid: %w", path, err)
	}
	switch o, err := on.Run(ctx, job); {
	case err != nil:
		return report, err
	case o.Status == target.Unsupported:
		return runReport{Status: interp.Unsupported, Reason: o.Message}, nil
	case o.Status != target.Done:
		note(cmd, "%s", cmp.Or(o.Log, "(no log)"))
		return runReport{Status: targetFault, Reason: o.Message}, nil
	case o.Outputs != nil:
		return runReport{Status: interp.OK, Outputs: *o.Outputs}, nil
	case o.Output == nil:
		return runReport{Status: interp.Unsupported, Reason: f.on + " compiled it, but gives nothing to run"}, nil
	default:
		if m, err = ir.Decode(o.Output); err != nil {
			return runReport{Status: targetFault, Reason: "its output is broken: " + err.Error()}, nil
		}
		return f.interpret(m, inputs), nil
	}
}
