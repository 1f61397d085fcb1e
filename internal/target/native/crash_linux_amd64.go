package native

import (
	"encoding/binary"
	"syscall"
)

// What the handler in crash_linux_amd64.s reads and writes.
//
//nolint:unused // the linter does not read assembly
var (
	libcBacktrace uintptr
	libcPrint     uintptr
	libcSignal    uintptr
	libcRaise     uintptr
	crashed       uint32 // set by the first thread to fault
	crashFrames   [48]uintptr
	handlerFrame  []byte // the unwinder keeps a pointer to it
)

func handlerAddress() uintptr

// TraceCrashes makes a fault on any thread print the native stack to stderr, in
// glibc's form, and end the process by its signal. Go's own handler knows
// nothing of C frames or of a driver's threads. Without glibc it stays in place.
func TraceCrashes() {
	libc, err := Open("libc.so.6")
	if err != nil {
		return
	}
	unwinder, err := Open("libgcc_s.so.1")
	if err != nil {
		return
	}
	libcBacktrace = libc.Address("backtrace")
	libcPrint = libc.Address("backtrace_symbols_fd")
	libcSignal = libc.Address("signal")
	libcRaise = libc.Address("raise")
	handlerFrame = describeHandler()
	unwinder.Call("__register_frame", handlerFrame)
	// The first call allocates, which a handler must not.
	libc.Call("backtrace", &crashFrames, 1)

	const onAlternateStack = 0x08000000
	action := struct {
		handler  uintptr
		mask     [16]uint64
		flags    uint32
		restorer uintptr
	}{handler: handlerAddress(), flags: onAlternateStack}
	for _, signal := range []syscall.Signal{
		syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGILL, syscall.SIGFPE, syscall.SIGABRT, syscall.SIGTRAP,
	} {
		libc.Call("sigaction", signal, &action, nil)
	}
}

// describeHandler returns the .eh_frame entries that let the unwinder step from
// the handler to the code that faulted.
func describeHandler() []byte {
	const handlerBytes = 256 // at least its length
	entries := []byte{
		20, 0, 0, 0, 0, 0, 0, 0, // a common entry of 20 bytes
		1, 0, 1, 0x78, 16, // version 1, no extras, factors 1 and -8, return address in column 16
		0x0c, 7, 16, // the frame starts at rsp+16, since the handler pushes one word
		0x90, 1, // the return address is the word below that
		0, 0, 0, 0, 0, 0, // padding
		20, 0, 0, 0, 28, 0, 0, 0, // a function's entry, 28 bytes after the common one
	}
	entries = binary.LittleEndian.AppendUint64(entries, uint64(handlerAddress()))
	entries = binary.LittleEndian.AppendUint64(entries, handlerBytes)
	return append(entries, 0, 0, 0, 0)
}
