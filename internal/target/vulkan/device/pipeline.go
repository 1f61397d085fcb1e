package device

import (
	"maps"
	"slices"

	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target/native"
	"github.com/refract/refract/internal/target/vulkan"
	"github.com/refract/refract/internal/target/vulkan/vk"
)

func (j *job) createPipeline() {
	j.createLayout()
	var stages []vk.ShaderStage
	for _, s := range j.Shaders {
		stages = append(stages, j.stage(s))
	}
	if j.canRequireSize(j.Plan) {
		size := &vk.RequiredSubgroupSize{Header: vk.Of(vk.TypeRequiredSubgroupSize), Size: uint32(j.SubgroupSize)}
		stages[0].Chain(&size.Header)
		if j.offers["computeFullSubgroups"] && j.LocalSize[0] > 0 && j.LocalSize[0]%j.SubgroupSize == 0 {
			stages[0].Flags = vk.StageFullSubgroups
		}
	}
	switch bindPoint(j.Plan) {
	case vk.BindCompute:
		info := vk.ComputePipelineCreateInfo{Header: vk.Of(vk.TypeComputePipeline), Stage: stages[0], Layout: j.layout}
		if j.FirstGroup != [3]int{} {
			info.Flags = vk.PipelineDispatchBase
		}
		j.try("vkCreateComputePipelines", j.handle, nil, 1, &info, nil, &j.pipeline)
	case vk.BindRayTracing:
		j.try("vkCreateRayTracingPipelinesKHR", j.handle, nil, nil, 1, j.rayTracingState(stages), nil, &j.pipeline)
	default:
		j.createRenderPass()
		j.try("vkCreateGraphicsPipelines", j.handle, nil, 1, j.graphicsState(stages), nil, &j.pipeline)
	}
	j.own("vkDestroyPipeline", j.pipeline)
}

func (j *job) stage(s vulkan.Shader) vk.ShaderStage {
	stage := vk.ShaderStage{Header: vk.Of(vk.TypeShaderStage), Stage: s.Stage, Name: native.CString(s.Entry)}
	stage.Module = j.create("ShaderModule",
		&vk.ShaderModuleCreateInfo{
			Header: vk.Of(vk.TypeShaderModuleCreateInfo), Size: uint64(len(s.Code)), Code: &s.Code[0],
		})
	var entries []vk.SpecializationMapEntry
	var data []byte
	for _, id := range slices.Sorted(maps.Keys(s.Constants)) {
		entries = append(entries, vk.SpecializationMapEntry{
			ID: id, Offset: vk.Count(data), Size: uint64(len(s.Constants[id])),
		})
		data = append(data, s.Constants[id]...)
	}
	if entries != nil {
		stage.Specialization = &vk.SpecializationInfo{
			Count: vk.Count(entries), Entries: &entries[0], Size: uint64(len(data)), Data: &data[0],
		}
	}
	return stage
}

// createLayout makes the resources visible to the shader under test, which is the first.
func (j *job) createLayout() {
	stage := j.Shaders[0].Stage
	var sets [][]vk.DescriptorSetLayoutBinding
	for _, r := range j.Resources {
		for len(sets) <= int(r.Slot.Set) {
			sets = append(sets, nil)
		}
		set := &sets[r.Slot.Set]
		if r.Slot.Element == 0 {
			*set = append(*set, vk.DescriptorSetLayoutBinding{
				Binding: r.Slot.Binding, Type: uint32(r.Kind), Stages: stage,
			})
		}
		(*set)[len(*set)-1].Count++
	}
	for _, set := range sets {
		j.setLayouts = append(j.setLayouts, j.create("DescriptorSetLayout",
			&vk.DescriptorSetLayoutCreateInfo{
				Header: vk.Of(vk.TypeDescriptorSetLayout), Count: vk.Count(set), Bindings: vk.First(set),
			}))
	}
	j.layout = j.create("PipelineLayout", &vk.PipelineLayoutCreateInfo{
		Header: vk.Of(vk.TypePipelineLayout), SetCount: vk.Count(j.setLayouts), Sets: vk.First(j.setLayouts),
		PushCount: min(vk.Count(j.PushConstants), 1),
		Push:      &vk.PushConstantRange{Stages: stage, Size: vk.Count(j.PushConstants)},
	})
}

