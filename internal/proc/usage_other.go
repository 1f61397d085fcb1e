//go:build !linux

package proc

import "time"

// usageOfGroup can only take the clock's word here.
func usageOfGroup(_ int, elapsed, _ time.Duration) usage { return usage{cpu: elapsed} }

var began = time.Now()

// CPUTime is the time on the clock since this process began.
func CPUTime() time.Duration { return time.Since(began) }
