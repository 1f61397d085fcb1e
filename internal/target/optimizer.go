package target

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/spv"
)

// An optimizer is spirv-opt.
type optimizer struct {
	name   string
	tool   proc.Tool
	passes []string // those of safePasses that this build has
	setup
	library *library[LibraryJob]
}

// safePasses keep a module's meaning and its bindings, whatever runs before them.
var safePasses = []string{
	"--ccp", "--cfg-cleanup", "--code-sink", "--combine-access-chains", "--compact-ids", "--convert-local-access-chains",
	"--copy-propagate-arrays", "--eliminate-dead-branches", "--eliminate-dead-code-aggressive", "--eliminate-dead-const",
	"--eliminate-dead-functions", "--eliminate-dead-inserts", "--eliminate-dead-variables", "--eliminate-local-multi-store",
	"--eliminate-local-single-block", "--eliminate-local-single-store", "--fold-spec-const-op-composite", "--if-conversion",
	"--inline-entry-points-exhaustive", "--local-redundancy-elimination", "--loop-invariant-code-motion", "--loop-peeling",
	"--loop-unroll", "--loop-unswitch", "--merge-blocks", "--merge-return", "--private-to-local", "--reduce-load-size",
	"--redundancy-elimination", "--remove-duplicates", "--scalar-replacement", "--simplify-instructions", "--ssa-rewrite",
	"--strength-reduction", "--strip-debug", "--unify-const", "--vector-dce", "--wrap-opkill",
}

func openOptimizer(ctx context.Context, name, path string, s setup) (Target, error) {
	tool, err := proc.ToolAt(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("%w; spirv-opt is in the package spirv-tools", err)
	}
	help, err := proc.Command{Args: []string{tool.Path, "--help"}}.Run(ctx)
	passes := slices.DeleteFunc(slices.Clone(safePasses), func(pass string) bool { return !bytes.Contains(help.Stdout, []byte(pass)) })
	return &optimizer{name, tool, passes, s, newLibrary[LibraryJob](LibraryService, tool, "libSPIRV-Tools-opt.so", s)}, err
}

func (o *optimizer) Name() string    { return o.name }
func (o *optimizer) Version() string { return strings.TrimSpace("spirv-opt " + o.tool.Version) }
func (o *optimizer) Close()          { o.library.close() }

func (o *optimizer) Options(random *rand.Rand) []string {
	if random == nil {
		return []string{"-O"}
	}
	if n := random.IntN(10); n < 4 || len(o.passes) == 0 {
		return []string{[]string{"-O", "-O", "-O", "-Os"}[n%4]}
	}
	var passes []string
	if random.IntN(2) == 0 { // most passes only see values that are out of memory
		passes = []string{"--ssa-rewrite"}
	}
	for range 2 + random.IntN(14) {
		passes = append(passes, o.passes[random.IntN(len(o.passes))])
	}
	return passes
}

func (o *optimizer) args(job Job, more ...string) []string {
	return slices.Concat([]string{o.tool.Path, "--target-env=" + string(job.Env)}, job.Options, more)
}

func (o *optimizer) Run(ctx context.Context, job Job) (Outcome, error) {
	// Any fault but a hang is had again from the command, which is what a report shows.
	switch answer, r := o.library.try(ctx, LibraryJob{job.Module, job.Env, true, job.Options}); {
	case answer.OK:
		return Outcome{Output: answer.Output}, nil
	case r.Ending == proc.OutOfTime:
		return judge(r), nil
	}
	outcome, err := runOnFiles(ctx, job.Module, o.args(job, "{in}", "-o", "{out}"), o.setup)
	// merge-return says so when it needs another pass to have run first.
	if outcome.Status == Rejected && strings.Contains(outcome.Log, "dead branch elimination before merge return") {
		outcome.Status = Unsupported
	}
	return outcome, err
}

func (o *optimizer) Script(job Job) string { return scriptLine(o.args(job, "{in}", "-o", "{out}")...) }

// Trace reads the listing that spirv-opt prints before each pass and after the last.
func (o *optimizer) Trace(ctx context.Context, job Job) (stages []Stage, err error) {
	r, err := proc.Command{Args: o.args(job, "--print-all", "-", "-o", os.DevNull), Stdin: job.Module, Env: o.env, Limits: o.limits}.Run(ctx)
	input, _ := spv.Decode(job.Module) // it is valid
	for _, listing := range strings.Split(string(r.Stderr), "; IR ")[1:] {
		title, text, _ := strings.Cut(listing, "\n")
		if m, err := spv.Assemble(text, input.Version); err == nil && len(stages) > 0 {
			stages[len(stages)-1].Output = m.Encode()
		}
		if pass, ok := strings.CutPrefix(title, "before pass "); ok {
			stages = append(stages, Stage{Pass: strings.TrimSpace(pass)})
		}
	}
	return stages, err
}
