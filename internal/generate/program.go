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
	"github.com/refract/refract/internal/spv"
)

const (
	inputWords  = 16
	outputWords = 48 // for each invocation
	floatWords  = 16
)

// features is what one program may use. Leaving most things out of each program
// lets the rest meet more often.
type features struct {
	fragment    bool
	invocations int
	widths      []uint8 // of integers
	floatWidths []uint8
	maxLanes    int

	// Each is a chance in percent.
	inMemory, initialized, otherKinds, constants, specialized, mixedSigns, relaxed, named, lines int

	links      []weighted[link]
	statements []weighted[func(*generator)]
}

type generator struct {
	ir.Builder
	*rand.Rand
	features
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

// Program returns the shader of a seed.
func Program(seed uint64) *ir.Module {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0x70726f6772616d))}
	version := oneOf(g, spv.V1_0, spv.V1_3, spv.V1_3, spv.V1_4, spv.V1_5, spv.V1_6)
	g.Module = ir.New(spv.Header{Version: version, Bound: 1})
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

func (g *generator) chooseFeatures() {
	g.features = features{
		fragment: g.chance(15), invocations: oneOf(g, 1, 4, 4, 8),
		widths: []uint8{32, 32}, floatWidths: []uint8{32, 32}, maxLanes: oneOf(g, 1, 2, 4, 4),
		inMemory: oneOf(g, 0, 50, 100), constants: oneOf(g, 5, 15, 50), specialized: oneOf(g, 0, 0, 0, 15),
		mixedSigns: oneOf(g, 0, 0, 20), relaxed: oneOf(g, 0, 0, 0, 30), initialized: oneOf(g, 0, 0, 40), otherKinds: oneOf(g, 0, 20, 50),
		named: oneOf(g, 0, 0, 0, 0, 40), lines: oneOf(g, 0, 0, 0, 0, 50),
	}
	g.require(spv.CapabilityShader)
	portable := g.chance(55) // many drivers have only 32 bits
	allow := func(widths *[]uint8, width uint8, c spv.Capability, percent int) {
		if !portable && g.chance(percent) {
			*widths = append(*widths, width)
			g.require(c)
		}
	}
	allow(&g.widths, 8, spv.CapabilityInt8, 30)
	allow(&g.widths, 16, spv.CapabilityInt16, 40)
	allow(&g.widths, 64, spv.CapabilityInt64, 55)
	allow(&g.floatWidths, 16, spv.CapabilityFloat16, 20)
	allow(&g.floatWidths, 64, spv.CapabilityFloat64, 30)
	g.links, g.statements = thinned(g, allLinks()), thinned(g, allStatements())
}

func (g *generator) require(c spv.Capability) {
	if !g.Has(c) {
		g.End(ir.Capabilities).Add(ir.Raw(spv.OpCapability, 0, 0, uint32(c)))
	}
}

func (g *generator) addMain() ir.ID {
	main := g.beginFunction(kind{}, nil, 2)
	g.isMain = true
	if g.fragment {
		for _, o := range []output{g.words, g.floats} {
			g.do(spv.OpStore, o.variable, g.splat(o.kind.withLanes(4), 0).id)
		}
	}
	if !g.fragment && g.chance(12) {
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
