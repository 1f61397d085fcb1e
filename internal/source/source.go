// Package source loads a module from whatever a user has: a binary, assembly
// text, GLSL or HLSL.
package source

import (
	"bytes"
	"context"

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

// LoadWithLines is Load for GLSL or HLSL, with the source line of each instruction.
func LoadWithLines(ctx context.Context, path string) (*ir.Module, error) {
	text, err := files.ReadText(path)
	if err != nil {
		return nil, err
	}
	binary, err := Compile(ctx, path, text, 0, "-g")
	if err != nil {
		return nil, files.Named(path, err)
	}
	m, err := ir.Decode(binary)
	if err != nil {
		return nil, files.Named(path, err)
	}
	for in := range m.Section(ir.Debug) {
		if in.Op() == spv.OpString && spv.String(in.Args()) == "stdin" {
			in.Rewrite(spv.Instruction{Op: spv.OpString, Result: in.ID(), Args: spv.AppendString(nil, path)})
		}
	}
	return m, nil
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
	isText := err == nil && bytes.IndexByte(text, 0) < 0
	switch {
	case isText && IsShaderText(path, text):
		if data, err = Compile(ctx, path, text, version); err != nil {
			return nil, err
		}
		return spv.Decode(data)
	case foreign(path) != nil:
		return nil, foreign(path)
	case isText:
		return spv.Assemble(string(text), version)
	}
	return spv.Decode(data) // which says what is wrong with it
}
