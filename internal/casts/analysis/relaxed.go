package analysis

import "github.com/refract/refract/internal/casts/ranges"

// This file allows for the program's [form.Math]. A subnormal number that a comparison
// takes for zero is zero to arithmetic too, so comparisons need no allowance for flushing.

// looseRoundings is how far out an operation may be once it is approximated or reordered.
const looseRoundings = 5

func (a *analyser) isLoose(op ranges.Op) bool {
	switch op {
	case ranges.FDiv, ranges.Sqrt:
		return a.program.LooseDivision || a.program.Reassociates
	case ranges.FAdd, ranges.FSub, ranges.FMul:
		return a.program.Reassociates
	}
	return false
}

// relaxed widens r, which is what IEEE 754 gives for an operation on x and y.
func (a *analyser) relaxed(key termKey, r, x, y ranges.Range) ranges.Range {
	if x.Type.Kind != ranges.Float || r.Empty() {
		return r
	}
	if a.program.IgnoresNaN {
		switch nan := x.NaN || y.NaN; {
		case key.op.Compares() && (nan || testsForInfinity(key.x, key.y) && !(x.Finite() && y.Finite())):
			return ranges.Any(ranges.Bool)
		case key.op == ranges.MinNumber || key.op == ranges.MaxNumber:
			r.NaN = nan
		}
	}
	if a.isLoose(key.op) {
		r = r.Widened(looseRoundings)
	}
	if a.program.Flushes {
		r = r.Flushed()
	}
	return r
}

func testsForInfinity(x, y *term) bool {
	isLimit := func(t *term) bool { return t.constant && t.bounds.Magnitude() >= t.typ().Largest() }
	return isLimit(x) || isLimit(y)
}

// unrelaxed returns what IEEE 754 may have given where op gave r.
func (a *analyser) unrelaxed(op ranges.Op, r ranges.Range) ranges.Range {
	if a.isLoose(op) {
		r = r.Widened(looseRoundings + 1)
	}
	if a.program.Flushes && (op == ranges.FConvert || ranges.FAdd <= op && op <= ranges.FDiv) {
		r = r.Unflushed()
	}
	return r
}

// invert is [ranges.Op.Invert], except that a test that the compiler may delete shows nothing.
func (a *analyser) invert(t *term, r, x, y ranges.Range) (ranges.Range, ranges.Range) {
	left, right := t.op.Invert(r, x, y)
	if !a.program.IgnoresNaN || x.Type.Kind != ranges.Float {
		return left, right
	}
	if t.op.Compares() && testsForInfinity(t.x, t.y) {
		return x, y
	}
	left.NaN, right.NaN = x.NaN, y.NaN
	if y.NaN {
		left = x
	}
	if x.NaN {
		right = y
	}
	return left, right
}
