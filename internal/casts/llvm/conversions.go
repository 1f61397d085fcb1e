package llvm

import (
	"slices"
	"strings"

	"github.com/refract/refract/internal/casts/ranges"
)

// A conversion is what a cast instruction or a library's function does.
type conversion struct {
	op         ranges.Op
	rounding   string // the intrinsic that rounds as it does, unless that is the default
	saturates  bool
	repacked   bool        // a calling convention has changed the types of its operand or result
	bits       int         // of its integer type
	function   string      // the name of the library's function, unless it is OpenCL's
	short      ranges.Type // the type of its operand, if that is a 16-bit float in a struct
	eitherSign bool        // it narrows to a type whose sign is not known
}

// parseConversion recognises the instructions and calls that convert numbers.
func (t *translator) parseConversion(in ref) (c conversion, converts bool) {
	switch op := in.opcode(); op {
	case opFPToSI, opFPToUI, opUIToFP:
		c.op = op.operation()
	case opCall, opInvoke:
		f, direct := callee(in)
		if !direct || in.count("GetNumArgOperands") == 0 {
			return c, false
		}
		switch symbol := f.name(); {
		case strings.HasPrefix(symbol, "llvm.experimental.constrained.fptosi"):
			c.op = ranges.FloatToS
		case strings.HasPrefix(symbol, "llvm.experimental.constrained.fptoui"):
			c.op = ranges.FloatToU
		case strings.Contains(symbol, "convert_") && f.is("IsDeclaration"):
			return parseConvertCall(in, symbol)
		default:
			if c, converts = t.parseLibraryConversion(in, f); !converts {
				return c, false
			}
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
	case !toInt && target != "half" && target != "float" && target != "double",
		!signed && !unsigned && !strings.ContainsRune("fdD", letter):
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
	roundings := map[string]string{"rte": "roundeven", "rtz": "trunc", "rtp": "ceil", "rtn": "floor"}
	c.rounding = roundings[words[len(words)-1]]
	c.repacked = in.operand(0).typ().lanes() != lanes || in.typ().lanes() != lanes
	return c, true
}

// restoreConversions turns each saturating conversion back into the plain one that the source has.
func (m *Module) restoreConversions() {
	e := m.edit()
	defer e.close()
	for _, f := range m.functions() {
		stem, _, saturates := strings.Cut(f.name(), ".sat.")
		kind := map[string]string{"llvm.fptosi": "FPToSI", "llvm.fptoui": "FPToUI"}[stem]
		if kind == "" || !saturates {
			continue
		}
		for _, call := range f.users() {
			e.moveTo(call, cast{in: call})
			standIn := e.build("Freeze", call.operand(0)) // or the builder would fold a constant
			plain := e.build(kind, standIn, call.typ())
			plain.get("SetOperand", 0, call.operand(0).p)
			call.get("ReplaceAllUsesWith", plain.p)
			call.get("InstructionEraseFromParent")
			standIn.get("InstructionEraseFromParent")
		}
	}
}
