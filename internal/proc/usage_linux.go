package proc

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }

// usage returns the CPU time and resident memory of a group's leader and its
// descendants. Only the leader dies with Refract, so it also has the kernel end
// each of the others once that is well past the limit.
func usage(leader int, _, limit time.Duration) (cpu time.Duration, resident int64) {
	seconds := uint64(2*limit.Seconds()) + 1
	return usageOf(leader, leader, &unix.Rlimit{Cur: seconds, Max: seconds})
}

func usageOf(pid, leader int, backstop *unix.Rlimit) (cpu time.Duration, resident int64) {
	const tick = 10 * time.Millisecond // USER_HZ, which the kernel's interface fixes
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 22 {
		return 0, 0 // it has ended
	}
	// field takes the numbers of proc_pid_stat(5).
	field := func(n int) int64 {
		value, _ := strconv.ParseInt(fields[n-3], 10, 64)
		return value
	}
	cpu, resident = time.Duration(field(14)+field(15)+field(16)+field(17))*tick, field(24)*int64(os.Getpagesize())
	if pid != leader && field(5) == int64(leader) {
		_ = unix.Prlimit(pid, unix.RLIMIT_CPU, backstop, nil) // it may have ended, or have a lower limit
	}
	var children []byte
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid)) // each thread has its own
	for _, list := range lists {
		own, _ := os.ReadFile(list)
		children = append(children, own...)
	}
	for child := range strings.FieldsSeq(string(children)) {
		id, _ := strconv.Atoi(child)
		childCPU, childResident := usageOf(id, leader, backstop)
		cpu, resident = cpu+childCPU, resident+childResident
	}
	return cpu, resident
}

// CPUTime returns what this process has used with all its descendants, live or waited for.
func CPUTime() time.Duration {
	cpu, _ := usageOf(os.Getpid(), os.Getpid(), nil)
	return cpu
}
