package device

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/refract/refract/internal/target/native"
	"github.com/refract/refract/internal/target/vulkan/vk"
)

// openInstance loads the loader, and returns the devices that it finds.
func (d *device) openInstance() ([]vk.Handle, error) {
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
	var instance vk.Handle
	d.api = native.NewLibrary(func(command string) uintptr {
		if address := loader.Address(command); address != 0 {
			return address
		}
		return loader.Call("vkGetInstanceProcAddr", instance, command) // an extension's
	})
	var complaints []string
	d.try("vkCreateInstance", d.instanceInfo(&complaints), nil, &instance)
	if devices := list[vk.Handle](d.try, "vkEnumeratePhysicalDevices", instance); len(devices) > 0 {
		return devices, nil
	}
	err = cmp.Or(d.err, errors.New("the drivers have no device"))
	if complaints != nil {
		return nil, fmt.Errorf("%w; the Vulkan loader says: %s", err, strings.Join(slices.Compact(complaints), "; "))
	}
	return nil, fmt.Errorf("%w; on Debian the package mesa-vulkan-drivers has a driver that needs no GPU", err)
}

// instanceInfo asks for portability drivers too, such as MoltenVK, and for the
// errors that the loader meets, of which its result tells nothing.
func (d *device) instanceInfo(complaints *[]string) *vk.InstanceCreateInfo {
	info := &vk.InstanceCreateInfo{
		Header: vk.Of(vk.TypeInstanceCreateInfo),
		Application: &vk.ApplicationInfo{
			Header: vk.Of(vk.TypeApplicationInfo), Name: native.CString("refract"), APIVersion: vk.V1_3,
		},
	}
	messenger := &vk.DebugMessenger{
		Header: vk.Of(vk.TypeDebugMessenger), Severities: vk.MessageErrors, Kinds: vk.MessageGeneral,
		Callback: native.Callback(func(_, _, message, _ uintptr) uintptr {
			text := native.GoString(native.Pointer[vk.DebugMessage](message).Text)
			*complaints = append(*complaints, strings.TrimSpace(text))
			return 0
		}),
	}
	var names []*byte
	for _, e := range list[vk.ExtensionProperties](d.try, "vkEnumerateInstanceExtensionProperties", nil) {
		switch name := native.GoString(&e.Name[0]); name {
		case "VK_KHR_portability_enumeration":
			info.Flags, names = vk.EnumeratePortability, append(names, native.CString(name))
		case "VK_EXT_debug_utils":
			info.Chain(&messenger.Header)
			names = append(names, native.CString(name))
		}
	}
	info.ExtensionCount, info.Extensions = vk.Count(names), vk.First(names)
	return info
}
