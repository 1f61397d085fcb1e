package ranges

import (
	"math"

	"github.com/refract/refract/internal/shaderio"
)

// Bounds are float64s. Rounding a float64 sum, product, quotient or square root
// to a narrower type gives what that type's own operation would, and rounding is
// monotonic, so the results at the corners of two ranges bound all the others.

var (
	inf          = math.Inf(1)
	negativeZero = math.Copysign(0, -1)
)

// before is < in the order that puts -0 below +0.
func before(a, b float64) bool { return a < b || a == b && math.Signbit(a) && !math.Signbit(b) }

// Between returns the floats from lo to hi, which are values of t.
func Between(t Type, lo, hi float64) Range {
	if before(hi, lo) {
		return None(t)
	}
	return Range{Type: t, Lo: lo, Hi: hi}
}

// Around returns the floats from lo to hi, rounded outwards, with both zeros if either.
func Around(t Type, lo, hi float64) Range {
	lo, hi = t.down(lo), t.up(hi)
	if lo == 0 {
		lo = negativeZero
	}
	if hi == 0 {
		hi = 0
	}
	return Between(t, lo, hi)
}

func (r Range) orNaN(nan bool) Range {
	r.NaN = r.NaN || nan
	return r
}

// Numbers returns r without NaN.
func (r Range) Numbers() Range {
	r.NaN = false
	return r
}

// Within returns r without the numbers outside lo to hi.
func (r Range) Within(lo, hi float64) Range { return r.Meet(Around(r.Type, lo, hi).orNaN(true)) }

// Magnitude returns the greatest absolute value among r's numbers.
func (r Range) Magnitude() float64 { return max(-r.Lo, r.Hi, 0) }

// Finite reports whether r holds neither NaN nor an infinity.
func (r Range) Finite() bool { return !r.NaN && r.Magnitude() < inf }

func (r Range) holdsZero() bool { return r.Lo <= 0 && r.Hi >= 0 }

// format returns the bits of precision and the greatest exponent.
func (t Type) format() (precision, maxExponent int) {
	switch {
	case t.Brain:
		return 8, 127
	case t.Bits == 16:
		return 11, 15
	case t.Bits == 32:
		return 24, 127
	}
	return 53, 1023
}

// Largest returns the greatest finite float.
func (t Type) Largest() float64 {
	precision, maxExponent := t.format()
	return math.Ldexp(2-math.Ldexp(1, 1-precision), maxExponent)
}

// Ulp returns the gap between the floats that lie just further from zero than x.
func (t Type) Ulp(x float64) float64 {
	precision, maxExponent := t.format()
	_, exponent := math.Frexp(x)
	switch {
	case math.IsInf(x, 0):
		return inf
	case x == 0 || exponent < 2-maxExponent:
		exponent = 2 - maxExponent
	}
	return math.Ldexp(1, exponent-precision)
}

// Round returns the value of t that is nearest to x.
func (t Type) Round(x float64) float64 {
	switch {
	case t.Bits == 64 || math.IsInf(x, 0):
		return x
	case t.Bits == 32 && math.Abs(x) <= math.MaxFloat32:
		return float64(float32(x))
	}
	ulp := t.Ulp(x)
	if x = math.RoundToEven(x/ulp) * ulp; math.Abs(x) > t.Largest() {
		return math.Copysign(inf, x)
	}
	return x
}

// up returns the least value of t that is not below x.
func (t Type) up(x float64) float64 {
	if rounded := t.Round(x); rounded >= x {
		return rounded
	}
	ulp := t.Ulp(x)
	return t.Round(max(math.Ceil(x/ulp)*ulp, -t.Largest()))
}

func (t Type) down(x float64) float64  { return -t.up(-x) }
func (t Type) above(x float64) float64 { return t.up(math.Nextafter(x, inf)) }
func (t Type) below(x float64) float64 { return -t.above(-x) }

func (t Type) fromUnsigned(n uint64) float64 {
	if t.Bits < 64 && n >= 1<<53 && n&0x7ff != 0 {
		n = n&^0x7ff | 0x800 // exact as a float64, and on the same side of every tie
	}
	return t.Round(float64(n))
}

func (t Type) fromSigned(n int64) float64 {
	if n < 0 {
		return -t.fromUnsigned(uint64(-n))
	}
	return t.fromUnsigned(uint64(n))
}

// Decode returns the float that has these bits.
func (t Type) Decode(bits uint64) float64 {
	if t.Brain {
		return Float32.Decode(bits << 16)
	}
	return shaderio.FloatValue(bits, t.Bits)
}

// Encode returns the bits of x, which is a value of t other than NaN.
func (t Type) Encode(x float64) uint64 {
	if t.Brain {
		return Float32.Encode(x) >> 16
	}
	return shaderio.FloatBits(x, t.Bits)
}

