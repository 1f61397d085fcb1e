// Package native calls C libraries without cgo. Only worker processes use it,
// because a library under test may do anything to the process that loads it.
package native

import (
	"fmt"
	"reflect"
	"runtime"
	"unsafe"
)

// A Library finds C functions by name, and remembers them.
type Library struct {
	find  func(name string) uintptr
	found map[string]uintptr
}

// NewLibrary returns the functions that find gives addresses for.
func NewLibrary(find func(name string) uintptr) *Library {
	return &Library{find, map[string]uintptr{}}
}

// Address returns where a function is, or zero.
func (l *Library) Address(name string) uintptr {
	address, known := l.found[name]
	if !known {
		address = l.find(name)
		l.found[name] = address
	}
	return address
}

// Call calls a function whose parameters and result are integers or pointers.
// A string is passed as a C string, and a slice as the address of its elements.
func (l *Library) Call(name string, args ...any) uintptr {
	address := l.Address(name)
	if address == 0 {
		panic("native: no function " + name)
	}
	words := make([]uintptr, len(args))
	for i := range args {
		if s, ok := args[i].(string); ok {
			args[i] = CString(s)
		}
		words[i] = word(reflect.ValueOf(args[i]))
	}
	result := call(address, words)
	runtime.KeepAlive(args)
	return result
}

// word returns v as a register holds it. Value.Pointer forces what it points to
// onto the heap, where nothing moves.
func word(v reflect.Value) uintptr {
	switch {
	case !v.IsValid():
		return 0
	case v.CanUint():
		return uintptr(v.Uint())
	case v.CanInt():
		return uintptr(v.Int())
	case v.Kind() == reflect.Pointer, v.Kind() == reflect.Slice:
		return v.Pointer()
	}
	panic(fmt.Sprintf("native: cannot pass a %v", v.Type()))
}

// CString returns a copy of s that ends in a zero byte.
func CString(s string) *byte { return &append([]byte(s), 0)[0] }

// CStrings returns the CString of each.
func CStrings(list []string) []*byte {
	pointers := make([]*byte, len(list))
	for i, s := range list {
		pointers[i] = CString(s)
	}
	return pointers
}

// GoString returns a copy of the C string at p.
func GoString(p *byte) string {
	if p == nil {
		return ""
	}
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}

// Pointer returns a result that is an address in C's memory as a pointer.
func Pointer[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }
