package generate

import (
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// declareRay declares the payload, in which the stage hands on its results.
func (g *generator) declareRay() {
	storage := spv.StorageClassIncomingRayPayloadKHR
	switch g.stage.model {
	case spv.ExecutionModelRayGenerationKHR:
		storage = oneOf(g, spv.StorageClassRayPayloadKHR, spv.StorageClassCallableDataKHR)
	case spv.ExecutionModelIntersectionKHR:
		storage = spv.StorageClassHitAttributeKHR
	case spv.ExecutionModelCallableKHR:
		storage = spv.StorageClassIncomingCallableDataKHR
	}
	g.payload = g.global(storage, g.resultsType())
}

func (g *generator) endRay() {
	g.do(spv.OpStore, g.payload, g.packedResults())
	switch g.TypeOf(g.payload).Storage() {
	case spv.StorageClassRayPayloadKHR:
		g.trace(g.payload)
	case spv.StorageClassCallableDataKHR:
		g.do(spv.OpExecuteCallableKHR, g.Index(0), g.payload)
	case spv.StorageClassHitAttributeKHR:
		g.op(spv.OpReportIntersectionKHR, boolKind, g.between(floatKind, 1, 3), g.masked(g.leaf(uintKind), 127))
	}
	if g.stage.model == spv.ExecutionModelAnyHitKHR {
		g.do(g.anyOp(spv.OpReturn, spv.OpIgnoreIntersectionKHR, spv.OpTerminateRayKHR))
	} else {
		g.do(spv.OpReturn)
	}
}

// anyRay returns an acceleration structure, flags and a mask; and then an origin, TMin, a direction and TMax.
func (g *generator) anyRay() (what, where []ir.ID) {
	typ, vec3 := g.Intern(spv.OpTypeAccelerationStructureKHR, 0), floatKind.withLanes(3)
	if g.scene == 0 {
		g.scene = g.bound(g.newBinding(), g.global(spv.StorageClassUniformConstant, typ))
	}
	where = []ir.ID{
		g.between(vec3, -1, 3).id, g.floatConstant(floatKind, 0.25).id,
		g.between(vec3, 0.5, 2.5).id, g.floatConstant(floatKind, 64).id,
	}
	return []ir.ID{g.raw(spv.OpLoad, typ, uint32(g.scene)), g.Index(g.IntN(3)), g.Index(0xff)}, where
}

func (g *generator) trace(payload ir.ID) {
	what, where := g.anyRay()
	shaders := []ir.ID{g.Index(0), g.Index(1), g.Index(0)}
	g.do(spv.OpTraceRayKHR, slices.Concat(what, shaders, where, []ir.ID{payload})...)
}

// traceStatement traces a ray, and reads what comes back in its payload.
func (g *generator) traceStatement() {
	if !slices.Contains([]spv.ExecutionModel{
		spv.ExecutionModelRayGenerationKHR, spv.ExecutionModelClosestHitKHR, spv.ExecutionModelMissKHR,
	}, g.stage.model) {
		g.compute()
		return
	}
	s := g.anyShape(g.IntN(2), g.bufferKind)
	payload := aggregate{s, g.global(spv.StorageClassRayPayloadKHR, s.id)}
	g.do(spv.OpStore, payload.pointer, g.filled(s, g.leaf))
	g.trace(payload.pointer)
	g.keepPart(g.loadWhole(g.place(payload)))
}

// queryStatement looks at the first candidate of a ray query, and at what the query commits.
func (g *generator) queryStatement() {
	query := value{id: g.local(g.Intern(spv.OpTypeRayQueryKHR, 0))}
	what, where := g.anyRay()
	g.do(spv.OpRayQueryInitializeKHR, slices.Concat([]ir.ID{query.id}, what, where)...)
	typeOf := func(committed int) value {
		return g.op(spv.OpRayQueryGetIntersectionTypeKHR, uintKind, query, value{id: g.Index(committed)})
	}
	g.when(g.op(spv.OpRayQueryProceedKHR, boolKind, query), func() {
		isTriangle := g.op(spv.OpIEqual, boolKind, typeOf(0), g.splat(uintKind, 0))
		g.when(isTriangle, func() { g.do(spv.OpRayQueryConfirmIntersectionKHR, query.id) })
		g.do(spv.OpRayQueryTerminateKHR, query.id)
	})
	g.remember(typeOf(1))
}
