// Package libwgpu calls wgpu-native, inside a worker.
package libwgpu

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"unsafe"

	"github.com/refract/refract/internal/target/native"
	"github.com/refract/refract/internal/target/tools/webgpu"
	"github.com/refract/refract/internal/target/worker"
)

type device struct {
	*native.Library
	handle, vertexShader uintptr
	failure              string // the first error since it was last taken
}

// Open loads the library whose path is the one argument, and makes a device on Vulkan.
func Open(args []string) (worker.Handler[webgpu.Request, webgpu.Answer], error) {
	lib, err := native.OpenArgument(args)
	if err != nil {
		return nil, err
	}
	const oldestMajor = 25 // the types here are those of its header
	if lib.Address("wgpuGetVersion") == 0 {
		return nil, errors.New("it is not wgpu-native")
	} else if major := uint32(lib.Call("wgpuGetVersion")) >> 24; major != 0 && major < oldestMajor {
		return nil, fmt.Errorf("its interface is older than that of wgpu-native %d", oldestMajor)
	}
	d := &device{Library: lib}
	return d, webgpu.WithoutSaving(d.open)
}

func (d *device) open() error {
	extras := &instanceExtras{chain: chain{kind: instanceExtrasType}, backends: vulkanBackend}
	instance := d.Call("wgpuCreateInstance", &instanceDescriptor{next: extras})
	adapters := make([]uintptr, d.Call("wgpuInstanceEnumerateAdapters", instance, 0, 0))
	if len(adapters) == 0 {
		return errors.New("it finds no Vulkan device")
	}
	d.Call("wgpuInstanceEnumerateAdapters", instance, 0, adapters)
	onError := native.Callback(func(_, _ uintptr, message *byte, length int, _, _ uintptr) {
		d.failure = cmp.Or(d.failure, string(unsafe.Slice(message, length)))
	})
	descriptor := &deviceDescriptor{onError: onError}
	// The library calls back before it returns.
	onDevice := native.Callback(func(_, handle, _, _, _, _ uintptr) { d.handle = handle })
	var requestDevice func(uintptr, *deviceDescriptor, callbackInfo) uint64
	d.Bind(&requestDevice, "wgpuAdapterRequestDevice")
	if requestDevice(adapters[0], descriptor, callbackInfo{Mode: allowSpontaneous, Callback: onDevice}); d.handle == 0 {
		return errors.New("it cannot make a device")
	}
	d.vertexShader = d.shader(webgpu.Request{WGSL: webgpu.VertexShader})
	return nil
}

func (d *device) Describe() string {
	if v := uint32(d.Call("wgpuGetVersion")); v != 0 {
		return fmt.Sprintf("naga in wgpu-native %d.%d.%d.%d", v>>24, byte(v>>16), byte(v>>8), byte(v))
	}
	return "naga in wgpu-native"
}

func (d *device) Handle(r webgpu.Request) (webgpu.Answer, error) {
	if err := os.Chdir(r.Folder); err != nil {
		return webgpu.Answer{}, err
	}
	d.failure = ""
	shader := d.shader(r)
	defer d.Call("wgpuShaderModuleRelease", shader)
	if d.failure != "" {
		return webgpu.Answer{Error: d.failure}, nil
	}
	layout := d.layout(r)
	defer d.Call("wgpuPipelineLayoutRelease", layout)
	main := stage{module: shader, entry: view(r.Entry)}
	if r.Fragment {
		d.Call("wgpuRenderPipelineRelease", d.renderPipeline(r, layout, main))
	} else {
		descriptor := &computePipelineDescriptor{layout: layout, compute: main}
		d.Call("wgpuComputePipelineRelease", d.Call("wgpuDeviceCreateComputePipeline", d.handle, descriptor))
	}
	return webgpu.Answer{Error: d.failure, InPipeline: true}, nil
}

func (d *device) shader(r webgpu.Request) uintptr {
	source := unsafe.Pointer(&wgslSource{chain{kind: wgslSourceType}, view(r.WGSL)})
	if r.SPIRV != nil {
		source = unsafe.Pointer(&spirvSource{chain{kind: spirvSourceType}, uint32(len(r.SPIRV) / 4), &r.SPIRV[0]})
	}
	return d.Call("wgpuDeviceCreateShaderModule", d.handle, &shaderDescriptor{source: source})
}

func (d *device) layout(r webgpu.Request) uintptr {
	var groups []uintptr
	for _, buffers := range r.Groups() {
		entries := make([]layoutEntry, len(buffers))
		for i, b := range buffers {
			entries[i] = layoutEntry{binding: b.Binding, visibility: fragmentAndCompute, kind: bufferTypes[b.Type]}
		}
		descriptor := &listDescriptor[layoutEntry]{items: listOf(entries)}
		group := d.Call("wgpuDeviceCreateBindGroupLayout", d.handle, descriptor)
		defer d.Call("wgpuBindGroupLayoutRelease", group)
		groups = append(groups, group)
	}
	return d.Call("wgpuDeviceCreatePipelineLayout", d.handle, &listDescriptor[uintptr]{items: listOf(groups)})
}

func (d *device) renderPipeline(r webgpu.Request, layout uintptr, main stage) uintptr {
	targets := make([]colorTarget, len(r.Targets))
	for i, format := range r.Targets {
		targets[i].format = formats[format] // nothing is written, so a shader may leave out any component
	}
	return d.Call("wgpuDeviceCreateRenderPipeline", d.handle, &renderPipelineDescriptor{
		layout: layout, vertex: stage{module: d.vertexShader, entry: view("main")}, topology: triangleList,
		samples: 1, sampleMask: ^uint32(0), fragment: &fragmentState{main, listOf(targets)},
	})
}
