package interp

import (
	"math"

	"github.com/refract/refract/internal/spv"
)

// Most float code is sums and products of singles that are already inexact. For
// those, the loops here are [format.add] and [format.mul] with the opening and the
// packing written in, which the compiler will not do. A test holds them to the same bits.

const (
	singleULP    = 0x1p-23
	singleTiny   = 0x1p-126
	singleFactor = 0x1p60
	singleLimit  = 0x1p120
)

// A sweep applies an operation to the given lanes.
type sweep func(dst, a, b register, lanes []lane)

// swept returns the kernel of a sum, a difference or a product.
func (f *format) swept(op spv.Op, general func(a, b Value) Value) kernel {
	k := binary(general)
	switch {
	case f.width != 32 || f.ulp != singleULP:
	case op == spv.OpFAdd:
		k.sweep = func(dst, a, b register, lanes []lane) { addSingles(dst, a, b, lanes, 0, general) }
	case op == spv.OpFSub:
		k.sweep = func(dst, a, b register, lanes []lane) { addSingles(dst, a, b, lanes, 1<<31, general) }
	default:
		k.sweep = func(dst, a, b register, lanes []lane) { multiplySingles(dst, a, b, lanes, general) }
	}
	return k
}

func single(bits uint32) float64 { return float64(math.Float32frombits(bits)) }

// sizeBits returns a float's size, as a single.
func (v Value) sizeBits() uint32 {
	if v.note == exact {
		return uint32(v.bits) &^ (1 << 31)
	}
	return v.past & sizeMask
}

// slack is [format.slack], given v's size.
func (v Value) slack(size float64) float64 {
	if v.note >= bounded {
		return single(uint32(v.note&detailMask) << 2)
	}
	return singleULP * float64(uint8(v.past)) * size
}

// isUsual reports whether one operand is bounded, and neither is worse, or has a subnormal size.
func isUsual(x, y Value, xSize, ySize uint32) bool {
	const leastNormal = 1 << 23
	return max(x.note, y.note).certainty() == bounded && min(xSize-1, ySize-1) >= leastNormal-1
}

func packBounded(v float32, err, size float64, x, y Value) Value {
	ops := min(x.past&0xff+y.past&0xff+1, 0xff)
	return Value{uint64(math.Float32bits(v)), (math.Float32bits(float32(size))+0xff)&^0xff | ops, bounded | note(math.Float32bits(float32(err))>>2+1)}
}

// addSingles subtracts if flip is the sign bit.
func addSingles(dst, a, b register, lanes []lane, flip uint32, general func(a, b Value) Value) {
	for _, l := range lanes {
		x, y := a[l], b[l]
		xBits, yBits := x.sizeBits(), y.sizeBits()
		xSize, ySize := single(xBits), single(yBits)
		size := xSize + ySize
		err := x.slack(xSize) + y.slack(ySize) + singleULP*(float64(uint8(x.past))*ySize+float64(uint8(y.past))*xSize)
		if err += 1.5*singleULP*(size+err) + singleTiny; isUsual(x, y, xBits, yBits) && size+err < singleLimit {
			dst[l] = packBounded(math.Float32frombits(uint32(x.bits))+math.Float32frombits(uint32(y.bits)^flip), err, size, x, y)
		} else {
			dst[l] = general(x, y)
		}
	}
}

func multiplySingles(dst, a, b register, lanes []lane, general func(a, b Value) Value) {
	const least, most = (127 + 1 - 60) << 23, (127 + 60) << 23 // the bits of 2/singleFactor and of singleFactor
	for _, l := range lanes {
		x, y := a[l], b[l]
		xBits, yBits := x.sizeBits(), y.sizeBits()
		xSize, ySize := single(xBits), single(yBits)
		size, xSlack, ySlack := xSize*ySize, x.slack(xSize), y.slack(ySize)
		err := xSlack*ySize + ySlack*xSize + xSlack*ySlack
		err += 1.5*singleULP*(size+err) + singleTiny
		if max(x.note, y.note).certainty() == bounded && max(xBits-least, yBits-least) <= most-least && size+err < singleLimit {
			dst[l] = packBounded(math.Float32frombits(uint32(x.bits))*math.Float32frombits(uint32(y.bits)), err, size, x, y)
		} else {
			dst[l] = general(x, y)
		}
	}
}
