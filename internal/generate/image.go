package generate

import (
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/profile"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// An image is a variable for one, or for an array of them.
type image struct {
	descriptors
	imageType    ir.ID
	texel        kind // a scalar
	dim          spv.Dim
	arrayed      bool
	depth        bool
	multisampled bool
	storage      bool
	format       spv.ImageFormat
	sampler      ir.ID // the variable for its own, unless it is combined with one or takes none
}

// axes returns how many numbers give the size of one layer.
func (i *image) axes() int {
	return map[spv.Dim]int{spv.Dim1D: 1, spv.DimBuffer: 1, spv.Dim2D: 2, spv.DimCube: 2, spv.Dim3D: 3}[i.dim]
}

func (i *image) layered(axes int) int {
	if i.arrayed {
		return axes + 1
	}
	return axes
}

func (i *image) hasLevels() bool { return !i.storage && !i.multisampled && i.dim != spv.DimBuffer }

func word(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

// anyDim gives an image its dimensions, from those that the target takes.
func (g *generator) anyDim(i *image, line, buffer spv.Capability) {
	i.dim = oneOf(g, spv.Dim2D, spv.Dim2D, spv.Dim2D, spv.Dim2D, spv.Dim3D, spv.DimCube, spv.Dim1D, spv.DimBuffer)
	if i.dim == spv.Dim1D && !g.enable(line) || i.dim == spv.DimBuffer && !g.enable(buffer) ||
		i.dim == spv.DimCube && i.storage {
		i.dim = spv.Dim2D
	}
	i.arrayed = (i.dim == spv.Dim2D || i.dim == spv.Dim1D) && g.chance(25)
}

func (g *generator) declareImageType(i *image) {
	i.imageType = g.Intern(spv.OpTypeImage, 0, uint32(g.typeOf(i.texel)), uint32(i.dim), word(i.depth), word(i.arrayed),
		word(i.multisampled), 1+word(i.storage), uint32(i.format))
	i.typ = i.imageType
}

// declareImage gives i a variable, which may be an array.
func (g *generator) declareImage(i *image) {
	arrayed := g.uses(profile.DescriptorArrays) && i.dim != spv.DimBuffer && g.chance(60)
	g.declareDescriptors(&i.descriptors, spv.StorageClassUniformConstant, arrayed)
}

// A handle is one image of a variable.
type handle struct {
	*image
	pointer ir.ID
	differs bool // between invocations
}

func (g *generator) anyHandle(i *image) handle {
	h := handle{image: i, pointer: i.variable}
	if i.count > 0 {
		var index ir.ID
		index, h.differs = g.anyDescriptor(i.descriptors)
		h.pointer = g.nonUniform(g.element(i.typ, i.variable, index), h.differs)
	}
	return h
}

// derive emits an instruction that gives h in another form.
func (g *generator) derive(h handle, op spv.Op, typ ir.ID, args ...ir.ID) ir.ID {
	return g.nonUniform(g.emit(op, typ, args...), h.differs)
}

// bare loads h without a sampler.
func (g *generator) bare(h handle) ir.ID {
	loaded := g.derive(h, spv.OpLoad, h.typ, h.pointer)
	if h.typ != h.imageType {
		return g.derive(h, spv.OpImage, h.imageType, loaded)
	}
	return loaded
}

// sizeOf returns the size of an image's first level, with its number of layers.
func (g *generator) sizeOf(h handle) value {
	k := uintKind.withLanes(h.layered(h.axes()))
	if h.hasLevels() {
		return g.op(spv.OpImageQuerySizeLod, k, value{id: g.bare(h)}, g.splat(intKind, 0))
	}
	return g.op(spv.OpImageQuerySize, k, value{id: g.bare(h)})
}

// anyTexel returns the coordinates of a texel that the image has, whatever its size.
func (g *generator) anyTexel(h handle) value {
	size := g.sizeOf(h)
	return g.cast(g.apply(spv.OpUMod, g.leaf(size.kind), size), intKind.withLanes(size.lanes))
}

// keepTexel uses a texel, or a component of it.
func (g *generator) keepTexel(texel value) {
	if g.chance(60) {
		texel = g.component(texel, g.IntN(texel.lanes))
	}
	g.observe(texel)
}

func (g *generator) newStorageImage() *image {
	i := &image{storage: true, descriptors: descriptors{
		dynamic:    spv.CapabilityStorageImageArrayDynamicIndexing,
		nonUniform: spv.CapabilityStorageImageArrayNonUniformIndexing,
	}}
	i.format = oneOf(g, spv.ImageFormatR32ui, spv.ImageFormatR32ui, spv.ImageFormatRgba32ui, spv.ImageFormatRgba32i,
		spv.ImageFormatRgba32f, spv.ImageFormatRgba16f, spv.ImageFormatR32f)
	i.texel = uintKind.encoded(shaderio.TexelOf(i.format).Number.Encoding)
	g.anyDim(i, spv.CapabilityImage1D, spv.CapabilityImageBuffer)
	g.declareImageType(i)
	g.declareImage(i)
	return i
}

// storageImageStatement reads and writes a texel in the invocation's own column, if the image is wide enough.
func (g *generator) storageImageStatement() {
	if !g.enable(spv.CapabilityImageQuery) {
		g.compute()
		return
	}
	if g.storageImage == nil {
		g.storageImage = g.newStorageImage()
	}
	h := g.anyHandle(g.storageImage)
	g.when(g.op(spv.OpULessThan, boolKind, g.invocation, g.component(g.sizeOf(h), 0)), func() {
		at, k := g.cast(g.invocation, intKind), h.texel.withLanes(4)
		if h.layered(h.axes()) > 1 {
			at = g.inserted(g.anyTexel(h), at, 0)
		}
		for range 1 + g.IntN(3) {
			switch {
			case h.format == spv.ImageFormatR32ui && g.uses(profile.Atomics) && g.chance(50):
				typ := g.Pointer(spv.StorageClassImage, g.typeOf(uintKind))
				g.ownAtomic(g.derive(h, spv.OpImageTexelPointer, typ, h.pointer, at.id, g.Index(0)))
			case g.chance(50):
				texel := g.anyValue(k, g.leaf)
				g.do(spv.OpImageWrite, g.bare(h), at.id, texel.id)
			default:
				g.keepTexel(g.op(spv.OpImageRead, k, value{id: g.bare(h)}, at))
			}
		}
	})
}
