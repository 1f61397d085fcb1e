package testcase

import (
	"math"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

func contents(outputs *shaderio.Outputs, p interp.Place) shaderio.Bytes {
	return [...]shaderio.Bytes{outputs.Buffers[p.Slot], outputs.Images[p.Slot], outputs.Colors[p.Location]}[p.Kind]
}

// expect states what an output must hold. Amber reads all of it as numbers of one type.
func (w *amberWriter) expect(name string, p interp.Place, unit spv.Number) {
	if w.want == nil || w.want.Incomparable != "" {
		return
	}
	data, size := contents(&w.want.Outputs, p), int(unit.Width)/8
	loose := map[int]interp.Latitude{} // by the offset of each unit that it overlaps
	for l := range w.want.Latitudes(p) {
		for offset := l.Offset - l.Offset%size; offset < l.Offset+int(l.Number.Width)/8; offset += size {
			loose[offset] = l
		}
	}
	for start, end := 0, 0; start < len(data); start = end {
		end = start + size
		if l, isLoose := loose[start]; isLoose {
			w.expectWithin(name, l, unit)
			continue
		}
		for end < min(len(data), start+valuesPerLine*size) && loose[end].Number.Width == 0 {
			end += size
		}
		w.expectations.line("EXPECT %s IDX %d EQ%s", name, start, formatValues(data[start:end], unit))
	}
	if w.wrong == nil || p.Kind != interp.Buffer {
		return
	}
	if m := w.want.CompareOutputs(w.wrong); m != nil && m.Place == p {
		if offset := m.Offset - m.Offset%size; loose[offset].Number.Width != 0 && loose[offset].Number.Width <= unit.Width {
			w.expectations.line("# %s", m)
			w.expectations.line("EXPECT %s IDX %d NE%s", name, offset, formatValues(contents(w.wrong, p)[offset:offset+size], unit))
		}
	}
}

// expectWithin states a range, if Amber can.
func (w *amberWriter) expectWithin(name string, l interp.Latitude, unit spv.Number) {
	least, most := l.Least, l.Most
	switch {
	case math.IsInf(most, 1) || l.Number.Width != unit.Width:
		return
	case unit.Encoding == spv.Float:
		w.expectations.line("EXPECT %s IDX %d TOLERANCE %s EQ %s", name, l.Offset,
			formatFloat((most-least)/2+max(most, -least)*0x1p-23), formatFloat((least+most)/2))
		return
	case l.Number.Encoding == spv.Float && least <= 0 && most >= 0:
		return // on both sides of zero, its bits are two ranges
	case l.Number.Encoding == spv.Float:
		a, b := float64(shaderio.FloatBits(least, unit.Width)), float64(shaderio.FloatBits(most, unit.Width))
		least, most = min(a, b), max(a, b)
	}
	if unit.Encoding == spv.Signed {
		least = max(least, -math.Ldexp(1, int(unit.Width)-1))
	}
	w.expectations.line("EXPECT %s IDX %d GE %.0f\nEXPECT %[1]s IDX %[2]d LE %.0[4]f", name, l.Offset, least, most)
}
