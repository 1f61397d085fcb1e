package spirvval

import (
	"github.com/refract/refract/internal/profile"
	"github.com/refract/refract/internal/spv"
)

// Profile leaves out the capabilities of generated programs that v is too old to know, and would call invalid.
func (v *Validator) Profile() profile.Profile {
	if v.Version >= "2024.4" {
		return profile.Profile{}
	}
	return profile.Profile{WithoutCapabilities: []spv.Capability{
		spv.CapabilityCooperativeMatrixKHR, spv.CapabilityUntypedPointersKHR, spv.CapabilityFloatControls2,
	}}
}
