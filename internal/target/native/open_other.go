//go:build !((linux || darwin) && (amd64 || arm64))

package native

import (
	"fmt"
	"runtime"
)

// Open fails: there is no way to load a library on this platform.
func Open(name string) (*Library, error) {
	return nil, fmt.Errorf("cannot load %s on %s/%s", name, runtime.GOOS, runtime.GOARCH)
}

// Callback is of no use without a library.
func Callback(any) uintptr { return 0 }

// Bind is of no use without a library.
func (*Library) Bind(any, string) {}

func call(uintptr, []uintptr) uintptr { return 0 }
