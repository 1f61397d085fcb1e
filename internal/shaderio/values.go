package shaderio

import (
	"encoding/binary"
	"encoding/hex"

	"github.com/refract/refract/internal/spv"
)

// Bytes is memory, written in JSON as hex.
type Bytes []byte

// MarshalText returns b in hex.
func (b Bytes) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, b), nil }

// UnmarshalText is the inverse of MarshalText.
func (b *Bytes) UnmarshalText(text []byte) (err error) {
	*b, err = hex.AppendDecode(nil, text)
	return err
}

// Get returns the bits of the number at offset.
func (b Bytes) Get(offset int, n spv.Number) uint64 {
	var word [8]byte
	copy(word[:], b[offset:offset+int(n.Width)/8])
	return binary.LittleEndian.Uint64(word[:])
}

// Put writes the bits of a number at offset.
func (b Bytes) Put(offset int, n spv.Number, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(b[offset:offset+int(n.Width)/8], word[:])
}

// Inputs is everything that one dispatch or draw is given. Running never changes it.
//
// A fragment shader is drawn as one triangle with corners at (-1,-1), (3,-1) and
// (-1,3), z = 0 and w = 1, over a viewport of the whole frame, with one sample a
// pixel and no depth test or blending. It faces the front (so the front face is
// clockwise). Each output location has an attachment in the [WideFormat] of its
// type, cleared to zero.
type Inputs struct {
	Buffers       map[Slot]Bytes        `json:"buffers,omitempty"` // those of descriptors, and the [Addressed] ones
	Addresses     []Address             `json:"addresses,omitempty"`
	Images        map[Slot]Image        `json:"images,omitempty"`
	Samplers      map[Slot]SamplerState `json:"samplers,omitempty"` // see [Inputs.SamplerFor]
	PushConstants Bytes                 `json:"push_constants,omitempty"`
	// SpecConstants holds bits by SpecId. The others keep their defaults.
	SpecConstants map[uint32]uint64 `json:"spec_constants,omitempty"`
	// ConstantsRequired says that the other inputs make sense only with those constants.
	ConstantsRequired bool `json:"constants_required,omitempty"`

	// Entry is the entry point to run.
	Entry Entry `json:"entry,omitzero"`

	// Groups is the number of workgroups, or the size of a ray stage's launch.
	Groups [3]int `json:"groups,omitzero"`
	// FirstGroup is the id of a compute shader's first workgroup, as vkCmdDispatchBase takes it.
	FirstGroup [3]int `json:"first_group,omitzero"`
	// SubgroupSize, if set, promises full subgroups of consecutive invocations
	// that reconverge at merge blocks. Otherwise the implementation may choose.
	SubgroupSize int `json:"subgroup_size,omitempty"`

	Frame [2]int `json:"frame,omitzero"` // width and height, both even
	// Quads lists the top left pixels of the 2×2 quads that matter. None means all.
	Quads [][2]int `json:"quads,omitempty"`
	// Varyings holds, by location, the four 32-bit components at each corner.
	// Flat inputs take those of the first corner.
	Varyings map[uint32][3][4]uint32 `json:"varyings,omitempty"`

	// Vertices is how many are drawn, without indices. They make one patch for a
	// tessellation shader, and one primitive for a geometry shader.
	Vertices int `json:"vertices,omitempty"`
	// FirstVertex is the index of the first of them.
	FirstVertex int `json:"first_vertex,omitempty"`
	// Instance is the index of the one instance that is drawn.
	Instance int `json:"instance,omitempty"`
	// Ports holds the inputs of every stage but the fragment stage: a row for each
	// vertex, or for each invocation of a ray stage. A patch or a task's payload has one.
	// A tessellation evaluation shader runs once for each row of TessCoord.
	Ports map[Port]Bytes `json:"ports,omitempty"`

	// Scene is the seed of what rays, callables and ray queries return.
	Scene        uint64 `json:"scene,omitempty"`
	ShaderRecord Bytes  `json:"shader_record,omitempty"`
}

// Outputs is what a dispatch or draw leaves behind. A buffer or image that is
// missing counts as unchanged.
type Outputs struct {
	Buffers map[Slot]Bytes `json:"buffers"`          // whole storage buffers and addressed buffers
	Images  map[Slot]Bytes `json:"images,omitempty"` // the texels of storage images and storage texel buffers
	// Colors holds the attachments by location: the whole frame, row by row, in
	// [PixelBytes] a pixel.
	Colors map[uint32]Bytes `json:"colors,omitempty"`
	// Ports holds what else the stage hands on. One that a driver leaves out is not compared.
	Ports map[Port]Bytes `json:"outputs,omitempty"`
}

// PixelBytes is the size of a pixel in an attachment.
const PixelBytes = RowBytes
