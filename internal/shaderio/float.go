package shaderio

import "math"

// FloatBits returns the IEEE float of the given width that is nearest to x.
func FloatBits(x float64, width uint8) uint64 {
	switch width {
	case 32:
		return uint64(math.Float32bits(float32(x)))
	case 16:
		return halfBits(x)
	}
	return math.Float64bits(x)
}

// FloatValue is the inverse of FloatBits.
func FloatValue(bits uint64, width uint8) float64 {
	if width == 32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return otherValue(bits, width)
}

func halfBits(x float64) uint64 {
	sign, size := math.Float64bits(x)>>63<<15, math.Abs(x)
	switch {
	case math.IsNaN(x):
		return sign | 0x7e00
	case size >= 65520:
		return sign | 0x7c00
	}
	// The leading one, and any carry from rounding, add into the exponent.
	exponent := max(math.Ilogb(size), -14)
	return sign | uint64((exponent+14)<<10+int(math.RoundToEven(math.Ldexp(size, 10-exponent))))
}

func otherValue(bits uint64, width uint8) float64 {
	if width != 16 {
		return math.Float64frombits(bits)
	}
	sign, exponent, fraction := 1-float64(bits>>14&2), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * fraction * 0x1p-24
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}
