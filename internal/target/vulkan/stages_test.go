package vulkan_test

import (
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/refract/refract/internal/generate"
	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/profile"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target/vulkan"
	"github.com/refract/refract/internal/target/vulkan/device"
	"github.com/refract/refract/internal/target/worker"
	"github.com/refract/refract/internal/testcase"
	"github.com/refract/refract/internal/tooltest"
)

func TestMain(m *testing.M) {
	worker.Main(map[string]worker.Service{vulkan.Service: worker.Serve(device.Open)})
	os.Exit(m.Run())
}

type pool = worker.Pool[*vulkan.Plan, vulkan.Answer]

func installed(t *testing.T, driver string) string {
	t.Helper()
	found, _ := filepath.Glob("/usr/share/vulkan/icd.d/" + driver + "_icd*.json")
	if found == nil {
		t.Fatalf("%s is not installed; on Debian it is in the package mesa-vulkan-drivers", driver)
	}
	return found[0]
}

func open(t *testing.T, manifest, device string, env ...string) *pool {
	t.Helper()
	env = append(env, "VK_DRIVER_FILES="+manifest, "MESA_SHADER_CACHE_DISABLE=true", "NODEVICE_SELECT=1")
	p := &pool{Args: []string{vulkan.Service, device}, Env: env}
	t.Cleanup(p.Close)
	return p
}

const validation = "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation"

// carryOut fails the test if the driver or the validation layer has anything to say.
func carryOut(t *testing.T, driver *pool, plan *vulkan.Plan) vulkan.Answer {
	t.Helper()
	answer, r, err := driver.Do(t.Context(), plan)
	if err != nil || !r.OK() || r.Log() != "" || answer.Unsupported != "" || answer.NotRun != "" {
		t.Fatalf("%v %s\n%s", err, answer.Unsupported, r.Log())
	}
	return answer
}

func compile(t *testing.T, name, text string) *ir.Module {
	t.Helper()
	return tooltest.GLSL(t, strings.TrimPrefix(filepath.Ext(name), "."), "#version 460\n"+text)
}

func planFor(t *testing.T, m *ir.Module, seed uint64) (*vulkan.Plan, *interp.Result) {
	t.Helper()
	inputs, want, err := (&testcase.Case{Module: m}).FindInputs(seed)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := vulkan.NewPlan(m, inputs)
	if err != nil {
		t.Fatal(err)
	}
	return plan, want
}

// stageShaders are run on a driver. Each is listed with the ports that must be captured.
var stageShaders = map[string]struct{ text, ports string }{
	"plain.vert": {`layout(location = 1) in mat2 m; layout(location = 5) in ivec3 n;
		layout(location = 0) out vec2 a; layout(location = 0, component = 2) out float b;
		layout(location = 1) out Block { flat uvec2 c[2]; } block; layout(binding = 3) uniform U { vec4 u; };
		void main() {
			gl_Position = vec4(m[1], n.xy & 255) + u; a = m[0]; b = gl_VertexIndex; gl_ClipDistance[0] = m[0].y;
			block.c = uvec2[](uvec2(n.zy), uvec2(gl_InstanceIndex));
		}`, "ClipDistance Position location 0 location 1 location 2"},
	"patch.tesc": {`layout(vertices = 4) out; layout(location = 0) in vec2 a[]; layout(location = 1) in int b[];
		layout(location = 0) out vec2 c[]; layout(location = 1) patch out int d;
		void main() {
			c[gl_InvocationID] = a[3 - gl_InvocationID] + gl_in[1].gl_Position.zw;
			if (gl_InvocationID == 2) { d = b[1] ^ gl_PatchVerticesIn; gl_TessLevelOuter[1] = a[0].x; }
		}`, "TessLevelOuter location 0 patch 1"},
	"quads.tese": {`layout(quads, fractional_odd_spacing) in; layout(location = 0) in vec2 a[];
		layout(location = 1) patch in vec2 b;
		void main() {
			gl_Position = vec4(a[2], b) * gl_TessCoord.x + gl_in[0].gl_Position * gl_TessLevelInner[0];
		}`, "Position"},
	"triangles.tese": {
		`layout(triangles) in; layout(location = 0) out vec3 at; void main() { at = gl_TessCoord; }`, "location 0",
	},
	"strips.geom": {`layout(lines, invocations = 2) in; layout(line_strip, max_vertices = 6) out;
		layout(location = 0) in vec2 a[]; layout(location = 0) out vec2 b;
		void main() {
			EndPrimitive();
			for (int i = 0; i < 4 + gl_InvocationID; i++) {
				b = a[i & 1] * i; gl_Position = gl_in[1].gl_Position; EmitVertex();
				if (i == 1) { EndPrimitive(); EndPrimitive(); }
			}
		}`, "Position emitted location 0"},
	"depth.frag": {`layout(location = 0) in float a;
		void main() {
			if (int(gl_FragCoord.x) % 2 == 0) discard;
			gl_FragDepth = gl_FragCoord.y / 64;
		}`, "FragDepth kept"},
}

