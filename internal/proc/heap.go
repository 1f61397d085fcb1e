package proc

import (
	"os"
	"runtime"
	"runtime/debug"
)

// CollectLate keeps the garbage collector from running until this process's heap
// is 12 MB, which most commands never reach, and then halves its rate. GOGC overrides it.
func CollectLate() {
	if os.Getenv("GOGC") != "" {
		return
	}
	// The first collection comes at 4 MB times this share.
	previous := debug.SetGCPercent(300)
	type firstCollection struct{ _ *int }
	runtime.AddCleanup(new(firstCollection), func(percent int) { debug.SetGCPercent(percent) }, 2*previous)
}
