package interp_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/tooltest"
)

var samplerTrials = flag.Uint64("samplers", 2, "on how many random samplers each lookup is compared with the driver")

// textured returns a fragment shader that writes the expression, in which p and q are interpolated.
func textured(t testing.TB, samplerType, expression string) *ir.Module {
	t.Helper()
	return tooltest.GLSL(t, "frag", `#version 450
		layout(binding = 0) uniform `+samplerType+` s;
		layout(location = 0) in vec4 p; layout(location = 1) in vec4 q; layout(location = 0) out vec4 o;
		void main() { o = vec4(`+expression+`); }`)
}

// anySampler draws a state that suits the image.
func anySampler(random *rand.Rand, image shaderio.Image, compares bool) (s shaderio.SamplerState) {
	texel := shaderio.TexelOf(image.Format)
	isInteger := texel.Number.IsInteger() && !texel.Normalized
	if !isInteger && !compares {
		s.Mag, s.Min = pickOne(random, shaderio.Filters), pickOne(random, shaderio.Filters)
		s.Mipmap = pickOne(random, shaderio.Filters)
	}
	for axis := range s.Wrap {
		s.Wrap[axis] = pickOne(random, shaderio.Wraps[:4])
	}
	for s.Border = pickOne(random, shaderio.Borders); s.Border.IsInteger() != isInteger; {
		s.Border = pickOne(random, shaderio.Borders)
	}
	if compares {
		s.Compare = pickOne(random, shaderio.Comparisons)
	}
	s.LodBias, s.MinLod = pickOne(random, []float32{0, 0, -1.25, 0.5}), pickOne(random, []float32{0, 0, 0, 0.75})
	s.MaxLod = pickOne(random, []float32{shaderio.AllLevels, shaderio.AllLevels, 1.25})
	return s
}

func pickOne[T any](random *rand.Rand, among []T) T { return among[random.IntN(len(among))] }

func TestLookupsAgreeWithTheDriver(t *testing.T) {
	driver := openDriver(t)
	for _, c := range []struct {
		samplerType, expression string
		format                  spv.ImageFormat
	}{
		{"sampler2D", "texture(s, p.xy / 4, q.x / 4)", 0},
		{"sampler2D", "textureLod(s, p.xy, q.x)", spv.ImageFormatRgba8},
		{"sampler2D", "textureLodOffset(s, p.xy, q.x, ivec2(-3, 2))", spv.ImageFormatRg16f},
		{"sampler2D", "textureProjGrad(s, vec3(p.xy, 2), q.xy / 8, q.zw / 8)", spv.ImageFormatRgb10A2},
		{"sampler2D", "textureGather(s, p.xy, 1)", spv.ImageFormatR11fG11fB10f},
		{"sampler2D", "textureGatherOffsets(s, p.xy, ivec2[](ivec2(0), ivec2(1, -2), ivec2(3, 0), ivec2(-1)))", 0},
		{"sampler2D", "textureQueryLod(s, p.xy), textureSize(s, 1).x, textureQueryLevels(s)", 0},
		{"isampler2D", "textureLod(s, p.xy, q.x) / 65536 + texelFetch(s, ivec2(1), 1) / 65536", 0},
		{"sampler1DArray", "textureLod(s, p.xy, q.x)", 0},
		{"sampler3D", "textureLod(s, p.xyz, q.x)", 0},
		{"samplerCube", "textureLod(s, p.xyz, q.x / 4)", 0},
		{"samplerCube", "texture(s, p.xyz, 1.0)", 0},
		{"samplerCube", "textureGather(s, p.xyz) + textureQueryLevels(s)", 0},
		{"sampler2DShadow", "textureLod(s, vec3(p.xy, q.y / 2), q.x)", 0},
		{"sampler2DArrayShadow", "textureGather(s, p.xyz, q.x / 2)", 0},
	} {
		t.Run(c.samplerType+" "+c.expression, func(t *testing.T) {
			m := textured(t, c.samplerType, c.expression)
			face, err := shaderio.Reflect(m)
			if err != nil {
				t.Fatal(err)
			}
			if c.format != 0 {
				face.Resources[0].Image.Format = c.format
			}
			for seed, compared := uint64(0), uint64(0); compared < *samplerTrials; seed++ {
				style := shaderio.Style{Floats: []float64{-1.3, -0.4, 0.3, 0.7, 1.1, 2.3}}
				inputs, err := face.MakeInputs(seed, shaderio.Settings{Frame: [2]int{8, 8}, Style: style})
				if err != nil {
					t.Fatal(err)
				}
				var slot shaderio.Slot
				random := rand.New(rand.NewPCG(seed, 1))
				inputs.Samplers[slot] = anySampler(random, inputs.Images[slot], face.Resources[0].Compares)
				if !interp.Run(m, inputs, interp.Options{}).Comparable() && seed < 10**samplerTrials {
					continue // such as at the corner of a cube
				}
				compared++
				if mismatch := disagreement(t, driver, m, inputs); mismatch != nil {
					t.Errorf("seed %d, %+v: %v", seed, inputs.Samplers[slot], mismatch)
				}
			}
		})
	}
}

