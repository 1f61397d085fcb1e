package form

import (
	"slices"

	"github.com/refract/refract/internal/casts/ranges"
)

// A Derivation says how a 64-bit integer came about: by Op from Operands or, if Op
// is NoOp, as a copy of one of them. An input has neither.
type Derivation[V comparable] struct {
	Op       ranges.Op
	Operands []V
	Hashes   bool // it is a constant for which [IsHashFactor] holds
	Launch   bool // it is a coordinate, which OpenCL gives as a size_t
}

// IsSize reports whether cutting v to 32 bits comes under the narrowing rule. It does if v
// is made by arithmetic or, being an input, becomes an index. Hashes, random numbers
// and the halves of a pair are cut on purpose, and are known by their bit operations.
func IsSize[V comparable](v V, derive func(V) Derivation[V], becomesIndex func() bool) bool {
	const maxSearched = 64
	seen := []V{v}
	var computed, multiplied, launch bool
	for i := 0; i < len(seen) && i < maxSearched; i++ {
		d := derive(seen[i])
		switch d.Op {
		case ranges.Xor, ranges.Or, ranges.LShr:
			return false
		case ranges.And, ranges.AShr:
			if !computed {
				return false
			}
		case ranges.Add:
			computed = true
		case ranges.Mul, ranges.Shl:
			computed, multiplied = true, true
		}
		if launch = launch || d.Launch; d.Hashes {
			return false
		}
		for _, operand := range d.Operands {
			if !slices.Contains(seen, operand) {
				seen = append(seen, operand)
			}
		}
	}
	if launch { // a coordinate with an offset is still a coordinate
		return multiplied
	}
	return computed || becomesIndex()
}

// IsHashFactor reports whether a constant factor is too large to be a size.
func IsHashFactor(n int64) bool { return n > 1<<40 || n < -1<<40 }
