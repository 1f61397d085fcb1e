// Package vk declares the few Vulkan structures and constants that Refract
// uses, laid out as a 64-bit C compiler lays them out.
//
// Names follow the specification without its prefixes. Fields that Refract
// always leaves zero are blank.
package vk

import (
	"strconv"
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
	ErrorFeatureNotPresent  Result = -8
	ErrorIncompatibleDriver Result = -9
	ErrorUnknown            Result = -13
)

func (r Result) Error() string {
	switch r {
	case ErrorOutOfHostMemory:
		return "VK_ERROR_OUT_OF_HOST_MEMORY"
	case ErrorOutOfDeviceMemory:
		return "VK_ERROR_OUT_OF_DEVICE_MEMORY"
	case ErrorDeviceLost:
		return "VK_ERROR_DEVICE_LOST"
	case ErrorFeatureNotPresent:
		return "VK_ERROR_FEATURE_NOT_PRESENT"
	case ErrorIncompatibleDriver:
		return "VK_ERROR_INCOMPATIBLE_DRIVER"
	case ErrorUnknown:
		return "VK_ERROR_UNKNOWN"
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
