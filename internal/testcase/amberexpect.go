package testcase

import (
	"fmt"
	"math"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// An amberBuffer is where a script holds an output. Amber reads all of it as numbers
// of one type, and a check must start at a texel.
type amberBuffer struct {
	name     string
	unit     spv.Number
	channels int
	start    int // of the output, in bytes
}

func (w *amberWriter) expectCaptured(c *Capture) {
	expectPort := func(port shaderio.Port, start int) {
		w.expectations.line("# %s", port)
		w.expect(amberBuffer{"outputs", uint32Number, 1, start}, interp.Place{Kind: interp.Port, Port: port})
	}
	for i, port := range c.Ports {
		expectPort(port, c.Offset(i))
	}
	if c.ShowsKept {
		expectPort(shaderio.Kept, 0)
	}
	emitted := len(w.want.Outputs.Ports[shaderio.Emitted])
	if c.Stage == spv.ExecutionModelGeometry && emitted < c.Offset(0) && w.want.Incomparable == "" {
		w.expectations.line("# no more vertices\nEXPECT outputs IDX %d EQ 0", emitted)
	}
}

// expect states what an output must hold.
func (w *amberWriter) expect(b amberBuffer, p interp.Place) {
	if w.want == nil || w.want.Incomparable != "" {
		return
	}
	name, unit, channels := b.name, b.unit, b.channels
	data, size := p.In(&w.want.Outputs), int(unit.Width)/8
	loose, looseTexels := map[int]interp.Latitude{}, map[int]bool{} // by the offset of each that it overlaps
	for l := range w.want.Latitudes(p) {
		for offset := l.Offset - l.Offset%size; offset < l.Offset+int(l.Number.Width)/8; offset += size {
			loose[offset], looseTexels[offset-offset%(channels*size)] = l, true
		}
	}
	var end int
	for start := 0; start < len(data); start = end {
		if end = start + channels*size; looseTexels[start] {
			w.expectWithin(b, data[:end], start, loose)
			continue
		}
		for end < min(len(data), start+valuesPerLine*size) && !looseTexels[end] {
			end += channels * size
		}
		w.expectations.line("EXPECT %s IDX %d EQ%s", name, b.start+start, formatValues(data[start:end], unit))
	}
	if w.wrong == nil || p.Kind != interp.Buffer && p.Kind != interp.Port {
		return
	}
	if m := w.want.CompareOutputs(w.wrong); m != nil && m.Place == p {
		offset := m.Offset - m.Offset%size
		if width := loose[offset].Number.Width; width != 0 && width <= unit.Width && offset+size <= len(p.In(w.wrong)) {
			w.expectations.line("# %s", m)
			w.expectations.line("EXPECT %s IDX %d NE%s", name, b.start+offset,
				formatValues(p.In(w.wrong)[offset:offset+size], unit))
		}
	}
}

// expectWithin bounds the channels of the texel at start, up to the first that Amber cannot bound.
func (w *amberWriter) expectWithin(b amberBuffer, data shaderio.Bytes, start int, loose map[int]interp.Latitude) {
	unit := b.unit
	var lows, highs string
	for offset, size := start, int(unit.Width)/8; offset < len(data); offset += size {
		low := formatValues(data[offset:offset+size], unit)
		high := low
		if l, isLoose := loose[offset]; isLoose {
			if low, high = boundsOf(l, unit); low == "" {
				break
			}
		}
		lows, highs = lows+low, highs+high
	}
	if lows != "" {
		w.expectations.line("EXPECT %s IDX %d GE%s\nEXPECT %[1]s IDX %[2]d LE%[4]s", b.name, b.start+start, lows, highs)
	}
}

// boundsOf returns a latitude as two values of the unit, or "" if it is no such range.
func boundsOf(l interp.Latitude, unit spv.Number) (low, high string) {
	least, most := l.Least, l.Most
	switch {
	case math.IsInf(most, 1) || l.Number.Width != unit.Width:
		return "", ""
	case unit.Encoding == spv.Float:
		return " " + formatFloat(least), " " + formatFloat(most)
	case l.Number.Encoding == spv.Float && least <= 0 && most >= 0:
		return "", "" // on both sides of zero, its bits are two ranges
	case l.Number.Encoding == spv.Float:
		a, b := float64(shaderio.FloatBits(least, unit.Width)), float64(shaderio.FloatBits(most, unit.Width))
		least, most = min(a, b), max(a, b)
	case unit.Encoding == spv.Signed:
		least = max(least, -math.Ldexp(1, int(unit.Width)-1))
	}
	return fmt.Sprintf(" %d", int64(least)), fmt.Sprintf(" %d", int64(most))
}
