// Package version says which build of Refract this is.
package version

import (
	"crypto/sha256"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"sync"
)

// stamped is set by the linker for a release.
var stamped string

const unknown = "(devel)"

// String returns the release, or else what Go recorded: a tag or a commit.
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return unknown
}

// Exact is [String], with a hash of the program if that does not name its source.
var Exact = sync.OnceValue(func() string {
	name := String()
	if stamped != "" || name != unknown && !strings.HasSuffix(name, "+dirty") {
		return name
	}
	self, _ := os.Executable()
	program, err := os.ReadFile(self)
	if err != nil {
		return name
	}
	return fmt.Sprintf("%s %.6x", name, sha256.Sum256(program))
})
