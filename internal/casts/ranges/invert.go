package ranges

import "math"

// Invert returns the parts of x and y from which op can give a result in r.
// For a unary operation, y is x and only the first answer counts.
func (op Op) Invert(r, x, y Range) (Range, Range) {
	switch truth, decided := r.Single(); {
	case op.Compares() && !decided:
		return x, y
	case op.Compares() && x.Type.Kind == Int:
		return op.invertIntComparison(truth == 1, x, y)
	case op.Compares():
		return op.invertFloatComparison(truth == 1, x, y)
	case op <= BitCount:
		return x.Meet(op.intOperand(r, x, y, true)), y.Meet(op.intOperand(r, y, x, false))
	case op <= FConvert:
		return x.Meet(op.unconvert(r, x)), y
	case r.NaN && op != FAbs && op != FNeg:
		return x, y
	}
	return x.Meet(op.floatOperand(r, y, true)), y.Meet(op.floatOperand(r, x, false))
}

func (op Op) invertIntComparison(holds bool, x, y Range) (Range, Range) {
	t := x.Type
	switch {
	case op == Equal && holds:
		return x.Meet(y), y.Meet(x)
	case op == Equal:
		return x.Meet(x.without(y)), y.Meet(y.without(x))
	case op == ULess && holds: // a bound that wraps round excludes nothing
		return x.Meet(Unsigned(t, 0, y.UHi-1)), y.Meet(Unsigned(t, x.ULo+1, t.mask()))
	case op == ULess:
		return x.Meet(Unsigned(t, y.ULo, t.mask())), y.Meet(Unsigned(t, 0, x.UHi))
	case holds:
		return x.Meet(Signed(t, math.MinInt64, y.SHi-1)), y.Meet(Signed(t, x.SLo+1, math.MaxInt64))
	}
	return x.Meet(Signed(t, y.SLo, math.MaxInt64)), y.Meet(Signed(t, math.MinInt64, x.SHi))
}

// without bounds r less s, if s is a single value at one end of it.
func (r Range) without(s Range) Range {
	t := r.Type
	switch {
	case s.ULo != s.UHi:
		return r
	case r.ULo == s.ULo:
		return Unsigned(t, s.ULo+1, t.mask())
	case r.UHi == s.ULo:
		return Unsigned(t, 0, s.ULo-1)
	case r.SLo == s.SLo:
		return Signed(t, s.SLo+1, math.MaxInt64)
	case r.SHi == s.SLo:
		return Signed(t, math.MinInt64, s.SLo-1)
	}
	return r
}

func (op Op) invertFloatComparison(holds bool, x, y Range) (Range, Range) {
	t := x.Type
	if holds {
		x, y = x.Numbers(), y.Numbers()
		switch op {
		case FEqual:
			return x.Within(y.Lo, y.Hi), y.Within(x.Lo, x.Hi)
		case FLess:
			return x.Within(-inf, t.below(y.Hi)), y.Within(t.above(x.Lo), inf)
		}
		return x.Within(-inf, y.Hi), y.Within(x.Lo, inf)
	}
	// The opposite holds, unless an operand is NaN.
	var left, right Range
	switch op {
	case FEqual:
		left, right = x.unequal(y), y.unequal(x)
	case FLess:
		right, left = FLessEqual.invertFloatComparison(true, y, x)
	default:
		right, left = FLess.invertFloatComparison(true, y, x)
	}
	if y.NaN {
		left = x
	}
	if x.NaN {
		right = y
	}
	return left.orNaN(x.NaN), right.orNaN(y.NaN)
}

func (r Range) unequal(s Range) Range {
	switch {
	case s.Lo != s.Hi:
		return r
	case r.Lo == s.Lo:
		return r.Within(r.Type.above(s.Lo), inf)
	case r.Hi == s.Lo:
		return r.Within(-inf, r.Type.below(s.Lo))
	}
	return r
}

