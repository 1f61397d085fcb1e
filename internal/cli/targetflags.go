package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/triage"
)

// targetFlags are the flags of every command that runs targets, and what they open.
type targetFlags struct {
	names     []string
	validator string
	env       spv.Env
	limits    proc.Limits
	opened    []interface{ Close() }
}

func (f *targetFlags) add(cmd *cobra.Command) {
	f.addTools(cmd)
	rulesFlag(cmd, &f.env)
}

func rulesFlag(cmd *cobra.Command, env *spv.Env) {
	cmd.Flags().Var(envFlag{env}, "target-env", "the rules of validity (default: the Vulkan version that a module implies)")
}

func (f *targetFlags) addTools(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.names, "target", nil, "the `TARGET` to test, such as spirv-opt[=PATH] or 'cmd=mycc {in} -o {out}'; see \"refract targets\"")
	cmd.Flags().StringVar(&f.validator, "spirv-val", "", "the `PROGRAM` that judges validity (default: the newest one installed)")
	f.limits.Time = f.limits.OrDefault().Time
	cmd.Flags().Var(timeoutValue{&f.limits.Time}, "timeout", "the CPU time after which a run counts as a hang")
}

// open returns the oracle and the named targets. If there are none, orInstalled asks for the installed compilers.
func (f *targetFlags) open(ctx context.Context, orInstalled bool) (oracle triage.Oracle, targets []target.Target, err error) {
	for _, name := range f.names {
		t, err := f.openTarget(ctx, name)
		if err != nil {
			return oracle, nil, err
		}
		targets = append(targets, t)
	}
	oracle.Validator, err = target.OpenValidator(ctx, f.validator)
	if err != nil && f.validator == "" && slices.Equal(f.names, []string{"lower"}) {
		oracle.Validator, err = target.OwnCheck(), nil
	}
	if err != nil {
		return oracle, nil, err
	}
	f.opened = append(f.opened, oracle.Validator)
	if len(targets) == 0 && orInstalled {
		targets = target.Installed(ctx, f.limits)
		for _, t := range targets {
			f.opened = append(f.opened, t)
		}
	}
	if len(targets) == 0 && orInstalled {
		err = errors.New("no target is installed; install spirv-tools or spirv-cross, or give --target")
	}
	return oracle, targets, err
}

func (f *targetFlags) openTarget(ctx context.Context, name string) (target.Target, error) {
	t, err := target.Open(ctx, target.Absolute(name), f.limits)
	if err == nil {
		f.opened = append(f.opened, t)
	}
	return t, err
}

func (f *targetFlags) close() {
	for _, opened := range f.opened {
		opened.Close()
	}
}