func TestStagesAgree(t *testing.T) {
	driver := open(t, installed(t, "lvp"), "", validation)
	for name, shader := range stageShaders {
		t.Run(name, func(t *testing.T) {
			m := compile(t, name, shader.text)
			for seed := range uint64(2) {
				plan, want := planFor(t, m, seed)
				for _, s := range plan.Shaders {
					tooltest.Validate(t, tooltest.Decode(t, s.Code))
				}
				got := carryOut(t, driver, plan).Outputs
				if c := want.JudgeOutputs(&got); c != (interp.Comparison{}) {
					t.Errorf("%v %s", c.Mismatch, c.Undecided)
				}
				if ports := slices.Sorted(maps.Keys(got.Ports)); fmt.Sprint(ports) != "["+shader.ports+"]" {
					t.Errorf("captured %s", ports)
				}
			}
		})
	}
}

// A driver is given a wrong shader, to show that each stage's capture would tell.
func TestAWrongOutputIsSeenInEachStage(t *testing.T) {
	driver := open(t, installed(t, "lvp"), "")
	for name, change := range map[string][2]string{
		"plain.vert": {"n.zy", "n.zz + 1"}, "patch.tesc": {"b[1] ^", "~b[1] ^"},
		"triangles.tese": {"gl_TessCoord", "gl_TessCoord.yxz"},
		"strips.geom":    {"i == 1", "i == 2"}, "depth.frag": {"/ 64", "/ 65"},
	} {
		text := stageShaders[name].text
		inputs, want, err := (&testcase.Case{Module: compile(t, name, text)}).FindInputs(0)
		if err != nil {
			t.Fatal(err)
		}
		plan, err := vulkan.NewPlan(compile(t, name, strings.Replace(text, change[0], change[1], 1)), inputs)
		if err != nil {
			t.Fatal(err)
		}
		if got := carryOut(t, driver, plan).Outputs; want.CompareOutputs(&got) == nil {
			t.Errorf("%s: the change is not seen", name)
		}
	}
}

func TestMeshAndRayStagesAreCompiledAndNeverRun(t *testing.T) {
	const (
		mesh = "#extension GL_EXT_mesh_shader : require\nlayout(local_size_x = 2) in;\n" +
			"taskPayloadSharedEXT struct { vec2 v; } p;\n"
		rays  = "#extension GL_EXT_ray_tracing : require\n"
		scene = "layout(binding = 1) uniform accelerationStructureEXT scene;\n"
	)
	driver := open(t, installed(t, "radeon"), "", validation, "RADV_FORCE_FAMILY=navi21", "RADV_PERFTEST=rt")
	for name, text := range map[string]string{
		"a.task": mesh + "void main() { if (gl_LocalInvocationIndex == 0) p.v = vec2(1); EmitMeshTasksEXT(1, 1, 1); }",
		"a.mesh": mesh + `layout(points, max_vertices = 2, max_primitives = 2) out;
			void main() { uint i = gl_LocalInvocationIndex; SetMeshOutputsEXT(2, 2);
				gl_MeshVerticesEXT[i].gl_Position = p.v.xyxy; gl_MeshVerticesEXT[i].gl_PointSize = 1;
				gl_PrimitivePointIndicesEXT[i] = i; }`,
		"a.rgen": rays + scene + `layout(location = 0) rayPayloadEXT vec3 p;
			void main() { p = vec3(0); traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(0), 0, vec3(1), 9, 0); }`,
		"a.rchit": rays + `layout(location = 0) rayPayloadInEXT vec2 p; hitAttributeEXT vec2 at;
			void main() { p = at; }`,
		"a.rahit": rays + "layout(location = 0) rayPayloadInEXT float p; void main() { p = gl_HitTEXT; }",
		"a.rint":  rays + "void main() { reportIntersectionEXT(1, 0); }",
		"a.rmiss": rays + "layout(location = 0) rayPayloadInEXT float p; void main() { p = 1; }",
		"a.comp": "#extension GL_EXT_ray_query : require\n" + scene + `layout(binding = 0) buffer B { bool b; };
			void main() { rayQueryEXT q; rayQueryInitializeEXT(q, scene, 0, 255, vec3(0), 0, vec3(1), 9);
				b = rayQueryProceedEXT(q); }`,
	} {
		t.Run(name, func(t *testing.T) {
			plan, _ := planFor(t, compile(t, name, text), 0)
			if plan.Depth != vulkan.Create || plan.NotRun == "" {
				t.Fatalf("the depth is %d, and the reason %q", plan.Depth, plan.NotRun)
			}
			for _, s := range plan.Shaders {
				tooltest.Validate(t, tooltest.Decode(t, s.Code))
			}
			if !slices.Contains(plan.Needs, "meshShader") { // no driver of Debian's has that without a GPU
				carryOut(t, driver, plan)
			} else if len(plan.Shaders) != 2 {
				t.Errorf("the pipeline has %d shaders", len(plan.Shaders))
			}
		})
	}
}

