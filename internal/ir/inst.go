package ir

import (
	"errors"
	"iter"
	"slices"

	"github.com/refract/refract/internal/spv"
)

// ErrStale is the value that using a handle to an erased instruction panics with.
var ErrStale = errors.New("ir: use of an erased instruction")

// An Inst is a handle to an instruction. Handles are equal if they refer to the
// same one, and stay good while it is moved or rewritten. Of the zero value only
// Exists may be asked.
type Inst struct {
	m *Module
	s slot
}

func (in Inst) node() *node {
	n := &in.m.nodes[in.s]
	if n.erased {
		panic(ErrStale)
	}
	return n
}

// Exists reports whether in refers to an instruction at all.
func (in Inst) Exists() bool { return in.s != 0 }

// Erased reports whether in has gone stale. It is the one question that a stale
// handle answers.
func (in Inst) Erased() bool { return in.m.nodes[in.s].erased }

// Module returns the module that holds in.
func (in Inst) Module() *Module { return in.m }

// Op returns the opcode.
func (in Inst) Op() spv.Op { return in.node().op }

// Is reports whether in has one of the opcodes.
func (in Inst) Is(ops ...spv.Op) bool { return slices.Contains(ops, in.Op()) }

// ID returns the result id, or zero.
func (in Inst) ID() ID { return in.node().result }

// TypeID returns the id of the result type, or zero.
func (in Inst) TypeID() ID { return ID(in.m.words[in.node().start]) }

// Type returns the result type.
func (in Inst) Type() Type { return Type{in.m.Def(in.TypeID())} }

// Args returns the words after the result. They must not be written to, and
// last until in is next edited.
func (in Inst) Args() []uint32 {
	n := in.node()
	end := n.start + 1 + int32(n.size)
	return in.m.words[n.start+1 : end : end]
}

// NumArgs returns the length of Args.
func (in Inst) NumArgs() int { return int(in.node().size) }

// Word returns Args()[i], or zero if there is no such word.
func (in Inst) Word(i int) uint32 {
	if n := in.node(); uint(i) < uint(n.size) {
		return in.m.words[int(n.start)+1+i]
	}
	return 0
}

// Arg returns the id in Args()[i], or zero if that is no id.
func (in Inst) Arg(i int) ID {
	if n := in.node(); uint(i) < uint(n.size) {
		if at := int(n.start) + 1 + i; in.m.links[at].user != 0 {
			return ID(in.m.words[at])
		}
	}
	return 0
}

// ArgDef returns the definition of Arg(i).
func (in Inst) ArgDef(i int) Inst { return in.m.Def(in.Arg(i)) }

// IDArgs returns each id among Args, with its index.
func (in Inst) IDArgs() iter.Seq2[int, ID] {
	return func(yield func(int, ID) bool) {
		for i := range in.NumArgs() {
			if id := in.Arg(i); id != 0 && !yield(i, id) {
				return
			}
		}
	}
}

// Instruction returns in as a value that shares its Args.
func (in Inst) Instruction() spv.Instruction {
	return spv.Instruction{Op: in.Op(), Type: in.TypeID(), Result: in.ID(), Args: in.Args()}
}

// Copy returns in as a value that the caller may change.
func (in Inst) Copy() spv.Instruction {
	copied := in.Instruction()
	copied.Args = slices.Clone(copied.Args)
	return copied
}

func (in Inst) String() string { return in.Instruction().Format(in.m) }

// Next returns the following instruction of the same block, function or section.
func (in Inst) Next() Inst { return Inst{in.m, in.node().next} }

// Prev returns the preceding instruction of the same block, function or section.
func (in Inst) Prev() Inst { return Inst{in.m, in.node().prev} }

// Children returns what a label or a function holds directly. The loop may move
// or erase the instruction that it is given.
func (in Inst) Children() iter.Seq[Inst] {
	return func(yield func(Inst) bool) {
		for s := in.node().first; s != 0; {
			child := Inst{in.m, s}
			if s = child.node().next; !yield(child) {
				return
			}
		}
	}
}

// Descendants returns everything that a label or a function holds, in layout order.
func (in Inst) Descendants() iter.Seq[Inst] {
	return func(yield func(Inst) bool) {
		in.node()
		in.m.descend(in.s, yield)
	}
}

// enclosing returns the nearest instruction with opcode op that is or holds in.
func (in Inst) enclosing(op spv.Op) Inst {
	for in.s != 0 && in.Op() != op {
		in.s = in.node().parent
	}
	return in
}

// Block returns the block that holds in, or that it labels.
func (in Inst) Block() Block { return Block{in.enclosing(spv.OpLabel)} }

// Function returns the function that holds in, or that it declares.
func (in Inst) Function() Function { return Function{in.enclosing(spv.OpFunction)} }

// In reports whether in stands directly in section s.
func (in Inst) In(s Section) bool { return in.node().parent == slot(s) }

// IsGlobal reports whether in is a type, a constant or another global declaration.
func (in Inst) IsGlobal() bool { return in.In(Globals) }

// IsValue reports whether in has a result that other instructions can compute with.
func (in Inst) IsValue() bool {
	return in.TypeID() != 0 && in.Op() != spv.OpFunction && in.Type().Op() != spv.OpTypeVoid
}

// IsPlainChain reports whether in is a typed access chain without an Element operand.
func (in Inst) IsPlainChain() bool { return in.Is(spv.OpAccessChain, spv.OpInBoundsAccessChain) }

// ExtSet returns the instruction set of an extended instruction, or nil.
func (in Inst) ExtSet() *spv.ExtSet {
	if op := in.Op(); op == spv.OpExtInst || op == spv.OpExtInstWithForwardRefsKHR {
		return in.m.ExtSet(in.Arg(0))
	}
	return nil
}

// IsDebug reports whether in only carries line or other non-semantic information.
func (in Inst) IsDebug() bool {
	return in.Op() == spv.OpLine || in.Op() == spv.OpNoLine || in.ExtSet().IsNonSemantic()
}

func (in Inst) depth() (depth int) {
	for s := in.node().parent; s != 0; s = in.m.nodes[s].parent {
		depth++
	}
	return depth
}

// Precedes reports whether in comes before other in the module's layout.
func (in Inst) Precedes(other Inst) bool {
	a, b := in.node(), other.node()
	switch {
	case a.parent == 0 && b.parent == 0: // two sections
		return in.s < other.s
	case a.parent == b.parent:
		return a.order < b.order
	case in.depth() > other.depth():
		return Inst{in.m, a.parent}.Precedes(other)
	}
	return in.s == b.parent || in.Precedes(Inst{in.m, b.parent})
}

// CompareLayout orders instructions by their place in the layout, for sorting.
func CompareLayout(a, b Inst) int {
	switch {
	case a == b:
		return 0
	case a.Precedes(b):
		return -1
	}
	return 1
}
