package synonym

import "github.com/refract/refract/internal/transform"

// Closure records that composites are equal if all their parts are. It leaves
// the module as it is.
type Closure struct {
	MaxClass uint32 `wire:"1,maximum_equivalence_class_size"`
}

func (Closure) Check(*transform.State) error { return nil }

func (t Closure) Apply(s *transform.State) { s.Facts.Close(t.MaxClass) }
