package source

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refract/refract/internal/source/tokens"
	"github.com/refract/refract/internal/spv"
)

var stages = [...]struct {
	name    string // glslang's
	model   spv.ExecutionModel
	aliases string // in the names of files, shaderc's pragma and HLSL's shader attribute
}{
	{"vert", spv.ExecutionModelVertex, "vertex vs vsh vshader glslv"},
	{"frag", spv.ExecutionModelFragment, "fragment pixel fs fsh fshader glslf ps psh"},
	{"comp", spv.ExecutionModelGLCompute, "compute cs csh"},
	{"tesc", spv.ExecutionModelTessellationControl, "tesscontrol hull tcs hs"},
	{"tese", spv.ExecutionModelTessellationEvaluation, "tesseval domain tes ds"},
	{"geom", spv.ExecutionModelGeometry, "geometry gs gsh gshader"},
	{"mesh", spv.ExecutionModelMeshEXT, ""},
	{"task", spv.ExecutionModelTaskEXT, "amplification"},
	{"rgen", spv.ExecutionModelRayGenerationKHR, "raygen"},
	{"rint", spv.ExecutionModelIntersectionKHR, "intersect"},
	{"rahit", spv.ExecutionModelAnyHitKHR, "anyhit"},
	{"rchit", spv.ExecutionModelClosestHitKHR, "closest"},
	{"rmiss", spv.ExecutionModelMissKHR, "miss"},
	{"rcall", spv.ExecutionModelCallableKHR, "callable"},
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

// stageCalled returns glslang's name for the stage that word stands for, or "".
func stageCalled(word string) string {
	for _, stage := range &stages {
		if word == stage.name || slices.Contains(strings.Fields(stage.aliases), word) {
			return stage.name
		}
	}
	return ""
}

// sharedExtensions name a stage, but more often something else, such as C# or PostScript.
var sharedExtensions = []string{".cs", ".csh", ".ps", ".hs", ".ds", ".domain"}

// language takes apart a name such as blur.comp, blur.fs, blur.comp.glsl or blur_ps.hlsl.
func language(path string) (stage string, hlsl, source bool) {
	name := strings.ToLower(filepath.Base(path))
	ext := filepath.Ext(name)
	if ext == ".glsl" || ext == ".hlsl" || ext == ".fx" {
		name = strings.TrimSuffix(name, ext)
		return stageCalled(name[strings.LastIndexAny(name, "._-")+1:]), ext != ".glsl", true
	}
	stage = stageCalled(strings.TrimPrefix(ext, "."))
	return stage, ext == ".compute", stage != "" && !slices.Contains(sharedExtensions, ext)
}

// IsShader reports whether path names GLSL or HLSL source.
func IsShader(path string) bool {
	_, _, source := language(path)
	return source
}

// looksLikeHLSL reports whether a shader with no #version has words that only HLSL has.
// Projects often give both languages the same extensions.
func looksLikeHLSL(all []tokens.Token) bool {
	_, hasVersion := versionDirective(all)
	return !hasVersion && slices.ContainsFunc(all, func(t tokens.Token) bool {
		return t.Is("numthreads", "cbuffer") || t.Kind == tokens.Word && strings.HasPrefix(t.Text, "SV_")
	})
}

// directive returns the words of a directive, without the #.
func directive(t tokens.Token) []string {
	if t.Kind != tokens.Directive {
		return nil
	}
	return strings.FieldsFunc(t.Text, func(c rune) bool { return strings.ContainsRune("#() \t\r", c) })
}

// versionDirective returns the #version that GLSL starts with, after any comments.
func versionDirective(all []tokens.Token) (version tokens.Token, found bool) {
	for _, t := range all {
		if t.Kind != tokens.Comment {
			words := directive(t)
			return t, len(words) > 1 && words[0] == "version"
		}
	}
	return version, false
}

// IsShaderText is [IsShader] that also knows GLSL under any name.
func IsShaderText(path string, text []byte) bool {
	const longestPreamble = 1 << 14
	if IsShader(path) {
		return true
	}
	_, found := versionDirective(tokens.Split(string(text[:min(len(text), longestPreamble)])))
	return found
}

// declaredStage returns the stage that a shader names with shaderc's pragma, or "".
func declaredStage(all []tokens.Token) string {
	for _, t := range all {
		if words := directive(t); len(words) == 3 && words[0] == "pragma" && words[1] == "shader_stage" {
			return stageCalled(words[2])
		}
	}
	return ""
}

// foreign returns an error if the name of a file says that it is in a language that does not load.
func foreign(path string) error {
	ext := strings.ToLower(filepath.Ext(path))
	if name := map[string]string{
		".cu": "CUDA", ".cuh": "CUDA", ".hip": "HIP", ".cl": "OpenCL C", ".c": "C", ".cc": "C++", ".cpp": "C++",
		".cxx": "C++", ".ll": "LLVM IR", ".bc": "LLVM IR",
	}[ext]; name != "" {
		return fmt.Errorf("it is %s, which only check and guard read", name)
	}
	if name := map[string]string{
		".wgsl": "WGSL", ".metal": "Metal", ".msl": "Metal", ".metallib": "Metal", ".slang": "Slang", ".cg": "Cg",
		".dxil": "DXIL", ".dxbc": "DXBC", ".cso": "compiled Direct3D code", ".ptx": "PTX", ".cubin": "a CUDA binary",
		".shader": "ShaderLab", ".gdshader": "Godot's shading language", ".osl": "OSL",
	}[ext]; name != "" {
		return fmt.Errorf("it is %s, which Refract cannot read; give it SPIR-V, GLSL or HLSL", name)
	}
	return nil
}
