package cli

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/refract/refract/internal/casts"
	"github.com/refract/refract/internal/casts/clang"
)

// compilerFlags adds the flags that say how to compile source code.
func compilerFlags(cmd *cobra.Command, options *clang.Options) {
	cmd.Flags().StringVar(&options.Program, "clang", "", "the clang `PROGRAM` to compile with (default: the newest)")
	cmd.Flags().StringVarP(&options.Database, "compile-commands", "p", "", "the `PATH` of compile_commands.json or its folder (default: the nearest)")
}

// splitAtDash returns the arguments before "--" and those after it.
func splitAtDash(cmd *cobra.Command, args []string) (before, after []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

func checkCommand() *cobra.Command {
	var options clang.Options
	var format string
	var all bool
	cmd := &cobra.Command{
		Use:   "check FILE... [-- COMPILER FLAGS]",
		Short: "Find unsafe casts in CUDA, HIP, OpenCL, C, GLSL, LLVM IR or SPIR-V",
		Long: "Check proves that each conversion of a float to an integer is defined, or warns that it may fail.\n" +
			"It also warns where a negative number may be converted to a float as unsigned.\n" +
			"A comment \"" + casts.Waiver + "\" on a line, or above it, accepts its alarm.",
		RunE: func(cmd *cobra.Command, args []string) error {
			var paths []string
			if paths, options.Flags = splitAtDash(cmd, args); len(paths) == 0 {
				return fmt.Errorf("usage: %s", cmd.UseLine())
			}
			write := map[string]func(io.Writer, []casts.Finding) error{
				"text": func(w io.Writer, found []casts.Finding) error { return casts.WriteText(w, found, all) },
				"json": casts.WriteJSON, "sarif": casts.WriteSARIF,
			}[format]
			if write == nil {
				return fmt.Errorf("--format takes text, json or sarif, not %q", format)
			}
			found, unread := checkAll(cmd, paths, options)
			if len(unread) < len(paths) {
				if err := write(cmd.OutOrStdout(), found); err != nil {
					return err
				}
				summarise(cmd, found)
			}
			if len(unread) == 0 && slices.ContainsFunc(found, casts.Finding.Alarm) {
				return errFound
			}
			return errors.Join(unread...)
		},
	}
	compilerFlags(cmd, &options)
	cmd.Flags().StringVar(&format, "format", "text", "print as `text`, json or sarif")
	cmd.Flags().BoolVar(&all, "all", false, "in text, also list the casts that are safe or waived")
	return cmd
}

// checkAll returns the findings in the files that it could read, and what is wrong with the others.
func checkAll(cmd *cobra.Command, paths []string, options clang.Options) ([]casts.Finding, []error) {
	ctx, stop := interruptible(cmd)
	defer stop()
	found, errs := make([][]casts.Finding, len(paths)), make([]error, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		group.Go(func() error {
			if ctx.Err() == nil {
				errs[i] = namingIllFormed(path, func() (err error) {
					found[i], err = casts.Check(ctx, path, options)
					return err
				})
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, []error{err}
	}
	return casts.Merge(slices.Concat(found...)), slices.DeleteFunc(errs, func(err error) bool { return err == nil })
}

func summarise(cmd *cobra.Command, found []casts.Finding) {
	var safe, waived int
	for _, f := range found {
		if f.Verdict == casts.Safe {
			safe++
		} else if f.Waived {
			waived++
		}
	}
	note(cmd, "casts: %d, safe: %d, waived: %d, alarms: %d", len(found), safe, waived, len(found)-safe-waived)
}
