package motion

import (
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/transform"
)

// SwapFunctions exchanges the places of two functions.
type SwapFunctions struct {
	First  ir.ID `wire:"1,function_id1"`
	Second ir.ID `wire:"2,function_id2"`
}

func (t SwapFunctions) Check(s *transform.State) error {
	for _, id := range []ir.ID{t.First, t.Second} {
		// Declarations must come before all definitions.
		if !s.Function(id).Entry().Exists() {
			return transform.Reason("%v is not a function with a body", id)
		}
		for use := range s.Uses(id) {
			if use.User.In(ir.Functions) {
				return transform.Reason("%v must stay before what describes it", id)
			}
		}
	}
	return transform.Require(t.First != t.Second, "%v is given twice", t.First)
}

func (t SwapFunctions) Apply(s *transform.State) { swap(s.Def(t.First), s.Def(t.Second)) }
