// Package vk declares the few Vulkan structures and constants that Refract
// uses, laid out as a 64-bit C compiler lays them out.
//
// Names follow the specification without its prefixes. Fields that Refract
// always leaves zero are blank.
package vk

import (
	"strconv"
	"strings"
	"unsafe"
)

// A Handle is any Vulkan object.
type Handle uintptr

// A Result is what most commands return.
type Result int32

// The results that Refract tells apart.
const (
	Success                 Result = 0
	ErrorOutOfHostMemory    Result = -1
	ErrorOutOfDeviceMemory  Result = -2
	ErrorDeviceLost         Result = -4
	ErrorIncompatibleDriver Result = -9
)

// errorNames are those of the results from -1 down.
var errorNames = strings.Fields(`OUT_OF_HOST_MEMORY OUT_OF_DEVICE_MEMORY INITIALIZATION_FAILED DEVICE_LOST
	MEMORY_MAP_FAILED LAYER_NOT_PRESENT EXTENSION_NOT_PRESENT FEATURE_NOT_PRESENT INCOMPATIBLE_DRIVER TOO_MANY_OBJECTS
	FORMAT_NOT_SUPPORTED FRAGMENTED_POOL UNKNOWN`)

func (r Result) Error() string {
	if i := -1 - int(r); i >= 0 && i < len(errorNames) {
		return "VK_ERROR_" + errorNames[i]
	}
	return "VkResult " + strconv.Itoa(int(r))
}

// A Version is a version of the API, without its patch number.
type Version uint32

// The versions that Refract knows.
const (
	V1_0 Version = 1<<22 + iota<<12
	V1_1
	V1_2
	V1_3
)

// A Header opens every structure that can be chained.
type Header struct {
	Type StructureType
	Next unsafe.Pointer
}

// Of returns the header of a structure with nothing chained to it.
func Of(t StructureType) Header { return Header{Type: t} }

// Chain puts the structure that opens with next directly after h.
func (h *Header) Chain(next *Header) { next.Next, h.Next = h.Next, unsafe.Pointer(next) }

// First returns the address of a list's elements, or nil if it has none.
func First[T any](list []T) *T {
	if len(list) == 0 {
		return nil
	}
	return &list[0]
}

// Count returns the length of a list as Vulkan takes it.
func Count[T any](list []T) uint32 { return uint32(len(list)) }

// Bool returns b as a VkBool32.
func Bool(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}
