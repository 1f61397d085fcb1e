package function

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// AddTerminator adds a function that does nothing but end the invocation, or be unreachable.
type AddTerminator struct {
	Function ir.ID  `wire:"1,function_fresh_id"`
	Label    ir.ID  `wire:"2,label_fresh_id"`
	Op       spv.Op `wire:"3,opcode"`
}

// IsEarlyTerminator reports whether op is one that an [AddTerminator] takes.
func IsEarlyTerminator(op spv.Op) bool {
	return op == spv.OpKill || op == spv.OpUnreachable || op == spv.OpTerminateInvocation
}

// procedureType returns the type of a function without parameters or a result.
func procedureType(s *transform.State) ir.Type {
	return s.FindType(spv.OpTypeFunction, uint32(s.FindType(spv.OpTypeVoid).ID()))
}

func (t AddTerminator) Check(s *transform.State) error {
	if !IsEarlyTerminator(t.Op) || t.Op != spv.OpUnreachable && s.Shader() != nil ||
		t.Op == spv.OpTerminateInvocation && s.Version() < spv.V1_6 && !s.HasExtension("SPV_KHR_terminate_invocation") {
		return transform.Reason("a function of this module cannot be just %v", t.Op)
	}
	return cmp.Or(s.Fresh(t.Function, t.Label), transform.Exists(procedureType(s).ID(), "type for the function"))
}

func (t AddTerminator) Apply(s *transform.State) {
	signature := procedureType(s)
	f := s.End(ir.Functions).Add(ir.Raw(spv.OpFunction, signature.Arg(0), t.Function, 0, uint32(signature.ID())))
	f.End().AddBlock(t.Label).End().Add(ir.Make(t.Op, 0, 0))
	f.End().Add(ir.Make(spv.OpFunctionEnd, 0, 0))
}

// CallTerminator replaces such a terminator by a call to that function, and a return.
type CallTerminator struct {
	Fresh      ir.ID             `wire:"1,fresh_id"`
	Terminator transform.InstRef `wire:"2,early_terminator_instruction"`
	Value      ir.ID             `wire:"3,returned_value_id"`
}

// TerminatorFunction returns the first function that is just op.
func TerminatorFunction(s *transform.State, op spv.Op) ir.Function {
	signature := procedureType(s).ID()
	for f := range s.Functions() {
		if f.Arg(1) == signature && f.Entry().First().Op() == op {
			return f
		}
	}
	return s.Function(0)
}

func (t CallTerminator) Check(s *transform.State) error {
	end := s.Find(t.Terminator)
	if !IsEarlyTerminator(end.Op()) {
		return transform.Reason("there is no early terminator at %v", t.Terminator)
	}
	callee := TerminatorFunction(s, end.Op())
	return cmp.Or(
		callable(s, end, callee),
		transform.Require(!callee.Entry().NextBlock().Exists(), "%v has other blocks", callee.ID()),
		s.Fresh(t.Fresh),
		s.Returnable(end, t.Value))
}

func (t CallTerminator) Apply(s *transform.State) {
	end := s.Find(t.Terminator)
	callee := TerminatorFunction(s, end.Op())
	end.Before().Add(ir.Make(spv.OpFunctionCall, callee.TypeID(), t.Fresh, callee.ID()))
	end.Rewrite(transform.Return(end.Function(), t.Value))
}
