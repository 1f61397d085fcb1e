//go:build !(linux && amd64)

package native

import "runtime/debug"

// TraceCrashes makes a fault end the process by a signal. Only on linux/amd64
// does it also print the native stack.
func TraceCrashes() { debug.SetTraceback("crash") }
