package ir

import (
	"iter"

	"github.com/refract/refract/internal/spv"
)

// TypeArg is the index of a use as a result type.
const TypeArg = -1

// A Use is one operand that holds an id.
type Use struct {
	User  Inst
	Index int // into User.Args(), or TypeArg
}

// ID returns the id that u holds.
func (u Use) ID() ID {
	if u.Index == TypeArg {
		return u.User.TypeID()
	}
	return u.User.Arg(u.Index)
}

// Site returns the instruction before which u's value must be ready: the user,
// or for a phi the terminator of the block that the value comes from.
func (u Use) Site() Inst {
	if u.User.Op() == spv.OpPhi && u.Index != TypeArg {
		return u.User.m.Block(u.User.Arg(u.Index | 1)).Terminator()
	}
	return u.User
}

// A useLink chains the words that hold the same id. Its user is zero for a
// word that holds none.
type useLink struct {
	user       slot
	prev, next int32
}

// isNote reports whether operand i of op is the subject of a name or decoration.
func isNote(op spv.Op, i int32) bool {
	switch op {
	case spv.OpName, spv.OpMemberName, spv.OpDecorate, spv.OpDecorateId, spv.OpDecorateString,
		spv.OpMemberDecorate, spv.OpMemberDecorateString, spv.OpMemberDecorateIdEXT:
		return i == 0
	case spv.OpGroupDecorate, spv.OpGroupMemberDecorate:
		return i > 0
	}
	return false
}

// head returns the start of the list that the word at belongs in.
func (m *Module) head(user slot, at int32) *int32 {
	entry, n := m.grow(ID(m.words[at])), &m.nodes[user]
	if isNote(n.op, at-n.start-1) {
		return &entry.notes
	}
	return &entry.uses
}

func (m *Module) addUse(user slot, at int32) {
	head := m.head(user, at)
	m.links[at] = useLink{user: user, next: *head}
	m.links[*head].prev = at // harmless for word 0
	*head = at
}

func (m *Module) dropUse(at int32) {
	link := m.links[at]
	if link.prev == 0 {
		*m.head(link.user, at) = link.next
	} else {
		m.links[link.prev].next = link.next
	}
	m.links[link.next].prev = link.prev
	m.links[at] = useLink{}
}

func (m *Module) useList(at int32) iter.Seq[Use] {
	return func(yield func(Use) bool) {
		for at := at; at != 0; at = m.links[at].next {
			user := m.links[at].user
			if !yield(Use{Inst{m, user}, int(at - m.nodes[user].start - 1)}) {
				return
			}
		}
	}
}

// Uses returns the uses of id, other than its names and decorations, newest
// first. The loop must not edit the module.
func (m *Module) Uses(id ID) iter.Seq[Use] { return m.useList(m.entry(id).uses) }

// IsUsed reports whether Uses has any.
func (m *Module) IsUsed(id ID) bool { return m.entry(id).uses != 0 }