// createRenderPass lists the colour attachments, and then the input attachments.
func (j *job) createRenderPass() {
	var attachments []vk.AttachmentDescription
	attach := func(references *[]vk.AttachmentReference, index int, format spv.ImageFormat) {
		for len(*references) <= index {
			*references = append(*references, vk.AttachmentReference{Attachment: vk.Unused})
		}
		if format != spv.ImageFormatUnknown {
			(*references)[index] = vk.AttachmentReference{Attachment: vk.Count(attachments), Layout: vk.LayoutGeneral}
			attachments = append(attachments, vk.AttachmentDescription{
				Format: vulkan.Format(format), Samples: 1, InitialLayout: vk.LayoutGeneral,
				FinalLayout: vk.LayoutGeneral,
			})
		}
	}
	var colors, inputs []vk.AttachmentReference
	for location, format := range j.Colors {
		attach(&colors, location, format)
	}
	for _, r := range j.Resources {
		if r.Kind == shaderio.InputAttachment {
			attach(&inputs, int(r.Attachment), r.Image.Format)
		}
	}
	j.renderPass = j.create("RenderPass", &vk.RenderPassCreateInfo{
		Header: vk.Of(vk.TypeRenderPassCreateInfo), AttachmentCount: vk.Count(attachments),
		Attachments:  vk.First(attachments),
		SubpassCount: 1, Subpasses: &vk.SubpassDescription{
			InputCount: vk.Count(inputs), Inputs: vk.First(inputs), ColorCount: vk.Count(colors),
			Colors: vk.First(colors),
		},
	})
}

// rayTracingState puts each shader in a group of its own.
func (j *job) rayTracingState(stages []vk.ShaderStage) *vk.RayTracingPipelineCreateInfo {
	groups := make([]vk.RayTracingGroup, len(stages))
	for i, s := range stages {
		g := &groups[i]
		*g = vk.RayTracingGroup{
			Header: vk.Of(vk.TypeRayTracingGroup), General: vk.Unused, ClosestHit: vk.Unused, AnyHit: vk.Unused,
			Intersection: vk.Unused,
		}
		switch s.Stage {
		case vk.StageClosestHit:
			g.Kind, g.ClosestHit = vk.GroupTriangles, uint32(i)
		case vk.StageAnyHit:
			g.Kind, g.AnyHit = vk.GroupTriangles, uint32(i)
		case vk.StageIntersection:
			g.Kind, g.Intersection = vk.GroupProcedural, uint32(i)
		default:
			g.Kind, g.General = vk.GroupGeneral, uint32(i)
		}
	}
	return &vk.RayTracingPipelineCreateInfo{
		Header: vk.Of(vk.TypeRayTracingPipeline), StageCount: vk.Count(stages), Stages: &stages[0],
		GroupCount: vk.Count(groups), Groups: &groups[0], RecursionDepth: 1, Layout: j.layout,
	}
}

func (j *job) vertexInput() *vk.VertexInputState {
	var bindings []vk.VertexBinding
	var attributes []vk.VertexAttribute
	for i, a := range j.Attributes {
		bindings = append(bindings, vk.VertexBinding{Binding: uint32(i), Stride: shaderio.RowBytes})
		attributes = append(attributes, vk.VertexAttribute{
			Location: a.Location, Binding: uint32(i), Format: vulkan.Format(a.Format),
		})
	}
	return &vk.VertexInputState{
		Header: vk.Of(vk.TypeVertexInputState), BindingCount: vk.Count(bindings), Bindings: vk.First(bindings),
		AttributeCount: vk.Count(attributes), Attributes: vk.First(attributes),
	}
}

