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
	o, err := job{Path: path}.do(ctx, options)
	return o.Findings, err
}

// Guarding says how to guard a file.
type Guarding struct {
	Saturate bool // make conversions defined, rather than test them
	Bitcode  bool // write LLVM IR as bitcode, not text
}

// Guard returns the file at path with its unproved conversions guarded, and which those are.
func Guard(ctx context.Context, path string, options clang.Options, how Guarding) (output []byte, guarded []Finding, err error) {
	o, err := job{Path: path, Guard: true, How: how}.do(ctx, options)
	return o.Output, o.Findings, err
}

// A job is one file to check or to guard.
type job struct {
	Path  string
	Data  []byte // SPIR-V or LLVM IR
	Guard bool
	How   Guarding
}

// An outcome holds every finding or, with the Output of guarding, those that were guarded.
type outcome struct {
	Findings []Finding
	Output   []byte
	Refusal  string // a worker's error
}

func (j job) do(ctx context.Context, options clang.Options) (o outcome, err error) {
	if j.Data, err = compiled(ctx, j.Path, options); err != nil {
		return o, err
	}
	if ext := strings.ToLower(filepath.Ext(j.Path)); llvm.IsBitcode(j.Data) || !spv.IsBinary(j.Data) && (ext == ".ll" || ext == ".bc") {
		return j.onLLVM(ctx)
	}
	return j.onSPIRV(ctx)
}

func (j job) onSPIRV(ctx context.Context) (outcome, error) {
	flat, err := source.Parse(ctx, j.Path, j.Data, 0)
	if err != nil {
		return outcome{}, files.Named(j.Path, err)
	}
	m, err := ir.Load(flat)
	if err != nil {
		return outcome{}, files.Named(j.Path, err)
	}
	translated, carried := spirv.Translate(m), sources{}
	for name, text := range translated.Sources() {
		carried[displayed(name)] = strings.Split(text, "\n")
	}
	return j.carryOut(translated.Program(), carried, func(sites []int) ([]byte, error) { return translated.Guard(sites, j.How.Saturate) })
}

// carryOut judges the program that a front end has made. If the job is to guard
// it, the front end's guard is given the sites.
func (j job) carryOut(p *form.Program, text sources, guard func(sites []int) ([]byte, error)) (o outcome, err error) {
	var sites []int
	for i, operand := range analysis.Operands(p) {
		site := &p.Sites[i]
		if site.File = displayed(site.File); site.File == "" || site.Line == 0 || filepath.Base(site.File) == "stdin" {
			site.File = j.Path
		}
		f := newFinding(*site, operand)
		if f.Verdict != Safe {
			f.Source, f.Waived = text.line(f.File, f.Line), text.waives(f.Site)
		}
		if !j.Guard || f.Verdict != Safe && (!j.How.Saturate || f.Rule == form.FloatToInt) {
			sites, o.Findings = append(sites, i), append(o.Findings, f)
		}
	}
	if j.Guard {
		o.Output, err = guard(sites)
	}
	return o, files.Named(j.Path, err)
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

// displayed returns a path relative to the working directory, if it is within that.
func displayed(path string) string {
	if dir, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
		if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}
