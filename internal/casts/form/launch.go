package form

import "github.com/refract/refract/internal/casts/ranges"

// The limits of a valid launch.
const (
	MaxThreads = 1024      // in a block
	maxBlocksX = 1<<31 - 1 // in a grid
	maxBlocksY = 65535
)

// A Coordinate is something that a thread knows about its launch, in each of
// three dimensions.
type Coordinate uint8

// The coordinates, by their CUDA names.
const (
	ThreadIdx Coordinate = iota
	BlockDim
	BlockIdx
	GridDim
)

// CoordinateNames holds those names.
var CoordinateNames = []string{ThreadIdx: "threadIdx", BlockDim: "blockDim", BlockIdx: "blockIdx", GridDim: "gridDim"}

// FirstInput is the least number that a front end may give to its own inputs.
const FirstInput = 32

// Coordinate returns c as a 32-bit integer. If wide is set the grid may have any
// size, as in OpenCL and HIP.
func (b *Builder) Coordinate(c Coordinate, dimension int, wide bool) Value {
	role := ThreadIndex
	if c == BlockDim || c == GridDim {
		role = LaunchSize
	}
	return b.Name(Lanes{b.coordinate(c, dimension, wide)}, CoordinateNames[c]+"."+"xyz"[dimension:dimension+1], role)[0]
}

func (b *Builder) coordinate(c Coordinate, dimension int, wide bool) Value {
	raw := b.Emit(Instr{Kind: Input, Type: ranges.Int32, N: uint64(c)*3 + uint64(dimension)})
	most := float64(maxBlocksY)
	switch {
	case c == ThreadIdx || c == BlockIdx:
		// As a remainder, an index is known to be below the size, whatever is learnt of that.
		return b.Do(ranges.URem, raw, b.Coordinate(c+1, dimension, wide))
	case c == BlockDim:
		most = MaxThreads
	case wide:
		most = 1<<32 - 1
	case dimension == 0:
		most = maxBlocksX
	}
	return b.With(ranges.UMin, b.With(ranges.UMax, raw, 1), most)
}