func (j *job) graphicsState(stages []vk.ShaderStage) *vk.GraphicsPipelineCreateInfo {
	viewport := vk.Viewport{Width: float32(j.Frame[0]), Height: float32(j.Frame[1]), MaxDepth: 1}
	blends := slices.Repeat([]vk.ColorBlendAttachment{{WriteMask: vk.ColorComponentsAll}}, len(j.Colors))
	return &vk.GraphicsPipelineCreateInfo{
		Header: vk.Of(vk.TypeGraphicsPipeline), StageCount: vk.Count(stages), Stages: &stages[0],
		VertexInput:   j.vertexInput(),
		InputAssembly: &vk.InputAssemblyState{Header: vk.Of(vk.TypeInputAssemblyState), Topology: uint32(j.Topology)},
		Tessellation: &vk.TessellationState{
			Header: vk.Of(vk.TypeTessellationState), ControlPoints: uint32(j.Vertices),
		},
		Viewport: &vk.ViewportState{
			Header: vk.Of(vk.TypeViewportState), ViewportCount: 1, Viewports: &viewport, ScissorCount: 1,
		},
		Rasterization: &vk.RasterizationState{
			Header: vk.Of(vk.TypeRasterizationState), Discard: vk.Bool(j.Discards), FrontFace: vk.Clockwise,
			LineWidth: 1,
		},
		Multisample: &vk.MultisampleState{Header: vk.Of(vk.TypeMultisampleState), Samples: 1},
		ColorBlend: &vk.ColorBlendState{
			Header: vk.Of(vk.TypeColorBlendState), Count: vk.Count(blends), Attachments: vk.First(blends),
		},
		Dynamic: &vk.DynamicState{
			Header: vk.Of(vk.TypeDynamicState), Count: 1, States: new(uint32(vk.DynamicScissor)),
		},
		Layout: j.layout, RenderPass: j.renderPass,
	}
}

// bind records the pipeline, its push constants and its descriptors.
func (j *job) bind() {
	point := bindPoint(j.Plan)
	j.do("vkCmdBindPipeline", j.commands, point, j.pipeline)
	if len(j.PushConstants) > 0 {
		push := slices.Clone(j.PushConstants)
		j.linked().Link(shaderio.PushSlot, push, j.addressOf)
		j.do("vkCmdPushConstants", j.commands, j.layout, j.Shaders[0].Stage, 0, len(push), push)
	}
	if len(j.Resources) == 0 {
		return
	}
	sizes := make([]vk.DescriptorPoolSize, len(j.Resources))
	for i, r := range j.Resources {
		sizes[i] = vk.DescriptorPoolSize{Type: uint32(r.Kind), Count: 1}
	}
	sets := make([]vk.Handle, len(j.setLayouts))
	pool := j.create("DescriptorPool",
		&vk.DescriptorPoolCreateInfo{
			Header: vk.Of(vk.TypeDescriptorPool), MaxSets: vk.Count(sets), SizeCount: vk.Count(sizes), Sizes: &sizes[0],
		})
	j.try("vkAllocateDescriptorSets", j.handle,
		&vk.DescriptorSetAllocateInfo{
			Header: vk.Of(vk.TypeDescriptorSetAllocate), Pool: pool, Count: vk.Count(sets), Layouts: &j.setLayouts[0],
		}, sets)
	writes := make([]vk.WriteDescriptorSet, len(j.Resources))
	for i, r := range j.Resources {
		s := &j.resources[i]
		writes[i] = vk.WriteDescriptorSet{ // the type says which of the three is read
			Header: vk.Of(vk.TypeWriteDescriptorSet), Set: sets[r.Slot.Set], Binding: r.Slot.Binding,
			Element: r.Slot.Element,
			Count:   1, DescriptorType: uint32(r.Kind),
			Image:     &vk.DescriptorImageInfo{Sampler: s.sampler, View: s.view, Layout: vk.LayoutGeneral},
			Buffer:    &vk.DescriptorBufferInfo{Buffer: s.buffer, Range: vk.WholeSize},
			TexelView: &s.view,
		}
	}
	j.do("vkUpdateDescriptorSets", j.handle, len(writes), writes, 0, nil)
	j.do("vkCmdBindDescriptorSets", j.commands, point, j.layout, 0, len(sets), sets, 0, nil)
}
