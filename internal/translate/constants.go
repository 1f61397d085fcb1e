package translate

import (
	"math"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// value returns an expression for id, which may be used any number of times.
func (l *lifter) value(id ir.ID) *expr {
	if e := l.values[id]; e != nil {
		return e
	}
	in := l.module.Def(id)
	t := l.typeOf(in.Type())
	specID, isSpecial := l.module.Decoration(id, ir.NoMember, spv.DecorationSpecId)
	switch e := l.writtenOut(in); {
	case isSpecial:
		v := &variable{name: l.module.Name(id), typ: t, class: specClass, constant: true, specID: specID}
		if v.init = l.scalarConstant(in); v.init == nil {
			decline("a specialisation constant that is not finite")
		}
		l.values[id] = ref(l.global(v))
	case e == nil:
		return l.share(l.computeConstant(in))
	case t.isAggregate():
		v := &variable{name: l.module.Name(id), typ: t, class: constantClass, constant: true, init: e}
		l.values[id] = ref(l.global(v))
	default:
		l.values[id] = e
	}
	return l.values[id]
}

// computeConstant returns a constant that literals cannot spell. It is computed anew at each use.
func (l *lifter) computeConstant(in ir.Inst) *expr {
	t := l.typeOf(in.Type())
	switch in.Op() {
	case spv.OpSpecConstantOp:
		return l.compute(spv.Op(in.Word(0)), t, in.Args()[1:])
	case spv.OpConstantComposite, spv.OpSpecConstantComposite:
		return l.compute(spv.OpCompositeConstruct, t, in.Args())
	case spv.OpConstant, spv.OpSpecConstant:
		return l.bitcast(t, literal(t.encoded(spv.Unsigned), t.number.Bits(in.Args())))
	}
	decline("%v", in.Op())
	return nil
}

// writtenOut returns a constant in literals alone, or nil. An undefined value becomes zero.
func (l *lifter) writtenOut(in ir.Inst) *expr {
	t := l.typeOf(in.Type())
	switch {
	case in.Is(spv.OpConstantNull, spv.OpUndef):
		return l.zero(t)
	case in.Is(spv.OpConstantComposite, spv.OpSpecConstantComposite):
		parts := make([]*expr, in.NumArgs())
		for i := range parts {
			if parts[i] = l.writtenOut(in.ArgDef(i)); parts[i] == nil {
				return nil
			}
		}
		return construct(t, parts...)
	case l.module.IsDecorated(in.ID(), spv.DecorationSpecId):
		return nil
	}
	return l.scalarConstant(in)
}

// scalarConstant returns the literal that in declares, or nil. No literal is infinite or NaN.
func (l *lifter) scalarConstant(in ir.Inst) *expr {
	switch t := l.typeOf(in.Type()); in.Op() {
	case spv.OpConstantTrue, spv.OpSpecConstantTrue:
		return literal(t, 1)
	case spv.OpConstantFalse, spv.OpSpecConstantFalse:
		return literal(t, 0)
	case spv.OpConstant, spv.OpSpecConstant:
		bits := t.number.Bits(in.Args())
		if !t.isFloat() || math.Abs(shaderio.FloatValue(bits, t.number.Width)) <= math.MaxFloat64 {
			return literal(t, bits)
		}
	}
	return nil
}

func (l *lifter) zero(t *dataType) *expr {
	switch {
	case t.isSimple():
		return literal(t, 0)
	case l.language == WGSL && t.isAggregate():
		return construct(t)
	}
	checkCopy(t)
	return assemble(t, func(i int) *expr { return l.zero(t.part(i)) })
}
