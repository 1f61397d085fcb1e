package interp

import (
	"math"
	"math/bits"

	"github.com/refract/refract/internal/shaderio"
)

// A float is an opened floating-point Value.
//
// Vulkan lets a compiler reassociate, commute, distribute and contract, so the
// error of a sum or product depends on the whole expression, not only on the last
// operation. size is what the expression comes to with every sign dropped, which
// bounds each intermediate of each rearrangement. The grain is the exponent of
// the least bit that any term has. While size spans no more grains than the
// format has digits, no rearrangement rounds, and the result is exact.
type float struct {
	v, err, size float64
	history
}

type history struct {
	note note  // computed, bounded, unknown or undefined
	ops  uint8 // operations that a rearrangement may move to where they round worst
}

const (
	sizeMask  = 0x7fffff00 // the part of [Value.past] that holds the size
	grainBias = 4096
	zeroGrain = 900 // zero is a multiple of anything
)

func (x float) grain() int     { return int(x.note&detailMask) - grainBias }
func (x float) isExact() bool  { return x.note < bounded }
func (x float) isKnown() bool  { return x.note < unknown }
func (x float) least() float64 { return x.v - x.err }
func (x float) most() float64  { return x.v + x.err }

func (x float) negated() float {
	x.v = -x.v
	return x
}

// loss returns the note of an integer or boolean that x decides exactly.
func (x float) loss() note {
	if x.isKnown() {
		return exact
	}
	return x.note
}

// lost returns a float of which only the followed execution's value is known.
func lost(v float64, n note) float { return float{v: v, history: history{note: max(n, unknown)}} }

// A format is a float type with the latitude that Vulkan gives it.
type format struct {
	width  uint8 // in memory
	digits int
	ulp    float64 // relative
	tiny   float64 // below this a value may be flushed to zero
	// A factor beyond this, or below its inverse, may overflow or underflow when
	// it is multiplied by another factor first.
	factor float64
	limit  float64
	fault  note // what an operation outside its domain gives
}

// formatOf returns the format of a float type. Vulkan promises no more precision
// for doubles than for singles, and for RelaxedPrecision that of halves.
func formatOf(width uint8, relaxed bool, fault note) *format {
	if width == 16 || relaxed && width == 32 {
		return &format{width, 11, 0x1p-10, 0x1p-14, 0x1p8, 0x1p14, fault}
	}
	return &format{width, 24, singleULP, singleTiny, singleFactor, singleLimit, fault}
}

func (f *format) round(v float64) float64 {
	if f.width == 32 {
		return float64(float32(v))
	}
	return shaderio.FloatValue(shaderio.FloatBits(v, f.width), f.width)
}

// constant returns v as a leaf of an expression.
func (f *format) constant(v float64) float {
	size, word := math.Abs(v), math.Float64bits(v)
	switch {
	case size == 0:
		return float{v: v, history: history{note: computed | (zeroGrain + grainBias)}}
	case size < f.tiny:
		return float{v, size, size, history{note: bounded}}
	case size <= math.MaxFloat32:
		grain := int(word>>52&0x7ff) - 1075 + bits.TrailingZeros64(word|1<<52)
		return float{v, 0, size, history{note: computed | note(grain+grainBias)}}
	}
	return lost(v, unknown) // a compiler may assume that there is no infinity or NaN
}

func (f *format) open(a Value) float {
	v := shaderio.FloatValue(a.bits, f.width)
	if a.note == exact {
		return f.constant(v)
	}
	x := float{v, 0, float64(math.Float32frombits(a.past & sizeMask)), history{a.note, uint8(a.past)}}
	if a.note.certainty() == bounded {
		x.err, x.note = float64(math.Float32frombits(uint32(a.note&detailMask)<<2)), bounded
	}
	return x
}

// pack is the inverse of open. The size and the error are rounded up to
// shortened singles, and ops takes the low byte of the size.
func (f *format) pack(x float) Value {
	packed := Value{shaderio.FloatBits(x.v, f.width), (math.Float32bits(float32(x.size))+0xff)&^0xff | uint32(x.ops), x.note}
	if x.note == bounded {
		packed.note |= note(math.Float32bits(float32(x.err))>>2 + 1)
	}
	return packed
}

// slack is x's error once it is part of an expression that rounds.
func (f *format) slack(x float) float64 {
	if x.isExact() {
		return f.ulp * float64(x.ops) * x.size
	}
	return x.err
}

// fits reports whether every multiple of 2^grain up to size is a normal number.
func (f *format) fits(size float64, grain int) bool {
	unit := math.Float64frombits(uint64(1023+max(grain, -1000)) << 52)
	return size < unit*float64(int(1)<<f.digits) && unit >= f.tiny && size < f.limit
}

// rounded returns a result that is off by err, and then by so many units in the
// last place of size. Half a unit more pays for the interpreter's own rounding.
func (f *format) rounded(v, err, size, ulps float64, h history) float {
	v = f.round(v)
	err += (ulps+0.5)*f.ulp*(size+err) + f.tiny
	if h.note >= unknown || !(size+err < f.limit) {
		return lost(v, h.note)
	}
	return float{v, err, size, history{bounded, h.ops}}
}

