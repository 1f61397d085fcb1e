package proc

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// A program can leave its process group, as a daemon does. Linux hands such an
// orphan to Refract, and a variable in its environment says which run it came from.
const runVariable = "REFRACT_RUN="

var (
	adopting atomic.Bool
	runs     atomic.Uint64
)

// AdoptOrphans makes this process the parent of what its programs leave behind, so that it can
// end them. It suits a process that starts no session of its own, as that would be ended too.
func AdoptOrphans() { adopting.Store(unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil) }

func confine(cmd *exec.Cmd) (endDetached func()) {
	mark := fmt.Sprintf("%s%d.%d.", runVariable, os.Getpid(), runs.Add(1))
	cmd.Env, cmd.SysProcAttr.Pdeathsig = append(cmd.Env, mark), syscall.SIGKILL
	return func() {
		for adopting.Load() && endOrphans(cmd.Process.Pid, mark) { // each that ends leaves its own children
		}
	}
}

// endOrphans ends the adopted processes that came from one run, and reports whether there were any.
func endOrphans(leader int, mark string) (found bool) {
	self := os.Getpid()
	session, _ := unix.Getsid(0)
	for _, pid := range childrenOf(fmt.Sprintf("/proc/%d/task/%[1]d", self)) { // orphans go to the first thread
		s := readStat(processDir(pid))
		if pid == leader || s == nil {
			continue
		}
		environment, _ := os.ReadFile(filepath.Join(processDir(pid), "environ"))
		unclaimed := s.number(sessionField) != session && (s.isZombie() || len(environment) > 0) &&
			!bytes.Contains(environment, []byte(runVariable))
		if unclaimed || s.number(groupField) == leader || bytes.Contains(environment, []byte(mark)) {
			_ = unix.Kill(pid, unix.SIGKILL) // it may have ended by itself
			_, _ = unix.Wait4(pid, nil, 0, nil)
			found = true
		}
	}
	return found
}

// awaitExit waits until p has ended, and leaves its status to be collected.
func awaitExit(p *os.Process) bool {
	for {
		err := unix.Waitid(unix.P_PID, p.Pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil)
		if !errors.Is(err, unix.EINTR) {
			return err == nil
		}
	}
}
