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

	fragment    bool
	invocations int
	widths      []uint8 // of integers
	floatWidths []uint8
	maxLanes    int
	nesting     int // of loops

	// Each is a chance in percent.
	inMemory, initialized, otherKinds, constants, specialized, mixedSigns, relaxed, named, lines int

	links      []weighted[link]
	statements []weighted[func(*generator)]
}

// uses reports whether the program may have all of the features.
func (s *style) uses(features profile.Features) bool { return features&^s.features == 0 }

// An option is a feature that some programs have, with what it needs.
type option struct {
	feature    profile.Features
	percent    int
	version    spv.Version
	stages     profile.Features // or zero for all
	capability spv.Capability
	optional   bool // many drivers lack it, so over half of the programs have no such feature
}

var options = []option{
	{feature: profile.Int8, percent: 30, capability: spv.CapabilityInt8, optional: true},
	{feature: profile.Int16, percent: 40, capability: spv.CapabilityInt16, optional: true},
	{feature: profile.Int64, percent: 55, capability: spv.CapabilityInt64, optional: true},
	{feature: profile.Float16, percent: 20, capability: spv.CapabilityFloat16, optional: true},
	{feature: profile.Float64, percent: 30, capability: spv.CapabilityFloat64, optional: true},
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
	{feature: profile.Names, percent: 20},
	{feature: profile.Lines, percent: 20},
}

// anyVersion draws a version that the target takes, and that the focus can have if one does.
func (g *generator) anyVersion() spv.Version {
	version := oneOf(g, spv.V1_0, spv.V1_3, spv.V1_3, spv.V1_4, spv.V1_5, spv.V1_6)
	g.favoured = g.settings.Focus.Implied()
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

// anyStage draws a stage that the target takes, and that the focus can have if one does.
func (g *generator) anyStage() profile.Features {
	wanted := g.favoured & profile.Stages
	for _, o := range options {
		if g.favoured.Has(o.feature) {
			wanted |= o.stages
		}
	}
	stages := []weighted[profile.Features]{{85, profile.Compute, 0}, {15, profile.Fragment, 0}}
	for _, suits := range []func(profile.Features) bool{g.settings.Profile.Takes, wanted.Has} {
		kept := slices.DeleteFunc(slices.Clone(stages), func(s weighted[profile.Features]) bool { return !suits(s.choice) })
		if len(kept) > 0 {
			stages = kept
		}
	}
	return draw(g, stages)
}

func (g *generator) chooseFeatures() {
	g.require(spv.CapabilityShader)
	g.features = profile.Core | g.anyStage()
	portable := g.chance(55)
	for _, o := range options {
		possible := g.settings.Profile.Takes(o.feature) && g.Version() >= o.version &&
			(o.stages == 0 || g.features.Has(o.stages)) && (o.capability == 0 || g.offers(o.capability))
		if possible && (g.favoured.Has(o.feature) || !(o.optional && portable) && g.chance(o.percent)) {
			if g.features |= o.feature; o.capability != 0 {
				g.require(o.capability)
			}
		}
	}
	g.chooseStyle()
}

// offers reports whether the target takes all of the capabilities.
func (g *generator) offers(capabilities ...spv.Capability) bool {
	return !slices.ContainsFunc(capabilities, func(c spv.Capability) bool { return !g.settings.Profile.TakesCapability(c) })
}

// with returns n if the program uses a feature, and otherwise zero.
func (g *generator) with(feature profile.Features, n int) int {
	if g.uses(feature) {
		return n
	}
	return 0
}

func (g *generator) chooseStyle() {
	g.fragment, g.invocations = g.uses(profile.Fragment), oneOf(g, 1, 4, 4, 8)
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
