package interp

import (
	"math"
	"strings"

	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// subtexel is how far, in texels, an implementation may move a coordinate: Vulkan
// requires four bits of sub-texel precision.
const subtexel = 1.0 / 16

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
