//go:build !linux

package proc

import (
	"os"
	"os/exec"
)

// AdoptOrphans needs Linux.
func AdoptOrphans() {}

func confine(*exec.Cmd) (endDetached func()) { return func() {} }

func awaitExit(*os.Process) bool { return false }
