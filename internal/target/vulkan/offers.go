package vulkan

import (
	"slices"
	"strings"

	"github.com/refract/refract/internal/profile"
	"github.com/refract/refract/internal/semantics"
	"github.com/refract/refract/internal/spv"
)

// Offers says, for each need that Refract can ask about, whether a device meets it.
type Offers map[string]bool

// optional holds the features of a profile that a device need not have, each with
// the features of Vulkan of which any one makes it usable.
var optional = map[profile.Features]string{
	profile.Tessellation:        "tessellationShader",
	profile.Geometry:            "geometryShader",
	profile.Mesh:                "meshShader",
	profile.RayTracing:          "rayTracingPipeline",
	profile.RayQueries:          "rayQuery",
	profile.Int8:                "shaderInt8 storageBuffer8BitAccess",
	profile.Int16:               "shaderInt16 storageBuffer16BitAccess",
	profile.Int64:               "shaderInt64",
	profile.Float16:             "shaderFloat16 storageBuffer16BitAccess",
	profile.Float64:             "shaderFloat64",
	profile.NarrowStorage:       "storageBuffer8BitAccess storageBuffer16BitAccess",
	profile.DotProducts:         "shaderIntegerDotProduct",
	profile.CooperativeMatrices: "cooperativeMatrix",
	profile.BufferAddresses:     "bufferDeviceAddress",
	profile.VariablePointers:    "variablePointersStorageBuffer",
	profile.MemoryModel:         "vulkanMemoryModel",
}

// Profile returns what is worth generating for the device.
func (o Offers) Profile() (p profile.Profile) {
	for feature, needs := range optional {
		if !slices.ContainsFunc(strings.Fields(needs), func(need string) bool { return o[need] }) {
			p.Without |= feature
		}
	}
	if !o["Vulkan 1.2"] {
		p.MaxVersion = spv.V1_3
	} else if !o["Vulkan 1.3"] {
		p.MaxVersion = spv.V1_5
	}
	return p
}

// Environment returns what the device defines beyond Vulkan's base.
func (o Offers) Environment() semantics.Environment {
	return semantics.Environment{NegativeRemainders: o["maintenance8"]}
}
