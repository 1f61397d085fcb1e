package disguise

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// Conversion disguises an integer by a trip through the other signedness, and
// through twice the width where the module can compute with that.
type Conversion Site

func (t Conversion) Check(s *transform.State) error {
	return cmp.Or(s.Shader(), Site(t).check(s, isInteger, nil))
}
func (t Conversion) Risk(s *transform.State) error { return Site(t).risk(s) }

func (t Conversion) Apply(s *transform.State) {
	Site(t).apply(s, func(c transform.Calc, x, _ ir.ID, k uint64) ir.ID {
		integers := func(width uint64, signedness uint32) transform.Calc {
			return c.Of(c.Declare.Intern(spv.OpTypeInt, 0, uint32(width), signedness))
		}
		other := integers(c.Width(), 1-c.Type.Scalar().Word(1))
		if !s.CanCompute(spv.Number{Encoding: spv.Unsigned, Width: uint8(2 * c.Width())}) {
			return c.Op(spv.OpBitcast, other.Op(spv.OpBitcast, x))
		}
		wide := integers(2*c.Width(), 0)
		widened := wide.Op([]spv.Op{spv.OpUConvert, spv.OpSConvert}[t.Form%2], x)
		return c.Op(spv.OpSConvert, wide.Op(add, widened, wide.Const(k<<c.Width())))
	})
}
