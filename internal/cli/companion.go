package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/refract/refract/internal/campaign"
	"github.com/refract/refract/internal/spv"
)

// This file is what refract-farm shares with refract. Its commands are in another
// package so that refract does not link a database driver.

// ErrFound makes [Execute] return 1.
var ErrFound = errFound

// Note tells the user something on standard error.
func Note(cmd *cobra.Command, text string) { note(cmd, "%s", text) }

// Interruptible returns a context that Ctrl-C ends.
func Interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	return interruptible(cmd)
}

// NoArguments is the Args of a command that takes only flags.
func NoArguments(cmd *cobra.Command, args []string) error { return takes()(cmd, args) }

// LowerCommand returns, hidden, the command that the target "lower" runs its own program with.
func LowerCommand() *cobra.Command {
	cmd := lowerCommand()
	cmd.Hidden = true
	return cmd
}

// PlanFlags adds the flags that decide a hunt's variants, and returns a function
// that makes the plan for the shaders that are named.
func PlanFlags(cmd *cobra.Command) func(paths []string) (campaign.Plan, error) {
	seed, env := seedFlag(cmd), spv.Env("")
	rulesFlag(cmd, &env)
	return func(paths []string) (campaign.Plan, error) {
		sources, err := huntSources(cmd.Context(), paths)
		if err != nil {
			return campaign.Plan{}, err
		}
		return campaign.Plan{Seed: seed(), Sources: sources, Generate: len(paths) == 0, Env: env}, nil
	}
}

// ToolFlags adds the flags that name a machine's targets, and returns functions
// that open them and close them.
func ToolFlags(cmd *cobra.Command) (open func(context.Context) (campaign.Tools, error), closeAll func()) {
	var f targetFlags
	f.addTools(cmd)
	return func(ctx context.Context) (campaign.Tools, error) {
		oracle, targets, err := f.open(ctx, true)
		return campaign.Tools{Targets: targets, Oracle: oracle, Limits: f.limits, Warn: func(text string) { Note(cmd, text) }}, err
	}, f.close
}
