package testcase

import (
	"errors"

	"github.com/refract/refract/internal/shaderio"
)

// Compares reports whether r is or has a sampler that compares depths. Using a
// sampler in the other way is undefined, so one that stands alone can be given
// only if the images that it might meet are all of one sort.
func Compares(f *shaderio.Interface, r shaderio.Resource, inputs *shaderio.Inputs) (bool, error) {
	if r.Kind != shaderio.Sampler {
		return r.Kind == shaderio.CombinedImageSampler && inputs.Images[r.Slot].Depth, nil
	}
	isDepth := map[bool]bool{}
	for _, other := range f.Resources {
		if other.Kind == shaderio.SampledImage {
			isDepth[inputs.Images[other.Slot].Depth] = true
		}
	}
	if len(isDepth) > 1 {
		return false, errors.New("separate samplers with both depth and colour images")
	}
	return isDepth[true], nil
}
