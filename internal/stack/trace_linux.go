//go:build amd64 || arm64

package stack

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/refract/refract/internal/proc"
)

var fatalSignals = []unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGFPE, unix.SIGILL, unix.SIGABRT}

// Of runs c as a debugger would, with its children, and returns the stack of its first
// fatal signal. That is empty if there is none, or if tracing is not allowed.
func Of(ctx context.Context, c proc.Command) (trace Trace) {
	runtime.LockOSThread() // the tracer is a thread, not a process
	defer runtime.UnlockOSThread()
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env = c.Dir, append(os.Environ(), c.Env...)
	if c.Stdin != nil {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	endDetached := proc.Isolate(cmd)
	if cmd.SysProcAttr.Ptrace = true; cmd.Start() != nil {
		return Trace{}
	}
	defer cmd.Wait() //nolint:errcheck // its status has been taken below; this only frees its pipe
	defer endDetached()
	defer proc.Watch(cmd.Process, c.Limits)() // not a job's short limit, as reading symbols takes time
	group := -cmd.Process.Pid
	defer context.AfterFunc(ctx, func() { _ = unix.Kill(group, unix.SIGKILL) })()

	// Errors from here on mean that a process has just died, which the next wait shows.
	const follow = unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK | unix.PTRACE_O_TRACECLONE |
		unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_EXITKILL
	traced := map[int]bool{}
	defer func() {
		for pid := range traced { // it has left the group, and must not stay stopped under this thread
			_ = unix.Kill(pid, unix.SIGKILL)
			_, _ = unix.Wait4(pid, nil, unix.WALL, nil)
		}
	}()
	for over := false; ; {
		var status unix.WaitStatus
		pid, err := unix.Wait4(group, &status, unix.WALL, nil)
		signal := status.StopSignal()
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return trace
		case !status.Stopped():
			delete(traced, pid)
			over = over || pid == cmd.Process.Pid
		case signal == unix.SIGTRAP, signal == unix.SIGSTOP: // a new program, process or thread
			traced[pid] = true
			_, _ = unix.PtraceSetOptions(pid, follow), unix.PtraceCont(pid, 0)
		case !over && slices.Contains(fatalSignals, signal):
			trace, over = traceOf(pid), true
		default:
			_ = unix.PtraceCont(pid, int(signal))
		}
		if over {
			_ = unix.Kill(group, unix.SIGKILL)
		}
	}
}

// traceOf reads the stack of a thread that a signal has stopped.
func traceOf(pid int) (trace Trace) {
	var signal struct { // a siginfo_t
		_, _, code, _ int32
		address       uint64
		_             [104]byte
	}
	_, _, failed := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GETSIGINFO, uintptr(pid), 0, uintptr(unsafe.Pointer(&signal)), 0, 0)
	var machine unix.PtraceRegs
	if failed != 0 || unix.PtraceGetRegs(pid, &machine) != nil {
		return Trace{}
	}
	const nearStackPointer = 64 << 10
	registers := dwarfRegisters(&machine)
	switch top := registers[stackPointer]; {
	case signal.code == 0:
		trace.Cause = Sent
	case signal.code < 0:
		trace.Cause = Raised
	default:
		trace.Overflow = max(top, signal.address)-min(top, signal.address) < nearStackPointer
	}
	trace.Frames = unwind(pid, machine.PC(), registers)
	return trace
}
