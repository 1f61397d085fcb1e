// Package files reads what users give, and writes results so that none is ever half there.
package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Standard is the path that stands for standard input or output.
const Standard = "-"

// MaxSize is the largest file that Refract reads.
const MaxSize = 256 << 20

// Read returns the contents of a file, or of standard input.
func Read(path string) ([]byte, error) {
	f := os.Stdin
	if path != Standard {
		var err error
		if f, err = os.Open(path); err != nil {
			return nil, Named(path, err)
		}
		defer f.Close()
	}
	var data bytes.Buffer
	tooLarge := fmt.Errorf("%s: it is larger than the limit of %d MiB", path, MaxSize>>20)
	if info, err := f.Stat(); err == nil {
		if info.Size() > MaxSize {
			return nil, tooLarge
		}
		data.Grow(int(info.Size()) + bytes.MinRead)
	}
	if _, err := data.ReadFrom(io.LimitReader(f, MaxSize+1)); err != nil {
		return nil, Named(path, err)
	}
	if data.Len() > MaxSize {
		return nil, tooLarge
	}
	return data.Bytes(), nil
}

// Text returns data as UTF-8, whichever byte-order mark an editor saved it with.
func Text(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// Named returns err as "path: cause".
func Named(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// Write replaces the file at path in one step, or writes to standard output.
func Write(path string, data []byte) error { return WriteMode(path, data, 0o666) }

// WriteMode is Write with the permissions for a new file.
func WriteMode(path string, data []byte, mode fs.FileMode) error {
	if path == Standard {
		_, err := os.Stdout.Write(data)
		return err
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		// A rename would replace the link, device or pipe itself.
		return Named(path, os.WriteFile(path, data, mode))
	}
	temporary := filepath.Join(filepath.Dir(path), fmt.Sprintf(".%d-%d.tmp", os.Getpid(), written.Add(1)))
	err := os.WriteFile(temporary, data, mode)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary) // it may not exist
	}
	return Named(path, err)
}

var written atomic.Uint64

// Spare returns an error if writing output would replace one of the inputs.
func Spare(output string, inputs ...string) error {
	existing, err := os.Stat(output)
	if err != nil || !existing.Mode().IsRegular() {
		return nil //nolint:nilerr // there is nothing to replace
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(existing, info) {
			return fmt.Errorf("%s: the output would replace the input; choose another name", output)
		}
	}
	return nil
}

// Beside returns path with another extension.
func Beside(path, extension string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + extension
}

// Printable returns text from a shader or a target with nothing in it that a terminal would obey.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' || strconv.IsGraphic(r) {
			return r
		}
		return '\uFFFD'
	}, text)
}
