package llvm

import (
	"path/filepath"
	"slices"
	"strings"
)

// survey goes once through the module, for its sites, its lines and its rules of arithmetic. It
// returns the functions that lead to a site, and all that these call. In a real program they are few.
func (t *translator) survey() []ref {
	defined := slices.DeleteFunc(t.functions(),
		func(f ref) bool { return f.is("IsDeclaration") || isVendors(f.name()) })
	callers, callees, hosts := map[ref][]ref{}, map[ref][]ref{}, []ref{}
	for _, f := range defined {
		system, file := t.isSystem(f), position(f).File
		t.noteMathOf(f)
		if system && t.isConversionFunction(f) { // its callers have the sites
			continue
		}
		for _, block := range f.blocks() {
			for _, in := range block.instructions() {
				if !system && file != "" {
					t.program.Lines.Add(file, in.count("GetDebugLocLine"))
				}
				switch op := in.opcode(); op {
				case opFAdd, opFSub, opFMul, opFDiv, opFCmp:
					t.noteFlagsOf(in)
				case opCall, opInvoke:
					if g, direct := callee(in); direct && !g.is("IsDeclaration") {
						callers[g], callees[f] = append(callers[g], f), append(callees[f], g)
					}
					if in.has("CanValueUseFastMathFlags") && in.is("CanValueUseFastMathFlags") {
						t.noteFlagsOf(in)
					}
					fallthrough
				case opFPToSI, opFPToUI, opUIToFP, opTrunc:
					if t.findCast(f, in, system) {
						hosts = append(hosts, f)
					}
				}
			}
		}
	}
	relevant := map[ref]bool{}
	for _, f := range closure(closure(hosts, callers), callees) {
		relevant[f] = true
	}
	return slices.DeleteFunc(defined, func(f ref) bool { return !relevant[f] })
}

// closure returns start and all that it leads to.
func closure(start []ref, next map[ref][]ref) (all []ref) {
	seen := map[ref]bool{}
	for work := slices.Clone(start); len(work) > 0; work = work[1:] {
		if f := work[0]; !seen[f] {
			seen[f], all, work = true, append(all, f), append(work, next[f]...)
		}
	}
	return all
}

// isSystem reports whether f comes from a header of the system or the toolkit.
func (t *translator) isSystem(f ref) bool {
	if len(t.Own) == 0 {
		return false
	}
	// A #line can name a file that was never read, but hardly a header.
	file := position(f).File
	isHeader := slices.Contains([]string{"", ".h", ".hpp", ".cuh", ".inl", ".tcc", ".ipp"}, filepath.Ext(file))
	return !t.ownFiles[file] && isHeader && (file != "" || f.count("GetLinkage") != externalLinkage)
}

// noteMathOf reads the attributes of a function. Callers and callees are compiled
// together, so what any of them allows is allowed for in all.
func (t *translator) noteMathOf(f ref) {
	math := &t.program.Math
	modes := f.setting("denormal-fp-math") + f.setting("denormal-fp-math-f32")
	if strings.Contains(modes, "-") || strings.Contains(modes, "dynamic") ||
		f.attribute(wholeFunction, "denormal_fpenv").ok() {
		math.Flushes = true // as for preserve-sign and positive-zero
	}
	if f.setting("no-nans-fp-math") == "true" || f.setting("no-infs-fp-math") == "true" {
		math.IgnoresNaN = true
	}
	if f.setting("unsafe-fp-math") == "true" {
		math.Reassociates, math.Flushes = true, true
	}
}

// noteFlagsOf reads the fast-math flags of an instruction, which libraries before LLVM 18 cannot.
func (t *translator) noteFlagsOf(in ref) {
	const reassociate, noNaN, noInfinity, reciprocal, approximate = 1, 2, 4, 16, 64
	if !in.has("GetFastMathFlags") {
		return
	}
	math, flags := &t.program.Math, in.count("GetFastMathFlags")
	math.IgnoresNaN = math.IgnoresNaN || flags&(noNaN|noInfinity) != 0
	math.LooseDivision = math.LooseDivision || flags&(reciprocal|approximate) != 0
	if flags&reassociate != 0 { // a program that is linked so also turns flushing on
		math.Reassociates, math.Flushes = true, true
	}
}
