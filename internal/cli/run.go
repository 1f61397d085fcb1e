package cli

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image/png"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/source"
	"github.com/refract/refract/internal/testcase"
)

// runFlags say what a shader is run on, and how its results are shown.
type runFlags struct {
	on, entry    string
	seed         uint64
	groups       []int
	frame        []int
	buffers      []string
	inputs       string
	subgroupSize int
	maxSteps     int64
	json         bool
	png, amber   string
}

// A runReport is what run prints.
type runReport struct {
	Status interp.Status `json:"status"`
	Reason string        `json:"reason"`
	shaderio.Outputs
	Scalars      *interp.Tally `json:"scalars,omitempty"`
	Incomparable string        `json:"incomparable,omitempty"`
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run IN",
		Short: "Run a compute or fragment shader, and check it for undefined behaviour",
		Args:  takes("IN"),
		RunE:  func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.on, "on", onInterpreter, "the `TARGET` to run on: a driver, or a compiler whose output is interpreted")
	flags.StringVar(&f.entry, "entry", "", "the `NAME` of the entry point (default: the first compute or fragment one)")
	flags.Uint64Var(&f.seed, "seed", 0, "what the inputs are made from")
	flags.IntSliceVar(&f.groups, "groups", []int{1, 1, 1}, "how many workgroups to dispatch, as `X,Y,Z`")
	flags.IntSliceVar(&f.frame, "frame", []int{shaderio.DefaultFrame, shaderio.DefaultFrame}, "the size to draw, as an even `WIDTH,HEIGHT`")
	flags.StringArrayVar(&f.buffers, "buffer", nil, "give a buffer the bytes of a file, as `SET:BINDING=FILE`")
	flags.StringVar(&f.inputs, "inputs", "", "take all inputs from a JSON `FILE`, such as a finding's")
	flags.IntVar(&f.subgroupSize, "subgroup-size", 0, "the size of a subgroup (default: the implementation's choice)")
	flags.Int64Var(&f.maxSteps, "max-steps", 16*interp.DefaultMaxSteps, "the most instructions to interpret, over all invocations")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	flags.StringVar(&f.png, "png", "", "write the first colour output or storage image to `FILE`")
	flags.StringVar(&f.amber, "amber", "", "write an Amber script that expects the interpreter's results to `FILE`")
	for _, made := range []string{"seed", "groups", "frame"} {
		cmd.MarkFlagsMutuallyExclusive("inputs", made)
	}
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, path string) error {
	settings, err := f.settings(cmd)
	if err != nil {
		return err
	}
	c, err := testcase.Load(cmd.Context(), path)
	if err != nil {
		return err
	}
	m := c.Module
	if f.entry != "" {
		if err := shaderio.ChooseEntry(m, f.entry); err != nil {
			return files.Named(path, err)
		}
	}
	var inputs *shaderio.Inputs
	face, err := shaderio.Reflect(m)
	if err == nil {
		inputs, err = c.Inputs(face, f.seed, settings)
	}
	if err != nil {
		return f.show(cmd, path, runReport{Status: interp.Unsupported, Reason: err.Error()})
	}
	read, err := f.override(inputs)
	if err != nil {
		return err
	}
	failedGuard := armGuards(m, inputs)
	report, err := f.runOn(cmd, path, m, inputs)
	if err != nil {
		return err
	}
	if report.Status == interp.Undefined && f.on == onInterpreter && source.IsShader(path) {
		if located, _ := source.LoadWithLines(cmd.Context(), path); located != nil { // not from a pipe
			report = f.interpret(located, inputs)
		}
	}
	if failure := failedGuard(&report.Outputs); failure != "" {
		report.Status, report.Reason = interp.Undefined, failure
	}
	if f.png != "" && report.Status == interp.OK {
		if err := savePicture(f.png, face, inputs, &report.Outputs, append(read, path)); err != nil {
			return err
		}
	}
	if f.amber != "" {
		script, err := testcase.Amber(m, inputs, nil)
		if err != nil {
			return fmt.Errorf("--amber: cannot write %w", err)
		}
		if err := save(f.amber, script, append(read, path)...); err != nil {
			return err
		}
	}
	return f.show(cmd, path, report)
}

func (f *runFlags) settings(cmd *cobra.Command) (s shaderio.Settings, err error) {
	switch {
	case len(f.groups) > 3 || len(f.groups) == 0 || slices.Min(f.groups) < 1 || slices.Max(f.groups) > shaderio.MaxGroups:
		return s, fmt.Errorf("--groups takes up to three counts from 1 to %d, not %v", shaderio.MaxGroups, f.groups)
	case len(f.frame) != 2 || slices.Min(f.frame) < 2 || slices.Max(f.frame) > shaderio.MaxFrame || (f.frame[0]|f.frame[1])&1 != 0:
		return s, fmt.Errorf("--frame takes an even width and height from 2 to %d, not %v", shaderio.MaxFrame, f.frame)
	case f.maxSteps < 1:
		return s, fmt.Errorf("--max-steps takes a positive number, not %d", f.maxSteps)
	}
	// Unless they are given here, a script or a shader job may give them.
	if cmd.Flags().Changed("groups") {
		copy(s.Groups[:], f.groups)
	}
	if cmd.Flags().Changed("frame") {
		s.Frame = [2]int(f.frame)
	}
	return s, nil
}

