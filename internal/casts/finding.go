package casts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
	Verdict Verdict
	Operand ranges.Range
	Source  string // its line of source code, if it is not safe and that can be found
	Waived  bool   // a comment accepts it
}

func newFinding(site form.Site, operand ranges.Range) Finding {
	f := Finding{Site: site, Verdict: MayFail, Operand: operand}
	switch {
	case site.Allows(operand):
		f.Verdict = Safe
	case operand.Type.Kind == ranges.Int && operand.SHi < 0,
		operand.Type.Kind == ranges.Float && operand.Meet(f.fitting()).Empty():
		f.Verdict = Fails
	}
	return f
}

func (f Finding) fitting() ranges.Range { return ranges.Fitting(f.Operand.Type, f.Bits, f.Signed) }

// Alarm reports whether f should fail a check.
func (f Finding) Alarm() bool { return f.Verdict != Safe && !f.Waived }

// Reason gives the operand's range, and what follows from it.
func (f Finding) Reason() string {
	r := f.Operand
	switch {
	case r.Empty():
		return "it is never reached"
	case f.Rule == form.SignToFloat && f.Verdict != Safe:
		return fmt.Sprintf("the operand is in %v, and a negative one is read as a %s near 2^%d", r, f.Integer(), f.Bits)
	case f.Rule == form.SignToFloat && r.SLo < 0:
		return "nothing shows the operand to come from a signed number"
	case f.Rule == form.SignToFloat:
		return fmt.Sprintf("the operand is in %v, so it is not negative", r)
	case f.Verdict == Safe:
		return fmt.Sprintf("the operand is in %v, which fits %s", r, f.Integer())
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
	if f.Rule == form.SignToFloat {
		subject = "conversion from " + f.Integer()
	}
	if f.Borrowed {
		subject += ", used here,"
	}
	return fmt.Sprintf("%s %s: %s", subject, outcome, f.Reason())
}

func (f Finding) sharesTypes(g Finding) bool {
	return f.Integer() == g.Integer() && (f.Operand.Type == g.Operand.Type || f.Operand.Empty() || g.Operand.Empty())
}

// Merge sorts findings by position, and makes one of the copies that inlining,
// unrolling and headers make of a conversion.
func Merge(findings []Finding) (merged []Finding) {
	byPosition := func(f, g Finding) int {
		return cmp.Or(cmp.Compare(f.File, g.File), cmp.Compare(f.Line, g.Line), cmp.Compare(f.Column, g.Column), cmp.Compare(f.Rule, g.Rule))
	}
	for _, f := range slices.SortedStableFunc(slices.Values(findings), byPosition) {
		last := len(merged) - 1
		if last < 0 || f.Column == 0 || byPosition(merged[last], f) != 0 || !merged[last].sharesTypes(f) {
			merged = append(merged, f)
			continue
		}
		g := merged[last]
		merged[last] = newFinding(g.Site, g.Operand.Join(f.Operand))
		merged[last].Source, merged[last].Waived = cmp.Or(g.Source, f.Source), g.Waived || f.Waived
	}
	return merged
}
