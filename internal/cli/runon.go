package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/target/tools"
	"github.com/refract/refract/internal/target/tools/spirvval"
)

const onInterpreter = "interpreter"

// targetFault is the status of a run in which the target crashed, hung or refused a valid module.
const targetFault interp.Status = "fault"

// A pass hands a module to a target, which leaves either a module to interpret or a result.
type pass func(m *ir.Module, inputs *shaderio.Inputs) (*ir.Module, *interp.Result, error)

// runOn runs m where --on says.
func (f *runFlags) runOn(cmd *cobra.Command, path string, m *ir.Module, inputs *shaderio.Inputs) (runReport, error) {
	var report runReport
	err := f.withTarget(cmd, path, func(_ context.Context, pass pass) error {
		output, result, err := pass(m, inputs)
		if output != nil {
			report = f.interpret(output, inputs)
		} else if result != nil {
			report = runReport{Status: result.Status, Reason: result.Reason, Outputs: result.Outputs}
		}
		return err
	})
	return report, err
}

// withTarget opens what --on names, for as long as use takes.
func (f *runFlags) withTarget(cmd *cobra.Command, path string, use func(context.Context, pass) error) error {
	if f.on == onInterpreter {
		return use(cmd.Context(), func(m *ir.Module, _ *shaderio.Inputs) (*ir.Module, *interp.Result, error) {
			return m, nil, nil
		})
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	on, err := tools.Open(ctx, f.on, proc.Limits{})
	if err != nil {
		return err
	}
	defer on.Close()
	validator, err := spirvval.Open(ctx, "")
	if err != nil {
		return err
	}
	defer validator.Close()
	return use(ctx, func(m *ir.Module, inputs *shaderio.Inputs) (_ *ir.Module, _ *interp.Result, err error) {
		job := target.Job{Module: m.Encode(), Options: on.Options.Usual(), Inputs: inputs}
		if job.Env, err = validator.EnvOf(ctx, job.Module, m.Version(), ""); err != nil {
			return nil, nil, fmt.Errorf("%s: it is not valid: %w", path, err)
		}
		o, err := on.Run(ctx, job)
		if err != nil {
			return nil, nil, err
		}
		output, result := f.readOutcome(cmd, o)
		return output, result, nil
	})
}

func (f *runFlags) readOutcome(cmd *cobra.Command, o target.Outcome) (*ir.Module, *interp.Result) {
	switch {
	case o.Unsupported != "":
		return nil, &interp.Result{Status: interp.Unsupported, Reason: o.Unsupported}
	case !o.OK():
		note(cmd, "%s", cmp.Or(o.Log, "(no log)"))
		return nil, &interp.Result{Status: targetFault, Reason: o.Reason()}
	case o.Outputs != nil:
		return nil, &interp.Result{Status: interp.OK, Outputs: *o.Outputs}
	case o.NotRun != "":
		return nil, &interp.Result{Status: interp.Unsupported, Reason: f.on + " only compiled it, as " + o.NotRun}
	case o.Module() == nil:
		return nil, &interp.Result{Status: interp.Unsupported, Reason: f.on + " compiled it, but gives nothing to run"}
	}
	m, err := ir.Decode(o.Module())
	if err != nil {
		return nil, &interp.Result{Status: targetFault, Reason: "its output is broken: " + err.Error()}
	}
	return m, nil
}
