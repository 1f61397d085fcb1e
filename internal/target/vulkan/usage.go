package vulkan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// Vulkan has rules for a module that spirv-val cannot check, as they depend on the
// device, and that no capability announces. A driver may do anything with a module
// that breaks one, and a reduction easily arrives at such a module.

// The limits that every device meets.
const (
	leastTexelOffset, mostTexelOffset = -8, 7
	mostGeometryVertices              = 256
	mostGeometryInvocations           = 32
	mostPatchVertices                 = 32
	mostHitAttributeBytes             = 32
)

// checkUsage adds the features that entry uses unannounced to the plan's needs, and
// returns an error if it goes beyond what every device allows.
func (p *Plan) checkUsage(entry ir.EntryPoint, f *shaderio.Interface) error {
	for in := range entry.Module().All() {
		var err error
		switch op := in.Op(); {
		case op == spv.OpAccessChain, op == spv.OpInBoundsAccessChain:
			p.need(indexingFeature(in, f))
		case op.Class() == spv.ClassAtomic:
			p.need(atomicFeature(in))
		case op.Class() == spv.ClassImage:
			err = checkImageAccess(in)
		case op == spv.OpExecutionMode:
			err = checkMode(in, entry.Model())
		case op == spv.OpGroupNonUniformQuadBroadcast, op == spv.OpGroupNonUniformQuadSwap:
			if f.Stage != spv.ExecutionModelFragment && f.Stage != spv.ExecutionModelGLCompute {
				p.need(QuadsInAllStages)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// QuadsInAllStages is the need for quad operations outside fragment and compute shaders.
const QuadsInAllStages = "subgroupQuadOperationsInAllStages"

func (p *Plan) need(feature string) {
	if feature != "" && !slices.Contains(p.Needs, feature) {
		p.Needs = append(p.Needs, feature)
	}
}

// indexingFeature returns what it takes for a chain to pick a descriptor by a computed index, or "".
func indexingFeature(chain ir.Inst, f *shaderio.Interface) string {
	v := chain.ArgDef(0)
	if v.Op() != spv.OpVariable || chain.NumArgs() < 2 || chain.ArgDef(1).IsConstant() ||
		!v.Module().IsDecorated(v.ID(), spv.DecorationBinding) {
		return ""
	}
	i := slices.IndexFunc(f.Resources, func(r shaderio.Resource) bool { return r.Slot == shaderio.SlotOf(v) })
	if i < 0 {
		return ""
	}
	return "shader" + [...]string{
		shaderio.Sampler: "SampledImage", shaderio.CombinedImageSampler: "SampledImage",
		shaderio.SampledImage: "SampledImage",
		shaderio.StorageImage: "StorageImage", shaderio.InputAttachment: "InputAttachment",
		shaderio.UniformTexelBuffer: "UniformTexelBuffer", shaderio.StorageTexelBuffer: "StorageTexelBuffer",
		shaderio.UniformBuffer: "UniformBuffer", shaderio.StorageBuffer: "StorageBuffer",
	}[f.Resources[i].Kind] + "ArrayDynamicIndexing"
}

// atomicFeature returns what an atomic operation on a float or on 64 bits takes, or "".
func atomicFeature(in ir.Inst) string {
	pointer := in.ArgDef(0).Type()
	if !pointer.Pointee().IsFloat() && pointer.Pointee().Number().Width != 64 {
		return ""
	}
	place, operation := "Buffer", "Atomics"
	switch pointer.Storage() {
	case spv.StorageClassWorkgroup:
		place = "Shared"
	case spv.StorageClassImage:
		place = "Image"
	}
	switch {
	case !pointer.Pointee().IsFloat():
		return "shader" + place + "Int64Atomics"
	case in.Op() == spv.OpAtomicFAddEXT:
		operation = "AtomicAdd"
	case in.Is(spv.OpAtomicFMinEXT, spv.OpAtomicFMaxEXT):
		operation = "AtomicMinMax"
	}
	return fmt.Sprintf("shader%sFloat%d%s", place, pointer.Pointee().Number().Width, operation)
}

func checkImageAccess(in ir.Inst) error {
	if in.Op() == spv.OpImageWrite {
		format := spv.ImageFormat(in.ArgDef(0).Type().Word(6))
		if format != spv.ImageFormatUnknown && in.ArgDef(2).Type().Lanes() < shaderio.TexelOf(format).Channels {
			return fmt.Errorf("a write of too few components for the format %v", format)
		}
	}
	// The operands that are no ids are the mask, which says what those after it are.
	mask := 0
	for mask < in.NumArgs() && in.Arg(mask) != 0 {
		mask++
	}
	operands, next := spv.ImageOperands(in.Word(mask)), mask+1
	if operands&(spv.ImageOperandsConstOffset|spv.ImageOperandsConstOffsets) == 0 {
		return nil
	}
	for operand, words := range map[spv.ImageOperands]int{
		spv.ImageOperandsBias: 1, spv.ImageOperandsLod: 1, spv.ImageOperandsGrad: 2,
	} {
		if operands&operand != 0 {
			next += words
		}
	}
	return checkOffset(in.ArgDef(next))
}

func checkOffset(constant ir.Inst) (err error) {
	switch bits, _ := constant.ScalarValue(); {
	case constant.Op() == spv.OpConstantComposite:
		for i := 0; i < constant.NumArgs() && err == nil; i++ {
			err = checkOffset(constant.ArgDef(i))
		}
	case !constant.IsFixedConstant() || int32(bits) < leastTexelOffset || int32(bits) > mostTexelOffset:
		err = errors.New("a texel offset that may be beyond the device's limit")
	}
	return err
}

func checkMode(in ir.Inst, stage spv.ExecutionModel) error {
	mode, limit := spv.ExecutionMode(in.Word(1)), uint32(mostPatchVertices)
	switch {
	case mode == spv.ExecutionModeInvocations:
		limit = mostGeometryInvocations
	case mode != spv.ExecutionModeOutputVertices, stage == spv.ExecutionModelMeshEXT: // the device checks a mesh
		return nil
	case stage == spv.ExecutionModelGeometry:
		limit = mostGeometryVertices
	}
	if in.Word(2) > limit {
		return fmt.Errorf("%v %d, which may be beyond the device's limit", mode, in.Word(2))
	}
	return nil
}

func checkHitAttributes(entry ir.EntryPoint) error {
	layouts := shaderio.NewLayouts(specializer{known: map[ir.ID]specialized{}}.value)
	for v := range entry.Module().Section(ir.Globals) {
		if v.Op() == spv.OpVariable && v.Type().Storage() == spv.StorageClassHitAttributeKHR {
			if size, _ := storageSize(layouts.Packed(v.Type().Pointee())); size > mostHitAttributeBytes {
				return fmt.Errorf("hit attributes of %d bytes, which may be beyond the device's limit", size)
			}
		}
	}
	return nil
}
