package translate

import (
	"slices"

	"github.com/refract/refract/internal/spv"
)

// respell applies the habits that change the tree. The others belong to the step that they affect.
func (p *program) respell(body []*stmt) []*stmt {
	walkStmts(body, func(s *stmt) {
		if p.spelling.has(nestedIfs) {
			nestIf(s)
		}
		if p.spelling.has(swizzles) && !s.value.hasEffects() {
			p.addSwizzles(s)
		}
		if p.spelling.has(eagerLogic) {
			s.rewriteHead(p.eagerOperator)
		}
		if p.spelling.has(implicitConversions) {
			if s.rewriteHead(p.implicitOperand); s.kind == assignStmt || s.kind == returnStmt && s.value != nil {
				s.value = p.implicit(s.value)
			}
		}
		if p.spelling.has(namedConstants | constantExpressions) {
			s.rewriteHead(p.respellLiteral)
		}
	})
	return body
}

// nestIf turns if (a && b) into one if inside another.
func nestIf(s *stmt) {
	if s.kind == ifStmt && len(s.other) == 0 && s.value.spelling == "&&" && !s.isBreakIf() {
		s.value, s.body = s.value.args[0], []*stmt{{kind: ifStmt, value: s.value.args[1], body: s.body}}
	}
}

func rotated(e *expr, by int) *expr {
	lanes := make([]int, e.typ.count)
	for i := range lanes {
		lanes[i] = (i + by) % len(lanes)
	}
	return swizzle(e, lanes...)
}

// addSwizzles turns v.x into v.yzx.z, and v = w into v.yzx = w.yzx. It leaves shared
// memory alone, where another invocation may own the other lanes.
func (p *program) addSwizzles(s *stmt) {
	twice := func(e *expr) *expr {
		if e.kind != swizzleExpr || e.root() != nil && e.root().isShared() {
			return e
		}
		n, lanes := e.args[0].typ.count, slices.Clone(e.picks)
		for i := range lanes {
			lanes[i] = (lanes[i] + n - 1) % n
		}
		return swizzle(rotated(e.args[0], 1), lanes...)
	}
	if s.value = s.value.rewrite(twice); s.kind != assignStmt {
		return
	}
	if p.language != WGSL { // which can assign only one lane
		s.target = s.target.rewrite(twice)
	}
	switch t := s.target.typ; {
	case t.kind != vectorKind || s.target.root().class == temporaryClass:
	case p.language == WGSL:
		s.value = rotated(rotated(s.value, 1), t.count-1)
	default:
		s.target, s.value = rotated(s.target, 1), rotated(s.value, 1)
	}
}

// eagerOperator uses the operators on booleans that always evaluate both operands.
func (p *program) eagerOperator(e *expr) *expr {
	eager := *e
	switch {
	case p.language == WGSL && (e.is(spv.OpLogicalAnd) || e.is(spv.OpLogicalOr)):
		eager.spelling = e.spelling[:1]
	case p.language == GLSL && e.spelling == "!=" && e.args[0].typ == boolType:
		eager.spelling = "^^"
	default:
		return e
	}
	return &eager
}

// implicit returns e without a conversion that the language makes by itself, where the context decides the type.
func (p *program) implicit(e *expr) *expr {
	if e.kind == literalExpr && e.typ.width() == 32 && (p.language == WGSL || e.typ == uintType && e.bits < 1<<31) {
		bare := *e
		bare.bare = true
		return &bare
	}
	if e.kind != convertExpr || e.typ.width() != 32 {
		return e
	}
	from, to := e.args[0].typ.scalar(), e.typ.scalar()
	if p.language == HLSL || p.language == GLSL && (from == intType || from == uintType && to == floatType) {
		return e.args[0]
	}
	return e
}

// implicitOperand lets the left operand of a sum or a product decide the type of the right one.
func (p *program) implicitOperand(e *expr) *expr {
	if levelOf(e) != sumLevel && e.spelling != "*" {
		return e
	}
	left, right := e.args[0], e.args[1]
	promotes := right.kind == literalExpr || right.kind == convertExpr && right.args[0].typ.isInteger() &&
		right.typ.scalar() != intType
	if left.isConstant() || !promotes {
		return e
	}
	return e.with(left, p.implicit(right))
}

// respellLiteral writes a 32-bit number as a small calculation, or under a name, or both.
func (p *program) respellLiteral(e *expr) *expr {
	if e.kind != literalExpr || e.typ.width() != 32 || e.bare {
		return e
	}
	t, value := e.typ, e
	if p.spelling.has(constantExpressions) && t.isInteger() {
		switch bits := e.bits; {
		case bits >= 1<<16:
			value = operator(spv.OpBitwiseXor, literal(t, bits^0x55), literal(t, 0x55))
		case bits%2 == 0:
			value = operator(spv.OpShiftRightLogical, literal(t, bits<<2), literal(uintType, 2))
		default:
			value = operator(spv.OpISub, operator(spv.OpIMul, literal(t, bits), literal(t, 3)), literal(t, 2*bits))
		}
	}
	if !p.spelling.has(namedConstants) {
		return value
	}
	key := namedLiteral{t, e.bits}
	if p.named[key] == nil {
		p.named[key] = p.global(&variable{typ: t, class: constantClass, constant: true, init: value})
	}
	return ref(p.named[key])
}

type namedLiteral struct {
	typ  *dataType
	bits uint64
}
