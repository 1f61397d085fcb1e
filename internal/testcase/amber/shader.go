package amber

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/source"
	"github.com/refract/refract/internal/spv"
)

// A language is what a shader is written in. Its value is AmberScript's word.
type language string

const (
	passthrough language = "PASSTHROUGH" // a vertex shader whose position is its first attribute
	glsl        language = "GLSL"
	hlsl        language = "HLSL"
	assembly    language = "SPIRV-ASM"
	hexadecimal language = "SPIRV-HEX"
	binaryFile  language = "SPIRV-BIN"
)

// A shader is one module of a script.
type shader struct {
	name     string
	line     int
	model    spv.ExecutionModel
	language language
	version  spv.Version // or zero
	text     string
	module   *ir.Module // once compiled; a passthrough shader has none
}

// anyModel is the model of a module with entry points of several stages.
const anyModel spv.ExecutionModel = 1 << 30

var stageModels = map[string]spv.ExecutionModel{
	"vertex": spv.ExecutionModelVertex, "fragment": spv.ExecutionModelFragment, "geometry": spv.ExecutionModelGeometry,
	"tessellation_control":    spv.ExecutionModelTessellationControl,
	"tessellation_evaluation": spv.ExecutionModelTessellationEvaluation,
	"compute":                 spv.ExecutionModelGLCompute, "multi": anyModel,
}

var rayStages = []string{"ray_generation", "any_hit", "closest_hit", "miss", "intersection", "callable"}

func (r *reader) shader() {
	if slices.Contains(rayStages, r.peek()) {
		r.fail("ray tracing pipelines are not supported")
	}
	model := choose(r.scanner, stageModels)
	name, s := declare(r.scanner, "shader", r.shaders)
	*s = shader{name: name, line: r.line, model: model, language: language(r.word("the shader's language"))}
	if !slices.Contains([]language{passthrough, glsl, hlsl, assembly, hexadecimal, binaryFile}, s.language) {
		r.fail("shaders in %.40q are not supported", s.language)
	}
	if r.accept("TARGET_ENV") {
		env := r.word("an environment")
		if s.version = spv.Env(env).Version(); s.version == 0 {
			r.unknown(env)
		}
	}
	switch {
	case s.language == passthrough && model != spv.ExecutionModelVertex:
		r.fail("only a vertex shader can be PASSTHROUGH")
	case s.language == passthrough:
	case r.accept("VIRTUAL_FILE"):
		s.text = *lookUp(r.scanner, "virtual file", r.virtualFiles)
	case !r.accept("FILE"):
		s.text = r.textUpToEnd()
	case s.language == binaryFile:
		s.text = string(r.readFile(files.Read))
	default:
		s.text = string(r.readFile(files.ReadText))
	}
}

// textUpToEnd takes the lines before END as they are.
func (s *scanner) textUpToEnd() string {
	text := s.verbatim(func(line string) bool {
		code, _, _ := strings.Cut(line, "#")
		return strings.TrimSpace(code) == "END"
	})
	s.block(func() {})
	return text
}

// compileAll compiles the shaders that some command runs.
func (r *reader) compileAll(ctx context.Context) error {
	for _, c := range r.commands {
		if c.run == nil {
			continue
		}
		for _, stage := range c.run.pipeline.stages {
			s := stage.shader
			if s.module != nil || s.language == passthrough {
				continue
			}
			flat, err := s.compile(ctx, r.path)
			if err == nil {
				s.module, err = ir.Load(flat)
			}
			if err != nil {
				return fmt.Errorf("line %d: in shader %.40q: %w", s.line, s.name, err)
			}
		}
	}
	return nil
}

func (s *shader) compile(ctx context.Context, scriptPath string) (*spv.Module, error) {
	code, path := []byte(s.text), scriptPath+"."+source.StageName(s.model)
	var err error
	switch s.language {
	case assembly:
		return spv.Assemble(s.text, cmp.Or(s.version, spv.V1_0))
	case hexadecimal:
		code, err = hex.DecodeString(strings.Join(strings.Fields(strings.ReplaceAll(s.text, "0x", "")), ""))
	case glsl:
		code, err = source.Compile(ctx, path, code, s.version)
	case hlsl:
		code, err = source.Compile(ctx, path+".hlsl", code, s.version)
	}
	if err != nil {
		return nil, err
	}
	return spv.Decode(code)
}
