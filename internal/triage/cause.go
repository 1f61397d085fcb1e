package triage

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/target"
	"github.com/refract/refract/internal/transform"
)

// varying matches the parts of a message that differ between sights of one bug:
// ids, names made from them, numbers, and the types that GLSL messages spell out.
var varying = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`'?\b\d+\[%\w+\]'?|%\w+|'[^' ]*\d[^' ]*'|' [^']*'|\b_?\w*_\d+\w*\b|\b0x[0-9a-f]+\b|-?\b\d+\b`)
})

func ruleOf(kind Kind, detail string) string {
	const most = 160
	line, _, _ := strings.Cut(detail, "\n")
	switch {
	case kind.NeedsInputs():
		return ""
	case kind == Crash && !strings.Contains(line, " after: ") && !strings.Contains(line, "Assertion") && !strings.Contains(line, "what()") && !strings.HasPrefix(line, "panic"),
		kind == Sanitizer && !strings.Contains(line, "runtime error"):
		return line // the numbers of a stack say where
	}
	if strings.HasPrefix(line, "'") { // glslang starts with the token that it stumbled on
		_, line, _ = strings.Cut(line, "' : ")
		line, _, _ = strings.Cut(line, ":") // what follows names types or functions
	}
	line = strings.Join(strings.Fields(varying().ReplaceAllString(line, "_")), " ")
	return strings.ToValidUTF8(line[:min(len(line), most)], "")
}

// A Cause is what findings are grouped by.
type Cause struct {
	Pass string `json:"pass,omitempty"` // the culprit, if the target can show its work
	Kind Kind   `json:"kind"`
	Rule string `json:"rule,omitempty"`
	// Shape lists the operations that the culprit rewrote in a reduced module. It
	// stands in for a rule where there is no message.
	Shape   []string `json:"shape,omitempty"`
	Reduced bool     `json:"reduced"` // whether the example has had its turn at reduction
}

// Same reports whether two causes are taken for one. Reduction may leave a few
// operations too many, so a shape matches any that holds it.
func (c Cause) Same(other Cause) bool {
	holds := func(a, b []string) bool {
		return !slices.ContainsFunc(b, func(op string) bool { return !slices.Contains(a, op) })
	}
	// A fault in code that passes share shows in each of them.
	shared := c.Kind == Crash && strings.Contains(c.Rule, "+0x") || folds(c.Pass) && folds(other.Pass)
	return (c.Pass == other.Pass || shared) && c.Kind == other.Kind && sameRule(c.Rule, other.Rule) && (holds(c.Shape, other.Shape) || holds(other.Shape, c.Shape))
}

// sameRule takes two faults a few instructions apart, and so most likely in one function, for one.
func sameRule(a, b string) bool {
	const near, tiny = 128, 64 << 10 // in a tiny program, everything is near
	fileA, placeA, _ := strings.Cut(a, "+0x")
	fileB, placeB, _ := strings.Cut(b, "+0x")
	x, errA := strconv.ParseInt(placeA, 16, 64)
	y, errB := strconv.ParseInt(placeB, 16, 64)
	return a == b || errA == nil && errB == nil && fileA == fileB && max(x-y, y-x) < near && x > tiny
}

// folds reports whether a pass of spirv-opt does its work with the instruction folder.
func folds(pass string) bool { return pass == "ccp" || pass == "simplify-instructions" }

func (c Cause) String() string {
	text := cmp.Or(c.Rule, strings.Join(c.Shape, ", "), string(c.Kind))
	if c.Pass != "" {
		return c.Pass + ": " + text
	}
	return text
}

// Blame finds the cause of a symptom. Only a reduced module's shape is worth having.
func (o Oracle) Blame(ctx context.Context, t target.Target, job target.Job, s *Symptom, reduced bool) (Cause, error) {
	cause := Cause{Kind: s.Kind, Rule: s.Rule, Reduced: reduced}
	before, after := job.Module, []byte(nil)
	if tracer, ok := t.(target.Tracer); ok {
		stages, err := tracer.Trace(ctx, job)
		if err != nil {
			return cause, err
		}
		if at := o.culprit(ctx, job, stages, &cause); at >= 0 {
			if cause.Pass, after = stages[at].Pass, stages[at].Output; at > 0 {
				before = stages[at-1].Output
			}
		}
	}
	if reduced && cause.Kind.NeedsInputs() {
		cause.Shape = rewritten(before, after)
	}
	return cause, ctx.Err()
}

// culprit returns the stage at which things went wrong for good, or -1. A pass
// that is fed an invalid module is not to blame, so that may change the cause.
func (o Oracle) culprit(ctx context.Context, job target.Job, stages []target.Stage, cause *Cause) int {
	var expected *interp.Result
	if m, _ := ir.Decode(job.Module); m != nil && cause.Kind.NeedsInputs() {
		expected = Expect(m, job.Inputs)
	}
	at := len(stages)
	if at > 0 && stages[at-1].Output == nil {
		at--
	}
	for ; at > 0 && ctx.Err() == nil; at-- {
		output := stages[at-1].Output
		if at < len(stages) && bytes.Equal(output, stages[at].Output) {
			continue
		}
		s, _ := o.examineOutput(ctx, job, target.Outcome{Output: output}, expected)
		if s == nil {
			break
		}
		if s.Kind != IntroducesUndefined || cause.Kind != WrongResult {
			cause.Kind, cause.Rule = s.Kind, s.Rule
		}
	}
	if at == len(stages) {
		return -1
	}
	return at
}

// rewritten returns the sorts of computation whose results a module has and a
// later form of it lacks or computes otherwise, or all sorts if there is no later form.
func rewritten(before, after []byte) (shape []string) {
	kept := computations(after)
	for text, name := range computations(before) {
		if kept[text] == "" {
			shape = append(shape, name)
		}
	}
	if len(shape) == 0 {
		return []string{"control flow or memory"}
	}
	slices.Sort(shape)
	shape = slices.Compact(shape)
	// These mostly just carry a result to an output.
	carries := func(op string) bool { return op == "OpBitcast" || op == "OpCompositeExtract" }
	if core := slices.DeleteFunc(slices.Clone(shape), carries); len(core) > 0 {
		return core
	}
	return shape
}

// computations names each operation of a module, under a text that holds the
// opcodes of its operands but no ids, as those change from pass to pass.
func computations(module []byte) map[string]string {
	m, err := ir.Decode(module)
	if err != nil {
		return nil
	}
	names := map[string]string{}
	for in := range m.All() {
		name := in.Op().String()
		switch glsl := transform.GLSLOp(in); {
		case !m.IsUsed(in.ID()): // a pass may fold an operation and leave it standing
			continue
		case glsl != 0:
			name = in.ExtSet().InstName(uint32(glsl))
		case in.Op() == spv.OpSpecConstantOp:
			name = spv.Op(in.Word(0)).String()
		case !transform.IsPure(in.Op()) || in.IsPlainChain() || in.Is(spv.OpUndef, spv.OpCopyObject):
			continue
		}
		text := in.Op().String() + name
		for i := range in.IDArgs() {
			text += in.ArgDef(i).Op().String()
		}
		names[text] = name
	}
	return names
}
