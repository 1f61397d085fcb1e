package form

import (
	"slices"

	"github.com/refract/refract/internal/casts/ranges"
)

// Optimisers run a conversion ahead of its condition, and select the result:
//
//	%i = fptoui %x
//	%r = select %inRange, %i, 0
//
// A bad %i does no harm there unless it is selected. So a conversion is judged,
// and guarded, where its result is used and under the conditions met on the way.

// maxFollowed bounds the search for uses. Past it, the conversion itself is the use.
const maxFollowed = 64

// A Use is a place where the result of a conversion counts, in a module whose
// instructions and values are of type V.
type Use[V comparable] struct {
	Before V // an instruction
	When   []Condition[V]
}

// A Condition says that a boolean, or each lane of a vector, has a certain truth.
type Condition[V comparable] struct {
	Value V
	Is    bool
}

// A Flow is one way for a value to go on: into the result of At if Through is
// set, and otherwise into something that counts just before At.
type Flow[V comparable] struct {
	At      V
	Through bool
	When    []Condition[V]
}

// UsesOf returns the uses of a conversion, given each value's flows and each
// instruction's block.
func UsesOf[V, B comparable](cast V, flows func(V) []Flow[V], block func(V) B) []Use[V] {
	itself := []Use[V]{{Before: cast}}
	var uses []Use[V]
	work, followed := slices.Clone(itself), 0
	for ; len(work) > 0; work = work[1:] {
		for _, flow := range flows(work[0].Before) {
			use := Use[V]{flow.At, slices.Concat(work[0].When, flow.When)}
			same := func(u Use[V]) bool { return u.Before == use.Before && slices.Equal(u.When, use.When) }
			switch followed++; {
			case followed > maxFollowed:
				return itself
			case flow.Through:
				work = append(work, use)
			case len(use.When) == 0 && block(use.Before) == block(cast):
				return itself
			case !slices.ContainsFunc(uses, same):
				uses = append(uses, use)
			}
		}
	}
	if len(uses) == 0 {
		return itself
	}
	return uses
}

// CheckUse judges the lanes of an operand at one use of a site. The function lanes
// translates a condition.
func CheckUse[V comparable](b *Builder, site int, operand Lanes, use Use[V], lanes func(V) Lanes) {
	for i, x := range operand {
		used := b.Const(ranges.Bool, 1)
		for _, c := range use.When {
			holds := lanes(c.Value).At(i)
			if !c.Is {
				holds = b.Not(holds)
			}
			used = b.Do(ranges.And, holds, used)
		}
		b.Emit(Instr{Kind: Check, N: uint64(site)}, x, used)
	}
}
