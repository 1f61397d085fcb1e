package generate

import (
	"slices"

	"github.com/refract/refract/internal/profile"
	"github.com/refract/refract/internal/spv"
)

// A style is what one program may use. Leaving most things out of each program
// lets the rest meet more often.
type style struct {
	features, favoured profile.Features

	stage       stage
	portable    bool // it has nothing that some drivers lack
	length      int  // of the entry point, in statements
	invocations int
	widths      []uint8 // of integers
	floatWidths []uint8
	maxLanes    int
	nesting     int // of loops

	// Each is a chance in percent.
	inMemory, initialized, otherKinds, constants, specialized, mixedSigns, relaxed, named, lines int
	mediump, deadEnds                                                                            int

	links      []weighted[link]
	statements []weighted[func(*generator)]
}

// uses reports whether the program may have all of the features.
func (s *style) uses(features profile.Features) bool { return features&^s.features == 0 }

func needs(capabilities ...spv.Capability) []spv.Capability { return capabilities }

// An option is a feature that some programs have, with what it needs.
type option struct {
	feature      profile.Features
	percent      int
	version      spv.Version
	stages       profile.Features // or zero for all
	capabilities []spv.Capability
	optional     bool // many drivers lack it, so over half of the programs have no such feature
}

var options = []option{
	{feature: profile.Int8, percent: 30, capabilities: needs(spv.CapabilityInt8), optional: true},
	{feature: profile.Int16, percent: 40, capabilities: needs(spv.CapabilityInt16), optional: true},
	{feature: profile.Int64, percent: 55, capabilities: needs(spv.CapabilityInt64), optional: true},
	{feature: profile.Float16, percent: 20, capabilities: needs(spv.CapabilityFloat16), optional: true},
	{feature: profile.Float64, percent: 30, capabilities: needs(spv.CapabilityFloat64), optional: true},
	{feature: profile.Matrices, percent: 75},
	{feature: profile.MixedSigns, percent: 85},
	{feature: profile.RelaxedPrecision, percent: 25},
	{feature: profile.Undef, percent: 75},
	{feature: profile.SpecConstants, percent: 25},
	{feature: profile.SpecOperations, percent: 90},
	{feature: profile.BitFields, percent: 70},
	{feature: profile.Carries, percent: 60},
	{feature: profile.Math, percent: 70},
	{feature: profile.Atomics, percent: 50, stages: profile.Compute},
	{feature: profile.Subgroups, percent: 40, version: spv.V1_3, stages: profile.Compute},
	{feature: profile.UniformBuffers, percent: 50},
	{feature: profile.RowMajor, percent: 40},
	{feature: profile.WorkgroupMemory, percent: 12, stages: profile.Compute},
	{feature: profile.Fallthrough, percent: 80},
	{feature: profile.Discard, percent: 90, stages: profile.Fragment},
	{feature: profile.DotProducts, percent: 15, optional: true},
	{feature: profile.Packing, percent: 20},
	{feature: profile.FloatControls, percent: 12},
	{feature: profile.Derivatives, percent: 40, stages: profile.Fragment},
	{feature: profile.PushConstants, percent: 20},
	{feature: profile.RuntimeArrays, percent: 20},
	{feature: profile.DescriptorArrays, percent: 20},
	{feature: profile.NarrowStorage, percent: 15, version: spv.V1_3, stages: profile.Compute, optional: true},
	{feature: profile.Qualifiers, percent: 15},
	{feature: profile.MemoryModel, percent: 12, version: spv.V1_3, capabilities: needs(spv.CapabilityVulkanMemoryModel), optional: true},
	{feature: profile.Varyings, percent: 60, stages: profile.Fragment | profile.Vertex | profile.Tessellation | profile.Geometry},
	{feature: profile.Images, percent: 22},
	{feature: profile.StorageImages, percent: 12, stages: profile.Compute},
	{feature: profile.RayQueries, percent: 5, version: spv.V1_4, capabilities: needs(spv.CapabilityRayQueryKHR), optional: true},
	{feature: profile.DebugInfo, percent: 12},
	{feature: profile.EntryPoints, percent: 6},
	{feature: profile.OddDeclarations, percent: 12},
	{feature: profile.Names, percent: 20},
	{feature: profile.Lines, percent: 20},
}

