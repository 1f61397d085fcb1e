package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/spv"
)

// A command is any program that takes a module's path.
type command struct {
	name string
	args []string // with {in} and {out} still in them
	setup
}

func openCommand(name, line string, s setup) (Target, error) {
	args, err := splitWords(line)
	if err != nil {
		return nil, fmt.Errorf("target %q: %w", name, err)
	}
	if !strings.Contains(line, "{in}") {
		return nil, fmt.Errorf("target %q: the command has no {in}, for the module's path", name)
	}
	if args[0], err = exec.LookPath(args[0]); err != nil {
		return nil, fmt.Errorf("target %q: %w", name, err)
	}
	args[0], err = filepath.Abs(args[0])
	return &command{name, args, s}, err
}

// splitWords splits at spaces outside quotes. Nothing else is special, as no shell is involved.
func splitWords(line string) (words []string, err error) {
	var word strings.Builder
	var quote rune
	inWord := false
	for _, r := range line + " " {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote, inWord = r, true
		case quote != 0 || !unicode.IsSpace(r):
			word.WriteRune(r)
			inWord = true
		case inWord:
			words, inWord = append(words, word.String()), false
			word.Reset()
		}
	}
	if quote != 0 {
		return nil, errors.New("a quote is not closed")
	}
	return words, nil
}

func (c *command) Name() string                { return c.name }
func (c *command) Version() string             { return strings.Join(c.args, " ") }
func (c *command) Options(*rand.Rand) []string { return nil }
func (c *command) Close()                      {}

func (c *command) Run(ctx context.Context, job Job) (Outcome, error) {
	return runOnFiles(ctx, job.Module, c.args, c.setup)
}

func (c *command) Script(Job) string { return scriptLine(c.args...) }

// runOnFiles runs args with {in} holding input. It takes {out} as the output if that is SPIR-V.
func runOnFiles(ctx context.Context, input []byte, args []string, with setup) (o Outcome, err error) {
	err = withFiles(input, args, func(args []string, out string) (err error) {
		_, o, err = run(ctx, proc.Command{Args: args, Env: with.env, Limits: with.limits})
		// The folder's name would make each log, and so each signature, differ.
		dir := filepath.Dir(out) + string(filepath.Separator)
		o.Message, o.Log = strings.ReplaceAll(o.Message, dir, ""), strings.ReplaceAll(o.Log, dir, "")
		written, _ := files.Read(out)
		if o.Status == Done && spv.IsBinary(written) {
			o.Output = written
		}
		return cmp.Or(err, checkRoom(dir, len(input)+len(written)))
	})
	return o, err
}

// checkRoom returns an error unless dir can take more than a target has just had
// there. Without room, its failure or its short output would pass for a bug.
func checkRoom(dir string, size int) error {
	const margin = 32 << 10
	return scratchError(os.WriteFile(filepath.Join(dir, "room"), make([]byte, 2*size+margin), 0o600))
}

func scratchError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot use the temporary folder %w; TMPDIR can name another", files.Named(os.TempDir(), err))
}

// withFiles gives use the args with temporary paths for {in} and {out}.
func withFiles(input []byte, args []string, use func(args []string, out string) error) error {
	dir, err := os.MkdirTemp("", "refract-")
	if err != nil {
		return scratchError(err)
	}
	defer os.RemoveAll(dir)
	in, out := filepath.Join(dir, "in.spv"), filepath.Join(dir, "out.spv")
	if err := os.WriteFile(in, input, 0o600); err != nil {
		return scratchError(err)
	}
	paths, args := strings.NewReplacer("{in}", in, "{out}", out), slices.Clone(args)
	for i, arg := range args {
		args[i] = paths.Replace(arg)
	}
	return use(args, out)
}

// scriptLine returns args as a shell command, with variables for {in} and {out}.
func scriptLine(args ...string) string {
	return strings.NewReplacer("'{in}'", `"$in"`, "'{out}'", `"$out"`, "{in}", `'"$in"'`, "{out}", `'"$out"'`).Replace(proc.Quote(args...))
}

// Absolute returns a target's name with the paths in it made absolute, so that a
// finding can be tested again from any folder.
func Absolute(name string) string { return absoluteIn(".", name) }

func absoluteIn(dir, name string) string {
	kind, argument, _ := strings.Cut(name, "=")
	words := []string{argument}
	if kind == "cmd" {
		words, _ = splitWords(argument) // Open reports any error
	}
	changed := false
	for i, word := range words {
		// A program without a slash is looked up in PATH, not here.
		info, err := os.Stat(filepath.Join(dir, word))
		if err == nil && !info.IsDir() && !filepath.IsAbs(word) && (i > 0 || kind == "vulkan" || filepath.Base(word) != word) {
			words[i], _ = filepath.Abs(filepath.Join(dir, word))
			changed = true
		}
	}
	switch {
	case !changed:
		return name
	case kind != "cmd":
		return kind + "=" + words[0]
	}
	return commandName(words)
}

// WithProgram returns the name of a target that is another build of the named one.
func WithProgram(name, program string) (string, error) {
	switch kind, argument, _ := strings.Cut(name, "="); kind {
	case "spirv-opt", "spirv-cross", "vulkan":
		return kind + "=" + program, nil
	case "cmd":
		if words, _ := splitWords(argument); len(words) > 0 { // Open reports any error
			return commandName(append([]string{program}, words[1:]...)), nil
		}
	}
	return "", fmt.Errorf("target %q has no program to replace; give the other build with --target", name)
}

func commandName(words []string) string {
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, `'"`) || strings.ContainsFunc(word, unicode.IsSpace) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
		}
	}
	return "cmd=" + strings.Join(words, " ")
}

// Interesting returns a test that runs command with a module's path as its last
// argument, and takes exit status 0 for yes.
func Interesting(command []string, limits proc.Limits) func(context.Context, []byte) (bool, error) {
	return func(ctx context.Context, module []byte) (bool, error) {
		var r proc.Result
		err := withFiles(module, append(slices.Clone(command), "{in}"), func(args []string, _ string) (err error) {
			r, err = proc.Command{Args: args, Limits: limits}.Run(ctx)
			return err
		})
		return r.OK(), err
	}
}
