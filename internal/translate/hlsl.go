package translate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/refract/refract/internal/spv"
)

// hlsl writes a matrix of C columns and R rows as floatCxR, which is its transpose. So m[i]
// is still column i, the factors of a product change places, and column-major is row_major.
type hlsl struct{ *printer }

func (h hlsl) preamble() string { return "" }

func (h hlsl) structure(t *dataType) {
	h.line("struct %s {", t.name)
	for _, m := range t.members {
		if element, _ := dimensions(m.typ); m.stage != nil {
			h.line("  %s;", h.stageVariable(m.stage, m.name))
		} else {
			h.line("  %s%s;", when(element.kind == matrixKind, "row_major "), h.declarator(m.typ, m.name))
		}
	}
	h.line("};")
}

func (h hlsl) stageVariable(v *variable, name string) string {
	switch plain := v.interpolation + h.declarator(v.typ, name); {
	case v.builtIn != "":
		return plain + " : " + v.builtIn
	case v.class == outputClass && h.stage == spv.ExecutionModelFragment:
		return fmt.Sprintf("%s : SV_Target%d", plain, v.location)
	default:
		return fmt.Sprintf("[[vk::location(%d)]] %s : TEXCOORD%[1]d", v.location, plain)
	}
}

func (h hlsl) global(v *variable) {
	space := when(v.slot.Set != 0, fmt.Sprint(", space", v.slot.Set))
	register := func(kind string) string { return fmt.Sprintf("register(%s%d%s)", kind, v.slot.Binding, space) }
	coherent := when(v.coherent, "globallycoherent ")
	switch plain := h.declaration(v, v.init); {
	case v.class == constantClass:
		h.line("static const %s;", plain)
	case v.class == specClass:
		h.line("[[vk::constant_id(%d)]] const %s;", v.specID, plain)
	case v.class == workgroupClass:
		h.line("groupshared %s;", plain)
	case v.class == handleClass:
		kind := map[byte]string{'R': "u", 'T': "t", 'S': "s"}[v.typ.name[0]] // RWTexture, Texture or SamplerState
		h.line("%s%s%s : %s;", when(v.combined, "[[vk::combinedImageSampler]] "), coherent, plain, register(kind))
	case v.class == pushClass:
		h.line("[[vk::push_constant]] ConstantBuffer<%s> %s;", v.typ.name, v.name)
	case v.class == uniformClass:
		h.line("cbuffer %s : %s { %s; };", v.blockName, register("b"), plain)
	case v.class == storageClass && v.readOnly:
		h.line("StructuredBuffer<%s> %s : %s;", h.typeName(v.typ.elem), v.name, register("t"))
	case v.class == storageClass:
		h.line("%sRWStructuredBuffer<%s> %s : %s;", coherent, h.typeName(v.typ.elem), v.name, register("u"))
	default:
		h.line("static %s;", plain)
	}
}

func (h hlsl) function(f *function) {
	head := func(params string) string { return fmt.Sprintf("%s %s(%s)", h.typeName(f.result), f.name, params) }
	switch {
	case f == h.entry():
		if h.stage == spv.ExecutionModelGLCompute {
			h.line("[numthreads(%d, %d, %d)]", h.localSize[0], h.localSize[1], h.localSize[2])
		} else if h.early {
			h.line("[earlydepthstencil]")
		}
		h.block(head(join(f.params, func(v *variable) string { return h.stageVariable(v, v.name) })), f.body, "")
	case f.receiver != nil:
		h.line("struct %s {", f.receiver.name)
		h.indented(func() {
			h.line("%s;", h.parameter(f.params[0]))
			h.block(head(join(f.params[1:], h.parameter)), f.body, "")
		})
		h.line("};")
	case h.spelling.has(templates) && slices.ContainsFunc(f.params, isDeducible):
		var names []string
		params := join(f.params, func(v *variable) string {
			if !isDeducible(v) {
				return h.parameter(v)
			}
			names = append(names, "typename Type_of_"+v.name)
			return "Type_of_" + v.name + " " + v.name
		})
		h.line("template <%s>", strings.Join(names, ", "))
		h.block(head(params), f.body, "")
	default:
		h.block(head(join(f.params, h.parameter)), f.body, "")
	}
}

// isDeducible reports whether a template would find v's type from any argument. A scalar literal would mislead it.
func isDeducible(v *variable) bool {
	return v.class == parameterClass && v.typ.kind != scalarKind && v.typ.kind != arrayKind
}

func (h hlsl) declaration(v *variable, value *expr) string {
	text := when(v.precise, "precise ") + h.declarator(v.typ, v.name)
	if value == nil {
		return text
	}
	braced := func(t *dataType) bool { return t.isAggregate() || h.spelling.has(initialiserLists) }
	return text + " = " + h.list(value, braced)
}

func (h hlsl) typeName(t *dataType) string {
	switch t.kind {
	case voidKind:
		return "void"
	case scalarKind:
		return hlslScalar(t)
	case vectorKind:
		return fmt.Sprint(hlslScalar(t), t.count)
	case matrixKind:
		return fmt.Sprintf("%s%dx%d", hlslScalar(t), t.count, t.elem.count)
	}
	return t.name
}

// hlslScalar spells the component type of t, as if it had 32 bits.
func hlslScalar(t *dataType) string {
	switch {
	case t.width() == 0:
		return "bool"
	case t.isFloat():
		return "float"
	case t.number.Encoding == spv.Signed:
		return "int"
	}
	return "uint"
}

func (h hlsl) number(e *expr) string {
	if isLeast(e) {
		return "int(0x80000000u)"
	}
	return h.digits(e) + when(e.typ == floatType, "f") + when(e.typ == uintType && !e.bare, "u")
}

func (h hlsl) constructor(e *expr) string { return h.call(h.typeName(e.typ), e.args) }
