package interp

import (
	"iter"

	"github.com/refract/refract/internal/spv"
)

// A Latitude is a scalar of an output that need not have the interpreter's bits.
type Latitude struct {
	Offset      int // in bytes
	Number      spv.Number
	Least, Most float64 // infinite if it may be anything
}

// Latitudes returns the scalars of p that another run may differ in.
func (r *Result) Latitudes(p Place) iter.Seq[Latitude] {
	return func(yield func(Latitude) bool) {
		for _, e := range r.written[p] {
			if e.loose && !yield(Latitude{e.offset, e.number, e.least, e.most}) {
				return
			}
		}
	}
}
