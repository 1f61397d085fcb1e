//go:build !linux

package proc

import "time"

// usage can only take the clock's word here.
func usage(_ int, elapsed, _ time.Duration) (cpu time.Duration, resident int64) { return elapsed, 0 }

var began = time.Now()

// CPUTime is the time on the clock since this process began.
func CPUTime() time.Duration { return time.Since(began) }
