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
	"slices"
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
	report, err := Checker{Options: options}.Run(ctx, []string{path})
	return report.Findings, errors.Join(err, report.Err())
}

// A job is one module to check or to guard.
type job struct {
	Path         string // of the file that it came from
	Data         []byte // SPIR-V or LLVM IR
	IsLLVM       bool
	LLVM         llvm.Options
	FiniteInputs bool
	IgnoreNaN    bool // take it that a driver deletes tests for NaN, if it may
	Guard        *guarding
}

// An outcome holds every finding or, with the Output of guarding, those that were guarded.
type outcome struct {
	Findings []Finding
	Lines    form.Lines
	Carried  map[string]string // the source files that the module holds
	Output   []byte
	Refusal  string // a worker's error
}

// An input is the modules that a file holds or compiles to.
type input struct {
	jobs    []job
	text    []byte   // if it is a shader's source
	skipped []string // as in [clang.Output]
	folded  []form.Position
}

func load(ctx context.Context, path string, compiler *clang.Compiler, purpose clang.Purpose) (in input, err error) {
	data, err := files.Read(path)
	if err != nil {
		return in, err
	}
	ext := strings.ToLower(filepath.Ext(path))
	text, notText := files.Text(data)
	switch {
	case spv.IsBinary(data):
		in.jobs = []job{{Path: path, Data: data}}
	case llvm.IsBitcode(data):
		in.jobs = []job{{Path: path, Data: data, IsLLVM: true}}
	case clang.Compiles(path):
		var out clang.Output
		out, err = compiler.Compile(ctx, path, purpose)
		in.skipped, in.folded = out.Skipped, out.Folded
		for _, m := range out.Modules {
			in.jobs = append(in.jobs, job{Path: path, Data: m.Bitcode, IsLLVM: true, LLVM: m.Options})
		}
	case len(data) == 0:
		err = errors.New("the file is empty")
	case notText == nil && source.IsShaderText(path, text):
		in, err = compileShader(ctx, path, text, compiler.Flags, purpose == clang.Checking)
	case ext == ".ll" && notText == nil:
		in.jobs = []job{{Path: path, Data: text, IsLLVM: true}}
	default:
		in.jobs = []job{{Path: path, Data: data, IsLLVM: ext == ".ll" || ext == ".bc"}}
	}
	for i := range in.jobs {
		in.jobs[i].IgnoreNaN = slices.ContainsFunc(compiler.Flags, ignoresNaN)
	}
	return in, files.Named(path, err)
}

func (j job) onSPIRV(ctx context.Context) (o outcome, err error) {
	err = source.Try(func() error {
		flat, err := source.Parse(ctx, j.Path, j.Data, 0)
		if err != nil {
			return err
		}
		m, err := ir.Load(flat)
		if err != nil {
			return err
		}
		translated := spirv.Translate(m)
		var sites []int
		o, sites = j.judge(translated.Program())
		if o.Carried = translated.Sources(); j.Guard != nil {
			o.Output, err = translated.Guard(sites, j.Guard.Saturate)
		}
		return err
	})
	return o, files.Named(j.Path, err)
}

// judge analyses the program that a front end has made. If the job is to guard it,
// the outcome has only the findings to guard, whose sites are returned too.
func (j job) judge(p *form.Program) (o outcome, sites []int) {
	p.FiniteInputs, p.IgnoresNaN = j.FiniteInputs, p.IgnoresNaN || p.MayIgnoreNaN && j.IgnoreNaN
	names := map[string]string{}
	name := func(file string) string {
		if names[file] == "" {
			if names[file] = displayed(file); file == "" || filepath.Base(file) == "stdin" {
				names[file] = j.Path
			}
		}
		return names[file]
	}
	o.Lines = form.Lines{}
	for file, lines := range p.Lines {
		o.Lines[name(file)] = lines
	}
	for i, operand := range analysis.Operands(p) {
		site := &p.Sites[i]
		if site.File = name(site.File); site.Line == 0 {
			site.File = j.Path
		}
		f := Finding{Site: *site, Operand: operand.Range, Explanation: operand.Explanation, IgnoresNaN: p.IgnoresNaN}
		f.Verdict = verdict(f.Site, f.Operand)
		if j.Guard == nil || f.Verdict != Safe && (!j.Guard.Saturate || f.Rule == form.FloatToInt) {
			sites, o.Findings = append(sites, i), append(o.Findings, f)
		}
	}
	if p.MayIgnoreNaN && !p.IgnoresNaN && j.Guard == nil {
		markNaNTests(*p, o.Findings)
	}
	return o, sites
}

// markNaNTests marks the findings, one for each site of p, that are safe only while tests for NaN are kept.
func markNaNTests(p form.Program, findings []Finding) {
	proved := func(f Finding) bool { return f.Verdict == Safe && f.Rule == form.FloatToInt }
	if !slices.ContainsFunc(findings, proved) {
		return
	}
	p.IgnoresNaN = true
	for i, operand := range analysis.Operands(&p) {
		findings[i].NeedsNaNTest = proved(findings[i]) && !findings[i].Allows(operand.Range)
	}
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

// canonical returns the same name for a file whether its path is relative or not.
func canonical(path string) string {
	absolute, _ := filepath.Abs(path) // which fails only with no working directory
	return displayed(absolute)
}
