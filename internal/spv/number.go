package spv

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// Encoding is how a number's bits are read.
type Encoding uint8

// The encodings of scalar numeric types.
const (
	Unsigned Encoding = iota + 1
	Signed
	Float // IEEE 754
	BFloat
	Float8E4M3
	Float8E5M2
)

// Number is a scalar numeric type. The zero value means none.
type Number struct {
	Encoding Encoding
	Width    uint8
}

// DeclaredNumber returns the type that an OpTypeInt or OpTypeFloat declares.
func DeclaredNumber(op Op, args []uint32) Number {
	width := args[0]
	switch {
	case width == 0 || width > 64:
		return Number{}
	case op == OpTypeInt && args[1] == 0:
		return Number{Unsigned, uint8(width)}
	case op == OpTypeInt:
		return Number{Signed, uint8(width)}
	case len(args) == 1 && (width == 16 || width == 32 || width == 64):
		return Number{Float, uint8(width)}
	case len(args) == 1:
		return Number{}
	}
	switch encoding := FPEncoding(args[1]); {
	case encoding == FPEncodingBFloat16KHR && width == 16:
		return Number{BFloat, 16}
	case encoding == FPEncodingFloat8E4M3EXT && width == 8:
		return Number{Float8E4M3, 8}
	case encoding == FPEncodingFloat8E5M2EXT && width == 8:
		return Number{Float8E5M2, 8}
	}
	return Number{}
}

// IsInteger reports whether n is signed or unsigned.
func (n Number) IsInteger() bool { return n.Encoding == Unsigned || n.Encoding == Signed }

// Words returns the length of a literal of type n.
func (n Number) Words() int { return (int(n.Width) + 31) / 32 }

func (n Number) mask() uint64 { return math.MaxUint64 >> (64 - n.Width) }

// Bits returns the Width bits of the literal in words.
func (n Number) Bits(words []uint32) uint64 {
	value := uint64(words[0])
	if n.Width > 32 {
		value |= uint64(words[1]) << 32
	}
	return value & n.mask()
}

// Int returns value, of Width bits, as a two's complement number.
func (n Number) Int(value uint64) int64 { return int64(value<<(64-n.Width)) >> (64 - n.Width) }

// AppendLiteral appends the low Width bits of value. The specification has
// narrow signed integers sign-extended, and all else padded with zeros.
func (n Number) AppendLiteral(words []uint32, value uint64) []uint32 {
	if value &= n.mask(); n.Encoding == Signed {
		value = uint64(n.Int(value))
	}
	if words = append(words, uint32(value)); n.Width > 32 {
		words = append(words, uint32(value>>32))
	}
	return words
}

// floatLayout returns the length of the fraction and the exponent's bias.
func (n Number) floatLayout() (fraction, bias int) {
	switch n {
	case Number{Float, 64}:
		return 52, 1023
	case Number{Float, 32}:
		return 23, 127
	case Number{BFloat, 16}:
		return 7, 127
	case Number{Float8E4M3, 8}:
		return 3, 7
	case Number{Float8E5M2, 8}:
		return 2, 15
	}
	return 10, 15
}

// appendText spells value as spirv-dis does.
func (n Number) appendText(text []byte, value uint64) []byte {
	switch n.Encoding {
	case Unsigned:
		return strconv.AppendUint(text, value, 10)
	case Signed:
		return strconv.AppendInt(text, n.Int(value), 10)
	}
	length, bias := n.floatLayout()
	magnitude := value & (n.mask() >> 1)
	exponent, fraction := int(magnitude>>length), magnitude&(1<<length-1)
	if ordinary := magnitude == 0 || 0 < exponent && exponent <= 2*bias; ordinary && n.Width == 32 {
		return strconv.AppendFloat(text, float64(math.Float32frombits(uint32(value))), 'g', 9, 64)
	} else if ordinary && n.Width == 64 {
		return strconv.AppendFloat(text, math.Float64frombits(value), 'g', 17, 64)
	}

	// Hexadecimal, where infinities and NaNs have one exponent more than any number.
	if magnitude != value {
		text = append(text, '-')
	}
	if magnitude == 0 {
		return append(text, "0x0p+0"...)
	}
	if exponent == 0 {
		shift := length + 1 - bits.Len64(fraction)
		exponent, fraction = 1-shift, fraction<<shift&(1<<length-1)
	}
	digits := strings.TrimRight(fmt.Sprintf(".%016x", fraction<<(64-length)), "0")
	return fmt.Appendf(text, "0x1%sp%+d", strings.TrimSuffix(digits, "."), exponent-bias)
}

var errRange = errors.New("out of range")

// parse reads a literal as spirv-as does, and returns its bits.
func (n Number) parse(text string) (uint64, error) {
	digits := strings.TrimLeft(text, "+-")
	if len(text) > len(digits)+1 || digits == "" || digits[0] > '9' || strings.Contains(digits, "_") {
		return 0, strconv.ErrSyntax
	}
	negative := text[0] == '-'
	hex := strings.HasPrefix(digits, "0x") || strings.HasPrefix(digits, "0X")
	if !n.IsInteger() {
		value, err := n.parseMagnitude(digits, hex)
		if negative {
			value |= 1 << (n.Width - 1)
		}
		return value, err
	}
	value, err := strconv.ParseUint(digits, 0, 64)
	limit := n.mask()
	switch {
	case negative && n.Encoding == Unsigned:
		limit = 0
	case negative:
		limit = limit>>1 + 1
	case n.Encoding == Signed && !hex: // hexadecimal gives the bits
		limit >>= 1
	}
	if err == nil && value > limit {
		err = errRange
	}
	if negative {
		value = -value
	}
	return value & n.mask(), err
}

// parseMagnitude reads a float that has no sign.
func (n Number) parseMagnitude(text string, hex bool) (uint64, error) {
	scale := 0
	precision := max(32, int(n.Width))
	if hex {
		// The exponent is applied apart: that of a 64-bit NaN overflows float64.
		mantissa, exponent, _ := strings.Cut(strings.ToLower(text), "p")
		e, err := strconv.ParseInt(exponent, 10, 16)
		if err != nil {
			return 0, err
		}
		text, scale, precision = mantissa+"p0", int(e), 64
	}
	f, err := strconv.ParseFloat(text, precision)
	if err != nil || f == 0 {
		return 0, err
	}
	length, bias := n.floatLayout()
	mantissa, exponent := math.Frexp(f)
	exponent += scale - 1 + bias
	significand := uint64(math.Ldexp(mantissa, length+1)) // rounds toward zero
	switch {
	case exponent > 2*bias+1, exponent > 2*bias && !hex && n.Encoding != Float8E4M3:
		return 0, errRange
	case exponent < 1:
		return significand >> (1 - exponent), nil
	}
	return uint64(exponent)<<length | significand&(1<<length-1), nil
}

// Float returns value, the bits of a 32- or 64-bit float, as a number.
func (n Number) Float(value uint64) float64 {
	if n.Width == 32 {
		return float64(math.Float32frombits(uint32(value)))
	}
	return math.Float64frombits(value)
}
