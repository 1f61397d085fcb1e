package amber

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestTexelsOfFormats(t *testing.T) {
	for _, c := range []struct {
		format, texel string
		want          [4]float64
	}{
		{"B8G8R8A8_UNORM", "\x33\x00\xff\x66", [4]float64{1, 0, 0.2, 0.4}},
		{"R8G8_SNORM", "\x80\x7f", [4]float64{-1, 1, 0, 1}},
		{"R8G8B8A8_SRGB", "\xbc\x00\xff\x33", [4]float64{0.5029, 0, 1, 0.2}},
		{"R5G6B5_UNORM_PACK16", "\x1f\xf8", [4]float64{1, 0, 1, 1}},
		{"A2B10G10R10_SSCALED_PACK32", "\xff\x07\x00\x40", [4]float64{-1, 1, 0, 1}},
		{"B10G11R11_UFLOAT_PACK32", "\xc0\x03\x20\x70", [4]float64{1, 2, 0.5, 1}},
		{"D24_UNORM_S8_UINT", "\xff\xff\xff\x07", [4]float64{1, 0, 0, 1}},
	} {
		format, wide := parseFormat(c.format), parseFormat("R32G32B32A32_SFLOAT")
		decoded := wide.convert(format, []byte(c.texel))
		for i, f := range wide.fields {
			if got := f.decode(f.get(decoded, 0)); math.Abs(got-c.want[i]) > 1e-4 {
				t.Errorf("%s: channel %d is %v, want %v", c.format, i, got, c.want[i])
			}
		}
		if again := wide.convert(format, format.convert(wide, decoded)); string(again) != string(decoded) {
			t.Errorf("%s: %x comes back as %x", c.format, decoded, again)
		}
	}
}

// Two triangles that share an edge must cover each pixel between them once, wherever the corners lie.
func TestSharedEdgesAreCoveredOnce(t *testing.T) {
	v := viewport{size: [2]float64{8, 8}}
	for i := range 16 * 16 {
		x, y := float64(i%16)/2, float64(i/16)/2
		var count [8][8]int
		corners := [][2]float64{{0, 0}, {8, 0}, {8, 8}, {0, 8}, {0, 0}}
		for side := range 4 {
			a, b := corners[side+side%2], corners[side+1-side%2] // of both windings
			if fan := (triangle{x: [3]float64{x, a[0], b[0]}, y: [3]float64{y, a[1], b[1]}}); fan.area() != 0 {
				for px, py := range fan.pixels(v, [2]int{8, 8}) {
					count[py][px]++
				}
			}
		}
		if strings.ContainsAny(fmt.Sprint(count), "0234") {
			t.Fatalf("around (%v,%v): %v", x, y, count)
		}
	}
}
