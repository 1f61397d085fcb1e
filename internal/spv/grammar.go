// Package spv reads and writes SPIR-V, as binary and as assembly text.
//
// It knows the form of instructions from Khronos' grammar, and nothing of their
// meaning. The tables are static data, so they cost nothing at start-up.
package spv

//go:generate go run ./gen $SPIRV_INCLUDE

import (
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
)

// A term is a named number that may bring operands with it: an opcode, an
// extended instruction or an enumerant.
type term struct {
	name    string
	aliases string // separated by spaces
	value   uint32
	params  []param
}

// A param is one place in a list of operands.
type param struct {
	kind  Kind
	count quantifier
}

type quantifier uint8

const (
	once quantifier = iota
	optional
	repeated
)

// termByValue searches terms, which are sorted by value.
func termByValue(terms []term, value uint32) *term {
	if int(value) < len(terms) && terms[value].value == value {
		return &terms[value]
	}
	i := sort.Search(len(terms), func(i int) bool { return terms[i].value >= value })
	if i == len(terms) || terms[i].value != value {
		return nil
	}
	return &terms[i]
}

func termByName(terms []term, name string) *term {
	for i := range terms {
		if terms[i].name == name {
			return &terms[i]
		}
	}
	for i := range terms {
		if slices.Contains(strings.Fields(terms[i].aliases), name) {
			return &terms[i]
		}
	}
	return nil
}

// Op is an opcode.
type Op uint16

// Class is the grammar's grouping of opcodes.
type Class uint8

type opInfo struct {
	term
	class              Class
	hasType, hasResult bool
}

func (op Op) info() *opInfo {
	if int(op) >= len(opIndex) {
		return &ops[0]
	}
	return &ops[opIndex[op]]
}

var opsByName = sync.OnceValue(func() map[string]Op {
	byName := make(map[string]Op, len(ops))
	for i := 1; i < len(ops); i++ {
		byName[ops[i].name] = Op(ops[i].value)
		for alias := range strings.FieldsSeq(ops[i].aliases) {
			byName[alias] = Op(ops[i].value)
		}
	}
	return byName
})

// Known reports whether the grammar has op.
func (op Op) Known() bool { return op.info().class != 0 }

// Class returns the group that the grammar puts op in.
func (op Op) Class() Class { return op.info().class }

// HasType reports whether op takes a result type.
func (op Op) HasType() bool { return op.info().hasType }

// HasResult reports whether op defines an id.
func (op Op) HasResult() bool { return op.info().hasResult }

func (op Op) String() string {
	if !op.Known() {
		return "opcode " + strconv.Itoa(int(op))
	}
	return op.info().name
}

// IsType reports whether op declares a type. The grammar files many extension
// types under "Reserved", so the name decides.
func (op Op) IsType() bool {
	info := op.info()
	return info.hasResult && (info.class == ClassTypeDeclaration || strings.HasPrefix(info.name, "OpType"))
}

// IsTerminator reports whether op ends a block. The grammar does not say.
func (op Op) IsTerminator() bool {
	switch op {
	case OpBranch, OpBranchConditional, OpSwitch, OpReturn, OpReturnValue, OpUnreachable, OpKill,
		OpTerminateInvocation, OpIgnoreIntersectionKHR, OpTerminateRayKHR, OpEmitMeshTasksEXT, OpAbortKHR:
		return true
	}
	return false
}

// Computes reports whether op is a core instruction on composites, numbers, bits
// or booleans. The grammar files some vendors' opcodes under those classes too,
// though they do not keep their rules.
func (op Op) Computes() bool {
	const firstExtension = 4096
	switch op.Class() {
	case ClassComposite, ClassConversion, ClassArithmetic, ClassBit, ClassRelationalLogical:
		return op < firstExtension
	}
	return false
}

// IsMerge reports whether op declares a structured construct.
func (op Op) IsMerge() bool { return op == OpSelectionMerge || op == OpLoopMerge }

// Kind is a kind of operand.
type Kind uint8

type kindInfo struct {
	name       string
	category   category
	pair       []param // the two halves of a composite kind
	enumerants []term
}

type category uint8

const (
	categoryID category = iota + 1
	categoryLiteral
	categoryValueEnum
	categoryBitEnum
	categoryComposite
)

func (k Kind) String() string { return kinds[k].name }

// IsID reports whether operands of kind k name an id.
func (k Kind) IsID() bool { return kinds[k].category == categoryID }

// Format spells an enumerant, or a mask of them, as assembly text does.
func (k Kind) Format(value uint32) string { return string(k.appendEnum(nil, value)) }

func (k Kind) appendEnum(text []byte, value uint32) []byte {
	if low := value & -value; kinds[k].category == categoryBitEnum && low != value {
		return k.appendEnum(append(k.appendEnum(text, low), '|'), value^low)
	}
	if t := termByValue(kinds[k].enumerants, value); t != nil {
		return append(text, t.name...)
	}
	return strconv.AppendUint(append(text, '!'), uint64(value), 10)
}

// AppendImplied appends c, and every capability that declaring c also declares.
func (c Capability) AppendImplied(list []Capability) []Capability {
	if slices.Contains(list, c) {
		return list
	}
	list = append(list, c)
	for _, i := range &implications {
		if i.declared == c {
			list = i.implied.AppendImplied(list)
		}
	}
	return list
}

// An ExtSet is an extended instruction set.
type ExtSet struct {
	name  string // ends in a dot if a version number follows
	insts []term
}

var otherNonSemantic = ExtSet{name: "NonSemantic."}

// LookupExtSet returns the set that OpExtInstImport names, or nil.
func LookupExtSet(name string) *ExtSet {
	for i := range extSets {
		set := &extSets[i]
		if name == set.name || strings.HasSuffix(set.name, ".") && strings.HasPrefix(name, set.name) {
			return set
		}
	}
	if strings.HasPrefix(name, otherNonSemantic.name) {
		return &otherNonSemantic
	}
	return nil
}

// IsGLSL reports whether s is GLSL.std.450.
func (s *ExtSet) IsGLSL() bool { return s != nil && s.name == "GLSL.std.450" }

// IsNonSemantic reports whether the instructions of s have no effect.
func (s *ExtSet) IsNonSemantic() bool {
	return s != nil && (strings.HasPrefix(s.name, otherNonSemantic.name) || strings.Contains(s.name, "DebugInfo"))
}

// InstName returns the name of an instruction of s, or "".
func (s *ExtSet) InstName(number uint32) string {
	if t := termByValue(s.insts, number); t != nil {
		return t.name
	}
	return ""
}

// onlyIDs reports whether s may hold instructions and operands that the grammar
// lacks. SPV_KHR_non_semantic_info allows that, and makes every operand an id.
func (s *ExtSet) onlyIDs() bool { return strings.HasPrefix(s.name, otherNonSemantic.name) }
