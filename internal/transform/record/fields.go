package record

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/refract/refract/internal/transform"
)

// A field is the place of a Go value in a message. Reflection is slow to ask
// about types, so all that depends on the type alone is worked out once.
type field struct {
	number    protowire.Number
	name, key string // in snake case, and as JSON spells that
	index     int    // in its struct
	repeated  bool
	members   []field  // of a message, by rising number
	names     []string // of an enum
}

// An enum is a number that JSON spells by name.
type enum interface{ Names() []string }

func newField(number int, name string, t reflect.Type) field {
	f := field{number: protowire.Number(number), name: name, key: camelCase(name), repeated: t.Kind() == reflect.Slice}
	if f.repeated {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		if e, ok := reflect.TypeAssert[enum](reflect.Zero(t)); ok {
			f.names = e.Names()
		}
		return f
	}
	f.members = make([]field, t.NumField())
	for i := range f.members {
		member := t.Field(i)
		digits, name, _ := strings.Cut(member.Tag.Get("wire"), ",")
		number, err := strconv.Atoi(digits)
		if err != nil {
			panic(fmt.Sprintf("record: %v.%s has no wire tag", t, member.Name))
		}
		f.members[i] = newField(number, name, member.Type)
		f.members[i].index = i
	}
	slices.SortFunc(f.members, func(a, b field) int { return cmp.Compare(a.number, b.number) })
	return f
}

// camelCase turns add_type_int into addTypeInt.
func camelCase(name string) string {
	key := make([]byte, 0, len(name))
	for i := range len(name) {
		if c := name[i]; i > 0 && name[i-1] == '_' {
			key = append(key, byte(unicode.ToUpper(rune(c))))
		} else if c != '_' {
			key = append(key, c)
		}
	}
	return string(key)
}

func (f *field) member(number protowire.Number) *field {
	for i := range f.members {
		if f.members[i].number == number {
			return &f.members[i]
		}
	}
	return nil
}

// A form is a kind, with the field that its steps are in a Transformation message.
type form struct {
	Kind
	field func() *field
}

func (f *form) zero() reflect.Value { return reflect.New(reflect.TypeOf(f.Zero)).Elem() }

type formTable struct {
	byType map[reflect.Type]*form
	byTag  map[int]*form
	byName map[string]*form // spelled either way
}

var forms = sync.OnceValue(func() *formTable {
	n := len(Kinds)
	table := &formTable{make(map[reflect.Type]*form, n), make(map[int]*form, n), make(map[string]*form, 2*n)}
	for _, k := range Kinds {
		t := reflect.TypeOf(k.Zero)
		f := &form{k, sync.OnceValue(func() *field { return new(newField(k.Tag, k.Name, t)) })}
		table.byType[t], table.byTag[k.Tag], table.byName[k.Name], table.byName[camelCase(k.Name)] = f, f, f, f
	}
	return table
})

func formOf(step transform.Step) *form { return forms().byType[reflect.TypeOf(step)] }

// number returns a boolean or an unsigned integer.
func number(v reflect.Value) uint64 {
	if v.Kind() != reflect.Bool {
		return v.Uint()
	} else if v.Bool() {
		return 1
	}
	return 0
}

// setNumber stores n in a boolean or an unsigned integer. A number too large for
// its field becomes the largest that fits, which is no id or opcode either.
func setNumber(v reflect.Value, n uint64) {
	if v.Kind() == reflect.Bool {
		v.SetBool(n != 0)
	} else if v.SetUint(n); v.Uint() != n {
		v.SetUint(math.MaxUint64)
	}
}

// appendZero lengthens a slice, and returns the new element.
func appendZero(slice reflect.Value) reflect.Value {
	n := slice.Len()
	if n == slice.Cap() {
		slice.Grow(max(n, 3)) // an instruction's operands then fit at once
	}
	slice.SetLen(n + 1)
	return slice.Index(n)
}