func differ(a, b *ir.Module, inputs *shaderio.Inputs) bool {
	return interp.Run(a, inputs, interp.Options{}).Compare(interp.Run(b, inputs, interp.Options{})) != nil
}

// Bounds that are safe may still be too wide to show anything.
func TestWrongLookupsAreSeen(t *testing.T) {
	for _, c := range []struct{ samplerType, right, wrong string }{
		{"sampler2D", "textureLod(s, p.xy, 2.0)", "textureLod(s, p.xy, 0.0)"},
		{"sampler2D", "texture(s, gl_FragCoord.xy / 8, 2.0)", "texture(s, gl_FragCoord.xy / 8)"},
		{"sampler2D", "textureGrad(s, p.xy, vec2(1), vec2(0))", "textureGrad(s, p.xy, vec2(0), vec2(0))"},
		{"sampler2D", "textureOffset(s, p.xy, ivec2(1, 0))", "textureOffset(s, p.xy, ivec2(0, 1))"},
		{"sampler2D", "textureGather(s, p.xy)", "textureGather(s, p.xy).yxzw"},
		{"samplerCube", "textureGather(s, p.xyz, 1)", "textureGather(s, p.xyz, 2)"},
		{"sampler2DShadow", "texture(s, vec3(p.xy, 0.3))", "texture(s, vec3(p.xy, 0.7))"},
		{"sampler2DMS", "texelFetch(s, ivec2(1), textureSamples(s) - 1)", "texelFetch(s, ivec2(1), 0)"},
	} {
		t.Run(c.right, func(t *testing.T) {
			t.Parallel()
			right, wrong, seen := textured(t, c.samplerType, c.right), textured(t, c.samplerType, c.wrong), 0
			for seed := range uint64(12) {
				inputs := inputsFor(t, right, seed)
				if differ(right, wrong, inputs) {
					seen++
				}
			}
			if seen < 5 {
				t.Errorf("the difference shows on %d of 12 seeds", seen)
			}
		})
	}
}

func TestPackedFormats(t *testing.T) {
	driver := openDriver(t)
	for format, texel := range map[string]string{"rgb10_a2": "", "r11f_g11f_b10f": "", "rgb10_a2ui": "u"} {
		t.Run(format, func(t *testing.T) {
			shader := func(swizzle string) *ir.Module {
				return compute(t, fmt.Sprintf("layout(binding = 2, %s) uniform %simage2D image;", format, texel),
					"imageStore(image, ivec2(i, 1), imageLoad(image, ivec2(i, 0))."+swizzle+" / 2);")
			}
			m := shader("xyzw")
			inputs := inputsFor(t, m, 1)
			if mismatch := disagreement(t, driver, m, inputs); mismatch != nil {
				t.Error(mismatch)
			}
			if !differ(m, shader("yyzw"), inputs) {
				t.Error("a wrong first channel goes unseen")
			}
		})
	}
}
