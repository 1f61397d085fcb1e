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
)

func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }

// usage returns the CPU time and resident memory of a process and its descendants.
func usage(pid int, elapsed time.Duration) (cpu time.Duration, resident int64) {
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
	var children []byte
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid)) // each thread has its own
	for _, list := range lists {
		own, _ := os.ReadFile(list)
		children = append(children, own...)
	}
	for child := range strings.FieldsSeq(string(children)) {
		id, _ := strconv.Atoi(child)
		childCPU, childResident := usage(id, elapsed)
		cpu, resident = cpu+childCPU, resident+childResident
	}
	return cpu, resident
}
