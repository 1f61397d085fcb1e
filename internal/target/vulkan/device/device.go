// Package device carries out plans on a Vulkan device, inside a worker.
package device

import (
	"fmt"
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
	physical     vk.Handle
	description  string
	limits       vk.Limits
	mesh         vk.MeshProperties
	memory       vk.MemoryProperties
	matrices     []vulkan.MatrixProduct
	subgroupSize uint32
	sizeControl  vk.SizeControlProperties
	offers       vulkan.Offers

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
	var blank T
	return listOf(blank, call, command, args...)
}

// listOf is list for structures that must come with their headers.
func listOf[T any](blank T, call func(string, ...any), command string, args ...any) []T {
	var count uint32
	call(command, append(args, &count, nil)...)
	items := slices.Repeat([]T{blank}, int(count))
	if count > 0 {
		call(command, append(args, &count, items)...)
	}
	return items[:count]
}

// Open creates a device. An argument picks it, by index or by part of its name.
func Open(args []string) (worker.Handler[*vulkan.Plan, vulkan.Answer], error) {
	d := &device{offers: vulkan.Offers{}}
	devices, err := d.openInstance()
	if err != nil {
		return nil, err
	}
	if err := d.choose(devices, strings.Join(args, " ")); err != nil {
		return nil, err
	}
	d.create()
	return d, d.err
}

func (d *device) Describe() string { return d.description }

func (d *device) choose(devices []vk.Handle, wanted string) error {
	index, err := strconv.Atoi(wanted)
	isIndex := err == nil && len(wanted) <= 2 // a longer number is a model's, as in 4090
	var names []string
	for i, physical := range devices {
		var properties vk.Properties
		d.do("vkGetPhysicalDeviceProperties", physical, &properties.APIVersion)
		name := native.GoString(&properties.Name[0])
		if isIndex && i == index || !isIndex && strings.Contains(strings.ToLower(name), strings.ToLower(wanted)) {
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
	d.learnMeshLimits()
	info := vk.DeviceCreateInfo{
		Header: vk.Of(vk.TypeDeviceCreateInfo), ExtensionCount: vk.Count(extensions), Extensions: vk.First(extensions),
		QueueCount: 1, Queues: &vk.DeviceQueueCreateInfo{
			Header: vk.Of(vk.TypeDeviceQueueCreateInfo), Family: uint32(family), Count: 1, Priorities: new(float32(1)),
		},
	}
	info.Next = unsafe.Pointer(d.learnFeatures())
	d.try("vkCreateDevice", d.physical, &info, nil, &d.handle)
	d.commands = 0
	d.learnMatrices()
	d.do("vkGetPhysicalDeviceMemoryProperties", d.physical, &d.memory)
	d.do("vkGetDeviceQueue", d.handle, family, 0, &d.queue)
	d.try("vkCreateCommandPool", d.handle,
		&vk.CommandPoolCreateInfo{Header: vk.Of(vk.TypeCommandPoolCreateInfo), Family: uint32(family)}, nil,
		&d.commandPool)
}

// replace makes a new device in place of one that was lost.
func (d *device) replace() {
	d.do("vkDestroyCommandPool", d.handle, d.commandPool, nil)
	d.do("vkDestroyDevice", d.handle, nil)
	d.create()
}
