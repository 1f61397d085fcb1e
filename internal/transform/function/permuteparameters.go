package function

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/transform"
)

// PermuteParameters reorders a function's parameters: new place i holds old Order[i].
type PermuteParameters struct {
	Function  ir.ID    `wire:"1,function_id"`
	Signature ir.ID    `wire:"2,function_type_fresh_id"`
	Order     []uint32 `wire:"3,permutation"`
}

func (t PermuteParameters) Check(s *transform.State) error {
	f := s.Function(t.Function)
	return cmp.Or(changeable(s, f), transform.Permutation(t.Order, len(f.Params())), s.Fresh(t.Signature))
}

func (t PermuteParameters) Apply(s *transform.State) {
	f := s.Function(t.Function)
	params, end := f.Params(), afterParams(f)
	for _, old := range t.Order {
		end.Take(params[old])
	}
	for _, call := range f.Calls() {
		args := make([]ir.ID, len(t.Order))
		for i, old := range t.Order {
			args[i] = call.Arg(1 + int(old))
		}
		setArguments(call, args)
	}
	retype(s, f, t.Signature)
}
