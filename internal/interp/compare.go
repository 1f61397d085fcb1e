package interp

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// A Mismatch is a difference that no latitude explains.
type Mismatch struct {
	Place            Place
	Offset           int    // in bytes
	Element          string // the place and the offset, or the pixel, in words
	Expected, Actual string
}

func (m *Mismatch) String() string {
	return fmt.Sprintf("%s: expected %s, got %s", m.Element, m.Expected, m.Actual)
}

// Compare returns a difference between two runs on the same inputs that Vulkan
// does not permit, or nil. Unless both ended with status OK there is none.
func (r *Result) Compare(actual *Result) *Mismatch {
	if !r.isComparable() || !actual.isComparable() {
		return nil
	}
	for _, p := range r.places() {
		want, got := p.final(r.inputs, &r.Outputs), p.final(r.inputs, &actual.Outputs)
		if bytes.Equal(want, got) {
			continue
		}
		if len(want) != len(got) {
			return &Mismatch{p, 0, p.String(), fmt.Sprintf("%d bytes", len(want)), fmt.Sprintf("%d bytes", len(got))}
		}
		if e, differs := firstDifference(want, got, r.written[p], actual.written[p], p.Kind != Color); differs {
			return &Mismatch{p, e.offset, r.describe(p, e.offset), e.expectation(want), formatNumber(e.number, got.Get(e.offset, e.number))}
		}
	}
	return nil
}

// CompareOutputs is [Result.Compare] for what a driver made of the same inputs.
func (r *Result) CompareOutputs(actual *shaderio.Outputs) *Mismatch {
	return r.Compare(&Result{Status: OK, Outputs: *actual})
}

func (r *Result) isComparable() bool { return r.Status == OK && r.Incomparable == "" }

// Comparable reports whether r has an output that another run could contradict.
func (r *Result) Comparable() bool {
	for _, written := range r.written {
		if r.isComparable() && slices.ContainsFunc(written, element.isComparable) {
			return true
		}
	}
	return false
}

// places returns all that a run on r's inputs could have written.
func (r *Result) places() (places []Place) {
	for _, slot := range slices.SortedFunc(maps.Keys(r.inputs.Buffers), shaderio.Slot.Compare) {
		places = append(places, Place{Kind: Buffer, Slot: slot})
	}
	for _, slot := range slices.SortedFunc(maps.Keys(r.inputs.Images), shaderio.Slot.Compare) {
		places = append(places, Place{Kind: Image, Slot: slot})
	}
	for _, location := range slices.Sorted(maps.Keys(r.Outputs.Colors)) {
		places = append(places, Place{Kind: Color, Location: location})
	}
	return places
}

// firstDifference returns the first element of want that got contradicts. If
// whole is set, the bytes that want's run did not write count too.
func firstDifference(want, got shaderio.Bytes, wanted, gotten []element, whole bool) (element, bool) {
	theirs := make(map[int]element, len(gotten))
	for _, e := range gotten {
		theirs[e.offset] = e
	}
	settled := slices.Clone(got) // with every difference that has been excused undone
	excuse := func(e element) { settled.Put(e.offset, e.number, want.Get(e.offset, e.number)) }
	for _, e := range gotten {
		if e.admits(want) {
			excuse(e)
		}
	}
	for _, e := range wanted {
		other := theirs[e.offset]
		overlap := e.loose && other.loose && (e.number != other.number || e.least <= other.most && other.least <= e.most)
		if !overlap && !e.admits(got) && settled.Get(e.offset, e.number) != want.Get(e.offset, e.number) {
			return e, true
		}
		excuse(e)
	}
	for i := 0; whole && i < len(want); i++ {
		if want[i] == settled[i] {
			continue
		}
		if i|3 < len(want) {
			return element{offset: i &^ 3, number: uint32Number}, true
		}
		return element{offset: i, number: spv.Number{Encoding: spv.Unsigned, Width: 8}}, true
	}
	return element{}, false
}

// admits reports whether e's latitude covers what data holds in its place.
func (e element) admits(data shaderio.Bytes) bool {
	v := numeric(e.number, data.Get(e.offset, e.number))
	return e.loose && (!e.isComparable() || e.least <= v && v <= e.most)
}

func numeric(n spv.Number, bits uint64) float64 {
	switch n.Encoding {
	case spv.Float:
		return shaderio.FloatValue(bits, n.Width)
	case spv.Signed:
		return float64(signed(bits, n.Width))
	}
	return float64(bits)
}

func formatNumber(n spv.Number, bits uint64) string {
	switch n.Encoding {
	case spv.Float:
		return fmt.Sprintf("%s (%#x)", strconv.FormatFloat(numeric(n, bits), 'g', -1, max(int(n.Width), 32)), bits)
	case spv.Signed:
		return fmt.Sprintf("%d (%#x)", signed(bits, n.Width), bits)
	}
	return fmt.Sprintf("%d (%#[1]x)", bits)
}

func (e element) expectation(data shaderio.Bytes) string {
	if e.least < e.most {
		return fmt.Sprintf("%.9g to %.9g", e.least, e.most)
	}
	return formatNumber(e.number, data.Get(e.offset, e.number))
}

func (r *Result) describe(p Place, offset int) string {
	if p.Kind != Color {
		return fmt.Sprintf("%v, byte %d", p, offset)
	}
	pixel, width := offset/shaderio.PixelBytes, r.inputs.Frame[0]
	return fmt.Sprintf("%v, pixel (%d,%d), component %d", p, pixel%width, pixel/width, offset%shaderio.PixelBytes/4)
}

// A Tally counts the scalars that a run wrote to its outputs, by how closely
// another run must match them.
type Tally struct {
	Exact        int `json:"exact"`
	Bounded      int `json:"bounded"`
	Incomparable int `json:"incomparable"`
}

// Tally tells how much a comparison with r can prove.
func (r *Result) Tally() (t Tally) {
	for _, written := range r.written {
		for _, e := range written {
			switch {
			case !r.isComparable() || !e.isComparable():
				t.Incomparable++
			case e.least < e.most:
				t.Bounded++
			default:
				t.Exact++
			}
		}
	}
	return t
}