func TestAnAddressThatWasNotGivenIsNeverFollowed(t *testing.T) {
	m := compile(t, "a.comp", `#extension GL_EXT_buffer_reference : require
		layout(buffer_reference) buffer Far { int n; }; layout(binding = 0) buffer B { Far far; bool follows; };
		void main() { if (follows) far.n = 1; }`)
	for follows, want := range map[byte]vulkan.Depth{0: vulkan.Execute, 1: vulkan.Rehearse} {
		buffers := map[shaderio.Slot]shaderio.Bytes{{}: {0: 64, 8: follows, 11: 0}}
		plan, err := vulkan.NewPlan(m, &shaderio.Inputs{Groups: [3]int{1, 1, 1}, Buffers: buffers})
		if err != nil || plan.Depth != want {
			t.Errorf("got %+v and %v, want depth %d", plan, err, want)
		}
	}
}

func TestTheDeviceIsBlamedOnlyForWhatItLacks(t *testing.T) {
	driver := open(t, installed(t, "lvp"), "")
	plan, _ := planFor(t, compile(t, "a.comp", "void main() {}"), 0)
	for need, want := range map[string]string{
		"SPV_ACME_teleport":        "Refract cannot yet ask a device for SPV_ACME_teleport",
		"shaderBFloat16DotProduct": "the device lacks shaderBFloat16DotProduct",
	} {
		plan.Needs = []string{need}
		if answer, _, err := driver.Do(t.Context(), plan); err != nil || answer.Unsupported != want {
			t.Errorf("got %q and %v, want %q", answer.Unsupported, err, want)
		}
	}
}

func TestTheProfileLeavesOutWhatTheDeviceLacks(t *testing.T) {
	answer, _, err := open(t, installed(t, "lvp"), "").Do(t.Context(), &vulkan.Plan{})
	if err != nil || !answer.Offers.Profile().Takes(profile.Geometry|profile.Int64) {
		t.Fatalf("got %v and %v", answer.Offers, err)
	}
	answer.Offers["geometryShader"], answer.Offers["Vulkan 1.3"] = false, false
	if p := answer.Offers.Profile(); p.Takes(profile.Geometry) || p.TakesVersion(spv.V1_6) {
		t.Errorf("got %+v", p)
	}
}

// A device without dual-source blending, such as SwiftShader, may write either colour to the attachment.
func TestASecondColourNeedsDualSourceBlending(t *testing.T) {
	m := compile(t, "a.frag", `layout(location = 0, index = 0) out vec4 a; layout(location = 0, index = 1) out vec4 b;
		void main() { a = vec4(0.5); b = vec4(0.25); }`)
	plan, err := vulkan.NewPlan(m, nil)
	if err != nil || !slices.Contains(plan.Needs, "dualSrcBlend") {
		t.Fatalf("got %+v and %v", plan, err)
	}
	if outcome, detail := compare(t, open(t, installed(t, "lvp"), ""), m); outcome != "agrees" {
		t.Errorf("%s: %s", outcome, detail)
	}
}

