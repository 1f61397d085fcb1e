//go:build linux || darwin

package llvm

import (
	"fmt"

	"github.com/ebitengine/purego"
)

// open loads the library of one major version, or returns nil.
func open(major int) *library {
	for _, pattern := range []string{
		"libLLVM-%d.so", "libLLVM.so.%d.1", "libLLVM-%d.so.1", "/usr/lib/llvm-%d/lib/libLLVM.so",
		"/opt/homebrew/opt/llvm@%d/lib/libLLVM.dylib", "/usr/local/opt/llvm@%d/lib/libLLVM.dylib",
	} {
		if l := openPath(fmt.Sprintf(pattern, major)); l != nil {
			return l
		}
	}
	return nil
}

func openPath(path string) *library {
	handle, err := purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	if err != nil || lookup(handle, "LLVMGetGEPSourceElementType") == 0 {
		return nil
	}
	l := &library{handle: handle, symbols: map[string]uintptr{}}
	l.major = l.version()
	purego.RegisterFunc(&l.constReal, l.symbol("ConstReal"))
	purego.RegisterFunc(&l.getDouble, l.symbol("ConstRealGetDouble"))
	return l
}

func lookup(handle uintptr, name string) uintptr {
	address, _ := purego.Dlsym(handle, name) // zero if it is missing
	return address
}

func invoke(function uintptr, args []uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}
