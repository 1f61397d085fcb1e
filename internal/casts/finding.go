package casts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/refract/refract/internal/casts/analysis"
	"github.com/refract/refract/internal/casts/form"
	"github.com/refract/refract/internal/casts/ranges"
)

// A Verdict is what was shown about a conversion.
type Verdict string

// The verdicts.
const (
	Safe    Verdict = "safe"     // in every execution
	MayFail Verdict = "may-fail" // it could not be shown to be safe
	Fails   Verdict = "fails"    // in every execution that gets there
)

// A Finding is the verdict on one conversion.
type Finding struct {
	form.Site
	analysis.Explanation
	Verdict    Verdict
	Operand    ranges.Range
	IgnoresNaN bool // its build may delete tests for NaN
	// NeedsNaNTest says that it is safe only because of a test for NaN or infinity, which a Vulkan driver may delete.
	NeedsNaNTest bool

	Source      string // its line of source code, if it is not safe and that can be found
	Waived      bool   // a comment accepts it
	Fingerprint string // if it is not safe
	InBaseline  bool

	nth int // among those of its module that share a line and have no column
}

func verdict(site form.Site, operand ranges.Range) Verdict {
	switch {
	case site.Allows(operand):
		return Safe
	case site.Rejects(operand):
		return Fails
	}
	return MayFail
}

func (f Finding) fitting() ranges.Range { return f.Fitting(f.Operand.Type) }

// Alarm reports whether f is unproved, and nothing accepts it.
func (f Finding) Alarm() bool { return f.Verdict != Safe && !f.Waived && !f.InBaseline }

// Reason gives the operand's range, and what follows from it.
func (f Finding) Reason() string {
	r := f.Operand
	switch {
	case f.Saturates != "":
		return f.Saturates + " is defined for every operand: it saturates"
	case f.NeedsNaNTest:
		return fmt.Sprintf("it fits %s if the driver keeps tests for NaN and infinity, which it need not", f.Integer())
	case r.Empty():
		return "it is never reached"
	case f.Rule == form.SignToFloat && f.Verdict != Safe && r.SLo >= 0:
		return "the operand comes from a number that may be negative, " +
			"and that was divided, shifted or widened as unsigned"
	case f.Rule == form.Narrowing && f.Verdict != Safe:
		return fmt.Sprintf("the 64-bit operand is in %v, but it must be in %v", r, f.fitting())
	case f.Rule == form.SignToFloat && f.Verdict != Safe:
		return fmt.Sprintf("the operand is in %v, and a negative one is read as a %s near 2^%d", r, f.Integer(), f.Bits)
	case f.Rule == form.SignToFloat && r.SLo < 0:
		return "nothing shows the operand to come from a signed number"
	case f.Rule == form.SignToFloat:
		return fmt.Sprintf("the operand is in %v, so it is not negative", r)
	case f.Verdict == Safe:
		return fmt.Sprintf("the operand is in %v, which fits %s", r, f.Integer())
	case r.Type.Kind != ranges.Float && f.Verdict == Fails:
		return "the operand is a constant that is out of range"
	case r.Type.Kind != ranges.Float:
		return "nothing is known about operands of this type"
	case r.Numbers().Empty():
		return "the operand is NaN"
	}
	var faults []string
	lowest, limit := ranges.Limits(f.Bits, f.Signed)
	if r.Lo < f.fitting().Lo {
		faults = append(faults, belowLowest(lowest))
	}
	if r.Hi > f.fitting().Hi {
		faults = append(faults, fmt.Sprintf("%.0f or more", limit))
	}
	if r.NaN {
		faults = append(faults, "NaN")
	}
	if last := len(faults) - 1; last > 0 {
		faults[last] = "or " + faults[last]
	}
	return fmt.Sprintf("the operand is in %v, but it must not be %s", r, strings.Join(faults, ", "))
}

func belowLowest(lowest float64) string {
	if lowest-1 == lowest {
		return fmt.Sprintf("below %.0f", lowest)
	}
	return fmt.Sprintf("%.0f or less", lowest-1)
}

// Message is the text of a diagnostic.
func (f Finding) Message() string {
	outcome := map[Verdict]string{Safe: "is safe", MayFail: "may fail", Fails: "fails"}[f.Verdict]
	subject := "conversion to " + f.Integer()
	switch {
	case f.Rule == form.SignToFloat:
		subject = "conversion from " + f.Integer()
	case f.Rule == form.Narrowing:
		subject = "narrowing to 32 bits"
	case f.Bits == 0:
		subject = "conversion to an integer"
	}
	if f.Borrowed {
		subject += ", used here,"
	}
	return fmt.Sprintf("%s %s: %s", subject, outcome, f.Reason())
}

func (f Finding) sharesTypes(g Finding) bool {
	return f.Integer() == g.Integer() && (f.Operand.Type == g.Operand.Type || f.Operand.Empty() || g.Operand.Empty())
}

// merge sorts findings by position, and makes one of the copies that inlining,
// unrolling and headers make of a conversion.
func merge(findings []Finding) (merged []Finding) {
	byPosition := func(f, g Finding) int {
		return cmp.Or(cmp.Compare(f.File, g.File), cmp.Compare(f.Line, g.Line), cmp.Compare(f.Column, g.Column),
			cmp.Compare(f.nth, g.nth), cmp.Compare(f.Rule, g.Rule))
	}
	start := 0 // of those that are at the same position as the last
	for _, f := range slices.SortedStableFunc(slices.Values(findings), byPosition) {
		if len(merged) > 0 && byPosition(merged[start], f) != 0 {
			start = len(merged)
		}
		if i := slices.IndexFunc(merged[start:], f.sharesTypes); i >= 0 {
			merged[start+i] = merged[start+i].with(f)
		} else {
			merged = append(merged, f)
		}
	}
	return merged
}

// with returns the finding that covers both f and its copy g.
func (f Finding) with(g Finding) Finding {
	if f.Saturates != "" { // on one side of a CUDA program, and perhaps not on the other
		f, g = g, f
	}
	f.Operand, f.Explanation = f.Operand.Join(g.Operand), f.Or(g.Explanation)
	f.Source, f.Waived, f.IgnoresNaN = cmp.Or(f.Source, g.Source), f.Waived || g.Waived, f.IgnoresNaN || g.IgnoresNaN
	if f.Verdict != g.Verdict {
		f.Verdict = verdict(f.Site, f.Operand)
	}
	f.NeedsNaNTest = f.Verdict == Safe && (f.NeedsNaNTest || g.NeedsNaNTest)
	return f
}

// number tells apart the findings of one module that have no column, so that only their copies elsewhere are merged.
func number(findings []Finding) {
	seen := map[form.Position]int{}
	for i := range findings {
		if f := &findings[i]; f.Column == 0 {
			f.nth = seen[f.Position]
			seen[f.Position]++
		}
	}
}
