package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/refract/refract/internal/campaign"
	"github.com/refract/refract/internal/report"
	"github.com/refract/refract/internal/spv"
)

// This file is what refract-farm shares with refract. Its commands are in another
// package so that refract does not link a database driver.

// Verdict returns the error that gives the exit status of a campaign's results.
func Verdict(s report.Summary) error { return verdict(s) }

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
		sources, err := huntSources(cmd, paths)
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
		validator, targets, err := f.open(ctx, true)
		return campaign.Tools{Targets: targets, Validator: validator, Warn: warner(cmd)}, err
	}, f.close
}
