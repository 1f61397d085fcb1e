package record

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
)

// A field is a struct field that has a place in a message.
type field struct {
	number protowire.Number
	name   string // in snake case
	index  int
}

var fieldsByType sync.Map

// fieldsOf returns the fields of a struct type, by rising number.
func fieldsOf(t reflect.Type) []field {
	if known, ok := fieldsByType.Load(t); ok {
		return known.([]field)
	}
	fields := make([]field, t.NumField())
	for i := range fields {
		number, name, _ := strings.Cut(t.Field(i).Tag.Get("wire"), ",")
		n, err := strconv.Atoi(number)
		if err != nil {
			panic(fmt.Sprintf("record: %v.%s has no wire tag", t, t.Field(i).Name))
		}
		fields[i] = field{protowire.Number(n), name, i}
	}
	slices.SortFunc(fields, func(a, b field) int { return cmp.Compare(a.number, b.number) })
	fieldsByType.Store(t, fields)
	return fields
}

// setNumber stores n in a boolean or an unsigned integer. A number too large for
// its field becomes the largest that fits, which is no id or opcode either.
func setNumber(v reflect.Value, n uint64) {
	if v.Kind() == reflect.Bool {
		v.SetBool(n != 0)
	} else {
		v.SetUint(min(n, 1<<v.Type().Bits()-1))
	}
}

// appendZero lengthens a slice, and returns the new element.
func appendZero(slice reflect.Value) reflect.Value {
	n := slice.Len()
	slice.Grow(1)
	slice.SetLen(n + 1)
	return slice.Index(n)
}
