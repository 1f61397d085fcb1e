// Package metal runs a compute kernel in the Metal Shading Language without Metal: clang
// compiles it as C++ against a header that stands in for Metal's library.
package metal

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/profile"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/target/logs"
	"github.com/refract/refract/internal/target/program"
)

// Language is that of the artifacts which a [Runner] reads.
const Language target.Language = "metal"

// Profile is what the header covers.
var Profile = profile.Only(profile.Compute | profile.Int8 | profile.Int16 | profile.Int64 | profile.Matrices |
	profile.MixedSigns | profile.RelaxedPrecision | profile.Undef | profile.SpecConstants | profile.SpecOperations |
	profile.BitFields | profile.Carries | profile.Math | profile.Atomics | profile.UniformBuffers | profile.RowMajor |
	profile.WorkgroupMemory | profile.Fallthrough | profile.Names | profile.Lines)

// A Runner is the [target.Tool] that gives the buffers which a kernel leaves.
// The kernel must have each buffer at the index of its binding.
type Runner struct {
	proc.Tool
	setup target.Setup
}

// Open returns a runner that uses the newest clang installed.
func Open(ctx context.Context, setup target.Setup) (*Runner, error) {
	names := []string{"clang"}
	for version := 14; version <= 30; version++ {
		names = append(names, fmt.Sprint("clang-", version))
	}
	clang, found := proc.Newest(ctx, names...)
	if !found {
		return nil, errors.New("clang is not installed; on Debian it is in the package of that name")
	}
	return &Runner{clang, setup}, nil
}

// Close does nothing.
func (*Runner) Close() {}

// Command returns nil, as the header is Refract's.
func (*Runner) Command(target.Job) []string { return nil }

// flags make C++ agree with Metal: a number with a point is a float, char is signed, and nothing is optimised on
// the strength of an overflow or an alias.
var flags = []string{
	"-x", "c++", "-std=c++14", "-O0", "-w", "-Wno-c++11-narrowing", "-fdeclspec", "-fsigned-char", "-fwrapv",
	"-ffp-contract=off", "-Xclang", "-cl-single-precision-constant", "-nostdinc++", "-fno-exceptions",
	"-fno-threadsafe-statics", "-ferror-limit=1", "-Werror=unsequenced",
}

// patience is far longer than any kernel takes whose results the interpreter can work out.
const patience = 2 * time.Second

// Run compiles the kernel, and runs it if the job has inputs.
func (r *Runner) Run(ctx context.Context, job target.Job, in target.Artifact) (o target.Outcome, err error) {
	m, err := ir.Decode(job.Module)
	if err != nil {
		return o, err
	}
	d, err := newDispatch(m, job.Inputs)
	var text []byte
	if err == nil {
		text, err = d.source(string(in.Data))
	}
	if err != nil {
		return target.Outcome{Unsupported: fmt.Sprint("the stand-in for Metal lacks ", err)}, nil
	}
	args := slices.Concat([]string{r.Path}, flags, []string{"{in.cpp}", "-lm", "-o", "{out.exe}"})
	err = program.InFolder(args, text, func(compile proc.Command, dir string) error {
		compile.Limits = r.setup.Limits
		result, err := compile.Run(ctx)
		if o = readCompile(result); err != nil || !o.OK() || job.Inputs == nil {
			return err
		}
		run := proc.Command{Args: []string{filepath.Join(dir, "out.exe")}, Stdin: d.memory, Limits: r.setup.Limits}
		run.Limits.Time, run.Limits.Output = min(run.Limits.Time, patience), len(d.memory)+1
		if result, err = run.Run(ctx); result.OK() && len(result.Stdout) == len(d.memory) {
			o.Outputs = d.outputs(result.Stdout)
		} else {
			o.Unsupported = "the kernel does not run to its end on the stand-in for Metal"
		}
		return err
	})
	return o, err
}

// illFormed matches errors that no lack in the header can cause, as they are about the generated names alone.
var illFormed = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(use of undeclared identifier|redefinition of) '_\d+\w*'`)
})

// readCompile says that a kernel is unsupported if it fails to compile, unless it is plainly wrong.
func readCompile(r proc.Result) target.Outcome {
	if r.OK() {
		return target.Outcome{}
	}
	log := r.Log()
	message, _ := logs.Diagnostic(log, "")
	if message = placeOfError().ReplaceAllString(message, ""); !illFormed().MatchString(message) {
		return target.Outcome{Unsupported: "the stand-in for Metal does not compile it: " + message}
	}
	rule, _, _ := strings.Cut(message, ";") // clang goes on to guess at the name that was meant
	return target.Refused(message, logs.Rule(rule), log)
}

var placeOfError = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^.*error: `) })
