package interp

import (
	"cmp"
	"math"
	"strings"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// subtexel is how far, in texels, an implementation may move a coordinate: Vulkan
// requires four bits of sub-texel precision.
const subtexel = 1.0 / 16

// An imageAccess is a decoded instruction that works on texels.
type imageAccess struct {
	*machine
	handle     register
	coordinate []register
	offset     []register // or nil
	level      register   // of a fetch, or nil
	dim        spv.Dim
	axes       int // without the layer
	arrayed    bool
	number     spv.Number // of the texel's components in the shader
	single     *format
}

func (m *machine) image(in ir.Inst) {
	switch in.Op() {
	case spv.OpSampledImage, spv.OpImage: // all samplers are alike
		m.define(in, m.operand(in.Arg(0)).regs)
	case spv.OpImageQuerySize, spv.OpImageQuerySizeLod, spv.OpImageQueryLevels:
		m.imageAccess(in, in.NumArgs()).query(in)
	case spv.OpImageFetch, spv.OpImageRead:
		m.imageAccess(in, 2).fetch(m.fresh(in))
	case spv.OpImageWrite:
		m.imageAccess(in, 3).put(m.arg(in, 2))
	case spv.OpImageTexelPointer:
		a, dst := m.imageAccess(in, in.NumArgs()), m.fresh(in)[0]
		a.eachLane(func(mem *memory, l lane) { dst[l] = a.address(mem, l) })
	case spv.OpImageSampleImplicitLod, spv.OpImageSampleExplicitLod, spv.OpImageSampleProjImplicitLod, spv.OpImageSampleProjExplicitLod:
		m.imageAccess(in, 2).sample(in, nil)
	case spv.OpImageSampleDrefImplicitLod, spv.OpImageSampleDrefExplicitLod, spv.OpImageSampleProjDrefImplicitLod,
		spv.OpImageSampleProjDrefExplicitLod, spv.OpImageDrefGather:
		m.imageAccess(in, 3).sample(in, m.arg(in, 2)[0])
	case spv.OpImageGather:
		m.imageAccess(in, 3).sample(in, nil)
	default:
		m.unsupported("%v", in.Op())
	}
}

// imageAccess decodes the image and coordinate of in, and the optional operands at Args[mask].
func (m *machine) imageAccess(in ir.Inst, mask int) *imageAccess {
	a := &imageAccess{machine: m, single: formatOf(32, m.isRelaxed(in.ID()), blame(in.ID()))}
	t := in.ArgDef(0).Type()
	if t.IsPointer() {
		t, a.handle = t.Pointee(), m.load(m.pointer(in, 0))[0]
	} else {
		a.handle = m.operand(in.Arg(0)).regs[0]
	}
	if t.Op() == spv.OpTypeSampledImage {
		t = m.module.Type(t.Arg(0))
	}
	a.dim, a.arrayed, a.number = spv.Dim(t.Word(1)), t.Word(3) == 1, m.module.Number(t.Arg(0))
	a.axes = cmp.Or(map[spv.Dim]int{spv.Dim1D: 1, spv.DimBuffer: 1, spv.Dim3D: 3}[a.dim], 2)
	if a.number.Width != 32 || t.Word(4) == 1 {
		m.unsupported("images that are multisampled, or whose components are not 32 bits wide")
	}
	if in.NumArgs() > 1 {
		if a.coordinate = m.arg(in, 1); numberOf(in.ArgDef(1).Type()).Width != 32 {
			m.unsupported("image coordinates that are not 32 bits wide")
		}
	}
	next := mask + 1
	for rest := in.Word(mask); rest != 0; rest &= rest - 1 {
		switch operand := spv.ImageOperands(rest & -rest); operand {
		case spv.ImageOperandsLod:
			a.level = m.arg(in, next)[0]
			next++
		case spv.ImageOperandsConstOffset, spv.ImageOperandsOffset:
			a.offset = m.arg(in, next)
			m.watchOffset(a.offset, isTexelOffset)
			next++
		case spv.ImageOperandsGrad: // with one level and one filter, the level of detail changes nothing
			next += 2
		case spv.ImageOperandsBias, spv.ImageOperandsMinLod, spv.ImageOperandsMakeTexelAvailable, spv.ImageOperandsMakeTexelVisible:
			next++
		case spv.ImageOperandsConstOffsets, spv.ImageOperandsOffsets, spv.ImageOperandsSample:
			m.unsupported("the image operand %v", operand)
		}
	}
	return a
}

func (a *imageAccess) eachLane(run func(mem *memory, l lane)) {
	a.decoding.cost += 4
	a.emit(func() {
		for _, l := range a.active {
			mem := a.follow(a.handle[l], l).memory
			if mem.texel.Channels == 0 || mem.texel.Number.Width > 32 {
				a.unsupported("the image format %v", mem.image.Format)
			}
			run(mem, l)
		}
	})
}

func (a *imageAccess) query(in ir.Inst) {
	dst := a.fresh(in)
	a.eachLane(func(mem *memory, l lane) {
		size, n := mem.image.Size, a.handle[l].note
		if a.dim == spv.DimCube {
			size[2] /= 6
		}
		size[min(a.axes, 2)] = size[2]
		if in.Op() == spv.OpImageQueryLevels {
			size[0] = 1
		} else if a.coordinate != nil { // it is the level
			if n = max(n, a.coordinate[0][l].note); a.coordinate[0][l].bits != 0 {
				n = max(n, a.single.fault)
			}
		}
		for i, r := range dst {
			r[l] = integer(size[i]).tainted(n)
		}
	})
}

func (mem *memory) code() fixedPoint {
	return fixedPoint{mem.texel.Number.Width, mem.texel.Number.Encoding == spv.Signed}
}

func (mem *memory) texelOffset(at [3]int) int {
	size := mem.image.Size
	return ((at[2]*size[1]+at[1])*size[0] + at[0]) * mem.texel.Bytes()
}

// shift returns a lane's offset along an axis.
func (a *imageAccess) shift(axis int, l lane) (int, note) {
	if axis >= len(a.offset) {
		return 0, exact
	}
	return int(int32(a.offset[axis][l].bits)), a.offset[axis][l].note
}

// address returns a pointer to the texel at a lane's integer coordinate.
func (a *imageAccess) address(mem *memory, l lane) Value {
	var at [3]int
	address, count := a.handle[l], a.axes
	if a.dim == spv.DimSubpassData {
		at[0], at[1] = a.pixel(l)
	}
	if a.arrayed || a.dim == spv.DimCube {
		count++
	}
	for i, r := range a.coordinate[:count] {
		shift, n := a.shift(i, l)
		if i == a.axes {
			i = 2
		}
		at[i] += int(int32(r[l].bits)) + shift
		address = address.tainted(max(r[l].note, n))
	}
	if a.level != nil {
		if address = address.tainted(a.level[l].note); a.level[l].bits != 0 {
			a.fail(l, "accesses level %d of %s, which has one", int32(a.level[l].bits), mem.name)
		}
	}
	a.follow(address, l)
	for i, size := range mem.image.Size {
		if at[i] < 0 || at[i] >= size {
			a.fail(l, "accesses texel %v of %s, whose size is %v", at, mem.name, mem.image.Size)
		}
	}
	address.bits += uint64(mem.texelOffset(at))
	return address
}

// channel returns one component of the texel at offset.
func (a *imageAccess) channel(mem *memory, offset, i int, l lane) Value {
	n := mem.texel.Number
	if i >= mem.texel.Channels {
		if a.number.Encoding == spv.Float {
			return Value{bits: shaderio.FloatBits(float64(i/3), 32)}
		}
		return integer(i / 3)
	}
	switch v := a.read(mem, offset+i*int(n.Width)/8, n, l); {
	case mem.texel.Normalized: // a value that was written may have been rounded either way
		x := a.single.open(v)
		_, unit := mem.code().bounds()
		return a.single.pack(a.single.rounded(x.v, x.err+1/unit, x.size, 0, x.history))
	case n.Encoding == spv.Float:
		return a.single.pack(formatOf(n.Width, false, undefined).open(v))
	case n.Encoding == spv.Signed:
		return join(uint64(signed(v.bits, n.Width))&ones(32), v, v)
	default:
		return v
	}
}

func (a *imageAccess) fetch(dst []register) {
	a.eachLane(func(mem *memory, l lane) {
		address := a.address(mem, l)
		for i, r := range dst {
			r[l] = a.channel(mem, offsetIn(address), i, l).tainted(address.note)
		}
	})
}

func (a *imageAccess) put(texel []register) {
	a.eachLane(func(mem *memory, l lane) {
		address, n := a.address(mem, l), mem.texel.Number
		if a.destination(address, l) == nil {
			return
		}
		if len(texel) < mem.texel.Channels {
			a.fail(l, "writes %d components to %s, which has %d", len(texel), mem.name, mem.texel.Channels)
		}
		for i := range mem.texel.Channels {
			a.write(mem, offsetIn(address)+i*int(n.Width)/8, n, a.stored(mem, texel[i][l]), l)
		}
	})
}

// stored converts a component to what a cell of mem holds. For a normalised
// format that is the clamped float, which is rounded when the run ends.
func (a *imageAccess) stored(mem *memory, v Value) Value {
	n := mem.texel.Number
	switch narrow := join(v.bits&ones(n.Width), v, v); {
	case mem.texel.Normalized:
		least, _ := mem.code().bounds()
		return a.single.pack(a.single.clamp(a.single.open(v), least, 1))
	case n.Width == 32:
		return v
	case n.Encoding == spv.Float:
		half := formatOf(n.Width, false, undefined)
		return half.pack(half.convert(a.single.open(v)))
	case n.Encoding == spv.Signed && signed(v.bits, n.Width) == signed(v.bits, 32), n.Encoding == spv.Unsigned && narrow == v:
		return narrow
	default:
		return narrow.tainted(unknown)
	}
}

// A footprint holds, along each axis, the texel that is followed and the range
// of those that another implementation may choose.
type footprint struct {
	at, from, to [3]int
	note         note
}

// place sets an axis from a coordinate in texels, clamping to the edge.
func (p *footprint) place(axis int, v, err float64, size int) {
	texel := func(v float64) int {
		if !(v > 0) {
			return 0
		}
		return int(min(v, float64(size-1)))
	}
	p.at[axis], p.from[axis], p.to[axis] = texel(v), texel(v-err-subtexel), texel(v+err+subtexel)
}

// cubeFace returns the face that a direction points at, and the place on it.
func cubeFace(f *format, d []float) (face int, s, t float, n note) {
	major := 2
	for axis := 1; axis >= 0; axis-- {
		if math.Abs(d[axis].v) > math.Abs(d[major].v) {
			major = axis
		}
	}
	length := absolute(d[major])
	for axis := range 3 {
		if other := absolute(d[axis]); axis != major && other.most() >= length.least()*(1-subtexel) {
			n = unknown
		}
	}
	if face = 2 * major; d[major].v < 0 {
		face++
	}
	x, y, z := d[0], d[1], d[2]
	onFace := [6][2]float{{z.negated(), y.negated()}, {z, y.negated()}, {x, z}, {x, z.negated()}, {x, y.negated()}, {x.negated(), y.negated()}}[face]
	unit := func(c float) float { return f.mul(f.add(f.div(c, length), f.constant(1)), f.constant(0.5)) }
	return face, unit(onFace[0]), unit(onFace[1]), n
}

// footprint locates a sample, moved by so many texels.
func (a *imageAccess) footprint(mem *memory, c []float, moved [3]float64, l lane) footprint {
	p, size := footprint{note: a.handle[l].note}, mem.image.Size
	face, faces, layer := 0, 1, a.axes
	if a.dim == spv.DimCube {
		var n note
		face, c[0], c[1], n = cubeFace(a.single, c)
		p.note, faces, layer = max(p.note, n), 6, 3
	}
	if a.arrayed {
		p.place(2, c[layer].v+0.5, c[layer].err, size[2]/faces)
		p.note = max(p.note, addressable(c[layer]))
	}
	p.at[2], p.from[2], p.to[2] = p.at[2]*faces+face, p.from[2]*faces+face, p.to[2]*faces+face
	for axis, x := range c[:a.axes] {
		shift, n := a.shift(axis, l)

		scale := float64(size[axis])
		p.place(axis, float64(x.v*scale)+float64(shift)+moved[axis], x.err*scale, size[axis])
		p.note = max(p.note, addressable(x), n)
	}
	return p
}

// addressable returns the note of the texel that a coordinate picks. Drivers
// address in fixed point, which overflows far outside the image.
func addressable(x float) note {
	if math.Abs(x.v) > 256 {
		return max(x.note, unknown)
	}
	return x.loss()
}

// filter returns a value that covers the component of each texel in a footprint.
func (a *imageAccess) filter(mem *memory, p footprint, component int, l lane) Value {
	v := a.channel(mem, mem.texelOffset(p.at), component, l)
	if p.from == p.to || p.note != exact {
		return v.tainted(p.note)
	}
	if a.number.Encoding != spv.Float || max(p.to[0]-p.from[0], p.to[1]-p.from[1], p.to[2]-p.from[2]) > 1 {
		return v.tainted(unknown)
	}
	x := a.single.open(v)
	for corner := range 8 {
		at := p.from
		for axis := range at {
			if corner>>axis&1 != 0 {
				at[axis] = p.to[axis]
			}
		}
		x = hull(x, a.single.open(a.channel(mem, mem.texelOffset(at), component, l)))
	}
	return a.single.pack(x)
}

// sample decodes a sample or a gather, which compares with reference if there is one.
func (a *imageAccess) sample(in ir.Inst, reference register) {
	name, f := in.Op().String(), a.single
	projects, implicit, gathers := strings.Contains(name, "Proj"), strings.Contains(name, "Implicit"), strings.Contains(name, "Gather")
	if implicit && !a.isFragment() || gathers && a.dim == spv.DimCube {
		a.unsupported("%s here", name)
	}
	if implicit {
		a.traceDerivative(in)
	}
	gathered := 0
	if in.Op() == spv.OpImageGather {
		gathered = a.constantInt(in.ArgDef(2))
	}
	dst, c, presence := a.fresh(in), make([]float, len(a.coordinate)), a.presence()
	var present []bool
	a.emit(func() { present = presence() })
	a.eachLane(func(mem *memory, l lane) {
		if mem.image.Depth != (reference != nil) {
			a.unsupported("%s of an image that is declared otherwise", name)
		}
		open := func(r register) float {
			if projects {
				return f.div(f.open(r[l]), f.open(a.coordinate[a.axes][l]))
			}
			return f.open(r[l])
		}
		for i, r := range a.coordinate {
			c[i] = open(r)
		}
		var p footprint
		for i, r := range dst {
			component := i
			if gathers {
				p, component = a.footprint(mem, c, [4][3]float64{{-0.5, 0.5}, {0.5, 0.5}, {0.5, -0.5}, {-0.5, -0.5}}[i], l), gathered
			} else if i == 0 {
				p = a.footprint(mem, c, [3]float64{}, l)
			}
			if r[l] = a.filter(mem, p, component, l); reference != nil {
				depth, bound := f.open(r[l]), open(reference)
				r[l] = Value{bits: shaderio.FloatBits(float64(boolean(bound.v <= depth.v, exact).bits), 32), note: ordering(bound, depth)}
			}
			if implicit {
				r[l] = r[l].tainted(a.quadNote(l, present, f.fault))
			}
		}
	})
}
