package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/refract/refract/internal/compare"
	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/semantics"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/source"
)

type compareFlags struct {
	options       compare.Options
	environment   semantics.Environment
	entry, output string
	json          bool
}

// A compareReport is what compare prints.
type compareReport struct {
	compare.Result
	Saved string `json:"inputs,omitempty"` // the file that holds the inputs on which they differ
}

func compareCommand() *cobra.Command {
	f := compareFlags{options: compare.Options{For: compare.DefaultTime}}
	cmd := &cobra.Command{
		Use:   "compare A B",
		Short: "Prove that B does what A does, or find an input on which it does not",
		Long: "Compare proves that B does what A allows on every input where A is defined, or finds an input on which it does not.\n" +
			"The exit status is 0 for equal, 1 for differs, and 2 for undecided.",
		Args: takes("A", "B"),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.Var(timeoutValue{&f.options.For}, "for", "the most time to take")
	flags.Uint64Var(&f.options.Seed, "seed", 0, "what the search makes its inputs from")
	flags.StringVar(&f.entry, "entry", "", "the entry point, as `NAME` or STAGE:NAME (default: each in turn)")
	flags.BoolVar(&f.environment.NegativeRemainders, "negative-remainders", false, "define OpSRem and OpSMod for negative operands, as maintenance8 does")
	flags.StringVarP(&f.output, "output", "o", "refract-inputs.json", "the `FILE` to save inputs to, if the modules differ on them")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	return cmd
}

func (f *compareFlags) run(cmd *cobra.Command, paths []string) error {
	ctx, stop := interruptible(cmd)
	defer stop()
	var modules [2]*ir.Module
	for i, path := range paths {
		var err error
		if modules[i], err = source.Load(ctx, path); err != nil {
			return err
		}
	}
	pair := compare.Pair{A: modules[0], B: modules[1], Environment: f.environment}
	if f.entry != "" {
		var err error
		if pair.Entry, err = shaderio.LookUpEntry(pair.A, f.entry); err != nil {
			return files.Named(paths[0], err)
		}
	}
	result, err := pair.Compare(ctx, f.options)
	if err != nil {
		return err
	}
	return f.show(cmd, compareReport{Result: result}, paths)
}

func (f *compareFlags) show(cmd *cobra.Command, report compareReport, paths []string) error {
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
	if r.Saved != "" {
		fmt.Fprintf(w, "To see it, give either module to: refract run --inputs %s\n", files.Printable(proc.Quote(r.Saved)))
	}
}
