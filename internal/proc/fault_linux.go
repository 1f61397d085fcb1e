package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// FaultSite runs c again as a debugger would, with its children, and returns where
// it first faults: a file and an offset, or "stack overflow". It returns "" if
// there is no fault, if that is in the C library, or if tracing is not allowed.
func (c Command) FaultSite(ctx context.Context) string {
	runtime.LockOSThread() // the tracer is a thread, not a process
	defer runtime.UnlockOSThread()
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env = c.Dir, append(os.Environ(), c.Env...)
	Isolate(cmd)
	if cmd.SysProcAttr.Ptrace = true; cmd.Start() != nil {
		return ""
	}
	defer cmd.Process.Release() //nolint:errcheck // it has been waited for below
	defer Watch(cmd.Process, c.Limits)()
	group := -cmd.Process.Pid // Release changes that field, and the function below may still be running then
	defer context.AfterFunc(ctx, func() { _ = unix.Kill(group, unix.SIGKILL) })()

	// Errors from here on mean that a process has just died, which the next wait shows.
	const follow = unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_EXITKILL
	var site string
	for faulted := false; ; {
		var status unix.WaitStatus
		pid, err := unix.Wait4(group, &status, unix.WALL, nil)
		signal := status.StopSignal()
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return site
		case !status.Stopped():
			if pid == cmd.Process.Pid {
				_ = KillGroup(cmd.Process)
			}
			continue
		case signal == unix.SIGTRAP, signal == unix.SIGSTOP: // a new program, process or thread
			_, signal = unix.PtraceSetOptions(pid, follow), 0
		case !faulted && slices.Contains([]unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGFPE, unix.SIGILL}, signal):
			site, faulted = placeOf(pid), true
		}
		_ = unix.PtraceCont(pid, int(signal))
	}
}

// placeOf says where a stopped thread is.
func placeOf(pid int) (place string) {
	var registers unix.PtraceRegs
	var limit unix.Rlimit
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	if errors.Join(err, unix.PtraceGetRegs(pid, &registers), unix.Getrlimit(unix.RLIMIT_STACK, &limit)) != nil {
		return ""
	}
	for line := range strings.Lines(string(maps)) {
		var start, end, offset uint64
		var permissions string
		_, _ = fmt.Sscanf(line, "%x-%x %s %x", &start, &end, &permissions, &offset) // the kernel's format
		switch name, pc := filepath.Base(strings.TrimSpace(line)), registers.PC(); {
		case strings.HasSuffix(name, "[stack]") && end-start > limit.Cur/16*15:
			return "stack overflow"
		case start <= pc && pc < end && strings.Contains(line, "/") && !strings.HasPrefix(name, "libc.so") && !strings.HasPrefix(name, "ld-musl"):
			place = fmt.Sprintf("%s+%#x", name, pc-start+offset)
		}
	}
	return place
}