// intOperand bounds the operand own, which is the first or the second.
func (op Op) intOperand(r, own, other Range, first bool) Range {
	t := r.Type
	switch {
	case op == Add:
		return sum(r, negate(other))
	case op == Sub && first:
		return sum(r, other)
	case op == Sub:
		return sum(other, negate(r))
	case op == And:
		return withBits(t, r.Zeros&other.Ones, r.Ones)
	case op == Or:
		return withBits(t, r.Zeros, r.Ones&other.Zeros).Meet(Unsigned(t, 0, r.UHi))
	case op == Xor:
		return Xor.integer(r, other)
	case op == UMax:
		return Unsigned(t, 0, r.UHi)
	case op == UMin:
		return Unsigned(t, r.ULo, t.mask())
	case op == SMax:
		return Signed(t, math.MinInt64, r.SHi)
	case op == SMin:
		return Signed(t, r.SLo, math.MaxInt64)
	case op == SAbs:
		return r.Join(negate(r))
	case op == LShr && first && other.ULo == other.UHi && other.ULo < uint64(t.Bits):
		return Unsigned(t, r.ULo<<other.ULo, min(r.UHi, t.mask()>>other.ULo)<<other.ULo|lowMask(int(other.ULo)))
	}
	return own
}

func (op Op) unconvert(r, x Range) Range {
	t := x.Type
	switch op {
	case ZeroExtend, SignExtend:
		if t.Bits <= r.Type.Bits || x.UHi <= r.Type.mask() { // no bit was lost
			return resize(t, r, false)
		}
		return withBits(t, r.Zeros, r.Ones)
	case Bitcast:
		return reinterpret(t, r)
	case FConvert:
		if t.Bits > r.Type.Bits {
			r = r.neighbours()
		}
		return Around(t, r.Lo, r.Hi).orNaN(r.NaN)
	case UToFloat, SToFloat:
		if r.Lo <= r.Hi {
			const exact = 1 << 62
			wide := r.neighbours()
			lo, hi := int64(math.MinInt64), int64(math.MaxInt64)
			if math.Abs(wide.Lo) < exact {
				lo = int64(math.Floor(wide.Lo)) + 1
			}
			if math.Abs(wide.Hi) < exact {
				hi = int64(math.Ceil(wide.Hi)) - 1
			}
			if op == SToFloat {
				return Signed(t, lo, hi)
			} else if hi < math.MaxInt64 {
				return Unsigned(t, uint64(max(lo, 0)), uint64(max(hi, 0)))
			}
		}
	}
	return x
}

// floatOperand bounds the first or the second operand.
func (op Op) floatOperand(r, other Range, first bool) Range {
	t := r.Type
	unrounded, number := r.neighbours(), Between(t, -inf, inf)
	solve := func(op Op, a, b Range) Range {
		if solved := op.Apply(t, a, b); !solved.NaN {
			return solved.neighbours()
		}
		return number
	}
	switch other = other.Numbers(); {
	case op == FNeg:
		return r.negated()
	case op == FAbs:
		return r.Join(r.negated())
	case op == FAdd:
		return solve(FSub, unrounded, other)
	case op == FSub && first:
		return solve(FAdd, unrounded, other)
	case op == FSub:
		return solve(FSub, other, unrounded)
	case op == FMul:
		return solve(FDiv, unrounded, other)
	case op == FDiv && first:
		return solve(FMul, unrounded, other)
	case op == FDiv:
		return number
	case op == Sqrt:
		return Around(t, 0, solve(FMul, unrounded, unrounded).Hi)
	case op == Floor:
		return Around(t, r.Lo, r.Hi+1)
	case op == Ceil:
		return Around(t, r.Lo-1, r.Hi)
	case op == Trunc || op == Round || op == RoundEven:
		return Around(t, r.Lo-1, r.Hi+1)
	case op == MaxNumber || op == MaxEither:
		return Any(t).Within(-inf, r.Hi)
	case op == MinNumber || op == MinEither:
		return Any(t).Within(r.Lo, inf)
	}
	return Any(t)
}
