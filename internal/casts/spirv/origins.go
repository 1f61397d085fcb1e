package spirv

import (
	"cmp"
	"strings"

	"github.com/refract/refract/internal/casts/form"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// nameResult gives an origin to what is read from memory or from an image.
func (t *translator) nameResult(in ir.Inst, result form.Lanes) {
	switch {
	case in.Op() == spv.OpLoad:
		role := form.Outside
		switch in.ArgDef(0).Type().Storage() {
		case spv.StorageClassFunction, spv.StorageClassPrivate, spv.StorageClassWorkgroup, spv.StorageClassOutput:
			role = form.Computed
		}
		t.Name(result, t.nameOf(in.ArgDef(0)), role)
	case in.Op().Class() == spv.ClassImage:
		t.Name(result, "a texel", form.Outside)
	}
}

// nameOf returns a variable, a parameter or an access chain as the source would write it.
func (t *translator) nameOf(def ir.Inst) string {
	if !def.Is(spv.OpAccessChain, spv.OpInBoundsAccessChain) {
		return cmp.Or(t.m.Name(def.ID()), def.ID().String())
	}
	name, typ := t.m.Name(def.Arg(0)), def.ArgDef(0).Type().Pointee()
	for i := 1; i < def.NumArgs(); i++ {
		index, _ := def.ArgDef(i).ScalarValue()
		switch {
		case typ.Op() == spv.OpTypeStruct && index < uint64(typ.Len()):
			name, typ = name+"."+t.members[member{typ.ID(), uint32(index)}], typ.Elem(int(index))
		case !typ.IsVector():
			name, typ = name+"[…]", typ.Elem(0)
		}
	}
	name = strings.ReplaceAll(name, ".@data", "") // which glslang adds to the buffers of HLSL
	if name = strings.Trim(name, "."); name == "" || name[0] == '[' {
		return def.ID().String()
	}
	return name
}

// A member is one of a struct type.
type member struct {
	typ   ir.ID
	index uint32
}

func memberNames(m *ir.Module) map[member]string {
	names := map[member]string{}
	for in := range m.Section(ir.Debug) {
		if in.Op() == spv.OpMemberName {
			names[member{in.Arg(0), in.Word(1)}] = spv.String(in.Args()[2:])
		}
	}
	return names
}

// mathOf returns what a module lets a driver do. It may flush the subnormal numbers
// of any type for which each entry point does not ask to keep them.
func mathOf(m *ir.Module) (math form.Math) {
	const notNaN, notInfinite, fast, reassociate = 0x1, 0x2, 0x10, 0x20000
	allow := func(flags uint32) {
		math.IgnoresNaN = math.IgnoresNaN || flags&(notNaN|notInfinite|fast) != 0
		math.Reassociates = math.Reassociates || flags&(fast|reassociate) != 0
	}
	var entries, floatTypes, preserved, explicit int
	for in := range m.All() {
		switch mode := spv.ExecutionMode(in.Word(1)); {
		case in.Op() == spv.OpEntryPoint:
			entries++
		case in.Op() == spv.OpTypeFloat:
			floatTypes++
		case in.Op() == spv.OpExecutionMode && mode == spv.ExecutionModeDenormPreserve:
			preserved++
		case in.Op() == spv.OpExecutionMode && mode == spv.ExecutionModeSignedZeroInfNanPreserve:
			explicit++
		case in.Op() == spv.OpExecutionModeId && mode == spv.ExecutionModeFPFastMathDefault:
			flags, _ := in.ArgDef(3).ScalarValue()
			allow(uint32(flags))
			explicit++
		case in.Op() == spv.OpDecorate && spv.Decoration(in.Word(1)) == spv.DecorationFPFastMathMode:
			allow(in.Word(2))
		}
	}
	math.Flushes = entries == 0 || preserved < entries*floatTypes
	math.MayIgnoreNaN = m.Has(spv.CapabilityShader) && explicit < max(entries, 1)*floatTypes
	return math
}
