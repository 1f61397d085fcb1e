package target

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/source"
	"github.com/refract/refract/internal/spv"
)

// A cross is spirv-cross, whose GLSL goes through glslang to become SPIR-V again.
type cross struct {
	name     string
	tool     proc.Tool
	glslang  *frontEnd
	revision string
	setup
}

func openCross(ctx context.Context, name, path string, s setup) (Target, error) {
	tool, err := proc.ToolAt(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("%w; spirv-cross is in the package of that name", err)
	}
	glslang, err := openFrontEnd(s)
	if err != nil {
		return nil, err
	}
	r, err := proc.Command{Args: []string{tool.Path, "--revision"}}.Run(ctx)
	return &cross{name, tool, glslang, diagnostic(r.Log()), s}, err
}

func (c *cross) Name() string                { return c.name }
func (c *cross) Options(*rand.Rand) []string { return nil }
func (c *cross) Close()                      { c.glslang.library.close() }

func (c *cross) Version() string {
	return fmt.Sprintf("spirv-cross (%s), glslang %s", c.revision, c.glslang.Version)
}

// commands returns how to get GLSL from the module at in, and SPIR-V from that
// GLSL. The first is nil if the module is not one shader.
func (c *cross) commands(job Job, in string) (decompile []string, compile GLSLJob) {
	flat, err := spv.Decode(job.Module)
	if err != nil {
		return nil, compile
	}
	var stages []string
	for _, in := range flat.Insts {
		if in.Op == spv.OpEntryPoint {
			stages = append(stages, source.StageName(spv.ExecutionModel(in.Args[0])))
		}
	}
	if len(stages) != 1 || stages[0] == "" {
		return nil, compile
	}
	return []string{c.tool.Path, "--vulkan-semantics", "--no-es", "--version", "460", in}, GLSLJob{Stage: stages[0], Version: flat.Version}
}

// limitsOfGLSL matches what spirv-cross or glslang says of things that GLSL cannot express.
var limitsOfGLSL = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)cannot|requires|need at least|not allowed in|memory exhausted|too (many|large|deep|big)|recursion`)
})

func (c *cross) Run(ctx context.Context, job Job) (Outcome, error) {
	dir, err := os.MkdirTemp("", "refract-")
	if err != nil {
		return Outcome{}, scratchError(err)
	}
	defer os.RemoveAll(dir)
	in, out := filepath.Join(dir, "in.spv"), filepath.Join(dir, "out.spv")
	decompile, compile := c.commands(job, in)
	if decompile == nil {
		return Outcome{Status: Unsupported, Message: "GLSL holds one shader stage"}, nil
	}
	if err := os.WriteFile(in, job.Module, 0o600); err != nil {
		return Outcome{}, scratchError(err)
	}
	glsl, o, err := run(ctx, proc.Command{Args: decompile, Env: c.env, Limits: c.limits})
	if err != nil || o.Status != Done {
		if o.Status == Rejected && limitsOfGLSL().MatchString(o.Message) {
			o.Status = Unsupported
		}
		return o, err
	}
	compile.Text = glsl.Stdout
	o, err = c.glslang.compile(ctx, compile, out)
	o.Log += "\n" + string(abridged(glsl.Stdout, 4*mostLog))
	switch {
	case err != nil:
	case o.Status == Done:
		o.Secondhand = true
	// GLSL cannot express a constant index that is out of range, even in dead code.
	case o.Status == Rejected && !strings.Contains(o.Message, "memory exhausted") && !strings.Contains(o.Message, "index out of range"):
		o.Status = Malformed
	default: // glslang's own trouble is not the target's
		o.Status = Unsupported
	}
	return o, cmp.Or(err, checkRoom(dir, len(job.Module)))
}

func (c *cross) Script(job Job) string {
	decompile, compile := c.commands(job, "{in}")
	return scriptLine(decompile...) + ` >"$out.glsl" && ` + scriptLine(c.glslang.args(compile, "{out}")...) + ` <"$out.glsl"`
}

// GLSL returns a module as spirv-cross gives it, or "" if that cannot.
func GLSL(ctx context.Context, module []byte) string {
	args := []string{"spirv-cross", "--vulkan-semantics", "-"}
	if r, err := (proc.Command{Args: args, Stdin: module, Limits: proc.Limits{Time: time.Second}}).Run(ctx); err == nil && r.OK() {
		return string(r.Stdout)
	}
	return ""
}
