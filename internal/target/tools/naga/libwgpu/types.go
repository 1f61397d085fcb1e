package libwgpu

import (
	"unsafe"

	"github.com/refract/refract/internal/target/tools/webgpu"
)

// The types and values of webgpu.h and wgpu.h, on a 64-bit machine. Fields that stay zero have no names.

const (
	spirvSourceType    = 1
	wgslSourceType     = 2
	instanceExtrasType = 0x30006
	vulkanBackend      = 1
	allowSpontaneous   = 3
	fragmentAndCompute = 2 | 4
	triangleList       = 4
)

var (
	bufferTypes = map[string]uint32{webgpu.Uniform: 2, webgpu.Storage: 3, webgpu.ReadOnlyStorage: 4}
	formats     = map[string]uint32{"rgba32float": 0x23, "rgba32uint": 0x24, "rgba32sint": 0x25}
)

type stringView struct {
	data   *byte
	length int
}

func view(s string) stringView { return stringView{unsafe.StringData(s), len(s)} }

type list[T any] struct {
	count int
	first *T
}

func listOf[T any](items []T) list[T] { return list[T]{len(items), unsafe.SliceData(items)} }

type chain struct {
	_    uintptr
	kind uint32
}

// head is what a descriptor starts with: a chain of extensions, and a label.
type head [3]uintptr

type instanceDescriptor struct {
	next *instanceExtras
	_    [3]uintptr
}

type instanceExtras struct {
	chain
	backends uint64
	_        [12]uintptr
}

// A callbackInfo is passed by value, so its fields must be visible to reflection.
type callbackInfo struct {
	Next, Mode, Callback, Data1, Data2 uintptr
}

type deviceDescriptor struct {
	_       head
	_       [3]uintptr // features and limits
	_       head       // the queue
	_       callbackInfo
	_       uintptr
	onError uintptr
	_       [2]uintptr
}

type shaderDescriptor struct {
	source unsafe.Pointer
	_      stringView
}

type wgslSource struct {
	chain
	code stringView
}

type spirvSource struct {
	chain
	words uint32
	code  *byte
}

// A listDescriptor describes a bind group's layout or a pipeline's.
type listDescriptor[T any] struct {
	_     head
	items list[T]
}

type layoutEntry struct {
	_          uintptr
	binding    uint32
	visibility uint64
	_          uintptr
	kind       uint32     // of buffer
	_          [9]uintptr // the rest of the buffer's layout, and those of other resources
}

type stage struct {
	_      uintptr
	module uintptr
	entry  stringView
	_      [2]uintptr // constants
}

type computePipelineDescriptor struct {
	_       head
	layout  uintptr
	compute stage
}

type renderPipelineDescriptor struct {
	_                   head
	layout              uintptr
	vertex              stage
	_                   [3]uintptr // vertex buffers, and the start of the primitive's state
	topology            uint32
	_                   [4]uint32
	_                   [2]uintptr // depth and stencil, and the start of the multisample state
	samples, sampleMask uint32
	_                   uint32
	fragment            *fragmentState
}

type fragmentState struct {
	stage
	targets list[colorTarget]
}

type colorTarget struct {
	_      uintptr
	format uint32
	_      [2]uintptr // blending, and the mask of what is written
}
