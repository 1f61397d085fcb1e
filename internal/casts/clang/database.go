package clang

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refract/refract/internal/files"
)

const databaseName = "compile_commands.json"

// findDatabase looks beside a source file and above it, also in folders named build.
func findDatabase(source string) string {
	for dir := filepath.Dir(source); ; dir = filepath.Dir(dir) {
		for _, path := range []string{filepath.Join(dir, databaseName), filepath.Join(dir, "build", databaseName)} {
			if _, err := os.Stat(path); err == nil {
				return path
			}
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// recordedFlags returns the flags that a compilation database has for the absolute path source.
func recordedFlags(source, database string) ([]string, error) {
	if info, err := os.Stat(database); err == nil && info.IsDir() {
		database = filepath.Join(database, databaseName)
	} else if database == "" {
		if database = findDatabase(source); database == "" {
			return nil, nil
		}
	}
	data, err := files.Read(database)
	if err != nil {
		return nil, err
	}
	var entries []struct {
		Directory, File, Command string
		Arguments                []string
	}
	if data, err = files.Text(data); err == nil {
		err = json.Unmarshal(data, &entries)
	}
	if err != nil {
		return nil, files.Named(database, err)
	}
	wanted, _ := os.Stat(source)
	for _, e := range entries {
		dir := within(filepath.Dir(database), e.Directory)
		if file, err := os.Stat(within(dir, e.File)); err == nil && os.SameFile(file, wanted) {
			return meaningful(append(e.Arguments, splitWords(e.Command)...), dir), nil
		}
	}
	return nil, nil
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// meaningful picks the flags that decide what the source says. The others may be
// nvcc's, and some would make clang write files or load plug-ins.
func meaningful(args []string, dir string) (flags []string) {
	paths := []string{"-I", "-isystem", "-iquote", "-include", "--cuda-path", "--rocm-path"}
	for i := 0; i < len(args); i++ {
		if mentions(args[i:i+1], "-std=", "-cl-std=", "-fsigned-char", "-funsigned-char") {
			flags = append(flags, args[i])
		}
		for _, name := range append(paths, "-D", "-U") {
			value, found := strings.CutPrefix(args[i], name)
			if !found || strings.HasPrefix(value, "-") { // such as -include-pch
				continue
			}
			if value == "" && i+1 < len(args) {
				i++
				value = args[i]
			}
			if value = strings.TrimPrefix(value, "="); slices.Contains(paths, name) {
				value = within(dir, value)
			}
			if strings.HasPrefix(name, "--") {
				name += "="
			}
			flags = append(flags, name+value)
			break
		}
	}
	return flags
}

// splitWords splits a command as a shell would, without expanding anything.
func splitWords(command string) (words []string) {
	var word []rune
	var quote rune
	escaped := false
	for _, c := range command + " " {
		switch {
		case escaped:
			word, escaped = append(word, c), false
		case c == '\\' && quote != '\'':
			escaped = true
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 || c != ' ' && c != '\t' && c != '\n':
			word = append(word, c)
		case word != nil:
			words, word = append(words, string(word)), nil
		}
	}
	return words
}
