package llvm

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/refract/refract/internal/casts/form"
	"github.com/refract/refract/internal/casts/ranges"
)

// The conversions of the C library, CUDA and HIP are known by name, because their bodies are
// in another module, in assembly, or in a header where a diagnostic would be of no use.

var (
	// As in lrintf, std::lround and llvm.llrint.i64.f32.
	roundingName = lazily(`^(?:std::|llvm\.|__nv_)?ll?(rint|round)(?:f|l|\..*)?$`)
	// As in __float2uint_rn and __nv_double2ll_rz.
	intrinsicName = lazily(`^__(?:nv_)?(float|double|half|bfloat16)2(u?)(?:char|short|int|ll)_(r[nzud])$`)
	operatorName  = lazily(`^__(?:nv_|hip_)?(half|bfloat16)::operator ` +
		`(unsigned |signed )?(?:char|short|int|long|long long)$`)
	// As in __half2float and __float2bfloat16_rn.
	shortFloatName = lazily(`^__(?:(half|bfloat16)2float|(?:float|double)2(half|bfloat16)(_r[nzud])?)$`)
)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// shortFloat returns the 16-bit type that has this word in its name, or else the zero type.
func shortFloat(word string) ranges.Type {
	return map[string]ranges.Type{"half": ranges.Float16, "bfloat16": ranges.BFloat16}[word]
}

// conversionNamed returns what the function with this name does, if it converts a float to an integer.
func (t *translator) conversionNamed(name string) (c conversion, converts bool) {
	c = conversion{op: ranges.FloatToS, function: name}
	if !strings.HasPrefix(name, "__") && !strings.Contains(name, "lr") {
		return conversion{}, false
	}
	if m := roundingName().FindStringSubmatch(name); m != nil {
		c.rounding = map[string]string{"rint": "roundeven", "round": "round"}[m[1]]
		return c, true
	}
	m := intrinsicName().FindStringSubmatch(name)
	if m != nil {
		c.rounding = map[string]string{"rn": "roundeven", "ru": "ceil", "rd": "floor"}[m[3]]
		c.saturates = !strings.HasPrefix(t.triple(), "amdgcn") // HIP writes them as plain casts
	} else if m = operatorName().FindStringSubmatch(name); m == nil {
		return conversion{}, false
	}
	if c.short = shortFloat(m[1]); strings.HasPrefix(m[2], "u") {
		c.op = ranges.FloatToU
	}
	return c, true
}

func (t *translator) isConversionFunction(f ref) bool {
	_, converts := t.conversionNamed(t.plainName(f))
	return converts
}

func (t *translator) parseLibraryConversion(call, f ref) (c conversion, converts bool) {
	if c, converts = t.conversionNamed(t.plainName(f)); !converts || call.count("GetNumArgOperands") != 1 {
		return conversion{}, false
	}
	operand := call.operand(0).typ()
	isFloat := scalarType(operand.scalar()).Kind == ranges.Float
	if call.typ().scalar().typeKind() != integerType || c.short.Kind != ranges.Float && !isFloat ||
		c.short.Kind == ranges.Float && !holdsShortFloat(operand) {
		return conversion{}, false
	}
	return c, true
}

// holdsShortFloat reports whether a struct of 16 bits can be passed as typ.
func holdsShortFloat(typ ref) bool {
	return typ.typeKind() == pointerType || scalarType(typ).Bits == 16
}

// widened returns as a float32 the 16-bit float that an argument is, or points to.
func (t *translator) widened(argument ref, short ranges.Type) form.Value {
	x := t.scalar(argument)
	if t.Type(x) == ranges.Address {
		x = t.Load(x, form.Scalar(short, 2, 0))[0]
	}
	return t.Convert(ranges.FConvert, ranges.Float32, t.Convert(ranges.Bitcast, short, x))
}

// widened adds the code for what the translator's method of this name computes.
func (e *editor) widened(x ref, short ranges.Type) ref {
	bits, float := e.integer(16), e.context.get("FloatTypeInContext")
	if x.typ().typeKind() == pointerType {
		pointer := bits.at("PointerType", x.typ().count("GetPointerAddressSpace"))
		x = e.build("Load2", bits, e.build("BitCast", x, pointer))
	}
	if !short.Brain {
		return e.build("FPExt", e.build("BitCast", x, e.context.get("HalfTypeInContext")), float)
	}
	word := e.build("ZExt", e.build("BitCast", x, bits), e.integer(32))
	return e.build("BitCast", e.build("Shl", word, e.integer(32).get("ConstInt", 16, 0)), float)
}

// shortFloatCall translates a call that converts a float to or from 16 bits.
func (t *translator) shortFloatCall(call, f ref, s *form.Shape) (result form.Lanes, known bool) {
	name := t.plainName(f)
	if !strings.HasPrefix(name, "__") || len(s.Leaves) != 1 || call.count("GetNumArgOperands") != 1 {
		return nil, false
	}
	switch m, argument := shortFloatName().FindStringSubmatch(name), call.operand(0); {
	case m == nil:
	case m[1] != "" && s.Leaves[0].Type == ranges.Float32 && holdsShortFloat(argument.typ()):
		return form.Lanes{t.widened(argument, shortFloat(m[1]))}, true
	case m[2] != "" && s.Leaves[0].Type.Bits == 16:
		x := t.Convert(ranges.FConvert, shortFloat(m[2]), t.scalar(argument))
		if !slices.Contains([]string{"", "_rn"}, m[3]) {
			x = t.Do(ranges.Inexact, x)
		}
		return form.Lanes{t.Compute(ranges.Bitcast, s.Leaves[0], x)}, true
	}
	return nil, false
}
