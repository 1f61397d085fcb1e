package generate

import (
	"github.com/refract/refract/internal/profile"
	"github.com/refract/refract/internal/spv"
)

func (g *generator) declareFragment() {
	g.mode(spv.ExecutionModeOriginUpperLeft)
	colour := func(k kind) output {
		return output{variable: g.located(spv.StorageClassOutput, g.leafShape(k.withLanes(4)), 0), kind: k, size: 4}
	}
	g.words, g.floats = colour(uintKind), colour(floatKind)
	if g.uses(profile.Varyings) && g.chance(25) {
		g.mode(spv.ExecutionModeDepthReplacing)
		g.builtIn(spv.StorageClassOutput, spv.BuiltInFragDepth, g.typeOf(floatKind))
	}
}

func (g *generator) endFragment() {
	if depth := g.builtIns[spv.BuiltInFragDepth]; depth != 0 {
		g.do(spv.OpStore, depth, g.between(floatKind, 0.25, 0.75).id)
	}
	g.do(spv.OpReturn)
}

// hasDerivatives reports whether the code being written may take them.
func (g *generator) hasDerivatives() bool { return g.uses(profile.Fragment) && g.converged() }

// derivativeStatement takes a derivative of something that is linear in the fragment's position.
func (g *generator) derivativeStatement() {
	if !g.hasDerivatives() {
		g.compute()
		return
	}
	k := floatKind.withLanes(4)
	x := g.apply(spv.OpFMul, g.load(k, g.index), g.floatConstant(k, 1, -1, 0.5, 2))
	if x = g.shuffleOf(x, 1, 0); g.chance(50) {
		x = g.op(spv.OpDot, floatKind, x, g.smallConstant(x.kind))
	}
	op := g.anyOp(spv.OpDPdx, spv.OpDPdy, spv.OpFwidth)
	if g.chance(40) && g.enable(spv.CapabilityDerivativeControl) {
		op = g.anyOp(spv.OpDPdxFine, spv.OpDPdyFine, spv.OpFwidthFine,
			spv.OpDPdxCoarse, spv.OpDPdyCoarse, spv.OpFwidthCoarse)
	}
	g.observe(g.apply(op, x))
}

// interpolate reads a smooth input at another place in the pixel.
func (g *generator) interpolate(input aggregate) {
	op := g.anyGLSL(spv.GLSLInterpolateAtCentroid, spv.GLSLInterpolateAtSample, spv.GLSLInterpolateAtOffset)
	args := []value{{id: input.pointer}}
	switch op {
	case spv.GLSLInterpolateAtSample:
		args = append(args, g.splat(intKind, 0))
	case spv.GLSLInterpolateAtOffset:
		args = append(args, g.floatConstant(floatKind.withLanes(2), 0, 0.25, -0.25))
	}
	g.observe(g.extended(op, input.kind, args...))
}
