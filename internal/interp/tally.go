package interp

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

// Variety counts the different comparable values that r wrote, up to most. Where
// there are few, the outputs are probably clamped or constant, and would hide a wrong result.
func (r *Result) Variety(most int) int {
	seen := map[uint64]bool{}
	for place, written := range r.written {
		data := place.In(&r.Outputs)
		for _, e := range written {
			if len(seen) < most && r.isComparable() && e.isComparable() {
				seen[data.Get(e.offset, e.number)] = true
			}
		}
	}
	return len(seen)
}
