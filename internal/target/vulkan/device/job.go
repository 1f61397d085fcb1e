package device

import (
	"errors"
	"slices"

	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/target/vulkan"
	"github.com/refract/refract/internal/target/vulkan/vk"
)

// A job is the objects that one plan takes.
type job struct {
	*device
	*vulkan.Plan
	objects []object // in the order of their making

	setLayouts                   []vk.Handle
	layout, renderPass, pipeline vk.Handle
	// The storage that Resources and Colors are in, by the same indices.
	resources, colors []storage
	addressed         map[shaderio.Slot]storage
}

type object struct {
	destroy string
	handle  vk.Handle
}

func isCompute(p *vulkan.Plan) bool { return p.Shaders[0].Stage == vk.StageCompute }

func (d *device) Handle(p *vulkan.Plan) (answer vulkan.Answer, err error) {
	if lacking := d.lacks(p); lacking != "" {
		return vulkan.Answer{Unsupported: "the device lacks " + lacking}, nil
	}
	j := &job{device: d, Plan: p}
	j.createPipeline()
	if p.Depth >= vulkan.Rehearse {
		j.submit()
	}
	if p.Depth == vulkan.Execute {
		answer.Outputs = j.outputs()
	}
	if errors.Is(d.err, vk.ErrorOutOfHostMemory) || errors.Is(d.err, vk.ErrorOutOfDeviceMemory) {
		answer, d.err = vulkan.Answer{Unsupported: d.err.Error()}, nil // a driver may always say so
	}
	for _, o := range slices.Backward(j.objects) {
		d.do(o.destroy, d.handle, o.handle, nil)
	}
	return answer, d.err
}

// create makes an object of a kind, such as "Buffer", that lasts until the job ends.
func (j *job) create(kind string, info any) (handle vk.Handle) {
	j.try("vkCreate"+kind, j.handle, info, nil, &handle)
	return j.own("vkDestroy"+kind, handle)
}

func (j *job) own(destroy string, handle vk.Handle) vk.Handle {
	if j.err == nil {
		j.objects = append(j.objects, object{destroy, handle})
	}
	return handle
}

// submit uploads the inputs, dispatches or draws, downloads the results and waits.
func (j *job) submit() {
	if j.commands == 0 { // a device that only compiles cannot make one
		j.try("vkAllocateCommandBuffers", j.handle,
			&vk.CommandBufferAllocateInfo{Header: vk.Of(vk.TypeCommandBufferAllocate), Pool: j.commandPool, Count: 1}, &j.commands)
	}
	j.try("vkResetCommandPool", j.handle, j.commandPool, 0)
	j.try("vkBeginCommandBuffer", j.commands, &vk.CommandBufferBeginInfo{Header: vk.Of(vk.TypeCommandBufferBeginInfo), Flags: vk.CommandBufferOneTime})
	j.upload()
	j.barrier(vk.PipelineStageAll, vk.AccessAllMemory)
	j.bind()
	switch {
	case !isCompute(j.Plan):
		j.draw()
	case j.Depth == vulkan.Execute:
		j.do("vkCmdDispatch", j.commands, j.Groups[0], j.Groups[1], j.Groups[2])
	default:
		j.do("vkCmdDispatch", j.commands, 0, 0, 0)
	}
	j.barrier(vk.PipelineStageAll, vk.AccessAllMemory)
	j.download()
	j.barrier(vk.PipelineStageHost, vk.AccessHostRead)
	j.try("vkEndCommandBuffer", j.commands)
	j.try("vkQueueSubmit", j.queue, 1, &vk.SubmitInfo{Header: vk.Of(vk.TypeSubmitInfo), CommandCount: 1, Commands: &j.commands}, nil)
	j.try("vkQueueWaitIdle", j.queue)
}

// barrier makes all earlier writes visible to later accesses.
func (j *job) barrier(stages, access uint32) {
	j.do("vkCmdPipelineBarrier", j.commands, vk.PipelineStageAll, stages, 0,
		1, &vk.MemoryBarrier{Header: vk.Of(vk.TypeMemoryBarrier), SrcAccess: vk.AccessAllMemory, DstAccess: access}, 0, nil, 0, nil)
}

func (j *job) draw() {
	var views []vk.Handle
	for _, color := range j.colors {
		if color.view != 0 {
			views = append(views, color.view)
		}
	}
	for i, r := range j.Resources {
		if r.Kind == shaderio.InputAttachment {
			views = append(views, j.resources[i].view)
		}
	}
	area := vk.Rect{Width: uint32(j.Frame[0]), Height: uint32(j.Frame[1])}
	framebuffer := j.create("Framebuffer", &vk.FramebufferCreateInfo{
		Header: vk.Of(vk.TypeFramebufferCreateInfo), RenderPass: j.renderPass,
		AttachmentCount: vk.Count(views), Attachments: vk.First(views), Width: area.Width, Height: area.Height, Layers: 1,
	})
	j.do("vkCmdBeginRenderPass", j.commands,
		&vk.RenderPassBeginInfo{Header: vk.Of(vk.TypeRenderPassBeginInfo), RenderPass: j.renderPass, Framebuffer: framebuffer, Area: area}, 0)
	for _, scissor := range j.Scissors {
		j.do("vkCmdSetScissor", j.commands, 0, 1, &scissor)
		j.do("vkCmdDraw", j.commands, 3, 1, 0, 0)
	}
	j.do("vkCmdEndRenderPass", j.commands)
}

func (j *job) outputs() shaderio.Outputs {
	out := shaderio.Outputs{
		Buffers: map[shaderio.Slot]shaderio.Bytes{}, Images: map[shaderio.Slot]shaderio.Bytes{}, Colors: map[uint32]shaderio.Bytes{},
	}
	for i, r := range j.Resources {
		switch r.Kind {
		case shaderio.StorageBuffer:
			out.Buffers[r.Slot] = j.unlinked(r.Slot, j.resources[i])
		case shaderio.StorageImage, shaderio.StorageTexelBuffer:
			out.Images[r.Slot] = slices.Clone(j.resources[i].mapped)
		}
	}
	for slot, s := range j.addressed {
		out.Buffers[slot] = j.unlinked(slot, s)
	}
	for location, color := range j.colors {
		if color.mapped != nil {
			out.Colors[uint32(location)] = slices.Clone(color.mapped)
		}
	}
	return out
}
