package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refract/refract/internal/campaign"
	"github.com/refract/refract/internal/report"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/triage"
)

func recheckCommand() *cobra.Command {
	var (
		tools           targetFlags
		junit, compiler string
	)
	cmd := &cobra.Command{
		Use:   "recheck DIR",
		Short: "Say which findings a build still has",
		Long: "Recheck runs each finding of a campaign, or the one in a finding's folder, again.\n" +
			"With --target it uses that build, for the findings of that sort of target; otherwise each finding's own.\n" +
			"It exits 1 if any bug is still there, as \"git bisect run\" expects.",
		Args: takes("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			summary, err := campaign.Read(args[0])
			if err != nil {
				return err
			}
			if compiler != "" {
				for _, f := range summary.Findings {
					if f.Target, err = target.WithProgram(f.Target, compiler); err != nil {
						return err
					}
				}
			}
			defer tools.close()
			rechecks, err := recheck(cmd, &tools, summary.Findings)
			if err == nil && junit != "" {
				err = writeMade(junit, func() ([]byte, error) { return report.JUnit(rechecks) })
			}
			if err == nil && slices.ContainsFunc(rechecks, func(r report.Recheck) bool { return r.Symptom != nil }) {
				return errFound
			}
			if err == nil && slices.ContainsFunc(rechecks, func(r report.Recheck) bool { return r.Doubt != nil }) {
				err = errors.New("some findings could not be checked")
			}
			return err
		},
	}
	tools.add(cmd)
	cmd.Flags().StringVar(&compiler, "compiler", "", "run each finding's own command with this `PROGRAM`, or a driver's with this manifest")
	cmd.Flags().StringVar(&junit, "junit", "", "also write the results to `FILE`, as JUnit XML")
	cmd.MarkFlagsMutuallyExclusive("compiler", "target")
	return cmd
}

func recheck(cmd *cobra.Command, tools *targetFlags, findings []*triage.Finding) (rechecks []report.Recheck, err error) {
	ctx, stop := interruptible(cmd)
	defer stop()
	oracle, targets, err := tools.open(ctx, false)
	if err != nil {
		return nil, err
	}
	sortOf := func(name string) string { return strings.SplitN(name, "=", 2)[0] }
	suits := func(t target.Target, f *triage.Finding) bool {
		if len(tools.names) == 0 {
			return t.Name() == target.Absolute(f.Target)
		}
		ownSort := func(f *triage.Finding) bool { return sortOf(f.Target) == sortOf(t.Name()) }
		return ownSort(f) || !slices.ContainsFunc(findings, ownSort)
	}
	for _, f := range findings {
		if len(tools.names) == 0 && !slices.ContainsFunc(targets, func(t target.Target) bool { return suits(t, f) }) {
			t, err := tools.openTarget(ctx, f.Target)
			if err != nil {
				return nil, err
			}
			targets = append(targets, t)
		}
		for _, t := range targets {
			if !suits(t, f) {
				continue
			}
			job := f.Job()
			if sortOf(f.Target) != sortOf(t.Name()) {
				job.Options = t.Options(nil)
			}
			// Messages change between builds, so any failure on the reduced module counts.
			s, err := oracle.Shows(ctx, t, job, nil)
			if err != nil {
				return nil, err
			}
			r := report.Recheck{Finding: f, Target: t.Name(), Symptom: s}
			// A module that this validator refuses shows nothing, whether or not the bug is gone.
			var refusal error
			if s == nil {
				refusal = oracle.Validator.Validate(ctx, job.Module, job.Env)
			}
			if refusal != nil {
				r.Doubt = fmt.Errorf("spirv-val %s refuses the module, which %s took: %w", oracle.Validator.Version, f.ValidatorVersion, refusal)
			}
			rechecks = append(rechecks, r)
			fmt.Fprintln(cmd.OutOrStdout(), r)
		}
	}
	return rechecks, nil
}
