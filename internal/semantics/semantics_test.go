package semantics_test

import (
	"math/bits"
	"testing"

	"github.com/refract/refract/internal/bitvec"
	"github.com/refract/refract/internal/semantics"
	"github.com/refract/refract/internal/spv"
)

var byteType = spv.Number{Encoding: spv.Unsigned, Width: 8}

// eachPair visits every two bytes, with their signed readings.
func eachPair(visit func(a, b uint64, x, y int)) {
	for a := range uint64(256) {
		for b := range uint64(256) {
			visit(a, b, int(int8(a)), int(int8(b)))
		}
	}
}

// Each row is the operation in Go's own arithmetic, on integers wide enough not to wrap.
func TestValuesAndDomains(t *testing.T) {
	core, glsl := semantics.Core, semantics.GLSL
	base, anySign := semantics.Rules{}, semantics.Rules{NegativeRemainders: true}
	signed, unsigned := semantics.Rules{NoSignedWrap: true}, semantics.Rules{NoUnsignedWrap: true}
	fitsSigned := func(r int) (int, bool) { return r, r == int(int8(r)) }
	fitsUnsigned := func(r int) (int, bool) { return r, r == int(uint8(r)) }
	divisible := func(x, y int) bool { return y != 0 && (x != -128 || y != -1) }
	for name, c := range map[string]struct {
		*semantics.Operation
		semantics.Rules
		want func(a, b, x, y int) (value int, defined bool)
	}{
		"signed sum": {core(spv.OpIAdd), signed, func(_, _, x, y int) (int, bool) {
			return fitsSigned(x + y)
		}},
		"unsigned sum": {core(spv.OpIAdd), unsigned, func(a, b, _, _ int) (int, bool) {
			return fitsUnsigned(a + b)
		}},
		"signed difference": {core(spv.OpISub), signed, func(_, _, x, y int) (int, bool) {
			return fitsSigned(x - y)
		}},
		"unsigned difference": {core(spv.OpISub), unsigned, func(a, b, _, _ int) (int, bool) {
			return fitsUnsigned(a - b)
		}},
		"signed product": {core(spv.OpIMul), signed, func(_, _, x, y int) (int, bool) {
			return fitsSigned(x * y)
		}},
		"unsigned product": {core(spv.OpIMul), unsigned, func(a, b, _, _ int) (int, bool) {
			return fitsUnsigned(a * b)
		}},
		"negation": {core(spv.OpSNegate), signed, func(_, _, x, _ int) (int, bool) {
			return fitsSigned(-x)
		}},
		"signed shift": {core(spv.OpShiftLeftLogical), signed, func(_, b, x, _ int) (int, bool) {
			return x << b, b < 8 && x<<b == int(int8(x<<b))
		}},
		"arithmetic shift": {core(spv.OpShiftRightArithmetic), base, func(_, b, x, _ int) (int, bool) {
			return x >> b, b < 8
		}},
		"quotient": {core(spv.OpUDiv), base, func(a, b, _, _ int) (int, bool) { return a / max(b, 1), b != 0 }},
		"base remainder": {core(spv.OpSMod), base, func(_, _, x, y int) (int, bool) {
			return x % max(y, 1), x >= 0 && y > 0
		}},
		"remainder": {core(spv.OpSRem), anySign, func(_, _, x, y int) (int, bool) {
			return x % max(y, -y, 1), divisible(x, y)
		}},
		"modulus": {core(spv.OpSMod), anySign, func(_, _, x, y int) (int, bool) {
			size := max(y, -y, 1)
			return (x%size + y) % size, divisible(x, y)
		}},
		"highest signed bit": {glsl(spv.GLSLFindSMsb), base, func(_, _, x, _ int) (int, bool) {
			return bits.Len(uint(max(x, ^x))) - 1, true
		}},
		"sign":    {glsl(spv.GLSLSSign), base, func(_, _, x, _ int) (int, bool) { return max(min(x, 1), -1), true }},
		"maximum": {glsl(spv.GLSLSMax), base, func(_, _, x, y int) (int, bool) { return max(x, y), true }},
	} {
		f, wrong := c.Function(c.Rules, byteType, byteType), 0
		eachPair(func(a, b uint64, x, y int) {
			want, defined := c.want(int(a), int(b), x, y)
			if got := f.Value(a, b, 0, 0); f.Defined(a, b, 0, 0) != defined || defined && got != uint64(uint8(want)) {
				if wrong++; wrong == 1 {
					t.Errorf("%s of %d and %d: got %d, want %d, defined %v", name, x, y, got, want, defined)
				}
			}
		})
	}
}

func TestPropertiesHold(t *testing.T) {
	for op := range spv.OpBitCount + 1 {
		row := semantics.Core(op)
		if !row.HasFormula() || op == spv.OpBitFieldInsert ||
			op.Class() == spv.ClassRelationalLogical && !row.Comparison.Exists() {
			continue
		}
		of := func(op spv.Op) bitvec.Func {
			return semantics.Core(op).Function(semantics.Rules{}, byteType, byteType).Value
		}
		f, c, holds := of(op), row.Comparison, true
		mirror, opposite := f, f
		if c.Exists() {
			mirror, opposite = of(c.Mirror().Op()), of(c.Opposite().Op())
		}
		eachPair(func(a, b uint64, _, _ int) {
			r := f(a, b, 0, 0)
			holds = holds && (!row.Is(semantics.Commutes) || r == f(b, a, 0, 0)) &&
				(!row.Is(semantics.Idempotent) || r == f(r, b, 0, 0)) &&
				(row.Identity == nil || b != row.Identity(byteType) || r == a) &&
				(row.Absorber == nil || b != row.Absorber(byteType) || r == b) &&
				(!c.Exists() || r == mirror(b, a, 0, 0) && r != opposite(a, b, 0, 0))
		})
		if !holds {
			t.Errorf("%v lacks a property that its row claims", op)
		}
	}
}

func TestRisks(t *testing.T) {
	for _, c := range []struct {
		op             spv.Op
		first, second  bitvec.Range
		traps, poisons bool
	}{
		{spv.OpUDiv, bitvec.Full(8), bitvec.Range{Least: 1, Most: 255}, false, false},
		{spv.OpSDiv, bitvec.Full(8), bitvec.Range{Least: 1, Most: 255}, true, false},
		{spv.OpSDiv, bitvec.Range{Most: 127}, bitvec.Range{Least: 1, Most: 255}, false, false},
		{spv.OpSRem, bitvec.Full(8), bitvec.Range{Least: 1, Most: 127}, false, true},
		{spv.OpSRem, bitvec.Range{Most: 127}, bitvec.Range{Most: 127}, true, false},
		{spv.OpShiftLeftLogical, bitvec.Full(8), bitvec.Range{Most: 7}, false, false},
		{spv.OpShiftLeftLogical, bitvec.Full(8), bitvec.Range{Most: 8}, false, true},
	} {
		traps, poisons := semantics.Core(c.op).Function(semantics.Rules{}, byteType,
			byteType).Risks(func(i int) (bitvec.Range, bool) {
			return [...]bitvec.Range{c.first, c.second}[i%2], i < 2
		})
		if traps != c.traps || poisons != c.poisons {
			t.Errorf("%v of %v and %v: traps %v, poisons %v", c.op, c.first, c.second, traps, poisons)
		}
	}
}
