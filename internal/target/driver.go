package target

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/target/vulkan"
	"github.com/refract/refract/internal/target/worker"
)

// A driver is a Vulkan driver, held by workers.
type driver struct {
	name, version string
	workers       *worker.Pool[*vulkan.Plan, vulkan.Answer]
	compileOnly   bool
}

// driverEnv keeps caches and layers from standing between a shader and the compiler.
var driverEnv = []string{
	"MESA_SHADER_CACHE_DISABLE=true", "__GL_SHADER_DISK_CACHE=0", "NODEVICE_SELECT=1", "VK_LOADER_LAYERS_DISABLE=~implicit~",
}

// openVulkan takes "[ICD.json][@DEVICE]".
func openVulkan(ctx context.Context, name, argument string, s setup) (Target, error) {
	manifest, device := argument, ""
	if at := strings.LastIndex(argument, "@"); at >= 0 && !strings.HasSuffix(argument, ".json") {
		manifest, device = argument[:at], argument[at+1:]
	}
	return (&driver{name: name}).open(ctx, manifest, device, s)
}

// radvFamilies are the chips whose names RADV is known to take. It aborts on others.
const radvFamilies = "pitcairn, hawaii, polaris10, vega10, navi10, navi21 or gfx1100"

func openRADV(ctx context.Context, name, family string, s setup) (Target, error) {
	manifests := Manifests()
	i := slices.IndexFunc(manifests, func(path string) bool { return strings.HasPrefix(filepath.Base(path), "radeon_icd") })
	if i < 0 {
		return nil, fmt.Errorf("target %q: RADV is not installed; on Debian it is in the package mesa-vulkan-drivers", name)
	}
	d := &driver{name: name, compileOnly: true}
	t, err := d.open(ctx, manifests[i], "", s, "RADV_FORCE_FAMILY="+cmp.Or(family, "navi21"), "RADV_DEBUG=nocache")
	if err != nil && family != "" {
		err = fmt.Errorf("%w; try a family such as %s", err, radvFamilies)
	}
	return t, err
}

func (d *driver) open(ctx context.Context, manifest, device string, s setup, env ...string) (_ Target, err error) {
	if manifest != "" {
		if manifest, err = checkManifest(manifest); err != nil {
			return nil, fmt.Errorf("target %q: %w", d.name, err)
		}
		env = append(env, "VK_DRIVER_FILES="+manifest, "VK_ICD_FILENAMES="+manifest)
	}
	d.workers = &worker.Pool[*vulkan.Plan, vulkan.Answer]{
		Args: []string{vulkan.Service, device}, Env: slices.Concat(driverEnv, env, s.env), Limits: s.limits,
	}
	if d.version, err = d.workers.Describe(ctx); err != nil {
		return nil, fmt.Errorf("target %q: %w", d.name, err)
	}
	return d, nil
}

// checkManifest returns the absolute path of a driver's manifest. The loader would
// pass over a bad one in silence.
func checkManifest(path string) (string, error) {
	text, err := files.Read(path)
	if err != nil {
		return "", err
	}
	var manifest struct {
		ICD struct {
			Library string `json:"library_path"`
		}
	}
	if json.Unmarshal(text, &manifest) != nil || manifest.ICD.Library == "" {
		return "", fmt.Errorf("%s is not a Vulkan driver's manifest: it has no ICD.library_path", path)
	}
	return filepath.Abs(path)
}

// Manifests returns the paths of the installed Vulkan drivers' manifests.
func Manifests() (paths []string) {
	roots := filepath.SplitList(cmp.Or(os.Getenv("XDG_DATA_DIRS"), "/usr/local/share:/usr/share"))
	if prefix := os.Getenv("CONDA_PREFIX"); prefix != "" {
		roots = append(roots, filepath.Join(prefix, "share"))
	}
	for _, root := range append(roots, "/etc") {
		found, _ := filepath.Glob(filepath.Join(root, "vulkan", "icd.d", "*.json"))
		paths = append(paths, found...)
	}
	swiftShader, _ := filepath.Glob("/usr/lib/chromium/vk_swiftshader_icd.json")
	return append(paths, swiftShader...)
}

// driverOf returns the driver that t is, or nil.
func driverOf(t Target) *driver {
	if c, ok := t.(*configured); ok {
		t = c.Target
	}
	d, _ := t.(*driver)
	return d
}

// IsDriver reports whether t is a Vulkan driver.
func IsDriver(t Target) bool { return driverOf(t) != nil }

// Executes reports whether t runs shaders, and so makes use of [Job.Inputs].
func Executes(t Target) bool { return IsDriver(t) && !driverOf(t).compileOnly }

func (d *driver) Name() string                { return d.name }
func (d *driver) Version() string             { return d.version }
func (d *driver) Options(*rand.Rand) []string { return nil }
func (d *driver) Script(Job) string           { return "" }
func (d *driver) Close()                      { d.workers.Close() }

func (d *driver) Run(ctx context.Context, job Job) (Outcome, error) {
	m, err := ir.Decode(job.Module)
	if err != nil {
		return Outcome{}, err
	}
	if !job.Env.IsVulkan() {
		return Outcome{Status: Unsupported, Message: "a module that is not valid for Vulkan"}, nil
	}
	plan, unsupported := vulkan.NewPlan(m, job.Inputs)
	if unsupported != nil {
		return Outcome{Status: Unsupported, Message: unsupported.Error()}, nil //nolint:nilerr // it is an outcome
	}
	if d.compileOnly {
		plan.Depth = vulkan.Create
	}
	answer, r, err := d.workers.Do(ctx, plan)
	if errors.Is(err, worker.ErrKilled) { // one job must not end a hunt
		return Outcome{Status: Unsupported, Message: err.Error()}, nil
	}
	if err != nil {
		return Outcome{}, fmt.Errorf("target %q: %w", d.name, err)
	}
	o := judge(r)
	switch {
	case o.Status == Crashed:
		return withStack(r, o)
	case o.Status == Rejected && strings.Contains(o.Message, "DEVICE_LOST"):
		o.Status = Crashed
	case o.Status == Done && answer.Unsupported != "":
		o.Status, o.Message = Unsupported, answer.Unsupported
	case o.Status == Done && plan.Depth == vulkan.Execute:
		o.Outputs = &answer.Outputs
	}
	return o, nil
}

// withStack names the frames in a crashed worker's log, and adds the first to the message.
func withStack(r proc.Result, o Outcome) (Outcome, error) {
	const namedFrames = 2
	log, frames := worker.CutStack(o.Log)
	if len(frames) > 0 && frames[0].InRefract() || strings.HasPrefix(log, "panic: ") {
		return Outcome{}, fmt.Errorf("a fault in Refract's own worker: %s", o.Log)
	}
	r.Stderr = []byte(log) // the stack is not the driver's last words
	o = judge(r)
	var top []string
	for i, frame := range frames {
		if frame.InRefract() {
			break
		}
		log += fmt.Sprintf("#%d %v\n", i, frame)
		if len(top) < namedFrames && !frame.InRuntime() {
			top = append(top, frame.String())
		}
	}
	if o.Log = log; top != nil {
		o.Message += " in " + strings.Join(top, ", ")
	}
	return o, nil
}
