// Package device carries out plans on a Vulkan device, inside a worker.
package device

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/refract/refract/internal/target/native"
	"github.com/refract/refract/internal/target/vulkan"
	"github.com/refract/refract/internal/target/vulkan/vk"
	"github.com/refract/refract/internal/target/worker"
)

type device struct {
	calls
	physical    vk.Handle
	description string
	limits      vk.Limits
	memory      vk.MemoryProperties
	offers      map[string]bool // what a plan may need

	handle, queue, commandPool, commands vk.Handle
}

// calls makes Vulkan calls until one fails, and from then on none, so that a
// sequence of them needs one check.
type calls struct {
	api *native.Library
	err error
}

// do calls a command that returns nothing.
func (c *calls) do(command string, args ...any) {
	if c.err == nil {
		c.api.Call(command, args...)
	}
}

// try calls a command that returns a result.
func (c *calls) try(command string, args ...any) {
	if c.err != nil {
		return
	}
	if result := vk.Result(c.api.Call(command, args...)); result < vk.Success {
		c.err = fmt.Errorf("%s: %w", command, result)
	}
}

// list makes the two calls with which Vulkan enumerates things.
func list[T any](call func(string, ...any), command string, args ...any) []T {
	var count uint32
	call(command, append(args, &count, nil)...)
	items := make([]T, count)
	if count > 0 {
		call(command, append(args, &count, items)...)
	}
	return items[:count]
}

// Open creates a device. An argument picks it, by index or by part of its name.
func Open(args []string) (worker.Handler[*vulkan.Plan, vulkan.Answer], error) {
	name := "libvulkan.so.1"
	if runtime.GOOS == "darwin" {
		name = "libvulkan.1.dylib"
	}
	loader, err := native.Open(name)
	if err != nil {
		return nil, fmt.Errorf("%w; on Debian the Vulkan loader is in the package libvulkan1", err)
	}
	// Code that a driver generates calls into these, and looks for them in the
	// program, which as a rule is in C++. Without them it would jump to zero.
	for _, runtimeLibrary := range []string{"libm.so.6", "libstdc++.so.6"} {
		_, _ = native.Open(runtimeLibrary) // other systems have other names, and link them anyway
	}
	native.TraceCrashes()
	d := &device{calls: calls{api: loader}, offers: map[string]bool{}}
	var instance vk.Handle
	d.try("vkCreateInstance", &vk.InstanceCreateInfo{
		Header:      vk.Of(vk.TypeInstanceCreateInfo),
		Application: &vk.ApplicationInfo{Header: vk.Of(vk.TypeApplicationInfo), Name: native.CString("refract"), APIVersion: vk.V1_3},
	}, nil, &instance)
	devices := list[vk.Handle](d.try, "vkEnumeratePhysicalDevices", instance)
	if len(devices) == 0 {
		return nil, errors.New("no Vulkan device was found; on Debian the package mesa-vulkan-drivers has one that needs no GPU")
	}
	if err := d.choose(devices, strings.Join(args, " ")); err != nil {
		return nil, err
	}
	d.create()
	return d, d.err
}

func (d *device) Describe() string { return d.description }

func (d *device) choose(devices []vk.Handle, wanted string) error {
	index, notIndex := strconv.Atoi(wanted)
	var names []string
	for i, physical := range devices {
		var properties vk.Properties
		d.do("vkGetPhysicalDeviceProperties", physical, &properties.APIVersion)
		name := native.GoString(&properties.Name[0])
		if notIndex == nil && i == index || notIndex != nil && strings.Contains(strings.ToLower(name), strings.ToLower(wanted)) {
			if properties.APIVersion < vk.V1_1 {
				return fmt.Errorf("%s has only Vulkan 1.0, and Refract needs 1.1", name)
			}
			d.physical, d.description, d.limits = physical, name, properties.Limits
			d.learnProperties(properties.APIVersion)
			return nil
		}
		names = append(names, fmt.Sprintf("%d is %s", i, name))
	}
	return fmt.Errorf("no device matches %q: %s", wanted, strings.Join(names, "; "))
}

// create makes the device, with every feature that it has and a shader may need.
func (d *device) create() {
	families := list[vk.QueueFamilyProperties](d.do, "vkGetPhysicalDeviceQueueFamilyProperties", d.physical)
	family := max(0, slices.IndexFunc(families, func(f vk.QueueFamilyProperties) bool {
		return f.Flags&vk.QueueGraphicsCompute == vk.QueueGraphicsCompute
	}))
	d.offers[graphics] = len(families) > 0 && families[family].Flags&vk.QueueGraphicsCompute == vk.QueueGraphicsCompute
	extensions := native.CStrings(d.learnExtensions())
	info := vk.DeviceCreateInfo{
		Header: vk.Of(vk.TypeDeviceCreateInfo), ExtensionCount: vk.Count(extensions), Extensions: vk.First(extensions),
		QueueCount: 1, Queues: &vk.DeviceQueueCreateInfo{
			Header: vk.Of(vk.TypeDeviceQueueCreateInfo), Family: uint32(family), Count: 1, Priorities: new(float32(1)),
		},
	}
	info.Next = unsafe.Pointer(d.learnFeatures())
	d.try("vkCreateDevice", d.physical, &info, nil, &d.handle)
	d.do("vkGetPhysicalDeviceMemoryProperties", d.physical, &d.memory)
	d.do("vkGetDeviceQueue", d.handle, family, 0, &d.queue)
	d.try("vkCreateCommandPool", d.handle,
		&vk.CommandPoolCreateInfo{Header: vk.Of(vk.TypeCommandPoolCreateInfo), Family: uint32(family)}, nil, &d.commandPool)
}
