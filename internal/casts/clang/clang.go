// Package clang compiles the device code of a source file to LLVM bitcode.
package clang

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/refract/refract/internal/casts/llvm"
	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/proc"
)

// Options say how to compile a file.
type Options struct {
	Program  string   // the clang to run, if not the newest
	Database string   // compile_commands.json or its folder, if not the nearest
	Flags    []string // which come after all others
}

//go:embed prelude.h
var prelude []byte

// language returns the flags that select the language of a file, or nil.
func language(path string) []string {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".cu":
		return []string{"-x", "cuda", "--cuda-device-only", "-nocudalib"}
	case ".hip":
		return []string{"-x", "hip", "--cuda-device-only", "-nogpulib"}
	case ".cl":
		return []string{"-x", "cl", "-target", "spir64", "-Xclang", "-finclude-default-header"}
	case ".c":
		return []string{"-x", "c"}
	case ".cc", ".cpp", ".cxx":
		return []string{"-x", "c++"}
	}
	return nil
}

// Compiles reports whether path names source code that clang can compile.
func Compiles(path string) bool { return language(path) != nil }

// Find returns the path of the newest installed clang.
func Find() (string, error) {
	for major := llvm.NewestVersion; major >= llvm.OldestVersion; major-- {
		if path, err := exec.LookPath(fmt.Sprint("clang-", major)); err == nil {
			return path, nil
		}
	}
	if path, err := exec.LookPath("clang"); err == nil {
		return path, nil
	}
	return "", fmt.Errorf("compiling it needs clang %d or later; install that (on Debian: apt install clang-22), or name it with --clang", llvm.OldestVersion)
}

// Compile returns bitcode with debug information. Whatever the flags say it is not
// optimised, because an optimiser drops claims and makes use of undefined conversions.
func Compile(ctx context.Context, path string, options Options) (bitcode []byte, err error) {
	if options.Program == "" {
		if options.Program, err = Find(); err != nil {
			return nil, err
		}
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	recorded, err := recordedFlags(path, options.Database)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "refract-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if err := writeHeaders(scratch); err != nil {
		return nil, err
	}
	flags, output := slices.Concat(recorded, options.Flags), filepath.Join(scratch, "out.bc")
	var complaint string
	for _, setting := range settings(path, flags, scratch) {
		result, err := proc.Command{
			Args: slices.Concat([]string{options.Program}, language(path), setting, flags,
				[]string{"-g", "-w", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-o", output, path}),
			Limits: proc.Limits{Time: 10 * time.Minute, Memory: 16 << 30},
		}.Run(ctx)
		if err != nil {
			return nil, err
		}
		if result.OK() {
			return files.Read(output)
		}
		// The later settings are guesses at what a file lacks, so they get the last word
		// only if it is the toolkit that is missing.
		if complaint == "" || !hasToolkit(path, flags) && !strings.Contains(result.Log(), scratch) {
			complaint = firstError(result)
		}
	}
	return nil, errors.New("clang cannot compile it: " + complaint)
}

// UTCC's header defines the coordinates as constant zeros, which clang would fold
// into their uses. It leaves a weak symbol alone.
const weakCoordinates = "#pragma weak threadIdx\n#pragma weak blockIdx\n#pragma weak blockDim\n#pragma weak gridDim\n"

// writeHeaders puts the headers that settings name in dir.
func writeHeaders(dir string) error {
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "coordinates.h"), []byte(weakCoordinates), 0o600),
		os.Mkdir(filepath.Join(dir, "hip"), 0o700),
		os.WriteFile(filepath.Join(dir, "cuda_runtime.h"), prelude, 0o600),
		os.WriteFile(filepath.Join(dir, "hip", "hip_runtime.h"), []byte("#include <cuda_runtime.h>\n"), 0o600),
	)
}

func mentions(flags []string, words ...string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(flag, word) })
	})
}

// settings returns the flags to try in turn. Device code compiles with its
// toolkit's headers, or with none, or with a stand-in for them.
func settings(path string, flags []string, headers string) (all [][]string) {
	var target []string
	switch chosen := mentions(flags, "--cuda-gpu-arch", "--offload-arch"); language(path)[1] {
	case "cuda":
		if !chosen {
			target = []string{"--cuda-gpu-arch=sm_70", "-Xclang", "-target-feature", "-Xclang", "+ptx63"}
		}
	case "hip":
		if !chosen {
			target = []string{"--offload-arch=gfx906"}
		}
	case "c":
		return [][]string{{"-include", filepath.Join(headers, "coordinates.h")}}
	default:
		return [][]string{nil}
	}
	if hasToolkit(path, flags) {
		all = append(all, target)
	}
	bare := slices.Concat(target, []string{"-nocudainc"})
	return append(all, bare, slices.Concat(bare, []string{"-I", headers, "-include", "cuda_runtime.h"}))
}

func hasToolkit(path string, flags []string) bool {
	program, folder := "ptxas", "/usr/local/cuda"
	if language(path)[1] == "hip" {
		program, folder = "hipcc", "/opt/rocm"
	}
	_, missing := exec.LookPath(program)
	_, absent := os.Stat(folder)
	return missing == nil || absent == nil || mentions(flags, "--cuda-path", "--rocm-path", "--hip-path")
}

func firstError(result proc.Result) string {
	for line := range strings.Lines(result.Log()) {
		if strings.Contains(line, "error: ") {
			return strings.TrimSpace(line)
		}
	}
	return cmp.Or(result.Signal, fmt.Sprint("it ended with status ", result.Code))
}
