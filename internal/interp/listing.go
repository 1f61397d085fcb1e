package interp

import (
	"cmp"
	"slices"

	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// A Row is one scalar of an output, in words. Before is "" for a stage's output, which starts with nothing.
type Row struct {
	Element, Before, Expected, Actual string
	Wrong                             bool
}

// Around returns the scalar of a mismatch between r and another run, among at most so many that r wrote beside it.
func (r *Result) Around(m *Mismatch, actual *Result, most int) (rows []Row) {
	p := m.Place
	before, want, got := p.initial(r.inputs), p.final(r.inputs, &r.Outputs), p.final(r.inputs, &actual.Outputs)
	if len(want) != len(got) || m.Offset+4 > len(want) {
		return []Row{{m.Element, "", m.Expected, m.Actual, true}}
	}
	near := slices.DeleteFunc(slices.Clone(r.written[p]), func(e element) bool { return e.unwritten })
	slices.SortStableFunc(near, func(a, b element) int { return cmp.Compare(a.offset, b.offset) })
	at, written := slices.BinarySearchFunc(near, m.Offset, func(e element, at int) int { return e.offset - at })
	if !written {
		near = slices.Insert(near, at, element{offset: m.Offset, number: uint32Number})
	}
	near = near[max(0, at-most/4):]
	for _, e := range near[:min(len(near), most)] {
		theirs := slices.IndexFunc(actual.written[p], func(other element) bool { return other.offset == e.offset })
		var gotten []element
		if theirs >= 0 {
			gotten = actual.written[p][theirs : theirs+1]
		}
		row := Row{Element: r.describe(p, e.offset), Expected: e.expectation(want)}
		row.Actual = FormatAt(got, e.offset, e.number)
		_, row.Wrong = firstDifference(want, got, []element{e}, gotten, false)
		if theirs >= 0 && !gotten[0].isComparable() {
			row.Actual = "an undefined value"
		}
		if e.offset == m.Offset {
			row.Expected, row.Actual, row.Wrong = m.Expected, m.Actual, true
		}
		if !p.isStageOutput() {
			row.Before = FormatAt(before, e.offset, e.number)
		}
		rows = append(rows, row)
	}
	return rows
}

// FormatAt returns the number at an offset as a mismatch shows it: its value, and then its bits.
func FormatAt(data shaderio.Bytes, offset int, n spv.Number) string {
	return formatNumber(n, data.Get(offset, n))
}
