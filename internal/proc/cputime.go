package proc

import (
	"os"
	"time"
)

var began = time.Now()

// CPUTime returns what this process has used with all its descendants, live or
// waited for. Where the system does not say, it is the time on the clock.
func CPUTime() time.Duration {
	cpu, _ := usage(os.Getpid(), time.Since(began))
	return cpu
}
