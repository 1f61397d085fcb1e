// Package casts checks and guards the numeric conversions of a file, whatever it holds.
//
// A front end (spirv, llvm) turns the file into a small common language (form).
// One analysis runs on that, with the arithmetic of package ranges, and bounds the
// operand of each conversion. This package turns those bounds into verdicts.
package casts

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/refract/refract/internal/casts/analysis"
	"github.com/refract/refract/internal/casts/clang"
	"github.com/refract/refract/internal/casts/form"
	"github.com/refract/refract/internal/casts/llvm"
	"github.com/refract/refract/internal/casts/spirv"
	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/source"
	"github.com/refract/refract/internal/spv"
)

// Check returns a finding for each conversion in the file at path. If that is
// source code, the options say how to compile it.
func Check(ctx context.Context, path string, options clang.Options) ([]Finding, error) {
	u, err := open(ctx, path, options, false)
	if err != nil {
		return nil, err
	}
	defer u.close()
	return u.judge(), nil
}

// Guarding says how to guard a file.
type Guarding struct {
	Saturate bool // make conversions defined, rather than test them
	Bitcode  bool // write LLVM IR as bitcode, not text
}

// Guard returns the file at path with its unproved conversions guarded, and which those are.
func Guard(ctx context.Context, path string, options clang.Options, how Guarding) (output []byte, guarded []Finding, err error) {
	u, err := open(ctx, path, options, true)
	if err != nil {
		return nil, nil, err
	}
	defer u.close()
	var sites []int
	for i, f := range u.judge() {
		if f.Verdict != Safe && (!how.Saturate || f.Rule == form.FloatToInt) {
			sites, guarded = append(sites, i), append(guarded, f)
		}
	}
	if u.spirv != nil {
		output, err = u.spirv.Guard(sites, how.Saturate)
	} else if err = u.llvm.Guard(sites, how.Saturate); err == nil {
		output = u.llvm.Encode(how.Bitcode)
	}
	return output, guarded, files.Named(path, err)
}

// A unit is one file, read by one of the front ends.
type unit struct {
	spirv   *spirv.Module
	llvm    *llvm.Module
	program *form.Program
	sources sources
}

func open(ctx context.Context, path string, options clang.Options, toWrite bool) (*unit, error) {
	data, err := compiled(ctx, path, options)
	if err != nil {
		return nil, err
	}
	u := &unit{sources: sources{}}
	if ext := strings.ToLower(filepath.Ext(path)); llvm.IsBitcode(data) || !spv.IsBinary(data) && (ext == ".ll" || ext == ".bc") {
		if u.llvm, err = llvm.Read(path, data, toWrite); err != nil {
			return nil, err
		}
		u.program = u.llvm.Program()
	} else {
		flat, err := source.Parse(ctx, path, data, 0)
		if err != nil {
			return nil, files.Named(path, err)
		}
		m, err := ir.Load(flat)
		if err != nil {
			return nil, files.Named(path, err)
		}
		u.spirv = spirv.Translate(m)
		u.program = u.spirv.Program()
		for name, text := range u.spirv.Sources() {
			u.sources[displayed(name)] = strings.Split(text, "\n")
		}
	}
	for i := range u.program.Sites {
		site := &u.program.Sites[i]
		if site.File = displayed(site.File); site.File == "" || site.Line == 0 || filepath.Base(site.File) == "stdin" {
			site.File = path
		}
	}
	return u, nil
}

// compiled returns the contents of a file, or what its compiler makes of it.
func compiled(ctx context.Context, path string, options clang.Options) ([]byte, error) {
	data, err := files.Read(path)
	switch {
	case err != nil || spv.IsBinary(data) || llvm.IsBitcode(data):
		return data, err
	case clang.Compiles(path):
		data, err = clang.Compile(ctx, path, options)
	case source.IsShader(path):
		if data, err = files.Text(data); err == nil {
			data, err = source.Compile(ctx, path, data, 0, append([]string{"-g"}, options.Flags...)...)
		}
	case len(data) == 0:
		err = errors.New("the file is empty")
	}
	return data, files.Named(path, err)
}

func (u *unit) close() {
	if u.llvm != nil {
		u.llvm.Close()
	}
}

// judge returns a finding for each site.
func (u *unit) judge() []Finding {
	findings := make([]Finding, len(u.program.Sites))
	for i, operand := range analysis.Operands(u.program) {
		f := newFinding(u.program.Sites[i], operand)
		if f.Verdict != Safe {
			f.Source, f.Waived = u.sources.line(f.File, f.Line), u.sources.waives(f.Site)
		}
		findings[i] = f
	}
	return findings
}

// displayed returns a path relative to the working directory, if it is within that.
func displayed(path string) string {
	if dir, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
		if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}
