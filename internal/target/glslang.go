package target

import (
	"context"
	"os"

	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/source"
	"github.com/refract/refract/internal/spv"
)

// GlslangService names the workers that hold libglslang.
const GlslangService = "glslang"

// A GLSLJob asks for the SPIR-V of a shader in Vulkan's GLSL.
type GLSLJob struct {
	Text    []byte
	Stage   string // as glslang names it
	Version spv.Version
}

// A frontEnd is glslang. Its command spends a tenth of a second on the built-in
// functions, which its library does only once.
type frontEnd struct {
	proc.Tool
	setup
	library *library[GLSLJob]
}

func openFrontEnd(s setup) (*frontEnd, error) {
	tool, err := source.Glslang()
	return &frontEnd{tool, s, newLibrary[GLSLJob](GlslangService, tool, "libglslang.so", s)}, err
}

// args returns the command that compiles standard input to out.
func (f *frontEnd) args(job GLSLJob, out string) []string {
	return []string{f.Path, "--stdin", "-S", job.Stage, "-V", "--quiet", "--target-env", "spirv" + job.Version.String(), "-o", out}
}

// compile may use the path out.
func (f *frontEnd) compile(ctx context.Context, job GLSLJob, out string) (Outcome, error) {
	switch answer, _ := f.library.try(ctx, job); {
	case answer.OK:
		return Outcome{Output: answer.Output}, nil
	case answer.Diagnostic != "":
		return judge(proc.Result{Code: 2, Stdout: []byte(answer.Diagnostic)}), nil
	}
	r, err := proc.Command{Args: f.args(job, out), Stdin: job.Text, Env: f.env, Limits: f.limits}.Run(ctx)
	o := judge(r)
	if err == nil && o.Status == Done {
		o.Output, err = os.ReadFile(out)
	}
	return o, err
}
