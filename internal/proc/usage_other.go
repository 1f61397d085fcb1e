//go:build !linux

package proc

import "time"

// usage can only take the clock's word here.
func usage(_ int, elapsed, _ time.Duration) (cpu time.Duration, resident int64) { return elapsed, 0 }
