package proc

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A stat is the fields of proc_pid_stat(5) from the third on, or none if the process has gone.
type stat []string

// The fields that Refract reads, by their numbers in the manual.
const (
	groupField    = 5
	sessionField  = 6
	firstCPUField = 14 // user and system time, of itself and then of the children that it waited for
	lastCPUField  = 17
	residentField = 24
)

func readStat(dir string) stat {
	text, _ := os.ReadFile(filepath.Join(dir, "stat"))
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
	if len(fields) < residentField {
		return nil
	}
	return fields
}

func (s stat) number(field int) int {
	value, _ := strconv.Atoi(s[field-3])
	return value
}

func (s stat) isZombie() bool { return s[0] == "Z" }

// isReady reports whether a thread runs, waits for a core, or waits for the disk.
func (s stat) isReady() bool { return s[0] == "R" || s[0] == "D" }

func processDir(pid int) string { return fmt.Sprint("/proc/", pid) }

// childrenOf returns the processes that one thread has started or adopted.
func childrenOf(threadDir string) (pids []int) {
	list, _ := os.ReadFile(filepath.Join(threadDir, "children"))
	for child := range strings.FieldsSeq(string(list)) {
		pid, _ := strconv.Atoi(child)
		pids = append(pids, pid)
	}
	return pids
}

// usageOfGroup measures a group's leader and its descendants. Only the leader dies with
// Refract, so it also has the kernel end each of the others once that is well past the limit.
func usageOfGroup(leader int, _, limit time.Duration) usage {
	seconds := uint64(2*limit.Seconds()) + 1
	return usageOf(leader, leader, &unix.Rlimit{Cur: seconds, Max: seconds})
}

func usageOf(pid, leader int, backstop *unix.Rlimit) usage {
	const tick = 10 * time.Millisecond // USER_HZ, which the kernel's interface fixes
	s := readStat(processDir(pid))
	if s == nil {
		return usage{}
	}
	u := usage{resident: int64(s.number(residentField) * os.Getpagesize()), asleep: true}
	for field := firstCPUField; field <= lastCPUField; field++ {
		u.cpu += time.Duration(s.number(field)) * tick
	}
	if pid != leader && s.number(groupField) == leader {
		_ = unix.Prlimit(pid, unix.RLIMIT_CPU, backstop, nil) // it may have ended, or have a lower limit
	}
	threads, _ := filepath.Glob(filepath.Join(processDir(pid), "task", "*"))
	for _, thread := range threads {
		if s := readStat(thread); s == nil || s.isReady() {
			u.asleep = false
		}
		for _, child := range childrenOf(thread) {
			part := usageOf(child, leader, backstop)
			u = usage{u.cpu + part.cpu, u.resident + part.resident, u.asleep && part.asleep}
		}
	}
	return u
}

// CPUTime returns what this process has used with all its descendants, live or waited for.
func CPUTime() time.Duration { return usageOf(os.Getpid(), os.Getpid(), nil).cpu }