func joined(a, b float) history {
	return history{max(a.note, b.note), uint8(min(int(a.ops)+int(b.ops)+1, math.MaxUint8))}
}

func (f *format) add(a, b float) float {
	size, h := a.size+b.size, joined(a, b)
	if h.note < bounded && f.fits(size, min(a.grain(), b.grain())) {
		return float{a.v + b.v, 0, size, history{min(a.note, b.note), h.ops}}
	}
	moved := f.ulp * (float64(a.ops)*b.size + float64(b.ops)*a.size)
	return f.rounded(a.v+b.v, f.slack(a)+f.slack(b)+moved, size, 1, h)
}

func (f *format) sub(a, b float) float { return f.add(a, b.negated()) }

func (f *format) mul(a, b float) float {
	v, size, h := float64(a.v*b.v), a.size*b.size, joined(a, b)
	if a.size > f.factor || b.size > f.factor {
		return lost(f.round(v), h.note)
	}
	mayVanish := size != 0 && (a.size*f.factor < 2 || b.size*f.factor < 2)
	if grain := min(a.grain()+b.grain(), zeroGrain); h.note < bounded && !mayVanish && f.fits(size, grain) {
		return float{v, 0, size, history{computed | note(grain+grainBias), h.ops}}
	}
	ea, eb := f.slack(a), f.slack(b)
	err := ea*b.size + eb*a.size + ea*eb
	if mayVanish {
		err += size
	}
	return f.rounded(v, err, size, 1, h)
}

// div is never exact: even x/2 may be off by 2.5 units, and x*(1/2) by one more.
func (f *format) div(a, b float) float {
	v, least, h := a.v/b.v, math.Abs(b.v)-b.err, joined(a, b)
	if !(least*f.factor >= 1) || b.size > f.factor || a.size > f.factor {
		return lost(f.round(v), h.note)
	}
	return f.rounded(v, (f.slack(a)+math.Abs(v)*b.err)/least, a.size/least, 3.5, h)
}

// convert rounds x, which may come from another format, to f.
func (f *format) convert(x float) float {
	if x.isExact() && f.fits(x.size, x.grain()) {
		return x
	}
	return f.rounded(x.v, f.slack(x), x.size, 1, x.history)
}

// spread returns fn(x), and how far a monotonic fn moves within x's error.
func spread(x float, fn func(float64) float64) (v, err float64) {
	if v = fn(x.v); x.err != 0 {
		err = max(math.Abs(fn(x.least())-v), math.Abs(fn(x.most())-v))
	}
	return v, err
}

// monotonic applies a function that is good to so many units and an absolute error.
func (f *format) monotonic(x float, fn func(float64) float64, ulps, absolute float64) float {
	v, err := spread(x, fn)
	return f.rounded(v, err+absolute, math.Abs(v), ulps, history{note: x.note})
}

// stepwise applies a monotonic function that never rounds, such as floor.
func (f *format) stepwise(x float, fn func(float64) float64) float {
	if v, err := spread(x, fn); err == 0 && x.isKnown() {
		return f.constant(v)
	}
	return f.monotonic(x, fn, 0, 0)
}

// within marks y undefined unless the operands that it came from were in the domain.
func (f *format) within(inDomain bool, y float) float {
	if inDomain {
		return y
	}
	return lost(y.v, max(y.note, f.fault))
}

// hull returns a float that covers both a and b, and follows a.
func hull(a, b float) float {
	if !a.isKnown() || !b.isKnown() {
		return lost(a.v, max(a.note, b.note))
	}
	h := history{min(a.note, b.note), max(a.ops, b.ops)}
	err := max(a.err, math.Abs(a.v-b.v)+b.err)
	if err != 0 {
		h.note = bounded
	}
	return float{a.v, err, max(a.size, b.size), h}
}

func lesser(a, b float) float {
	if b.v < a.v {
		a, b = b, a
	}
	if a.isKnown() && b.isKnown() && a.most() <= b.least() {
		return a
	}
	b.v = a.v
	return hull(a, b)
}

func greater(a, b float) float { return lesser(a.negated(), b.negated()).negated() }

// ordering returns the note of a comparison between a and b.
func ordering(a, b float) note {
	if err := a.err + b.err; err != 0 && math.Abs(a.v-b.v) <= err {
		return max(unknown, a.note, b.note)
	}
	return max(a.loss(), b.loss())
}

// comparison is ordering where terms may be moved from one side to the other, so
// that x - 1 < c becomes x < c + 1. The two sides are then one expression.
func (f *format) comparison(a, b float) note {
	const margin = 4 // in case a factor is moved, and divides the other side
	size := a.size + b.size
	if a.ops|b.ops != 0 && !(a.isExact() && b.isExact() && f.fits(margin*size, min(a.grain(), b.grain()))) {
		a.err += f.ulp * (float64(a.ops) + float64(b.ops) + 1) * size
	}
	return ordering(a, b)
}

// asBits returns the bits of a float as an integer. Only those of a normal number
// are certain: even a zero that is merely selected or copied may change its sign.
func (f *format) asBits(a Value) Value {
	x := f.open(a)
	if x.isExact() && x.v != 0 || a.isPinned() {
		return Value{bits: a.bits}
	}
	return Value{bits: a.bits, note: max(x.note, unknown)}
}
