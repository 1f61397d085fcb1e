package analysis

import (
	"slices"

	"github.com/refract/refract/internal/casts/form"
	"github.com/refract/refract/internal/casts/ranges"
)

// The limits of a proof by cases.
const (
	maxSearched = 96   // terms looked through for one that is used twice
	maxPivots   = 4    // terms tried
	maxCases    = 2048 // pieces tried for each
	maxHalvings = 24
)

// judge returns the range of the operand at one visit. If that does not settle
// the site and byCases is set, it tries to do better.
func (a *analyser) judge(v visit, site form.Site, byCases bool) ranges.Range {
	f := a.learn(v.facts, &term{}, ranges.Range{}) // a new path, to which no shallow answer is memoised
	r := a.bounds(v.operand, f, deep)
	if !byCases || site.Rule != form.FloatToInt || site.Allows(r) {
		return r
	}
	// Ranges forget that both x in x*(1-x) are the same. Over a small piece of x
	// that hardly matters.
	for _, pivot := range sharedTerms(v.operand) {
		whole, cases := a.bounds(pivot, f, deep), maxCases
		on := func(piece ranges.Range) ranges.Range { return a.bounds(v.operand, a.learn(f, pivot, piece), deep) }
		if !site.Allows(on(sliver(whole, 0))) || !site.Allows(on(sliver(whole, 1))) { // most attempts fail at an end
			continue
		}
		var over func(piece ranges.Range, halvings int) (ranges.Range, bool)
		over = func(piece ranges.Range, halvings int) (ranges.Range, bool) {
			got := on(piece)
			if site.Allows(got) {
				return got, true
			}
			low, high, ok := piece.Split()
			if cases--; !ok || cases < 0 || a.budget < 0 || halvings == 0 {
				return got, false
			}
			if got, ok = over(low, halvings-1); !ok {
				return got, false
			}
			rest, ok := over(high, halvings-1)
			return got.Join(rest), ok
		}
		if proved, ok := over(whole, maxHalvings); ok {
			return proved
		}
	}
	return r
}

// sliver returns the smallest piece that a proof by cases has at the low end of r,
// for side 0, or at the high end.
func sliver(r ranges.Range, side int) ranges.Range {
	for range maxHalvings {
		low, high, ok := r.Split()
		if !ok {
			break
		}
		r = [...]ranges.Range{low, high}[side]
	}
	return r
}

// sharedTerms returns terms that feed t by more than one route, nearest first.
// Each of them has been computed whenever t has.
func sharedTerms(t *term) (shared []*term) {
	seen := []*term{t}
	for i := 0; i < len(seen) && i < maxSearched && len(shared) < maxPivots; i++ {
		operands := []*term{seen[i].x, seen[i].y}
		for _, arm := range seen[i].arms {
			if arm.term.born == seen[i].born { // it was computed before the paths split
				operands = append(operands, arm.term)
			}
		}
		for _, operand := range slices.Compact(operands) {
			switch {
			case operand == nil || operand.constant:
			case !slices.Contains(seen, operand):
				seen = append(seen, operand)
			case !slices.Contains(shared, operand):
				shared = append(shared, operand)
			}
		}
	}
	return shared
}
