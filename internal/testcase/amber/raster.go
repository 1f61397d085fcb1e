package amber

import (
	"encoding/binary"
	"iter"
	"math"

	"github.com/refract/refract/internal/shaderio"
)

// A viewport maps clip space to pixels and depths.
type viewport struct {
	origin, size       [2]float64
	minDepth, maxDepth float64
}

// A triangle has its corners in pixels, with their depths before the viewport.
type triangle struct {
	x, y, z [3]float64
}

// subpixels is how finely corners are placed within a pixel, as on most devices.
const subpixels = 256

func row(port shaderio.Bytes, i int) (words [4]uint32) {
	for c := range words {
		words[c] = binary.LittleEndian.Uint32(port[i*shaderio.RowBytes+4*c:])
	}
	return words
}

func single(bits uint32) float64 { return float64(math.Float32frombits(bits)) }

// place returns the triangle of three positions.
func (v viewport) place(positions shaderio.Bytes, vertices [3]int) (t triangle, err error) {
	const farthest = 1 << 16 // keeps the edge functions exact
	for i, vertex := range vertices {
		if (vertex+1)*shaderio.RowBytes > len(positions) {
			return t, unsupported("a vertex without a position")
		}
		p := row(positions, vertex)
		pixel := func(axis int) float64 {
			return math.Round((v.origin[axis]+(single(p[axis])+1)/2*v.size[axis])*subpixels) / subpixels
		}
		t.x[i], t.y[i], t.z[i] = pixel(0), pixel(1), single(p[2])
		if single(p[3]) != 1 || !(max(math.Abs(t.x[i]), math.Abs(t.y[i])) < farthest) {
			return t, unsupported("a position whose w is not 1, or that is far outside the frame")
		}
	}
	return t, nil
}

// edge returns twice the signed area between a point and the edge opposite corner i.
func (t triangle) edge(i int, x, y float64) float64 {
	a, b := (i+1)%3, (i+2)%3
	return (t.x[b]-t.x[a])*(y-t.y[a]) - (t.y[b]-t.y[a])*(x-t.x[a])
}

// area is positive if the corners go clockwise on the screen, which in Amber is the back.
func (t triangle) area() float64 { return t.edge(0, t.x[0], t.y[0]) }

// at extends values at the corners to a point, which may lie outside.
func (t triangle) at(values [3]float64, x, y float64) float64 {
	return values[0] + (t.edge(1, x, y)*(values[1]-values[0])+t.edge(2, x, y)*(values[2]-values[0]))/t.area()
}

// covers gives a point on an edge to the triangle whose top or left edge that is.
func (t triangle) covers(x, y float64) bool {
	turn := math.Copysign(1, t.area())
	for i := range 3 {
		a, b := (i+1)%3, (i+2)%3
		across, down := turn*(t.x[b]-t.x[a]), turn*(t.y[b]-t.y[a])
		if e := turn * t.edge(i, x, y); e < 0 || e == 0 && (down > 0 || down == 0 && across <= 0) {
			return false
		}
	}
	return true
}

// pixels returns those within a viewport and a frame whose centres t covers.
func (t triangle) pixels(v viewport, frame [2]int) iter.Seq2[int, int] {
	span := func(axis int, c [3]float64) (from, to int) {
		start, end := v.origin[axis], v.origin[axis]+v.size[axis]
		low := max(min(c[0], c[1], c[2]), min(start, end), 0)
		high := min(max(c[0], c[1], c[2]), max(start, end), float64(frame[axis]))
		return int(math.Ceil(min(low, high) - 0.5)), int(math.Ceil(max(high, 0) - 0.5))
	}
	left, right := span(0, t.x)
	top, bottom := span(1, t.y)
	return func(yield func(x, y int) bool) {
		for y := max(top, 0); y < bottom; y++ {
			for x := max(left, 0); x < right; x++ {
				if t.covers(float64(x)+0.5, float64(y)+0.5) && !yield(x, y) {
					return
				}
			}
		}
	}
}

// stretch returns what a value must be at the corners of the triangle of
// [shaderio.Inputs] for that to agree with t at every pixel of a frame.
func (t triangle) stretch(bits [3]uint32, frame [2]int) [3]uint32 {
	if bits[0] == bits[1] && bits[1] == bits[2] {
		return bits
	}
	values := [3]float64{single(bits[0]), single(bits[1]), single(bits[2])}
	for i, corner := range [3][2]int{{0, 0}, {2 * frame[0], 0}, {0, 2 * frame[1]}} {
		bits[i] = math.Float32bits(float32(t.at(values, float64(corner[0]), float64(corner[1]))))
	}
	return bits
}
