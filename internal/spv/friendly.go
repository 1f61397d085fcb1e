package spv

import (
	"fmt"
	"strconv"
	"strings"
)

// maxNameLength keeps the names of deeply nested types from growing without end.
const maxNameLength = 200

// A namer gives ids distinct, readable names.
type namer struct {
	names map[ID]string
	taken map[string]int // the next suffix to try for each name in use
}

// friendlyNames names ids after their debug names, or else after the type or
// constant that they declare.
func friendlyNames(m *Module) (map[ID]string, error) {
	n := namer{map[ID]string{}, map[string]int{}}
	err := m.walk(func(in *Instruction, _ []Operand, ctx Context) {
		if in.Op == OpName {
			n.give(ID(in.Args[0]), String(in.Args[1:]))
		} else if name := n.describe(in, ctx); name != "" {
			n.give(in.Result, name)
		}
	})
	return n.names, err
}

func (n *namer) give(id ID, wish string) {
	if _, named := n.names[id]; named {
		return
	}
	base := strings.Map(func(r rune) rune {
		if r < 0x80 && isWordByte(byte(r)) {
			return r
		}
		return '_'
	}, wish[:min(len(wish), maxNameLength)])
	if strings.Trim(base, "0123456789") == "" { // would be read as a numeric id
		base = "_" + base
	}
	name := base
	for _, used := n.taken[name]; used; _, used = n.taken[name] {
		name = base + "_" + strconv.Itoa(n.taken[base])
		n.taken[base]++
	}
	n.names[id], n.taken[name] = name, 0
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func (n *namer) of(id uint32) string {
	if name, ok := n.names[ID(id)]; ok {
		return name
	}
	return strconv.FormatUint(uint64(id), 10)
}

var scalarNames = map[Number]string{
	{Signed, 8}: "char", {Signed, 16}: "short", {Signed, 32}: "int", {Signed, 64}: "long",
	{Unsigned, 8}: "uchar", {Unsigned, 16}: "ushort", {Unsigned, 32}: "uint", {Unsigned, 64}: "ulong",
	{Float, 16}: "half", {Float, 32}: "float", {Float, 64}: "double",
}

func (n *namer) describe(in *Instruction, ctx Context) string {
	switch args := in.Args; in.Op {
	case OpTypeVoid:
		return "void"
	case OpTypeBool:
		return "bool"
	case OpTypeInt, OpTypeFloat:
		return scalarNames[DeclaredNumber(in.Op, args)]
	case OpTypeVector:
		return fmt.Sprintf("v%d%s", args[1], n.of(args[0]))
	case OpTypeMatrix:
		return fmt.Sprintf("mat%d%s", args[1], n.of(args[0]))
	case OpTypeArray:
		return "_arr_" + n.of(args[0]) + "_" + n.of(args[1])
	case OpTypeRuntimeArray:
		return "_runtimearr_" + n.of(args[0])
	case OpTypeStruct:
		return "_struct_" + n.of(uint32(in.Result))
	case OpTypePointer:
		return "_ptr_" + StorageClass(args[0]).String() + "_" + n.of(args[1])
	case OpConstantTrue:
		return "true"
	case OpConstantFalse:
		return "false"
	case OpConstant:
		number := ctx.Number(in.Type)
		value := string(number.appendText(nil, number.Bits(args)))
		return n.of(uint32(in.Type)) + "_" + strings.ReplaceAll(value, "-", "n")
	}
	return ""
}
