//go:build (linux || darwin) && (amd64 || arm64)

package native

import "github.com/ebitengine/purego"

// Open loads a shared library, by path or by the name that the linker knows.
func Open(name string) (*Library, error) {
	handle, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return nil, err
	}
	return NewLibrary(func(symbol string) uintptr {
		address, _ := purego.Dlsym(handle, symbol) // zero says that it is missing
		return address
	}), nil
}

// Callback returns a C function that calls fn. It is never freed.
func Callback(fn any) uintptr { return purego.NewCallback(fn) }

// Bind sets *fn, a Go function, to call a C function. Unlike [Library.Call] it can pass a struct by value.
func (l *Library) Bind(fn any, name string) { purego.RegisterFunc(fn, l.Address(name)) }

func call(address uintptr, args []uintptr) uintptr {
	result, _, _ := purego.SyscallN(address, args...)
	return result
}
