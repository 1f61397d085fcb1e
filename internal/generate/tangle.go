package generate

import (
	"github.com/refract/refract/internal/semantics"
	"github.com/refract/refract/internal/spv"
)

// A tangle is a small expression over very few values. Most algebraic rules need
// one value in two places, which a chain on many values seldom gives them.
type tangle struct {
	*generator
	pool []value // all of one kind
}

func (g *generator) tangled(x value) value {
	t := &tangle{g, []value{x, x, g.leaf(x.kind), g.splat(x.kind, g.boundary(x.kind))}}
	return t.integer(2 + g.IntN(2))
}

// relatedTests returns a boolean from comparisons that share their operands.
func (g *generator) relatedTests(k kind) value {
	x, bits := g.leaf(k), g.boundary(k)
	t := &tangle{g, []value{x, x, oneOf(g, g.leaf, g.constant)(k), g.splat(k, bits), g.splat(k, g.near(bits)&k.ones())}}
	return t.both(g.IntN(2), t.integer)
}

func (t *tangle) any() value { return oneOf(t.generator, t.pool...) }

// share may let later parts of the expression use v too.
func (t *tangle) share(v value) value {
	if t.chance(40) {
		t.pool = append(t.pool, v)
	}
	return v
}

func (t *tangle) integer(depth int) value {
	if depth <= 0 {
		return t.any()
	}
	k, part := t.pool[0].kind, func() value { return t.integer(depth - 1 - t.IntN(2)) }
	switch t.IntN(9) {
	case 0:
		return t.share(t.apply(t.anyOp(spv.OpSNegate, spv.OpNot), part()))
	case 1:
		return t.share(t.extended(t.anyGLSL(extrema()...), k, part(), part()))
	case 2, 3:
		return t.share(t.choose(t.boolean(depth-1, t.integer), part(), t.any()))
	case 4: // a boolean as a number, or as a mask
		a, b := t.shuffled(t.splat(k, oneOf(t.generator, 1, k.ones())), t.splat(k, 0))
		return t.share(t.choose(t.boolean(depth-1, t.integer), a, b))
	case 5:
		x := part()
		return t.share(t.by(t.anyOp(spv.OpShiftLeftLogical, t.anyRightShift()), x, t.anyShift(x)))
	}
	op := t.anyOp(spv.OpIAdd, spv.OpISub, spv.OpIMul, spv.OpBitwiseAnd, spv.OpBitwiseOr, spv.OpBitwiseXor)
	return t.share(t.apply(op, part(), part()))
}

// boolean compares numbers that come from number.
func (t *tangle) boolean(depth int, number func(int) value) value {
	if depth > 0 && t.chance(35) {
		return t.both(depth-1, number)
	}
	a, b := t.shuffled(number(depth), t.any())
	tests := comparisons()
	if !a.IsInteger() {
		tests = semantics.Comparisons(spv.Float)
	}
	test := t.op(t.anyOp(tests...), a.boolean(), a, b)
	if t.chance(15) {
		return t.apply(spv.OpLogicalNot, test)
	}
	return test
}

func (t *tangle) both(depth int, number func(int) value) value {
	op := t.anyOp(spv.OpLogicalAnd, spv.OpLogicalOr, spv.OpLogicalAnd, spv.OpLogicalOr, spv.OpLogicalNotEqual)
	return t.apply(op, t.boolean(depth, number), t.boolean(depth, number))
}

// floatTangle is a tangle of single floats. It multiplies only by the values that it starts with, and so stays exact.
func (g *generator) floatTangle() {
	k := floatKind.withLanes(g.anyLanes())
	x := g.between(k, -1.5, 2.5)
	t := &tangle{g, []value{x, x, g.smallFloat(k), g.floatConstant(k, 0, 0, 1, 1, -1, 0.5, 2)}}
	if g.chance(25) {
		g.observe(t.boolean(2, t.float))
	} else {
		g.observe(t.float(2 + g.IntN(2)))
	}
}

func (t *tangle) float(depth int) value {
	if depth <= 0 {
		return t.any()
	}
	k, part := t.pool[0].kind, func() value { return t.float(depth - 1 - t.IntN(2)) }
	zero, one := t.floatConstant(k, 0), t.floatConstant(k, 1)
	switch t.IntN(10) {
	case 0:
		return t.apply(spv.OpFNegate, part())
	case 1:
		op := t.anyGLSL(spv.GLSLFAbs, t.anyGLSL(stepwise...))
		return t.extended(op, k, part())
	case 2, 3:
		return t.extended(t.anyGLSL(spv.GLSLFMin, spv.GLSLFMax), k, part(), part())
	case 4:
		return t.extended(spv.GLSLFClamp, k, part(), zero, one)
	case 5:
		return t.choose(t.boolean(depth-1, t.float), part(), t.any())
	case 6:
		a, b := t.shuffled(one, zero)
		return t.choose(t.boolean(depth-1, t.float), a, b)
	case 7:
		return t.apply(spv.OpFMul, part(), t.any())
	}
	return t.apply(t.anyOp(spv.OpFAdd, spv.OpFSub), part(), part())
}
