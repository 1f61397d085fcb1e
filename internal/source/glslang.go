package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/spv"
)

// stages are glslang's names, which are also the extensions of source files.
var stages = [...]struct {
	name  string
	model spv.ExecutionModel
}{
	{"vert", spv.ExecutionModelVertex}, {"frag", spv.ExecutionModelFragment}, {"comp", spv.ExecutionModelGLCompute},
	{"tesc", spv.ExecutionModelTessellationControl}, {"tese", spv.ExecutionModelTessellationEvaluation},
	{"geom", spv.ExecutionModelGeometry}, {"mesh", spv.ExecutionModelMeshEXT}, {"task", spv.ExecutionModelTaskEXT},
	{"rgen", spv.ExecutionModelRayGenerationKHR}, {"rint", spv.ExecutionModelIntersectionKHR},
	{"rahit", spv.ExecutionModelAnyHitKHR}, {"rchit", spv.ExecutionModelClosestHitKHR},
	{"rmiss", spv.ExecutionModelMissKHR}, {"rcall", spv.ExecutionModelCallableKHR},
}

// StageName returns glslang's name for a stage, or "".
func StageName(model spv.ExecutionModel) string {
	for _, stage := range &stages {
		if stage.model == model {
			return stage.name
		}
	}
	return ""
}

// language takes apart a name such as blur.comp, blur.comp.glsl or blur.frag.hlsl.
func language(path string) (stage string, hlsl, source bool) {
	name := strings.ToLower(path)
	if ext := filepath.Ext(name); ext == ".glsl" || ext == ".hlsl" {
		name, hlsl, source = strings.TrimSuffix(name, ext), ext == ".hlsl", true
	}
	for _, known := range &stages {
		if strings.HasSuffix(name, "."+known.name) {
			return known.name, hlsl, true
		}
	}
	return "", hlsl, source
}

var stagePragma = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*#\s*pragma\s+shader_stage\s*\(\s*(\w+)\s*\)`)
})

// declaredStage returns the stage that text names with shaderc's pragma, or "".
func declaredStage(text []byte) string {
	match := stagePragma().FindSubmatch(text)
	if match == nil {
		return ""
	}
	return map[string]string{
		"vertex": "vert", "fragment": "frag", "compute": "comp", "tesscontrol": "tesc", "tesseval": "tese", "geometry": "geom",
		"mesh": "mesh", "task": "task", "raygen": "rgen", "intersect": "rint", "anyhit": "rahit", "closest": "rchit", "miss": "rmiss", "callable": "rcall",
	}[string(match[1])]
}

// IsShader reports whether path names GLSL or HLSL source.
func IsShader(path string) bool {
	_, _, source := language(path)
	return source
}

// Glslang returns the newest installed glslang.
var Glslang = sync.OnceValues(func() (proc.Tool, error) {
	tool, found := proc.Newest(context.Background(), "glslang", "glslangValidator")
	if !found {
		return tool, errors.New("glslang is not installed; on Debian it is in the package glslang-tools")
	}
	return tool, nil
})

// Compile returns the binary for GLSL or HLSL text. Path gives the stage and the
// folder for includes. A zero version takes 1.3, or 1.5 for a shader that needs it.
func Compile(ctx context.Context, path string, text []byte, version spv.Version, flags ...string) ([]byte, error) {
	stage, hlsl, _ := language(path)
	if stage = cmp.Or(stage, declaredStage(text)); stage == "" {
		return nil, errors.New("its stage is not known; call it NAME.comp, NAME.frag.hlsl or the like, or add #pragma shader_stage(compute)")
	}
	glslang, err := Glslang()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "refract-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	out := filepath.Join(dir, "out.spv")
	args := append([]string{glslang.Path, "--stdin", "-S", stage, "-V", "--quiet", "-I" + filepath.Dir(path), "-o", out}, flags...)
	if hlsl {
		args = append(args, "-D", "-e", "main")
	}
	attempts := [][]string{
		{"--target-env", string(cmp.Or(version, spv.V1_3).Vulkan())},
		// Shaders written for OpenGL have loose uniforms, and no bindings or locations.
		{"--target-env", string(cmp.Or(version, spv.V1_3).Vulkan()), "-R", "--amb", "--aml"},
		// The last has every allowance, so that its error is the shader's own.
		{"--target-env", string(cmp.Or(version, spv.V1_5).Vulkan()), "-R", "--amb", "--aml"},
	}
	var log string
	for _, attempt := range attempts {
		if attempt[1] == "vulkan1.1spv1.4" {
			attempt[1] = "spirv1.4"
		}
		r, err := proc.Command{Args: slices.Concat(args, attempt), Stdin: text, Limits: proc.Limits{Time: time.Minute}}.Run(ctx)
		if err != nil {
			return nil, err
		}
		switch {
		case r.OK():
			return os.ReadFile(out)
		case r.Ending == proc.Signalled:
			return nil, fmt.Errorf("glslang crashes on it (%s)", r.Signal)
		case r.Ending != proc.Exited:
			return nil, errors.New("glslang runs out of time or memory on it, as it does if a file includes itself")
		}
		log = r.Log()
	}
	return nil, glslangError(log)
}

func glslangError(log string) error {
	if m := regexp.MustCompile(`ERROR: (?:0|stdin):(\d+): *(.*)`).FindStringSubmatch(log); m != nil {
		return &spv.Error{Place: "line " + m[1], Cause: strings.TrimSpace(m[2])}
	}
	return fmt.Errorf("glslang: %s", strings.Join(strings.Fields(log), " "))
}
