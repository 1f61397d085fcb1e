package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/refract/refract/internal/compare"
	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/oracle"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/semantics"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/source"
	"github.com/refract/refract/internal/target"
)

type compareFlags struct {
	options         compare.Options
	environment     semantics.Environment
	entry, output   string
	json            bool
	targets         targetFlags
	compilerOptions []string
}

// A compareReport is what compare prints.
type compareReport struct {
	compare.Result
	Saved string `json:"inputs,omitempty"` // the file that holds the inputs on which they differ
	// With a target: the pass that is wrong, and the files that hold its input and its output.
	Pass   string `json:"pass,omitempty"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

func compareCommand() *cobra.Command {
	f := compareFlags{options: compare.Options{For: compare.DefaultTime}}
	cmd := &cobra.Command{
		Use:   "compare (A B | IN --target T)",
		Short: "Prove that B does what A does, or find an input on which it does not",
		Long: "Compare proves that B does what A allows on every input where A is defined,\n" +
			"or finds an input on which it does not.\n" +
			"With --target it does so for each pass of a compile, and names the first that is wrong.\n" +
			"The exit status is 0 for equal, 1 for differs, and 2 for undecided.",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(f.targets.names) > 0 {
				return takes("IN")(cmd, args)
			}
			return takes("A", "B")(cmd, args)
		},
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.Var(timeoutValue{&f.options.For}, "for", "the most time to take, or with --target the most for each pass")
	f.targets.add(cmd)
	flags.StringArrayVar(&f.compilerOptions, "option", nil,
		"an `OPTION` for the target (default: its usual ones, such as -O)")
	flags.Uint64Var(&f.options.Seed, "seed", 0, "what the search makes its inputs from")
	flags.StringVar(&f.entry, "entry", "", "the entry point, as `NAME` or STAGE:NAME (default: each in turn)")
	flags.BoolVar(&f.environment.NegativeRemainders, "negative-remainders", false,
		"define OpSRem and OpSMod for negative operands, as maintenance8 does")
	flags.StringVarP(&f.output, "output", "o", "refract-inputs.json",
		"the `FILE` to save inputs to, if the modules differ on them")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	return cmd
}

func (f *compareFlags) run(cmd *cobra.Command, paths []string) error {
	ctx, stop := interruptible(cmd)
	defer stop()
	if len(f.targets.names) > 1 || len(f.targets.names) == 0 && len(f.compilerOptions) > 0 {
		return errors.New("compare takes one --target, and --option only with it")
	}
	pair := compare.Pair{Environment: f.environment}
	var err error
	if pair.A, err = source.Load(ctx, paths[0]); err != nil {
		return err
	}
	if f.entry != "" {
		if pair.Entry, err = shaderio.LookUpEntry(pair.A, f.entry); err != nil {
			return files.Named(paths[0], err)
		}
	}
	if len(paths) == 1 {
		return f.audit(ctx, cmd, paths[0], pair)
	}
	if pair.B, err = source.Load(ctx, paths[1]); err != nil {
		return err
	}
	result, err := pair.Compare(ctx, f.options)
	if err != nil {
		return err
	}
	if result.Verdict == compare.Equal { // only a compile is checked by the validator
		result.Assumptions = append(result.Assumptions, "both modules are valid")
	}
	return f.show(cmd, compareReport{Result: result}, paths...)
}

// audit compiles pair.A with the target, and checks each pass.
func (f *compareFlags) audit(ctx context.Context, cmd *cobra.Command, path string, pair compare.Pair) error {
	defer f.targets.close()
	validator, targets, err := f.targets.open(ctx, false)
	if err != nil {
		return err
	}
	t := targets[0]
	t.Environment.NegativeRemainders = t.Environment.NegativeRemainders || f.environment.NegativeRemainders
	job := target.Job{Module: pair.A.Encode(), Options: f.compilerOptions, EnvFixed: f.targets.env != ""}
	if job.Options == nil {
		job.Options = t.Options.Usual()
	}
	if job.Env, err = validator.EnvOf(ctx, job.Module, pair.A.Version(), f.targets.env); err != nil {
		return fmt.Errorf("%s: it is not valid: %w", path, err)
	}
	f.options.Runs = 256 // so that a compile of many undecided passes ends soon
	a, err := oracle.For(ctx, t, validator).Audit(ctx, job, pair.Entry, f.options)
	if err != nil {
		return err
	}
	report := compareReport{Result: a.Result, Pass: a.Pass}
	if a.Pass != "" && !files.IsStream(f.output) {
		report.Before, report.After = files.Beside(f.output, ".before.spv"), files.Beside(f.output, ".after.spv")
		if err := errors.Join(save(report.Before, a.Before, path), save(report.After, a.After, path)); err != nil {
			return err
		}
	}
	return f.show(cmd, report, path)
}

func (f *compareFlags) show(cmd *cobra.Command, report compareReport, paths ...string) error {
	if report.Inputs != nil {
		text, err := json.Marshal(report.Inputs)
		if err != nil {
			return err
		}
		if err := save(f.output, append(text, '\n'), paths...); err != nil {
			return err
		}
		report.Saved = f.output
	}
	if !f.json {
		report.print(cmd.OutOrStdout())
	} else if err := json.NewEncoder(cmd.OutOrStdout()).Encode(report); err != nil {
		return err
	}
	return map[compare.Verdict]error{compare.Differs: errFound, compare.Undecided: errUndecided}[report.Verdict]
}

var errUndecided = errors.New("neither a proof nor a difference was found")

func (r compareReport) print(w io.Writer) {
	fmt.Fprintf(w, "%s: %s\n", r.Verdict, files.Printable(r.Reason))
	for _, assumption := range r.Assumptions {
		fmt.Fprintln(w, "  assuming that", assumption)
	}
	if r.Before != "" {
		fmt.Fprintf(w, "Its input is in %s, and its output in %s.\n", files.Printable(r.Before),
			files.Printable(r.After))
	}
	if r.Saved != "" {
		fmt.Fprintf(w, "To see it, give either module to: refract run --inputs %s\n",
			files.Printable(proc.Quote(r.Saved)))
	}
}
