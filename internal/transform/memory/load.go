package memory

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// Load adds a load whose result nothing needs yet.
type Load struct {
	Fresh     ir.ID             `wire:"1,fresh_id"`
	Pointer   ir.ID             `wire:"2,pointer_id"`
	Atomic    bool              `wire:"3,is_atomic"`
	Scope     ir.ID             `wire:"4,memory_scope_id"`
	Semantics ir.ID             `wire:"5,memory_semantics_id"`
	Before    transform.InstRef `wire:"6,instruction_to_insert_before"`
}

func (t Load) Check(s *transform.State) error {
	_, pointer, err := pointerAt(s, t.Before, t.Pointer)
	if err == nil && t.Atomic {
		err = atomicControl(s, pointer, t.Scope, t.Semantics)
	}
	return cmp.Or(err, s.Fresh(t.Fresh), transform.Loadable(s.TypeOf(t.Pointer).Pointee()))
}

func (t Load) Risk(s *transform.State) error {
	if t.Atomic {
		return errAtomic
	}
	return s.ReadRisk(s.Find(t.Before), s.Def(t.Pointer))
}

func (t Load) Apply(s *transform.State) {
	load := ir.Make(spv.OpLoad, s.TypeOf(t.Pointer).Pointee().ID(), t.Fresh, t.Pointer)
	if t.Atomic {
		load = ir.Make(spv.OpAtomicLoad, load.Type, t.Fresh, t.Pointer, t.Scope, t.Semantics)
	}
	s.Find(t.Before).Before().Add(load)
}
