package spv

import (
	"encoding/binary"
	"fmt"
	"strconv"
)

// MaxBound is the greatest id bound that every SPIR-V consumer must accept, and
// the greatest that Refract does.
const MaxBound = 1<<22 - 1

// ID names the result of an instruction. Zero means none.
type ID uint32

func (id ID) String() string { return "%" + strconv.FormatUint(uint64(id), 10) }

// Version is a SPIR-V version as the header spells it.
type Version uint32

// The versions that Refract knows.
const (
	V1_0 Version = 0x10000 + iota<<8
	V1_1
	V1_2
	V1_3
	V1_4
	V1_5
	V1_6
)

func (v Version) String() string { return fmt.Sprintf("%d.%d", uint8(v>>16), uint8(v>>8)) }

func (v Version) known() bool { return V1_0 <= v && v <= V1_6 && v&0xff == 0 }

// Header is the start of a module, after the magic number.
type Header struct {
	Version   Version
	Generator uint32
	Bound     ID // greater than every id
	Schema    uint32
}

// An Instruction is an opcode with its words. Type and Result are zero where
// the opcode has none.
type Instruction struct {
	Op     Op
	Type   ID
	Result ID
	Args   []uint32 // the words after Type and Result
}

// Words returns the length of in's binary form.
func (in Instruction) Words() int {
	n := 1 + len(in.Args)
	if in.Op.HasType() {
		n++
	}
	if in.Op.HasResult() {
		n++
	}
	return n
}

// A Module is a flat list of instructions, as a file holds it.
type Module struct {
	Header
	Insts []Instruction
	lines []int32 // the source line of each instruction, if assembled
}

// An Error says what is wrong at one place of a module.
type Error struct {
	Place string // "byte 120" or "line 7"
	Cause string
}

func (e *Error) Error() string { return e.Place + ": " + e.Cause }

func byteError(offset int, format string, args ...any) error {
	return &Error{"byte " + strconv.Itoa(offset), fmt.Sprintf(format, args...)}
}

func lineError(line int, format string, args ...any) error {
	return &Error{"line " + strconv.Itoa(line), fmt.Sprintf(format, args...)}
}

// Errorf returns an [Error] at instruction i. Past the last it means the end.
func (m *Module) Errorf(i int, format string, args ...any) error {
	if i < len(m.Insts) {
		format = m.Insts[i].Op.String() + ": " + format
	}
	if len(m.lines) > 0 {
		return lineError(int(m.lines[min(i, len(m.lines)-1)]), format, args...)
	}
	words := headerWords
	for _, in := range m.Insts[:i] {
		words += in.Words()
	}
	return byteError(4*words, format, args...)
}

// String decodes the literal string at the start of words.
func String(words []uint32) string { return string(appendStringBytes(nil, words)) }

func appendStringBytes(text []byte, words []uint32) []byte {
	for _, w := range words {
		for range 4 {
			if byte(w) == 0 {
				return text
			}
			text = append(text, byte(w))
			w >>= 8
		}
	}
	return text
}

// StringWords returns how many words the literal string at the start of words
// takes, or 0 if it has no end.
func StringWords(words []uint32) int {
	for i, w := range words {
		if (w-0x01010101)&^w&0x80808080 != 0 { // some byte is zero
			return i + 1
		}
	}
	return 0
}

// AppendString appends s as a literal string.
func AppendString(words []uint32, s string) []uint32 {
	for i := 0; i <= len(s); i += 4 {
		var chunk [4]byte
		copy(chunk[:], s[i:])
		words = append(words, binary.LittleEndian.Uint32(chunk[:]))
	}
	return words
}
