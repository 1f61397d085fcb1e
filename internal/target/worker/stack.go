package worker

import (
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A Frame is a place in a shared library. It is the same in every run.
type Frame struct {
	Library string // "" for code made at run time
	Place   string // "+0x1a2b" from the library's start, or "symbol+0x1a"
}

// frameLine matches what glibc's backtrace_symbols_fd prints.
var frameLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(.*?)(?:\((\w*[+-]0x[0-9a-f]+)\))? ?\[0x[0-9a-f]+\]$\n?`)
})

// CutStack returns a crashed worker's log without its stack, and the frames of
// that stack, innermost first.
func CutStack(log string) (rest string, frames []Frame) {
	for _, match := range frameLine().FindAllStringSubmatch(log, -1) {
		frames = append(frames, Frame{match[1], match[2]})
	}
	return frameLine().ReplaceAllString(log, ""), frames
}

// InRuntime reports whether f is in the C or C++ library, as an abort's top frames are.
func (f Frame) InRuntime() bool {
	name, _, _ := strings.Cut(filepath.Base(f.Library), ".so")
	return name == "libc" || name == "libstdc++" || name == "libgcc_s"
}

// InRefract reports whether f is in the worker's own program.
func (f Frame) InRefract() bool {
	self, _ := os.Executable() // it started the worker
	return f.Library == self
}

// String returns the name of the function where the library has symbols, and
// otherwise a form that addr2line takes, given the debug file.
func (f Frame) String() string {
	symbol, offset, _ := strings.Cut(f.Place, "+")
	if f.Library == "" {
		return "generated code"
	}
	if symbol != "" {
		return demangle(symbol)
	}
	address, _ := strconv.ParseUint(offset, 0, 64)
	for _, s := range symbolsOf(f.Library) {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && address-s.Value < s.Size {
			name, _, _ := strings.Cut(s.Name, ".") // a compiler's clone, such as f.constprop.0
			return demangle(name)
		}
	}
	return filepath.Base(f.Library) + f.Place
}

var symbolTables sync.Map // from a library's path to its []elf.Symbol

func symbolsOf(path string) []elf.Symbol {
	cached, _ := symbolTables.Load(path)
	symbols, known := cached.([]elf.Symbol)
	if !known {
		if file, err := elf.Open(path); err == nil {
			symbols, _ = file.Symbols() // a stripped library has none
			_ = file.Close()
		}
		symbolTables.Store(path, symbols)
	}
	return symbols
}

// demangle returns the qualified name in a C++ symbol, without its parameters.
// It returns what it cannot read as it is.
func demangle(symbol string) string {
	rest, mangled := strings.CutPrefix(symbol, "_Z")
	nested := strings.HasPrefix(rest, "N")
	var names []string
	for mangled && (nested || names == nil) {
		rest = strings.TrimLeft(rest, "NKL")
		name := strings.TrimLeft(rest, "0123456789")
		n, err := strconv.Atoi(rest[:len(rest)-len(name)])
		if err != nil || n > len(name) {
			break
		}
		names, rest = append(names, name[:n]), name[n:]
	}
	if names == nil {
		return symbol
	}
	return strings.Join(names, "::")
}
