package hint

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// FunctionControl sets whether a function is to be inlined. Pure and Const can
// be kept or dropped, but not added.
type FunctionControl struct {
	Function ir.ID               `wire:"1,function_id"`
	Control  spv.FunctionControl `wire:"2,function_control"`
}

func (t FunctionControl) Check(s *transform.State) error {
	f := s.Function(t.Function)
	return cmp.Or(
		transform.Require(f.Exists(), "%v is not a function", t.Function),
		control(uint32(t.Control), f.Word(0)|uint32(spv.FunctionControlInline|spv.FunctionControlDontInline)))
}

func (t FunctionControl) Apply(s *transform.State) { setWord(s.Def(t.Function), 0, uint32(t.Control)) }
