package shaderio

import "github.com/refract/refract/internal/spv"

// IsStageStorage reports whether storage holds what one stage hands to another.
func IsStageStorage(storage spv.StorageClass) bool {
	switch storage {
	case spv.StorageClassInput, spv.StorageClassOutput, spv.StorageClassTaskPayloadWorkgroupEXT,
		spv.StorageClassRayPayloadKHR, spv.StorageClassIncomingRayPayloadKHR, spv.StorageClassHitAttributeKHR,
		spv.StorageClassCallableDataKHR, spv.StorageClassIncomingCallableDataKHR:
		return true
	}
	return false
}

// HasWorkgroups reports whether the stage's invocations run in workgroups.
func (f *Interface) HasWorkgroups() bool {
	return f.Stage == spv.ExecutionModelGLCompute || f.Stage == spv.ExecutionModelTaskEXT ||
		f.Stage == spv.ExecutionModelMeshEXT
}
