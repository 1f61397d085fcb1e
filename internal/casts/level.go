package casts

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/refract/refract/internal/casts/analysis"
	"github.com/refract/refract/internal/casts/form"
	"github.com/refract/refract/internal/casts/ranges"
)

// A Level says how much reason there is to act on an alarm.
type Level string

// The levels.
const (
	Likely  Level = "likely"  // the code itself gives evidence of a mistake
	OnlyNaN Level = "nan"     // every number fits
	Edge    Level = "edge"    // it is out by no more than rounding
	Unknown Level = "unknown" // nothing is known of an input
)

// Levels lists them from the highest.
var Levels = []Level{Likely, OnlyNaN, Edge, Unknown}

// AtLeast reports whether l is as high as other. Nothing is as high as a word that is no level.
func (l Level) AtLeast(other Level) bool {
	i := slices.Index(Levels, l)
	return i >= 0 && i <= slices.Index(Levels, other)
}

func (l Level) meaning() string {
	return map[Level]string{
		Likely: "likely to be faults", OnlyNaN: "only if NaN", Edge: "only at the rounding edge",
		Unknown: "nothing is known of an input",
	}[l]
}

// Level returns the level of a finding, or "" if it is safe.
func (f Finding) Level() Level {
	const edgeRoundings = 16
	switch r := f.Operand; {
	case f.Verdict == Safe:
		return ""
	case f.Verdict == Fails || f.Evidence != analysis.NoEvidence:
		return Likely
	case r.Type.Kind != ranges.Float:
		return Unknown
	case f.Allows(r.Numbers()):
		return OnlyNaN
	case f.fitting().Widened(edgeRoundings).Contains(r.Numbers()) && r.Magnitude() < math.Inf(1):
		return Edge
	}
	return Unknown
}

// Cause says what the alarm rests on, and which input is responsible, or returns "".
func (f Finding) Cause() string {
	var parts []string
	switch f.Evidence {
	case analysis.TestedAfter:
		parts = append(parts, "the result is clamped or tested only after the conversion")
	case analysis.RoundedScale:
		parts = append(parts, "as a float, the scale or bound is one more than the greatest "+f.Integer())
	}
	if f.Example != "" {
		parts = append(parts, f.Example)
	} else if len(f.Inputs) > 0 && f.Verdict != Safe {
		parts = append(parts, "the operand comes from "+strings.Join(f.Inputs, ", "))
	}
	return strings.Join(parts, "; ")
}

// Fix suggests a change that would make the conversion safe, or returns "".
func (f Finding) Fix() string {
	switch {
	case f.Verdict == Safe:
		return ""
	case f.Rule == form.SignToFloat:
		return "make the unsigned parts signed before the arithmetic, as in (int)threadIdx.x - 16"
	case f.Rule == form.Narrowing:
		return "keep the result in a 64-bit type, or test its range first"
	case f.Verdict == Fails || f.Operand.Type.Kind != ranges.Float:
		return "convert to a type that holds the value"
	case f.Level() == OnlyNaN && f.IgnoresNaN && f.ID != 0:
		return "the driver may delete tests for NaN; test for it under the mode SignedZeroInfNanPreserve"
	case f.Level() == OnlyNaN && f.ID != 0:
		return "test for NaN first, as a shader's clamp may return it"
	case f.Level() == OnlyNaN && f.IgnoresNaN:
		return "fast-math lets the compiler delete tests for NaN; add -fno-finite-math-only"
	case f.Level() == OnlyNaN:
		return "test for NaN first, or clamp with fmax, which drops a NaN"
	}
	fits, format := f.fitting(), f.Operand.Type.Format
	if f.Evidence == analysis.RoundedScale {
		return fmt.Sprintf("use %s, or compute in double", format(fits.Hi))
	}
	return fmt.Sprintf("clamp the float before the conversion, to within [%s, %s]",
		format(math.Ceil(fits.Lo)), format(math.Floor(fits.Hi)))
}
