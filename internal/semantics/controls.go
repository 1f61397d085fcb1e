package semantics

import (
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// A Rounding says which neighbour a correctly rounded result is.
type Rounding uint8

// The roundings. The last four are in the order of [spv.FPRoundingMode].
const (
	EitherWay Rounding = iota
	ToNearestEven
	TowardZero
	Up
	Down
)

// Denormals says what becomes of the floats that are too small to be normal.
type Denormals uint8

// The treatments of denormals.
const (
	MayFlush Denormals = iota
	MustFlush
	MustPreserve
)

// A FloatMode is the freedom that a shader takes away from a float operation.
// The zero value takes none.
type FloatMode struct {
	AsWritten bool // it may not be fused, reassociated or moved across a comparison
	Specials  bool // infinity, NaN and the sign of zero are kept
	Rounding  Rounding
	Denormals Denormals
}

// FloatControls holds the modes that a module's entry points set, by width.
type FloatControls struct {
	modes      map[uint8]FloatMode
	ignored    bool
	overridden bool // some instruction has fast-math flags
}

// ReadFloatControls returns the controls of m. A function may serve several entry
// points, so there are none unless they all agree.
func ReadFloatControls(m *ir.Module, env Environment) FloatControls {
	c := FloatControls{ignored: env.LooseFloats}
	if c.ignored {
		return c
	}
	first := true
	for entry := range m.EntryPoints() {
		modes := floatModes(entry)
		if first {
			c.modes, first = modes, false
		}
		for width, mode := range c.modes {
			if modes[width] != mode {
				delete(c.modes, width)
			}
		}
	}
	if len(c.modes) > 0 {
		for in := range m.Section(ir.Annotations) {
			c.overridden = c.overridden ||
				in.Op() == spv.OpDecorate && spv.Decoration(in.Word(1)) == spv.DecorationFPFastMathMode
		}
	}
	return c
}

func floatModes(entry ir.EntryPoint) (modes map[uint8]FloatMode) {
	m := entry.Module()
	for in := range m.Section(ir.Modes) {
		if !in.Is(spv.OpExecutionMode, spv.OpExecutionModeId) || in.Arg(0) != entry.Arg(1) {
			continue
		}
		kind, width := spv.ExecutionMode(in.Word(1)), uint8(in.Word(2))
		if kind == spv.ExecutionModeFPFastMathDefault {
			width = m.Type(in.Arg(2)).Number().Width
		}
		mode := modes[width]
		switch kind {
		case spv.ExecutionModeDenormPreserve:
			mode.Denormals = MustPreserve
		case spv.ExecutionModeDenormFlushToZero:
			mode.Denormals = MustFlush
		case spv.ExecutionModeSignedZeroInfNanPreserve:
			mode.Specials = true
		case spv.ExecutionModeRoundingModeRTE:
			mode.Rounding = ToNearestEven
		case spv.ExecutionModeRoundingModeRTZ:
			mode.Rounding = TowardZero
		case spv.ExecutionModeFPFastMathDefault:
			flags, _ := in.ArgDef(3).ScalarValue()
			mode = mode.with(spv.FPFastMathMode(flags))
		default:
			continue
		}
		if modes == nil {
			modes = map[uint8]FloatMode{}
		}
		modes[width] = mode
	}
	return modes
}

// with returns mode under fast-math flags. Any one flag of a sort gives all the freedom of that sort.
func (mode FloatMode) with(flags spv.FPFastMathMode) FloatMode {
	const assumptions = spv.FPFastMathModeNotNaN | spv.FPFastMathModeNotInf | spv.FPFastMathModeNSZ
	mode.AsWritten = flags&^assumptions == 0
	mode.Specials = flags&(assumptions|spv.FPFastMathModeFast) == 0
	return mode
}

// Everywhere reports whether the entry points set a mode for some width, and no
// instruction has fast-math flags of its own.
func (c FloatControls) Everywhere() bool { return len(c.modes) > 0 && !c.overridden }

// Default returns the mode of undecorated operations on floats of a width.
func (c FloatControls) Default(width uint8) FloatMode { return c.modes[width] }

// For returns the mode of an instruction that works on floats of a width.
func (c FloatControls) For(in ir.Inst, width uint8) FloatMode {
	mode := c.modes[width]
	if c.ignored {
		return mode
	}
	for d := range in.Module().Decorations(in.ID()) {
		switch d.Kind {
		case spv.DecorationNoContraction:
			mode.AsWritten = true
		case spv.DecorationFPFastMathMode:
			mode = mode.with(spv.FPFastMathMode(d.Args[0]))
		case spv.DecorationFPRoundingMode:
			mode.Rounding = ToNearestEven + Rounding(d.Args[0]&3)
		}
	}
	return mode
}
