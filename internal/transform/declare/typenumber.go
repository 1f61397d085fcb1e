package declare

import (
	"cmp"
	"math"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// TypeInt declares an integer type that the module's capabilities allow.
type TypeInt struct {
	Fresh  ir.ID  `wire:"1,fresh_id"`
	Width  uint32 `wire:"2,width"`
	Signed bool   `wire:"3,is_signed"`
}

func (t TypeInt) Check(s *transform.State) error {
	if !t.Signed {
		return checkNumber(s, t.Fresh, spv.Unsigned, t.Width)
	}
	return cmp.Or(checkNumber(s, t.Fresh, spv.Signed, t.Width), s.Shader())
}

func (t TypeInt) Apply(s *transform.State) {
	var signedness uint32
	if t.Signed {
		signedness = 1
	}
	s.Declare(ir.Raw(spv.OpTypeInt, 0, t.Fresh, t.Width, signedness))
}

// TypeFloat declares a float type that the module's capabilities allow.
type TypeFloat struct {
	Fresh ir.ID  `wire:"1,fresh_id"`
	Width uint32 `wire:"2,width"`
}

func (t TypeFloat) Check(s *transform.State) error {
	return checkNumber(s, t.Fresh, spv.Float, t.Width)
}

func (t TypeFloat) Apply(s *transform.State) { s.Declare(ir.Raw(spv.OpTypeFloat, 0, t.Fresh, t.Width)) }

func checkNumber(s *transform.State, fresh ir.ID, encoding spv.Encoding, width uint32) error {
	n := spv.Number{Encoding: encoding, Width: uint8(min(width, math.MaxUint8))}
	if !s.CanCompute(n) {
		return transform.Reason("no capability allows a width of %d", width)
	}
	return cmp.Or(s.Fresh(fresh), duplicate(s.NumberType(n)))
}