// suitable returns the rows that suit, or all if none does.
func suitable[T any](table []weighted[T], suits func(weighted[T]) bool) []weighted[T] {
	if kept := slices.DeleteFunc(slices.Clone(table), func(row weighted[T]) bool { return !suits(row) }); len(kept) > 0 {
		return kept
	}
	return table
}

// chooseStage draws a stage that the target takes, and that can have the focus if one does.
func (g *generator) chooseStage() {
	g.favoured = g.settings.Focus.Implied()
	wanted := g.favoured & profile.Stages
	for _, o := range options {
		if g.favoured.Has(o.feature) {
			wanted |= o.stages
		}
	}
	stages := suitable(allStages(), func(s weighted[stage]) bool {
		o := stageNeeds[s.about]
		return g.settings.Profile.Takes(s.about) && g.settings.Profile.TakesVersion(o.version) && g.offers(o.capabilities...)
	})
	g.stage = draw(g, suitable(stages, func(s weighted[stage]) bool { return wanted.Has(s.about) }))
	g.features = profile.Core | profile.OfStage(g.stage.model)
}

// anyVersion draws a version that the target takes, and that can have the stage and the focus.
func (g *generator) anyVersion() spv.Version {
	version := oneOf(g, spv.V1_0, spv.V1_3, spv.V1_3, spv.V1_4, spv.V1_5, spv.V1_6)
	version = max(version, stageNeeds[g.features&profile.Stages].version)
	for _, o := range options {
		if g.favoured.Has(o.feature) {
			version = max(version, o.version)
		}
	}
	if !g.settings.Profile.TakesVersion(version) {
		return g.settings.Profile.MaxVersion
	}
	return version
}

func (g *generator) chooseFeatures() {
	g.require(spv.CapabilityShader)
	g.require(stageNeeds[g.features&profile.Stages].capabilities...)
	g.portable = g.settings.Focus.IsZero() && g.chance(55)
	for _, o := range options {
		possible := g.settings.Profile.Takes(o.feature) && g.Version() >= o.version &&
			(o.stages == 0 || g.features.Has(o.stages)) && g.offers(o.capabilities...)
		if possible && (g.favoured.Has(o.feature) || !(o.optional && g.portable) && g.chance(o.percent)) {
			g.features |= o.feature
			g.require(o.capabilities...)
		}
	}
	g.chooseStyle()
}

// with returns n if the program uses a feature, and otherwise zero.
func (g *generator) with(feature profile.Features, n int) int {
	if g.uses(feature) {
		return n
	}
	return 0
}

func (g *generator) chooseStyle() {
	g.invocations, g.length = oneOf(g, 1, 4, 4, 8), 5+g.IntN(14)
	g.mediump, g.deadEnds = g.with(profile.RelaxedPrecision, oneOf(g, 0, 50, 100)), oneOf(g, 0, 4, 15)
	g.widths = g.usedWidths(profile.Int8, profile.Int16, profile.Int64)
	g.floatWidths = g.usedWidths(0, profile.Float16, profile.Float64)
	g.maxLanes, g.nesting = oneOf(g, 1, 2, 4, 4), oneOf(g, 2, 2, 2, 3)
	g.inMemory, g.initialized = oneOf(g, 0, 50, 100), oneOf(g, 0, 0, 40)
	g.otherKinds, g.constants = oneOf(g, 0, 20, 50), oneOf(g, 5, 15, 50)
	g.specialized = g.with(profile.SpecConstants, 15)
	g.mixedSigns = g.with(profile.MixedSigns, oneOf(g, 0, 0, 20))
	g.relaxed = g.with(profile.RelaxedPrecision, 30)
	g.named, g.lines = g.with(profile.Names, 40), g.with(profile.Lines, 50)
	g.links, g.statements = thinned(g, allLinks()), thinned(g, allStatements())
	if g.favoured&^profile.Core == 0 && g.chance(8) { // a driver takes long to start a compile, so give it much to do
		g.length, g.statements, g.constants = 40+g.IntN(40), straightStatements(), 5
	}
}

// usedWidths returns the widths that the program has, given the features for 8, 16 and 64 bits.
func (g *generator) usedWidths(of8, of16, of64 profile.Features) []uint8 {
	widths := []uint8{32, 32}
	for i, feature := range []profile.Features{of8, of16, of64} {
		if width := [...]uint8{8, 16, 64}[i]; g.favoured.Has(feature) && g.uses(feature) {
			widths = append(widths, width, width, width)
		} else if g.features.Has(feature) {
			widths = append(widths, width)
		}
	}
	return widths
}
