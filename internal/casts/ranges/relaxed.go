package ranges

import "math"

// These widen a range of floats for arithmetic that is not IEEE 754's.

func (t Type) leastNormal() float64 { return t.Ulp(0) / t.Ulp(1) }

// Flushed returns r with the zeros that its subnormal numbers may be taken for.
func (r Range) Flushed() Range {
	if r.Type.Kind != Float || r.Lo > r.Hi || r.Lo > 1e-4 || r.Hi < -1e-4 {
		return r
	}
	if r.Lo > 0 && r.Lo < r.Type.leastNormal() {
		r.Lo = 0
	}
	if r.Hi < 0 && r.Hi > -r.Type.leastNormal() {
		r.Hi = negativeZero
	}
	return r
}

// Unflushed returns r with the subnormal numbers that its zeros may stand for.
func (r Range) Unflushed() Range {
	if r.Type.Kind != Float || !r.holdsZero() {
		return r
	}
	return r.Join(Between(r.Type, -r.Type.leastNormal(), r.Type.leastNormal()))
}

// Widened returns r and the numbers of the same signs that are so many roundings from it.
func (r Range) Widened(roundings float64) Range {
	if r.Type.Kind != Float || r.Lo > r.Hi {
		return r
	}
	t, slack := r.Type, roundings*r.Type.Ulp(1)
	raise := func(x float64) float64 {
		if x < 0 {
			x = max(x, -t.Largest())
		}
		return t.up(x * (1 + math.Copysign(slack, x)))
	}
	r.Lo, r.Hi = -raise(-r.Lo), raise(r.Hi)
	return r
}

// AnyFinite returns the floats of type t that are neither NaN nor infinite.
func AnyFinite(t Type) Range { return Between(t, -t.Largest(), t.Largest()) }