func TestSubgroupsOfThePromisedSize(t *testing.T) {
	driver := open(t, installed(t, "lvp"), "", validation, "LP_NATIVE_VECTOR_WIDTH=256")
	m := compile(t, "a.comp", `#extension GL_KHR_shader_subgroup_arithmetic : require
		layout(local_size_x = 16) in; layout(binding = 0) buffer B { uint n[16]; };
		void main() { n[gl_LocalInvocationIndex] = subgroupAdd(gl_LocalInvocationIndex); }`)
	inputs := &shaderio.Inputs{Groups: [3]int{1, 1, 1}, Buffers: map[shaderio.Slot]shaderio.Bytes{{}: make([]byte, 64)}}
	for size, want := range map[int]string{
		8: "", 128: "the inputs are for subgroups of 128, and the device's are of 8",
	} {
		inputs.SubgroupSize = size
		plan, err := vulkan.NewPlan(m, inputs)
		if err != nil {
			t.Fatal(err)
		}
		answer, r, err := driver.Do(t.Context(), plan)
		if err != nil || r.Log() != "" || answer.NotRun != want ||
			want == "" && answer.Outputs.Buffers[shaderio.Slot{}][0] != 28 {
			t.Errorf("got %+v, %v %s", answer, err, r.Log())
		}
	}
}

func TestOpening(t *testing.T) {
	lavapipe, err := os.ReadFile(installed(t, "lvp"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ old, text, device, want string }{
		{`"library_path"`, `"is_portability_driver": true, "library_path"`, "", "llvmpipe"},
		{"libvulkan_lvp", "libmissing", "", "libmissing.so: cannot open shared object file"},
		{"", "", "0", "llvmpipe"},
		{"", "", "256", "256 bits"}, // a model's number, and not an index
		{"", "", "2", `no device matches "2": 0 is llvmpipe`},
	} {
		manifest, text := filepath.Join(t.TempDir(), "icd.json"), strings.Replace(string(lavapipe), c.old, c.text, 1)
		if err := os.WriteFile(manifest, []byte(strings.Replace(text, `"1.0.0"`, `"1.0.1"`, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := open(t, manifest, c.device, "LP_NATIVE_VECTOR_WIDTH=256").Describe(t.Context())
		if err != nil {
			got = err.Error()
		}
		if isFailure := strings.Contains(c.want, ":"); !strings.Contains(got, c.want) || isFailure != (err != nil) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

var (
	corpus    = flag.String("corpus", "", "a folder of .spv files to compare a driver with the interpreter on")
	generated = flag.Uint64("generated", 2, "how many generated programs to compare them on as well")
	manifest  = flag.String("icd", "", "the manifest of that driver (default: Debian's lavapipe)")
	seed      = flag.Uint64("seed", 0, "the seed of the inputs, and of the first generated program")
)

// With -v this prints the counts of docs/drivers.md, and why each module is not compared.
func TestCorpusAgrees(t *testing.T) {
	if *manifest == "" {
		*manifest = installed(t, "lvp")
	}
	driver, counts := open(t, *manifest, ""), map[string]int{}
	check := func(name string, m *ir.Module) {
		outcome, detail := compare(t, driver, m)
		if counts[outcome]++; outcome == "differs" || outcome == "fails" {
			t.Errorf("%s: %s: %s", name, outcome, detail)
		} else if outcome != "agrees" {
			t.Logf("%s: %s: %s", name, outcome, detail)
		}
	}
	for i := range *generated {
		check(fmt.Sprint("generated program ", *seed+i), generate.Program(*seed+i))
	}
	err := filepath.WalkDir(cmp.Or(*corpus, t.TempDir()), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".spv" {
			return err
		}
		if c, err := testcase.Load(t.Context(), path); err == nil {
			check(path, c.Module)
		}
		return nil
	})
	if t.Log(counts); err != nil || counts["agrees"] == 0 {
		t.Errorf("nothing agrees: %v", err)
	}
}

func compare(t *testing.T, driver *pool, m *ir.Module) (outcome, detail string) {
	inputs, want, err := (&testcase.Case{Module: m}).FindInputs(*seed)
	if err != nil {
		return "not comparable", err.Error()
	}
	plan, err := vulkan.NewPlan(m, inputs)
	if err != nil {
		return "unsupported", err.Error()
	}
	answer, r, err := driver.Do(t.Context(), plan)
	switch {
	case err != nil:
		t.Fatal(err)
	case !r.OK() || answer.Lost:
		return "fails", fmt.Sprintf("ending %v %s %s", r.Ending, r.Signal, r.Log())
	case answer.Unsupported != "":
		return "unsupported", answer.Unsupported
	case plan.Depth != vulkan.Execute || answer.NotRun != "":
		return "only compiled", cmp.Or(plan.NotRun, answer.NotRun)
	}
	switch c := want.JudgeOutputs(&answer.Outputs); {
	case c.Mismatch != nil && want.Uncertain:
		return "differs, on an uncertain run", c.Mismatch.String()
	case c.Mismatch != nil:
		return "differs", c.Mismatch.String()
	case c.Undecided != "":
		return "not comparable", c.Undecided
	}
	return "agrees", ""
}
