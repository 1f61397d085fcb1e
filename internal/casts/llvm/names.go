package llvm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/refract/refract/internal/casts/form"
	"github.com/refract/refract/internal/casts/ranges"
)

// demangle returns the name of a C++ or OpenCL function that is in no class or
// namespace, and its encoded parameters. It returns any other symbol as it is.
func demangle(symbol string) (name, params string) {
	rest, mangled := strings.CutPrefix(symbol, "_Z")
	rest = strings.TrimPrefix(rest, "L") // static
	start := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
	length, err := strconv.Atoi(rest[:start])
	if !mangled || err != nil || length > len(rest)-start {
		return symbol, ""
	}
	return rest[start : start+length], rest[start+length:]
}

// The letters that encode number types.
const (
	signedLetters   = "casilxn"
	unsignedLetters = "bhtjmyo"
)

// firstParameter returns the letter for the scalars of the first encoded parameter,
// and how many lanes it has if it is a vector.
func firstParameter(params string) (letter rune, lanes int) {
	if vector, isVector := strings.CutPrefix(params, "Dv"); isVector {
		count, element, _ := strings.Cut(vector, "_")
		lanes, _ = strconv.Atoi(count)
		params = element
	}
	return rune((params + " ")[0]), lanes
}

// standardNames are those that mean the same in any C or CUDA program. The rest of
// the library, such as mix, may be the program's own unless it is OpenCL.
const standardNames = " fabs abs min max umin umax fmin fmax fdim fma fmod copysign floor ceil trunc round rint nearbyint sqrt rsqrt cbrt hypot" +
	" exp exp2 exp10 expm1 log log2 log10 log1p pow ldexp sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc" +
	" sinpi cospi isnan isinf isfinite "

// libraryName returns the name that the form's library has for a callee, or "".
func (t *translator) libraryName(call, f ref) string {
	name, params := demangle(f.name())
	operand := call.operand(0).typ()
	letter, lanes := firstParameter(params)
	if params != "" && lanes != operand.lanes() { // a calling convention has repacked the vector
		return ""
	}
	reserved := t.openCL && params != ""
	if rest, isIntrinsic := strings.CutPrefix(name, "llvm."); isIntrinsic {
		name, _, _ = strings.Cut(strings.Replace(rest, "usub.sat", "usub_sat", 1), ".")
		reserved = true
	}
	for _, prefix := range []string{"__nv_", "__ocml_", "__"} {
		if rest, found := strings.CutPrefix(name, prefix); found {
			if rest == "fast_powf" || rest == "powf" && prefix == "__" {
				rest = "powr"
			}
			name, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(rest, "fast_"), "native_"), "_f")
			reserved = true
			break
		}
	}
	if reserved {
		name = strings.TrimPrefix(name, "native_")
	}
	for _, candidate := range []string{name, strings.TrimSuffix(name, "f"), strings.TrimSuffix(name, "d")} {
		if !reserved && !strings.Contains(standardNames, " "+candidate+" ") {
			continue
		}
		candidate = t.overload(candidate, scalarType(operand.scalar()).Kind, letter, !f.is("IsDeclaration") || strings.HasPrefix(f.name(), "__ocml_"))
		if form.InLibrary(candidate) {
			return candidate
		}
	}
	return ""
}

// overload settles which function a name that takes any type stands for.
func (t *translator) overload(name string, kind ranges.Kind, letter rune, vagueAboutNaN bool) string {
	switch {
	case name == "fract":
		return "fract_c"
	case !slices.Contains([]string{"min", "max", "abs", "clamp"}, name):
		return name
	case kind == ranges.Int && strings.ContainsRune(unsignedLetters, letter):
		return "u" + name
	case kind == ranges.Int:
		return "s" + name
	case (name == "min" || name == "max") && (t.openCL || vagueAboutNaN):
		return name + "_either"
	}
	return "f" + name
}

// A conversion is what a cast instruction or one of OpenCL's convert functions does.
type conversion struct {
	op        ranges.Op
	rounding  string // the intrinsic that rounds as it does, unless that is the default
	saturates bool
	repacked  bool // a calling convention has changed the types of its operand or result
	bits      int  // of its integer type
}

// parseConversion recognises the instructions and calls that convert numbers.
func parseConversion(in ref) (c conversion, converts bool) {
	switch op := in.opcode(); op {
	case opFPToSI, opFPToUI, opUIToFP:
		c.op = op.operation()
	case opCall:
		f, direct := callee(in)
		if !direct || in.count("GetNumArgOperands") == 0 {
			return c, false
		}
		switch symbol := f.name(); {
		case strings.HasPrefix(symbol, "llvm.experimental.constrained.fptosi"):
			c.op = ranges.FloatToS
		case strings.HasPrefix(symbol, "llvm.experimental.constrained.fptoui"):
			c.op = ranges.FloatToU
		case f.is("IsDeclaration"):
			return parseConvertCall(in, symbol)
		default:
			return c, false
		}
	default:
		return c, false
	}
	integer := in.typ()
	if c.op == ranges.UToFloat {
		integer = in.operand(0).typ()
	}
	c.bits = integer.scalar().count("GetIntTypeWidth")
	return c, true
}

// parseConvertCall reads a name such as convert_uchar4_sat_rte.
func parseConvertCall(in ref, symbol string) (c conversion, converts bool) {
	name, params := demangle(symbol)
	words := strings.Split(name, "_")
	if len(words) < 2 || words[0] != "convert" || params == "" {
		return c, false
	}
	target := strings.TrimRight(words[1], "0123456789")
	letter, lanes := firstParameter(params)
	signed, unsigned := strings.ContainsRune(signedLetters, letter), strings.ContainsRune(unsignedLetters, letter)
	width := slices.Index([]string{"char", "short", "int", "long"}, strings.TrimPrefix(target, "u"))
	toInt := width >= 0
	switch {
	case !toInt && target != "half" && target != "float" && target != "double", !signed && !unsigned && !strings.ContainsRune("fdD", letter):
		return c, false
	case toInt && signed:
		c.op = ranges.SignExtend
	case toInt && unsigned:
		c.op = ranges.ZeroExtend
	case toInt && target[0] == 'u':
		c.op, c.bits = ranges.FloatToU, 8<<width
	case toInt:
		c.op, c.bits = ranges.FloatToS, 8<<width
	case signed:
		c.op = ranges.SToFloat
	case unsigned:
		c.op, c.bits = ranges.UToFloat, int(scalarType(in.operand(0).typ().scalar()).Bits)
	default:
		c.op = ranges.FConvert
	}
	c.saturates = slices.Contains(words, "sat")
	c.rounding = map[string]string{"rte": "roundeven", "rtz": "trunc", "rtp": "ceil", "rtn": "floor"}[words[len(words)-1]]
	c.repacked = in.operand(0).typ().lanes() != lanes || in.typ().lanes() != lanes
	return c, true
}
