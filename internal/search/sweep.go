package search

import "slices"

// A sweep goes through a list from its end, so that an item is decided after
// those that depend on it. It deletes runs of items that are about as likely as
// not to hold a needed one, and bisects a run that does. A sweep is a value whose
// slices are never written to, so looking ahead is copying it.
type sweep struct {
	open []int // undecided
	held []int // needed

	suspects int     // so many items at the end of open include a needed one
	streak   int     // items deleted since the last was held
	gap      float64 // the recent mean of that, when one was
	holds    int
	dense    bool
}

// run returns how many items to try deleting next.
func (s sweep) run() int {
	switch {
	case s.suspects > 0:
		return s.suspects / 2
	case s.holds == 0 && !s.dense:
		return len(s.open)
	}
	const ln2 = 0.69 // a run of this many gaps is free of needed items half the time
	return min(max(1, int(ln2*s.gap), s.streak), len(s.open))
}

func (s sweep) kept() []int { return union(s.open, s.held) }

// proposal returns what is left after the next deletion.
func (s sweep) proposal() []int { return union(s.open[:len(s.open)-s.run()], s.held) }

func (s sweep) failed() sweep {
	s.suspects = s.run()
	return s.settled()
}

// passed takes the part of the proposal that took effect.
func (s sweep) passed(kept []int) sweep {
	s.streak += s.run()
	s.suspects = len(among(s.open[len(s.open)-s.suspects:], kept))
	s.open, s.held = among(s.open, kept), among(s.held, kept)
	return s.settled()
}

// settled holds the last suspect, if only one is left.
func (s sweep) settled() sweep {
	if s.suspects != 1 {
		return s
	}
	const memory = 4 // needed items come in clusters, so old gaps say little
	last := len(s.open) - 1
	s.open, s.held = s.open[:last], union(s.open[last:], s.held)
	s.holds++
	s.gap += (float64(s.streak) - s.gap) / float64(min(s.holds, memory))
	s.suspects, s.streak = 0, 0
	return s
}

// holding decides that some open items are needed.
func (s sweep) holding(items []int) sweep {
	s.open = slices.DeleteFunc(slices.Clone(s.open), func(item int) bool { return contains(items, item) })
	s.held = union(items, s.held)
	return s
}

func union(a, b []int) []int {
	both := append(append(make([]int, 0, len(a)+len(b)), a...), b...)
	slices.Sort(both)
	return both
}
