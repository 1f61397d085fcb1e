package interp

import (
	"cmp"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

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
			if mem.texel.Channels == 0 || mem.texel.IsPacked() || mem.texel.Number.Width > 32 {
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
