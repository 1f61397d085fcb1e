package target

import (
	"context"
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/refract/refract/internal/proc"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target/worker"
)

// LibraryService names the workers that hold libSPIRV-Tools.
const LibraryService = "spirv-tools"

// A LibraryJob asks libSPIRV-Tools to validate a module, or to optimise it.
type LibraryJob struct {
	Module   []byte
	Env      spv.Env
	Optimize bool
	Passes   []string
}

// A LibraryAnswer is what the library made of a job.
type LibraryAnswer struct {
	OK         bool
	Diagnostic string // of invalid input, as the tool prints it
	Output     []byte
}

// A library does a tool's work in workers that load the very library that the
// tool links, which saves starting a process a job. It is only a short cut:
// whenever it has no answer, the tool itself is run.
type library[Q any] struct {
	uses atomic.Int64
	pool func() *worker.Pool[Q, LibraryAnswer] // gives nil if there is no library
}

// libraryThreshold is how many jobs the tool does before a worker is worth starting.
const libraryThreshold = 3

func newLibrary[Q any](service string, tool proc.Tool, name string, s setup) *library[Q] {
	return &library[Q]{pool: sync.OnceValue(func() *worker.Pool[Q, LibraryAnswer] {
		path := linkedLibrary(tool.Path, name)
		if path == "" {
			return nil
		}
		pool := &worker.Pool[Q, LibraryAnswer]{Args: []string{service, path}, Env: s.env, Limits: s.limits}
		if _, err := pool.Describe(context.Background()); err != nil {
			return nil
		}
		return pool
	})}
}

// linkedLibrary returns the path of a library that a program links and is installed
// with, or "". A wrapper script links nothing, so it is never bypassed.
func linkedLibrary(program, name string) string {
	program, _ = filepath.EvalSymlinks(program) // on failure there is nothing to open
	file, err := elf.Open(program)
	if err != nil {
		return ""
	}
	defer file.Close()
	linked, _ := file.ImportedLibraries()
	at := slices.IndexFunc(linked, func(versioned string) bool { return strings.HasPrefix(versioned, name) })
	if at < 0 {
		return ""
	}
	found, _ := filepath.Glob(filepath.Join(filepath.Dir(program), "..", "lib*", linked[at]))
	return append(found, "")[0]
}

// try returns the library's answer, or the zero one, and how its worker fared.
func (l *library[Q]) try(ctx context.Context, job Q) (answer LibraryAnswer, r proc.Result) {
	if l.uses.Add(1) > libraryThreshold && l.pool() != nil {
		answer, r, _ = l.pool().Try(ctx, job) // the tool will meet any lasting trouble too
	}
	return answer, r
}

func (l *library[Q]) close() {
	if l.uses.Load() > libraryThreshold && l.pool() != nil {
		l.pool().Close()
	}
}
