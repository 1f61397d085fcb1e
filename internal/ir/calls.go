package ir

import (
	"iter"

	"github.com/refract/refract/internal/spv"
)

// WithCallees returns the given code, and all that it calls directly or not.
func WithCallees(code iter.Seq[Inst]) iter.Seq[Inst] {
	return func(yield func(Inst) bool) {
		var seen map[ID]bool
		for pending := []iter.Seq[Inst]{code}; len(pending) > 0; pending = pending[1:] {
			for in := range pending[0] {
				if !yield(in) {
					return
				}
				if in.Op() == spv.OpFunctionCall && !seen[in.Arg(0)] {
					if seen == nil {
						seen = map[ID]bool{}
					}
					seen[in.Arg(0)] = true
					pending = append(pending, in.ArgDef(0).Descendants())
				}
			}
		}
	}
}
