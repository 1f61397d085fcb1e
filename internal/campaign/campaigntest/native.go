package campaigntest

import (
	_ "embed"
	"path/filepath"
	"testing"

	"github.com/refract/refract/internal/proc"
)

//go:embed testdata/standin.c
var standIn []byte

// BuildNative compiles the native stand-in to path. Its source says which bugs it can be given.
func BuildNative(t testing.TB, path string, flags ...string) {
	t.Helper()
	args := append([]string{"gcc", "-x", "c", "-", "-o", path}, flags...)
	if r, err := (proc.Command{Args: args, Stdin: standIn}).Run(t.Context()); err != nil || !r.OK() {
		t.Fatal(err, r.Log())
	}
}

// Native builds the native stand-in, and returns a function that names the target which has the given bugs.
func Native(t testing.TB, flags ...string) func(bugs ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "standin")
	BuildNative(t, path, flags...)
	return func(bugs ...string) string { return "cmd=" + proc.Quote(path) + " {in} {out} " + proc.Quote(bugs...) }
}
