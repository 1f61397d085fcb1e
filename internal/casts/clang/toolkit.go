package clang

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// A toolkit is an installation of CUDA or ROCm.
type toolkit struct {
	root, include string
}

// toolkitClues say where the toolkit of each language may be, in the order that they are tried.
var toolkitClues = map[language]struct {
	header                       string
	variables, programs, folders []string
	advice                       string
}{
	cuda: {
		"cuda_runtime.h", []string{"CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"}, []string{"nvcc", "ptxas"},
		[]string{"/usr/local/cuda", "/opt/cuda", "/usr"},
		"no CUDA toolkit was found; set CUDA_PATH to one, or install one " +
			"(with conda: cuda-cudart-dev cuda-nvcc-tools cuda-crt)",
	},
	hip: {
		"hip/hip_runtime.h", []string{"ROCM_PATH", "HIP_PATH"}, []string{"hipcc"}, []string{"/opt/rocm", "/usr"},
		"no ROCm was found; set ROCM_PATH to it, or install its headers (on Debian: apt install libamdhip64-dev)",
	},
}

// findToolkit returns the toolkit for a build: the one that it names or was compiled with, or else the machine's.
func findToolkit(b build) (t toolkit, found bool) {
	clues := toolkitClues[b.language]
	roots := []string{b.toolkit, prefixOf(b.compiler)}
	for _, variable := range clues.variables {
		roots = append(roots, os.Getenv(variable))
	}
	for _, program := range clues.programs {
		roots = append(roots, prefixOf(program))
	}
	for _, root := range slices.Concat(roots, []string{os.Getenv("CONDA_PREFIX")}, clues.folders) {
		if root == "" {
			continue
		}
		root, _ = filepath.Abs(root)
		conda, _ := filepath.Glob(filepath.Join(root, "targets", "*", "include"))
		for _, include := range append([]string{filepath.Join(root, "include")}, conda...) {
			if exists(filepath.Join(include, clues.header)) {
				return toolkit{root, include}, true
			}
		}
	}
	return t, false
}

// prefixOf returns the folder that a program is installed under, or "".
func prefixOf(program string) string {
	path, err := exec.LookPath(program)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return ""
	}
	return filepath.Dir(filepath.Dir(path))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// libdevice returns the path of CUDA's maths library, or "".
func (t toolkit) libdevice() string {
	for _, dir := range []string{"nvvm", "../../nvvm", "lib/nvidia-cuda-toolkit"} { // the last two for conda and Debian
		if path := filepath.Join(t.root, dir, "libdevice", "libdevice.10.bc"); exists(path) {
			return path
		}
	}
	return ""
}

// cudaFlags makes a folder with the layout that clang expects, and returns the flags that use it.
func (t toolkit) cudaFlags(dir string) ([]string, error) {
	header, err := os.ReadFile(filepath.Join(t.include, "cuda.h"))
	if err != nil {
		return nil, err
	}
	m := regexp.MustCompile(`#define CUDA_VERSION +(\d+)`).FindSubmatch(header)
	if m == nil {
		return nil, fmt.Errorf("%s does not give its version", filepath.Join(t.include, "cuda.h"))
	}
	version, _ := strconv.Atoi(string(m[1]))
	flags := []string{
		"--cuda-path=" + dir, "--no-cuda-version-check",
		// With -nocudalib clang forgets the version, and would launch kernels as CUDA 9 did.
		"-Xclang", fmt.Sprintf("-target-sdk-version=%d.%d", version/1000, version%1000/10),
		"-idirafter", filepath.Join(t.include, "cccl"),
		"-fdebug-prefix-map=" + filepath.Join(dir, "include") + "=" + t.include,
	}
	return flags, errors.Join(os.MkdirAll(filepath.Join(dir, "bin"), 0o700),
		os.Symlink(t.include, filepath.Join(dir, "include")))
}
