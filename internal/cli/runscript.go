package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/testcase"
	"github.com/refract/refract/internal/testcase/amber"
)

// The statuses of a script whose runs all end well, but whose expectations do not all hold.
const (
	expectationFails    interp.Status = "fails"
	expectationUnjudged interp.Status = "not judged"
)

// A scriptReport is what run prints for a whole script. The outputs are those of its last shader.
type scriptReport struct {
	runReport
	*amber.Report
}

// changesTheRun reports whether a flag is given that is about one shader, and not a whole script.
func changesTheRun(cmd *cobra.Command) bool {
	given := cmd.Flags().NFlag()
	for _, name := range []string{"on", "json", "max-steps", "subgroup-size"} {
		if cmd.Flags().Changed(name) {
			given--
		}
	}
	return given > 0
}

// noteCase says what is left out when one shader is taken from a script.
func noteCase(cmd *cobra.Command, path string, c *testcase.Case) {
	if c.Label == "" {
		return
	}
	note(cmd, "%s: with these flags only the first shader is run (%s), and no EXPECT is checked", path,
		files.Printable(c.Label))
	for _, text := range c.Notes {
		note(cmd, "%s: %s", path, files.Printable(text))
	}
}

// runScript plays a script, and checks its expectations.
func (f *runFlags) runScript(cmd *cobra.Command, path string) error {
	script, err := amber.Read(cmd.Context(), path)
	if err != nil {
		return err
	}
	var report scriptReport
	err = f.withTarget(cmd, path, func(ctx context.Context, pass pass) (err error) {
		interpret := amber.Interpreter(ctx, f.maxSteps)
		report.Report, err = script.Play(func(m *ir.Module, inputs *shaderio.Inputs) (*interp.Result, error) {
			if f.subgroupSize != 0 {
				inputs.SubgroupSize = f.subgroupSize
			}
			output, result, err := pass(m, inputs)
			if output == nil {
				return result, err
			}
			return interpret(output, inputs)
		})
		return err
	})
	if err != nil {
		return err
	}
	report.conclude()
	if !f.json {
		report.print(cmd.OutOrStdout())
	} else if err := json.NewEncoder(cmd.OutOrStdout()).Encode(report); err != nil {
		return err
	}
	switch report.Status {
	case interp.OK:
		return nil
	case interp.Undefined, targetFault, expectationFails:
		return errFound
	}
	return fmt.Errorf("%s: %s: %s", path, report.Status, strings.ReplaceAll(report.Reason, "\n    ", " at "))
}

// conclude gives the report the status of the worst thing in it.
func (r *scriptReport) conclude() {
	r.Status, r.Buffers = interp.OK, map[shaderio.Slot]shaderio.Bytes{}
	if last := r.Last; last != nil && last.Status == interp.OK {
		r.Outputs = last.Outputs
		if tally := last.Tally(); tally != (interp.Tally{}) { // a driver's has none
			r.Scalars, r.Incomparable = &tally, last.Incomparable
			r.certainty, r.Reason = &certainty{last.Uncertain, last.Comparable()}, last.Uncertainty
		}
	}
	order := []interp.Status{
		interp.OK, expectationUnjudged, interp.Unsupported, interp.Limit, expectationFails, interp.Undefined,
		targetFault,
	}
	consider := func(line int, status interp.Status, reason string) {
		if slices.Index(order, status) > slices.Index(order, r.Status) {
			r.Status, r.Reason = status, fmt.Sprintf("line %d: %s", line, reason)
		}
	}
	for _, run := range r.Runs {
		consider(run.Line, run.Status, run.Reason)
	}
	for _, v := range r.Expectations {
		if v.Outcome != amber.Holds {
			consider(v.Line, interp.Status(v.Outcome.String()), v.Reason)
		}
	}
}

func (r *scriptReport) print(w io.Writer) {
	var count [amber.Fails + 1]int
	for _, v := range r.Expectations {
		count[v.Outcome]++
	}
	fmt.Fprintf(w, "%s: of the expectations, %d hold, %d fail and %d are not judged\n",
		r.Status, count[amber.Holds], count[amber.Fails], count[amber.NotJudged])
	for _, run := range r.Runs {
		if run.Status != interp.OK {
			fmt.Fprintf(w, "line %d: %s: %s\n", run.Line, run.Status, files.Printable(run.Reason))
		}
	}
	for _, v := range r.Expectations {
		if v.Outcome != amber.Holds {
			fmt.Fprintf(w, "line %d: %s: %s\n", v.Line, v.Outcome, files.Printable(v.Reason))
		}
	}
	for _, text := range r.Notes {
		fmt.Fprintf(w, "note: %s\n", files.Printable(text))
	}
	for _, place := range interp.Places(&r.Outputs) {
		if place.Kind == interp.Buffer || place.Kind == interp.Image { // the colours are not yet those of an attachment
			printWords(w, place, place.In(&r.Outputs))
		}
	}
}
