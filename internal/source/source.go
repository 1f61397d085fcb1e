// Package source loads a module from whatever a user has: a binary, assembly
// text, GLSL or HLSL.
package source

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
)

// Load reads the module at path. An error names the file, the place and the cause.
func Load(ctx context.Context, path string) (*ir.Module, error) {
	flat, err := Read(ctx, path, 0)
	if err != nil {
		return nil, err
	}
	m, err := ir.Load(flat)
	return m, files.Named(path, err)
}

// Read is Load without the checks of package ir. If version is not zero, it is
// the one to assemble or compile for.
func Read(ctx context.Context, path string, version spv.Version) (*spv.Module, error) {
	data, err := files.Read(path)
	if err != nil {
		return nil, err
	}
	m, err := Parse(ctx, path, data, version)
	return m, files.Named(path, err)
}

// Parse is Read for contents that have been read already. Its errors do not name the file.
func Parse(ctx context.Context, path string, data []byte, version spv.Version) (*spv.Module, error) {
	if spv.IsBinary(data) || len(data) == 0 {
		return spv.Decode(data)
	}
	text, err := files.Text(data)
	switch {
	case err != nil || bytes.IndexByte(text, 0) >= 0:
		return spv.Decode(data) // which says what is wrong with it
	case IsShader(path):
		if data, err = Compile(ctx, path, text, version); err != nil {
			return nil, err
		}
		return spv.Decode(data)
	}
	return spv.Assemble(string(text), version)
}

// List returns the files that paths name: each file itself, and from each folder,
// at any depth, those whose names say that they hold a module.
func List(paths ...string) ([]string, error) { return ListWith(paths) }

// ListWith is [List] that also takes the files with the given extensions.
func ListWith(paths []string, extensions ...string) (list []string, err error) {
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil && root != files.Standard {
			return nil, files.Named(root, err)
		} else if err != nil || !info.IsDir() {
			list = append(list, root)
			continue
		}
		err := filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			ext := strings.ToLower(filepath.Ext(path))
			if err == nil && !entry.IsDir() && (ext == ".spv" || ext == ".spvasm" || IsShader(path) || slices.Contains(extensions, ext)) {
				list = append(list, path)
			}
			return files.Named(path, err)
		})
		if err != nil {
			return nil, err
		}
	}
	return list, nil
}
