// Package generate makes compute and fragment shaders that are valid, and defined
// for every input, by construction.
//
// They are aimed at an optimiser's rewrite rules: short chains of related
// operations on boundary constants and run-time values, inside structured control
// flow. Every result is used, or else is written to an output.
package generate

import (
	"math/rand/v2"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/profile"
	"github.com/refract/refract/internal/spv"
)

const (
	inputWords  = 16
	outputWords = 48 // for each invocation
	floatWords  = 16
)

type generator struct {
	ir.Builder
	*rand.Rand
	settings Settings
	style
	*function // the one being written

	glsl              ir.ID
	input, builtIn    ir.ID
	words, floats     output
	helpers           []helper
	globals           []*variable // which every function may use
	shapes            []*shape
	uniforms, records *aggregate // declared when first needed
	file              ir.ID
	specIDs           uint32
	lastConstant      uint64
	// While specializing, operations are declared as OpSpecConstantOp.
	specializing bool
}

// write returns a new program, which nearly always fits the profile.
func write(random *rand.Rand, settings Settings) *ir.Module {
	g := &generator{Rand: random, settings: settings}
	g.Module = ir.New(spv.Header{Version: g.anyVersion(), Bound: 1})
	g.chooseFeatures()
	g.glsl = g.End(ir.Imports).Add(ir.Raw(spv.OpExtInstImport, 0, g.Fresh(), spv.AppendString(nil, "GLSL.std.450")...)).ID()
	g.End(ir.Modes).Add(ir.Raw(spv.OpMemoryModel, 0, 0, uint32(spv.AddressingModelLogical), uint32(spv.MemoryModelGLSL450)))
	if g.lines > 0 {
		g.file = g.End(ir.Debug).Add(ir.Raw(spv.OpString, 0, g.Fresh(), spv.AppendString(nil, "generated")...)).ID()
	}
	g.declareInterface()
	for range oneOf(g, 0, 0, 1, 2) {
		k := g.anyKind()
		g.globals = append(g.globals, &variable{value: value{kind: k}, pointer: g.global(spv.StorageClassPrivate, g.typeOf(k), g.fixed(k).id)})
	}
	for range g.IntN(4) {
		g.addHelper()
	}
	g.addEntryPoint(g.addMain())
	return g.Module
}

func (g *generator) require(c spv.Capability) {
	if !g.Has(c) {
		g.End(ir.Capabilities).Add(ir.Raw(spv.OpCapability, 0, 0, uint32(c)))
	}
}

func (g *generator) addMain() ir.ID {
	main := g.beginFunction(kind{}, nil, g.nesting)
	g.isMain = true
	if g.fragment {
		for _, o := range []output{g.words, g.floats} {
			g.do(spv.OpStore, o.variable, g.splat(o.kind.withLanes(4), 0).id)
		}
	}
	if g.uses(profile.WorkgroupMemory) {
		g.exchange()
	}
	g.body(5 + g.IntN(14))
	for _, v := range g.globals {
		g.observe(g.current(v))
	}
	g.do(spv.OpReturn)
	return main
}

func (g *generator) addEntryPoint(main ir.ID) {
	model, mode := spv.ExecutionModelGLCompute, []uint32{uint32(main), uint32(spv.ExecutionModeLocalSize), uint32(g.invocations), 1, 1}
	if g.fragment {
		model, mode = spv.ExecutionModelFragment, []uint32{uint32(main), uint32(spv.ExecutionModeOriginUpperLeft)}
	}
	args := spv.AppendString([]uint32{uint32(model), uint32(main)}, "main")
	for in := range g.Section(ir.Globals) {
		storage := in.Type().Storage()
		if in.Op() == spv.OpVariable && (g.Version() >= spv.V1_4 || storage == spv.StorageClassInput || storage == spv.StorageClassOutput) {
			args = append(args, uint32(in.ID()))
		}
	}
	g.End(ir.Modes).Add(ir.Raw(spv.OpEntryPoint, 0, 0, args...))
	g.End(ir.Modes).Add(ir.Raw(spv.OpExecutionMode, 0, 0, mode...))
}
