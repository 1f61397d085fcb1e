// Package version says which build of Refract this is.
package version

import "runtime/debug"

// stamped is set by the linker for a release.
var stamped string

// String returns the release, or else what Go recorded: a tag or a commit.
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
