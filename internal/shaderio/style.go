package shaderio

// A Style narrows the numbers that inputs are drawn from, or makes more room, for
// a shader that is undefined on most inputs. The zero value does neither.
type Style struct {
	// Integers, if set, holds the only integers that are drawn.
	Integers []uint64
	// Floats, if set, holds the only floats that are drawn.
	Floats []float64
	// Room multiplies the lengths of runtime arrays, and the sides of images.
	Room int
	// Short keeps runtime arrays to a few elements, for a shader that loops over them.
	Short bool
	// Inner leaves out the first workgroup along x and y, for a shader that reads its neighbours.
	Inner bool
}

const shortLength = 4

var (
	fractions = []float64{0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875}
	nearOne   = []float64{-1, -0.5, -0.25, 0.25, 0.5, 0.75, 1, 1}
)

// Styles suit different sorts of shader, and a search tries them in turn.
var Styles = []Style{
	{Integers: []uint64{0, 1}, Floats: fractions, Short: true},
	{Inner: true, Room: 2},
	{Integers: []uint64{1, 2, 3, 4}, Room: 4},
	{Integers: []uint64{0}, Floats: nearOne},
	{Integers: []uint64{1}, Floats: fractions, Room: 4},
	{Integers: []uint64{0, 1, 2}, Floats: nearOne, Room: 2},
	{Integers: []uint64{4, 8, 16, 32}, Floats: fractions, Room: 8},
	{Integers: []uint64{0, 1, 1, 2}},
}
