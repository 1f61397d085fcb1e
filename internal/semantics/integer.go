package semantics

import (
	"github.com/refract/refract/internal/bitvec"
	"github.com/refract/refract/internal/spv"
)

func integerTable() map[spv.Op]*Operation {
	const (
		arithmetic = LaneWise | IgnoresSign
		lattice    = LaneWise | Commutes | Idempotent
	)
	return map[spv.Op]*Operation{
		spv.OpSNegate: {Traits: arithmetic, formulas: formulas{
			value:        func(x operands) term { return x.a.Neg() },
			signedWrap:   func(x operands) term { return isLeast(x.a) },
			unsignedWrap: func(x operands) term { return x.a.Is(0).Not() },
		}},
		spv.OpIAdd: {Traits: arithmetic | Commutes, Dual: spv.OpISub, Identity: zero, formulas: formulas{
			value:        primitive(bitvec.Add),
			signedWrap:   func(x operands) term { return x.a.Xor(x.b).Not().And(x.a.Add(x.b).Xor(x.a)).Negative() },
			unsignedWrap: carries,
		}},
		spv.OpISub: {Traits: arithmetic, Dual: spv.OpIAdd, formulas: formulas{
			value:        primitive(bitvec.Sub),
			signedWrap:   func(x operands) term { return x.a.Xor(x.b).And(x.a.Sub(x.b).Xor(x.a)).Negative() },
			unsignedWrap: primitive(bitvec.ULess),
		}},
		spv.OpIMul: {Traits: arithmetic | Commutes, Identity: one, Absorber: zero, formulas: formulas{
			value:        primitive(bitvec.Mul),
			signedWrap:   func(x operands) term { return signedHigh(x).Equal(signOf(x.a.Mul(x.b))).Not() },
			unsignedWrap: func(x operands) term { return x.a.Apply(bitvec.MulHigh, x.b).Is(0).Not() },
		}},

		spv.OpUDiv: {Traits: LaneWise | Divides, formulas: formulas{value: primitive(bitvec.UDiv), trap: byZero}},
		spv.OpUMod: {Traits: LaneWise | Divides, formulas: formulas{value: primitive(bitvec.URem), trap: byZero}},
		spv.OpSDiv: {Traits: arithmetic | Divides, formulas: formulas{value: primitive(bitvec.SDiv), trap: signedTrap}},
		spv.OpSRem: remainder(primitive(bitvec.SRem)),
		spv.OpSMod: remainder(modulus),

		spv.OpIAddCarry: extended(Commutes, bitvec.Add,
			func(x operands) term { return carries(x).Resize(x.a.Width) }),
		spv.OpISubBorrow:   extended(0, bitvec.Sub, func(x operands) term { return x.a.ULess(x.b).Resize(x.a.Width) }),
		spv.OpUMulExtended: extended(Commutes, bitvec.Mul, primitive(bitvec.MulHigh)),
		spv.OpSMulExtended: extended(Commutes, bitvec.Mul, signedHigh),

		spv.OpShiftRightLogical:    {Traits: arithmetic | Shifts, formulas: shift(bitvec.LShr)},
		spv.OpShiftRightArithmetic: {Traits: arithmetic | Shifts, formulas: shift(bitvec.AShr)},
		spv.OpShiftLeftLogical:     {Traits: arithmetic | Shifts, formulas: shiftLeft()},

		spv.OpBitwiseAnd: {Traits: lattice | IgnoresSign, Dual: spv.OpBitwiseOr, Identity: allOnes, Absorber: zero,
			formulas: and},
		spv.OpBitwiseOr: {Traits: lattice | IgnoresSign, Dual: spv.OpBitwiseAnd, Identity: zero, Absorber: allOnes,
			formulas: or},
		spv.OpBitwiseXor: {Traits: arithmetic | Commutes, Identity: zero, formulas: xor},
		spv.OpNot:        {Traits: arithmetic, formulas: not},
		spv.OpBitReverse: laneWise(func(x operands) term { return x.a.Unary(bitvec.Reverse) }),
		spv.OpBitCount:   laneWise(func(x operands) term { return x.a.Unary(bitvec.Count).Resize(x.result) }),

		spv.OpBitFieldInsert: {Traits: LaneWise, formulas: formulas{
			value: func(x operands) term {
				hole := lowBits(x.a, x.d).Shl(x.c)
				return x.a.And(hole.Not()).Or(x.b.Shl(x.c).And(hole))
			},
			poison:     func(x operands) term { return overhangs(x.a, x.c, x.d) },
			firstCount: 2,
		}},
		spv.OpBitFieldUExtract: extraction(field),
		spv.OpBitFieldSExtract: extraction(func(x operands) term {
			mask := lowBits(x.a, x.c)
			top := mask.Xor(mask.LShr(mask.Const(1)))
			return field(x).Xor(top).Sub(top)
		}),

		spv.OpLogicalAnd: {Traits: lattice, Dual: spv.OpLogicalOr, Identity: allOnes, Absorber: zero,
			formulas: and},
		spv.OpLogicalOr: {Traits: lattice, Dual: spv.OpLogicalAnd, Identity: zero, Absorber: allOnes,
			formulas: or},
		spv.OpLogicalNotEqual: {Traits: LaneWise | Commutes, Identity: zero, formulas: xor},
		spv.OpLogicalEqual:    {Traits: LaneWise | Commutes, formulas: formulas{value: primitive(bitvec.Equal)}},
		spv.OpLogicalNot:      {Traits: LaneWise, formulas: not},
		spv.OpSelect:          {Traits: LaneWise},
		spv.OpPtrEqual:        {Traits: Commutes},
		spv.OpPtrNotEqual:     {Traits: Commutes},

		spv.OpUConvert: laneWise(func(x operands) term { return x.a.Resize(x.result) }),
		spv.OpSConvert: laneWise(func(x operands) term { return x.a.SignExtend(x.result) }),
	}
}

