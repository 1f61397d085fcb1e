package vulkan

import (
	"cmp"
	"math"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/shaderio"
	"github.com/refract/refract/internal/spv"
)

// measureWorkgroup finds the sizes that a device limits. Going past a limit is
// the application's fault, so it must not reach the driver.
func (p *Plan) measureWorkgroup(entry ir.EntryPoint, inputs *shaderio.Inputs) {
	m := entry.Module()
	value := specializer{inputs.SpecConstants, map[ir.ID]specialized{}}.value
	p.LocalSize = shaderio.LocalSize(entry, value)
	for in := range m.Section(ir.Globals) {
		storage, t := in.Type().Storage(), in.Type().Pointee()
		switch {
		case in.Op() != spv.OpVariable:
		case storage == spv.StorageClassWorkgroup && t.Has(ir.HasBlock): // all such blocks overlap
			p.SharedBytes = max(p.SharedBytes, shaderio.NewLayouts(value).Explicit(t).Size)
		case storage == spv.StorageClassWorkgroup, storage == spv.StorageClassTaskPayloadWorkgroupEXT:
			size, alignment := storageSize(shaderio.NewLayouts(value).Packed(t))
			p.SharedBytes = alignUp(p.SharedBytes, alignment) + size
		}
	}
}

func alignUp(n, alignment int) int { return (n + alignment - 1) / alignment * alignment }

// storageSize lays a type out by the rules for storage buffers, which bound what
// it takes of workgroup memory.
func storageSize(l *shaderio.Layout) (size, alignment int) {
	switch {
	case l.Scalars == 0 || l.Scalars > shaderio.MaxBytes:
		return l.Scalars, 1
	case l.Type.IsVector():
		size, alignment = storageSize(l.Elem)
		return l.Count * size, alignment * (l.Count + l.Count%2)
	case l.Elem != nil:
		size, alignment = storageSize(l.Elem)
		return l.Count * alignUp(size, alignment), alignment
	case l.Members == nil:
		size = cmp.Or(int(l.Number.Width)/8, 4)
		return size, size
	}
	for _, member := range l.Members {
		s, a := storageSize(member.Layout)
		size, alignment = alignUp(size, a)+s, max(alignment, a)
	}
	return alignUp(size, alignment), alignment
}

// A specializer evaluates the constants that sizes are made of.
type specializer struct {
	given map[uint32]uint64
	known map[ir.ID]specialized
}

type specialized struct {
	bits uint64
	ok   bool
}

// value returns a constant's value, or one too large for any device if it cannot tell.
func (s specializer) value(constant ir.Inst) int {
	if c := s.evaluate(constant); c.ok {
		return int(min(c.bits, math.MaxInt32))
	}
	return math.MaxInt32
}

func (s specializer) evaluate(constant ir.Inst) specialized {
	c, seen := s.known[constant.ID()]
	if seen {
		return c
	}
	id, settable := constant.Module().Decoration(constant.ID(), ir.NoMember, spv.DecorationSpecId)
	switch bits, given := s.given[id]; {
	case settable && given:
		c = specialized{bits, true}
	case constant.Is(spv.OpConstant, spv.OpSpecConstant):
		c = specialized{constant.Type().Number().Bits(constant.Args()), true}
	case constant.Is(spv.OpConstantTrue, spv.OpSpecConstantTrue):
		c = specialized{1, true}
	case constant.Is(spv.OpConstantFalse, spv.OpSpecConstantFalse):
		c = specialized{0, true}
	case constant.Op() == spv.OpSpecConstantOp:
		c = s.operation(spv.Op(constant.Word(0)), constant)
	}
	s.known[constant.ID()] = c
	return c
}

func (s specializer) operation(op spv.Op, constant ir.Inst) (c specialized) {
	if whole := constant.ArgDef(1); op == spv.OpCompositeExtract && whole.Op() == spv.OpSpecConstantComposite &&
		constant.NumArgs() == 3 {
		return s.evaluate(whole.ArgDef(int(constant.Word(2))))
	}
	var args []uint64
	for i := 1; i < constant.NumArgs(); i++ {
		arg := s.evaluate(constant.ArgDef(i))
		if args = append(args, arg.bits); !arg.ok {
			return c
		}
	}
	c.bits, c.ok = interp.Fold(op, constant.Type().Number(), constant.ArgDef(1).Type().Number(), args...)
	return c
}
