//go:build !linux && !darwin

package llvm

func open(int) *library                 { return nil }
func openPath(string) *library          { return nil }
func lookup(uintptr, string) uintptr    { return 0 }
func invoke(uintptr, []uintptr) uintptr { return 0 }
