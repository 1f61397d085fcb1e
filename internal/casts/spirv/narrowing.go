package spirv

import (
	"github.com/refract/refract/internal/casts/form"
	"github.com/refract/refract/internal/casts/ranges"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// narrowsSize reports whether a conversion of integers cuts a size or an index from 64 bits to 32.
func narrowsSize(in ir.Inst) bool {
	x := in.ArgDef(0)
	return scalarType(in.Type().Scalar()) == ranges.Int32 && scalarType(x.Type().Scalar()) == ranges.Int64 &&
		form.IsSize(x, derivation, func() bool { return hasUser(in, spv.OpAccessChain, spv.OpInBoundsAccessChain) })
}

// isReadAsUnsigned reports whether a signed conversion is only glslang's first step towards a uint.
func isReadAsUnsigned(in ir.Inst) bool { return hasUser(in, spv.OpBitcast) }

func hasUser(in ir.Inst, ops ...spv.Op) bool {
	for use := range in.Module().Uses(in.ID()) {
		if use.User.Is(ops...) {
			return true
		}
	}
	return false
}

func derivation(v ir.Inst) (d form.Derivation[ir.Inst]) {
	bits, constant := v.ScalarValue()
	switch op := operation(v.Op()); {
	case scalarType(v.Type().Scalar()) != ranges.Int64:
	case constant:
		d.Hashes = form.IsHashFactor(int64(bits))
	case v.Op() == spv.OpLoad && v.ArgDef(0).Type().Storage() == spv.StorageClassFunction:
		for use := range v.Module().Uses(v.Arg(0)) {
			if use.User.Op() == spv.OpStore {
				d.Operands = append(d.Operands, use.User.ArgDef(1))
			}
		}
	case op.Unary():
		d.Op, d.Operands = op, []ir.Inst{v.ArgDef(0)}
	case op != ranges.NoOp:
		d.Op, d.Operands = op, []ir.Inst{v.ArgDef(0), v.ArgDef(1)}
	}
	return d
}