// override replaces inputs by those that the flags give, and returns the files that it read.
func (f *runFlags) override(inputs *shaderio.Inputs) (read []string, err error) {
	if f.inputs != "" {
		text, err := files.ReadText(f.inputs)
		if err != nil {
			return nil, err
		}
		if *inputs, err = shaderio.ParseInputs(text); err != nil {
			return nil, files.Named(f.inputs, err)
		}
		read = append(read, f.inputs)
	}
	inputs.SubgroupSize = cmp.Or(f.subgroupSize, inputs.SubgroupSize)
	for _, given := range f.buffers {
		var slot shaderio.Slot
		name, path, _ := strings.Cut(given, "=")
		if slot.UnmarshalText([]byte(name)) != nil || path == "" {
			return nil, fmt.Errorf("--buffer takes SET:BINDING=FILE, not %q", given)
		}
		if _, ok := inputs.Buffers[slot]; !ok {
			return nil, fmt.Errorf("--buffer %s: the shader has no buffer at set %d, binding %d", given, slot.Set, slot.Binding)
		}
		if inputs.Buffers[slot], err = files.Read(path); err != nil {
			return nil, err
		}
		read = append(read, path)
	}
	return read, nil
}

func (f *runFlags) interpret(m *ir.Module, inputs *shaderio.Inputs) runReport {
	result := interp.Run(m, inputs, interp.Options{MaxSteps: f.maxSteps})
	report := runReport{Status: result.Status, Reason: result.Reason, Outputs: result.Outputs}
	if result.Status == interp.OK {
		report.Scalars, report.Incomparable = new(result.Tally()), result.Incomparable
	}
	return report
}

func savePicture(output string, face *shaderio.Interface, inputs *shaderio.Inputs, outputs *shaderio.Outputs, spare []string) error {
	picture, err := face.Picture(inputs, outputs)
	if err != nil {
		return fmt.Errorf("--png: %w", err)
	}
	var data bytes.Buffer
	if err := png.Encode(&data, picture); err != nil {
		return err
	}
	return save(output, data.Bytes(), spare...)
}

// show prints a report, and returns the error that gives its exit status.
func (f *runFlags) show(cmd *cobra.Command, path string, report runReport) error {
	if f.json {
		if report.Buffers == nil {
			report.Buffers = map[shaderio.Slot]shaderio.Bytes{}
		}
		if err := json.NewEncoder(cmd.OutOrStdout()).Encode(report); err != nil {
			return err
		}
	} else if report.Status != interp.Unsupported && report.Status != interp.Limit {
		report.print(cmd.OutOrStdout())
	}
	switch report.Status {
	case interp.OK:
		return nil
	case interp.Undefined, targetFault:
		return errFound
	}
	return fmt.Errorf("%s: %s: %s", path, report.Status, strings.ReplaceAll(report.Reason, "\n    ", " at "))
}

// print shows the start of each output, as 32-bit words.
func (r *runReport) print(w io.Writer) {
	switch t := r.Scalars; {
	case r.Status != interp.OK:
		fmt.Fprintf(w, "%s: %s\n", r.Status, files.Printable(r.Reason))
	case r.Incomparable != "":
		fmt.Fprintf(w, "ok, but not comparable: %s\n", files.Printable(r.Incomparable))
	case t != nil:
		fmt.Fprintf(w, "ok: of the scalars written, %d are exact, %d within a bound and %d not comparable\n", t.Exact, t.Bounded, t.Incomparable)
	default:
		fmt.Fprintln(w, r.Status)
	}
	for _, slot := range slices.SortedFunc(maps.Keys(r.Buffers), shaderio.Slot.Compare) {
		printWords(w, interp.Place{Kind: interp.Buffer, Slot: slot}, r.Buffers[slot])
	}
	for _, slot := range slices.SortedFunc(maps.Keys(r.Images), shaderio.Slot.Compare) {
		printWords(w, interp.Place{Kind: interp.Image, Slot: slot}, r.Images[slot])
	}
	for _, location := range slices.Sorted(maps.Keys(r.Colors)) {
		printWords(w, interp.Place{Kind: interp.Color, Location: location}, r.Colors[location])
	}
}

func printWords(w io.Writer, place interp.Place, data []byte) {
	const shown, perLine = 256, 32
	fmt.Fprintf(w, "%v, %d bytes:", place, len(data))
	for at := 0; at+4 <= min(len(data), shown); at += 4 {
		if at%perLine == 0 {
			fmt.Fprintf(w, "\n%6d:", at)
		}
		fmt.Fprintf(w, " %08x", binary.LittleEndian.Uint32(data[at:]))
	}
	if len(data) > shown {
		fmt.Fprint(w, "\n        (--json has the rest)")
	}
	fmt.Fprintln(w)
}
