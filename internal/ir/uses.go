package ir

import (
	"iter"
	"slices"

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

// Notes returns the names and decorations whose subject is id.
func (m *Module) Notes(id ID) iter.Seq[Use] { return m.useList(m.entry(id).notes) }

// Strip erases the names and decorations of id.
func (m *Module) Strip(id ID) {
	for m.entry(id).notes != 0 {
		for note := range m.Notes(id) {
			switch in := note.User; in.Op() {
			case spv.OpGroupDecorate:
				in.dropArgs(note.Index, 1)
			case spv.OpGroupMemberDecorate:
				in.dropArgs(note.Index, 2)
			default:
				in.remove()
			}
			break
		}
	}
}

// MoveNotes gives the names and decorations of old to id.
func (m *Module) MoveNotes(old, id ID) {
	for _, note := range slices.Collect(m.Notes(old)) {
		note.User.SetArg(note.Index, id)
	}
}

// CopyDecorations gives id the decorations that from has.
func (m *Module) CopyDecorations(id, from ID) {
	notes := slices.Collect(m.Notes(from))
	slices.SortFunc(notes, func(a, b Use) int { return CompareLayout(a.User, b.User) })
	for _, note := range notes {
		switch in := note.User; in.Op() {
		case spv.OpDecorate, spv.OpDecorateId, spv.OpDecorateString:
			copied := in.Copy()
			copied.Args[0] = uint32(id)
			m.End(Annotations).Add(copied)
		case spv.OpGroupDecorate:
			in.AppendArgs(id)
		}
	}
}

// Decorate adds a decoration of id.
func (m *Module) Decorate(id ID, kind spv.Decoration, args ...uint32) {
	m.End(Annotations).Add(Raw(spv.OpDecorate, 0, 0, append([]uint32{uint32(id), uint32(kind)}, args...)...))
}

func (in Inst) dropArgs(i, count int) {
	shorter := in.Copy()
	shorter.Args = slices.Delete(shorter.Args, i, i+count)
	in.Rewrite(shorter)
}

// Name returns the debug name of id, or "".
func (m *Module) Name(id ID) string {
	for note := range m.Notes(id) {
		if note.User.Op() == spv.OpName {
			return spv.String(note.User.Args()[1:])
		}
	}
	return ""
}

// NoMember is the Member of a decoration that applies to the id itself.
const NoMember = -1

// A Decoration is one decoration of an id, or of a member of a struct.
type Decoration struct {
	Kind   spv.Decoration
	Member int
	Args   []uint32
}

// Decorations returns the decorations of id and of its members, also those
// that it has through a group.
func (m *Module) Decorations(id ID) iter.Seq[Decoration] {
	return func(yield func(Decoration) bool) {
		for note := range m.Notes(id) {
			if in := note.User; in.Is(spv.OpGroupDecorate, spv.OpGroupMemberDecorate) {
				for shared := range m.Notes(in.Arg(0)) {
					d, ok := shared.User.decoration()
					if in.Op() == spv.OpGroupMemberDecorate {
						d.Member = int(in.Word(note.Index + 1))
					}
					if ok && !yield(d) {
						return
					}
				}
			} else if d, ok := in.decoration(); ok && !yield(d) {
				return
			}
		}
	}
}

func (in Inst) decoration() (d Decoration, ok bool) {
	switch args := in.Args(); in.Op() {
	case spv.OpDecorate, spv.OpDecorateId, spv.OpDecorateString:
		return Decoration{spv.Decoration(args[1]), NoMember, args[2:]}, true
	case spv.OpMemberDecorate, spv.OpMemberDecorateString, spv.OpMemberDecorateIdEXT:
		return Decoration{spv.Decoration(args[2]), int(args[1]), args[3:]}, true
	}
	return Decoration{}, false
}

// IsDecorated reports whether id, or a member of it, has one of the given
// decorations, or any at all if none is given.
func (m *Module) IsDecorated(id ID, kinds ...spv.Decoration) bool {
	if m.entry(id).notes == 0 {
		return false
	}
	for d := range m.Decorations(id) {
		if len(kinds) == 0 || slices.Contains(kinds, d.Kind) {
			return true
		}
	}
	return false
}

// Decoration returns the first operand of a decoration of id or of one member.
func (m *Module) Decoration(id ID, member int, kind spv.Decoration) (value uint32, found bool) {
	for d := range m.Decorations(id) {
		if d.Kind == kind && d.Member == member {
			if len(d.Args) > 0 {
				value = d.Args[0]
			}
			return value, true
		}
	}
	return 0, false
}
