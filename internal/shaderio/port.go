package shaderio

import (
	"fmt"

	"github.com/refract/refract/internal/spv"
)

// A Port names something that one stage hands to the next. It holds a row for each
// vertex, primitive, pixel or invocation. A row is four 32-bit words; a narrower
// number lies in the low bytes of a word, and a wider one takes two.
type Port string

// RowBytes is the size of a port's row.
const RowBytes = 16

// The ports that are not variables of the shader.
const (
	// Emitted has a row for each vertex that a geometry shader emits: the
	// invocation, the stream, and which of that invocation's strips it is in.
	Emitted Port = "emitted"
	// Counts has a row for each workgroup: how many mesh workgroups a task shader
	// launches along each axis, or how many vertices and primitives a mesh has.
	Counts Port = "counts"
	// Calls has a row for each call that a ray stage makes: the invocation and the opcode.
	Calls Port = "calls"
	// Kept has a row for each pixel of a fragment shader that has no colour
	// output: 1 if it keeps the fragment, and 0 if it discards it.
	Kept Port = "kept"
)

// The ports of data that is too long for one row. See [Port.Part].
const (
	Payload       Port = "payload"        // a task's or a ray's, or a callable's data
	HitAttributes Port = "hit attributes" // as the hit shaders get them
	CallArguments Port = "call arguments" // a row for each row of [Calls]
	CallPayload   Port = "call payload"   // likewise: the payload or the hit attributes that go with the call
)

// LocationPort returns the port of a location.
func LocationPort(location uint32) Port { return Port(fmt.Sprint("location ", location)) }

// PatchPort returns the port of a location that holds one row for a whole patch.
func PatchPort(location uint32) Port { return Port(fmt.Sprint("patch ", location)) }

// BuiltInPort returns the port of a built-in's words from 4×part on.
func BuiltInPort(builtIn spv.BuiltIn, part uint32) Port { return Port(builtIn.String()).Part(part) }

// Part returns the port that holds p's words from 4×i on.
func (p Port) Part(i uint32) Port {
	if i == 0 {
		return p
	}
	return Port(fmt.Sprintf("%s[%d]", p, i))
}

// IsLog reports whether the shader decides how many rows p has.
func (p Port) IsLog() bool { return p == Emitted || p == Counts || p == Calls }

// IsStageStorage reports whether storage holds what one stage hands to another.
func IsStageStorage(storage spv.StorageClass) bool {
	switch storage {
	case spv.StorageClassInput, spv.StorageClassOutput, spv.StorageClassTaskPayloadWorkgroupEXT,
		spv.StorageClassRayPayloadKHR, spv.StorageClassIncomingRayPayloadKHR, spv.StorageClassHitAttributeKHR,
		spv.StorageClassCallableDataKHR, spv.StorageClassIncomingCallableDataKHR:
		return true
	}
	return false
}

// Flow tells whether a stage gets what lies in storage from an earlier stage, and
// whether it leaves it to a later one.
func Flow(stage spv.ExecutionModel, storage spv.StorageClass) (in, out bool) {
	switch storage {
	case spv.StorageClassIncomingRayPayloadKHR, spv.StorageClassIncomingCallableDataKHR:
		return true, true
	case spv.StorageClassTaskPayloadWorkgroupEXT:
		return stage == spv.ExecutionModelMeshEXT, stage == spv.ExecutionModelTaskEXT
	case spv.StorageClassHitAttributeKHR: // an intersection shader's go with its calls
		return stage != spv.ExecutionModelIntersectionKHR, false
	}
	return storage == spv.StorageClassInput, storage == spv.StorageClassOutput
}
