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
	} else if standardIsRead.Swap(true) {
		return nil, errors.New("only one input can be standard input")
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

var standardIsRead atomic.Bool

// ReadText is [Read] and then [Text].
func ReadText(path string) ([]byte, error) {
	data, err := Read(path)
	if err != nil {
		return nil, err
	}
	text, err := Text(data)
	return text, Named(path, err)
}

// Text returns data as UTF-8 with a line feed after each line, whichever byte-order
// mark and line ends an editor saved it with.
func Text(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if !bytes.Contains(text, []byte("\n")) { // otherwise a carriage return may be part of a string
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text, err
}

// Named returns err as "path: cause".
func Named(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if renameErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = renameErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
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
