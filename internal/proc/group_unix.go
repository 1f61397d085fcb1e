//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
)

// Isolate makes cmd start in a process group of its own.
func Isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
}

// KillGroup ends p, which was started isolated, and all that it started.
func KillGroup(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGKILL) }

// SignalOf names what ended a process, or returns "" if it exited.
func SignalOf(state *os.ProcessState) string {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return status.Signal().String()
	}
	return ""
}
