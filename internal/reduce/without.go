package reduce

import (
	"cmp"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
)

// Without returns m less some of its instructions, or nil if they cannot be taken out. A value gives way
// to the first that it had on the inputs, and a construct is skipped. The result is most likely valid.
func Without(m *ir.Module, inputs *shaderio.Inputs, unwanted []ir.Inst) (less *ir.Module) {
	defer func() {
		if recover() != nil { // as in any sweep, ir may not let a cut be made
			less = nil
		}
	}()
	b := (&reducer{best: m}).newBase(false)
	if inputs != nil {
		b.observed = observe(m, inputs)
	}
	chosen := map[ir.Inst]bool{}
	for _, in := range unwanted {
		if merge := in.Block().MergeInst(); merge.Exists() && in.Op().IsTerminator() {
			in = merge
		}
		chosen[in] = true
	}
	less = b.cut(pass{cut: takeOut}, b.where(func(in ir.Inst) bool { return chosen[in] }), nil)
	if slices.Equal(less.Encode(), b.binary) {
		return nil
	}
	return less
}

func takeOut(e *editor, s site) {
	switch in := s.in; {
	case in.Op().IsMerge():
		skipConstruct(e, s)
	case in.Op() == spv.OpBranchConditional:
		foldBranch(e, site{in, int(in.Arg(1))})
	case in.Op().IsTerminator() && in.NumArgs() == 0:
		in.Rewrite(transform.Return(in.Function(), e.zeroOf(in.Function().Type(), e.Function(0))))
	case in.Op() == spv.OpCopyObject:
		e.replace(in, in.Arg(0))
	case !in.Op().IsTerminator():
		deleteFor(func(e *editor, in ir.Inst) ir.ID {
			if e.base.observed[in.ID()] == nil {
				return zero(e, in)
			}
			return cmp.Or(observed(e, in), zero(e, in))
		})(e, s)
	}
}

// FirstValue declares the constant that an instruction first gives on the inputs. That does not exist if it gives none.
func FirstValue(in ir.Inst, inputs *shaderio.Inputs) ir.Inst {
	m := in.Module()
	if inputs == nil {
		return ir.Inst{}
	}
	e := &editor{Builder: ir.Builder{Module: m}, base: &base{reducer: &reducer{}, observed: observe(m, inputs)}}
	if e.base.observed[in.ID()] == nil {
		return ir.Inst{}
	}
	return m.Def(observed(e, in))
}