var (
	and = formulas{value: primitive(bitvec.And)}
	or  = formulas{value: primitive(bitvec.Or)}
	xor = formulas{value: primitive(bitvec.Xor)}
	not = formulas{value: func(x operands) term { return x.a.Not() }}
)

func zero(spv.Number) uint64          { return 0 }
func one(spv.Number) uint64           { return 1 }
func allOnes(n spv.Number) uint64     { return bitvec.Ones(max(n.Width, 1)) }
func leastSigned(n spv.Number) uint64 { return bitvec.SignBit(n.Width) }
func mostSigned(n spv.Number) uint64  { return bitvec.SignBit(n.Width) - 1 }

func primitive(op bitvec.Op) formula { return func(x operands) term { return x.a.Apply(op, x.b) } }

func laneWise(value formula) *Operation {
	return &Operation{Traits: LaneWise, formulas: formulas{value: value}}
}

func extended(traits Traits, low bitvec.Op, high formula) *Operation {
	return &Operation{Traits: traits, formulas: formulas{value: primitive(low), second: high}}
}

func isLeast(a term) term { return a.Is(bitvec.SignBit(a.Width)) }

// signOf returns -1 if a is negative, and else 0.
func signOf(a term) term { return a.Apply(bitvec.AShr, a.Const(uint64(a.Width)-1)) }

func carries(x operands) term { return x.a.Add(x.b).ULess(x.a) }

// signedHigh is the upper half of the signed product.
func signedHigh(x operands) term {
	return x.a.Apply(bitvec.MulHigh, x.b).Sub(signOf(x.a).And(x.b)).Sub(signOf(x.b).And(x.a))
}

func byZero(x operands) term { return x.b.Is(0) }

func signedTrap(x operands) term { return byZero(x).Or(isLeast(x.a).And(x.b.Is(bitvec.Ones(64)))) }

// remainder is poison for negative operands, unless the environment defines it.
func remainder(value formula) *Operation {
	return &Operation{Traits: LaneWise | IgnoresSign | Divides | Remainder, formulas: formulas{
		value: value, trap: signedTrap,
		poison: func(x operands) term { return x.a.Negative().Or(x.b.Negative()) },
	}}
}

// modulus is the remainder that has the sign of the divisor.
func modulus(x operands) term {
	r := x.a.Apply(bitvec.SRem, x.b)
	return r.Is(0).Or(x.a.Negative().Equal(x.b.Negative())).Select(r, r.Add(x.b))
}

func shift(op bitvec.Op) formulas {
	return formulas{
		value:      primitive(op),
		poison:     func(x operands) term { return x.b.Const(uint64(x.a.Width) - 1).ULess(x.b) },
		firstCount: 1,
	}
}

func shiftLeft() formulas {
	losesBits := func(back bitvec.Op) formula {
		return func(x operands) term { return x.a.Shl(x.b).Apply(back, x.b).Equal(x.a).Not() }
	}
	f := shift(bitvec.Shl)
	f.signedWrap, f.unsignedWrap = losesBits(bitvec.AShr), losesBits(bitvec.LShr)
	return f
}

// lowBits returns a mask of so many bits, as wide as base.
func lowBits(base, count term) term { return base.Const(1).Shl(count).Sub(base.Const(1)) }

func field(x operands) term { return x.a.LShr(x.b).And(lowBits(x.a, x.c)) }

// overhangs holds if a bit field does not lie within base.
func overhangs(base, offset, count term) term {
	common := max(offset.Width, count.Width)
	offset, count = offset.Resize(common), count.Resize(common)
	width := offset.Const(uint64(base.Width))
	return width.ULess(offset).Or(width.Sub(offset).ULess(count))
}

func extraction(value formula) *Operation {
	poison := func(x operands) term { return overhangs(x.a, x.b, x.c) }
	return &Operation{Traits: LaneWise, formulas: formulas{value: value, poison: poison, firstCount: 1}}
}