func (op Op) float(x, y Range) Range {
	t, nan := x.Type, x.NaN || y.NaN
	switch op {
	case MinNumber, MinEither:
		return least(x, y, op == MinEither)
	case MaxNumber, MaxEither:
		return least(x.negated(), y.negated(), op == MaxEither).negated()
	case CopySign:
		r, size := None(t), FAbs.float(x, x)
		if y.NaN || math.Signbit(y.Lo) {
			r = size.negated()
		}
		if y.NaN || !math.Signbit(y.Hi) {
			r = r.Join(size)
		}
		return r
	}
	if x.Lo > x.Hi || y.Lo > y.Hi {
		return None(t).orNaN(true)
	}
	switch op {
	case FNeg:
		return x.negated()
	case FAbs:
		return Between(t, max(x.Lo, -x.Hi, 0), x.Magnitude()).orNaN(nan)
	case Inexact:
		return x.neighbours()
	case FAdd:
		return corners(x, y, func(a, b float64) float64 { return a + b })
	case FSub:
		return FAdd.float(x, y.negated())
	case FMul:
		nan = x.holdsZero() && y.Magnitude() == inf || y.holdsZero() && x.Magnitude() == inf
		return corners(x, y, func(a, b float64) float64 { return a * b }).orNaN(nan)
	case FDiv:
		if math.Signbit(y.Lo) != math.Signbit(y.Hi) {
			return FDiv.float(x, Between(t, y.Lo, negativeZero)).Join(FDiv.float(x, Between(t, 0, y.Hi))).orNaN(nan)
		}
		return corners(x, y, func(a, b float64) float64 { return a / b }).orNaN(x.holdsZero() && y.holdsZero())
	}
	nan = nan || x.Magnitude() == inf || y.holdsZero()
	if op == FMod {
		return modulo(x, y).orNaN(nan)
	}
	most := max(t.below(y.Magnitude()), 0)
	return Around(t, max(min(x.Lo, 0), -most), min(max(x.Hi, 0), most)).orNaN(nan)
}

// modulo allows for x - y*floor(x/y), which loses the answer when x is large.
func modulo(x, y Range) Range {
	t := x.Type
	if !y.Finite() || !FMul.float(FDiv.float(x.Numbers(), y), y).Finite() {
		return Any(t)
	}
	slack := 4 * t.Ulp(x.Magnitude()+y.Magnitude())
	if fraction, _ := math.Frexp(y.Lo); y.Lo == y.Hi && fraction == 0.5 && x.Lo >= 0 {
		return Around(t, 0, t.below(y.Hi)) // every step is exact
	}
	return Around(t, min(y.Lo, 0)-slack, max(y.Hi, 0)+slack)
}

func (r Range) negated() Range {
	r.Lo, r.Hi = -r.Hi, -r.Lo
	return r
}

// neighbours returns r and the next float on each side.
func (r Range) neighbours() Range {
	if r.Lo > r.Hi {
		return r
	}
	return Around(r.Type, r.Type.below(r.Lo), r.Type.above(r.Hi)).orNaN(r.NaN)
}

// corners bounds a function that is monotonic in each operand. Where a corner
// gives NaN, as 0*Inf does, the points next to it stand in.
func corners(x, y Range, f func(a, b float64) float64) Range {
	t := x.Type
	r := None(t).orNaN(x.NaN || y.NaN)
	add := func(v float64) {
		if math.IsNaN(v) {
			r.NaN = true
		} else {
			r.Lo, r.Hi = min(r.Lo, v), max(r.Hi, v)
		}
	}
	for _, a := range [...]float64{x.Lo, x.Hi} {
		for _, b := range [...]float64{y.Lo, y.Hi} {
			v := f(a, b)
			if add(v); math.IsNaN(v) {
				add(f(x.inwards(a), b))
				add(f(a, y.inwards(b)))
			}
		}
	}
	r.Lo, r.Hi = t.Round(r.Lo), t.Round(r.Hi)
	return r
}

// inwards returns the value of r that is next to one of its ends.
func (r Range) inwards(end float64) float64 {
	if end == r.Lo {
		return min(r.Type.above(end), r.Hi)
	}
	return max(r.Type.below(end), r.Lo)
}

func least(x, y Range, keepsNaN bool) Range {
	r := None(x.Type)
	if x.Lo <= x.Hi && y.Lo <= y.Hi {
		r = Between(x.Type, min(x.Lo, y.Lo), min(x.Hi, y.Hi))
		if r.Hi == 0 && x.holdsZero() && y.holdsZero() {
			r.Hi = 0 // of two zeros, either may come out
		}
	}
	if x.NaN {
		r = r.Join(y)
	}
	if y.NaN {
		r = r.Join(x)
	}
	return r.orNaN(keepsNaN && (x.NaN || y.NaN))
}

// Fused returns what x*y + z can give when the product is not rounded.
func Fused(x, y, z Range) Range {
	t := z.Type
	if !x.Finite() || !y.Finite() || !z.Finite() {
		wide := func(r Range) Range { r.Type = Float64; return r }
		product := FMul.Apply(Float64, wide(x), wide(y))
		if t == Float64 && product.Magnitude() == inf { // it may be the rounding that overflowed
			product = product.Join(product.neighbours().Meet(Around(t, min(product.Lo, 0), max(product.Hi, 0))))
		}
		return FConvert.Apply(t, FAdd.Apply(Float64, product, wide(z)), z)
	}
	if x.Empty() || y.Empty() || z.Empty() {
		return None(t)
	}
	with := func(c float64) Range { return corners(x, y, func(a, b float64) float64 { return math.FMA(a, b, c) }) }
	return with(z.Lo).Join(with(z.Hi))
}
