package triage

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/refract/refract/internal/interp"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/target"
)

// varying matches the parts of a message that differ between sights of one bug:
// ids, names made from them, numbers, and the types that GLSL messages spell out.
var varying = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`'?\b\d+\[%\w+\]'?|%\w+|'[^' ]*\d[^' ]*'|' [^']*'|\b_?\w*_\d+\w*\b|\b0x[0-9a-f]+\b|-?\b\d+\b`)
})

// site matches a place in a program or a library.
var site = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w.+-]+\+0x[0-9a-f]+`) })

// endless is the rule of an output that does not end. As it differs from that of a
// wrong value, reduction cannot slide from the one to the other.
const endless = "the output does not end"

func ruleOf(kind Kind, detail string) string {
	const most = 160
	line, _, _ := strings.Cut(detail, "\n")
	switch {
	case kind == WrongResult && strings.HasPrefix(line, endless):
		return endless
	case kind.NeedsInputs():
		return ""
	case kind == Crash && strings.Contains(line, " after: ") && site().MatchString(line):
		// Where it faults says more than what it last printed.
		signal, _, _ := strings.Cut(line, " after: ")
		signal, _, _ = strings.Cut(signal, " at ")
		return signal + " at " + site().FindString(line)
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
	// Shape tells apart the faults of a pass that has many jobs, or of a whole compiler.
	Shape   Shape `json:"shape,omitzero"`
	Reduced bool  `json:"reduced"` // whether the example has had its turn at reduction
}

// Same reports whether two causes are taken for one. One miscompilation may give a
// wrong value, an endless loop or undefined behaviour, as the code around it decides.
func (c Cause) Same(other Cause) bool {
	// A fault in code that passes share shows in each of them.
	samePass := c.Pass == other.Pass || folds(c.Pass) && folds(other.Pass)
	switch {
	case c.Kind.NeedsInputs() && other.Kind.NeedsInputs():
		return samePass && c.Shape.matches(other.Shape)
	case samePass && c.Shape.Seed && c.Shape.equals(other.Shape) && (c.Kind == Crash) == (other.Kind == Crash):
		return true // the message depends on the code around the seed
	}
	anyPass := c.Pass == "" || other.Pass == "" || c.Kind == Crash && strings.Contains(c.Rule, "+0x")
	return (samePass || anyPass) && c.Kind == other.Kind && sameRule(c.Rule, other.Rule)
}

// NeedsShape reports whether only a reduced module can tell c from others like it.
func (c Cause) NeedsShape() bool { return c.Kind.NeedsInputs() && (c.Pass == "" || folds(c.Pass)) }

// Gravity ranks the ways in which one miscompilation shows, by how well each makes the case.
func (c Cause) Gravity() int {
	switch {
	case c.Kind != WrongResult:
		return 0
	case c.Rule == endless:
		return 1
	}
	return 2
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
	text := cmp.Or(c.Rule, string(c.Kind))
	if c.Kind.NeedsInputs() {
		text = cmp.Or(c.Shape.String(), text)
	}
	if c.Pass != "" {
		return c.Pass + ": " + text
	}
	return text
}

// Blame finds the cause of a symptom. Only a reduced module's shape is worth having.
func (o Oracle) Blame(ctx context.Context, t target.Target, job target.Job, s *Symptom, reduced bool) (Cause, error) {
	cause := Cause{Kind: s.Kind, Rule: s.Rule, Reduced: reduced}
	before, after := job.Module, []byte(nil)
	if pass := o.spoiler(ctx, t, job, s, reduced); pass != "" {
		return Cause{Pass: pass, Kind: Crash, Rule: "a later pass fails, but only in the same run", Reduced: true}, nil
	}
	// A trace is slower than a plain run, so its time may run out in any pass.
	if tracer, ok := t.(target.Tracer); ok && s.Kind != Hang {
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
	if reduced {
		cause.Shape = cause.shapeIn(before, after)
	}
	return cause, ctx.Err()
}

// shapeIn reads c's shape from a reduced module, as it was before and after the culprit.
func (c Cause) shapeIn(before, after []byte) Shape {
	// A module that has been through other passes may have an oddity by chance.
	whole := c.Pass == "" && (c.Kind.NeedsInputs() || c.Kind == InvalidOutput)
	switch odd := oddity(before); {
	case whole && odd != "":
		return Shape{[]string{odd}, true}
	case c.NeedsShape():
		return shapeOf(before, after)
	case whole, folds(c.Pass):
		return seedOf(before)
	}
	return Shape{}
}

// spoiler returns the pass before the last of a minimal list if the last one
// fails only in the same process. It has then left stale what it should have
// updated, and any later pass may trip over that.
func (o Oracle) spoiler(ctx context.Context, t target.Target, job target.Job, s *Symptom, minimal bool) string {
	last := len(job.Options) - 1
	if !minimal || last < 1 || s.Kind != Crash && s.Kind != InvalidOutput {
		return ""
	}
	first, rest := job, job
	first.Options, rest.Options = job.Options[:last], job.Options[last:]
	between, _ := t.Run(ctx, first) // without an output, nothing is shown
	if rest.Module = between.Output; rest.Module == nil || o.Validator.Validate(ctx, rest.Module, job.Env) != nil {
		return ""
	}
	if alone, err := o.Examine(ctx, t, rest, nil); err != nil || alone != nil {
		return ""
	}
	return strings.TrimLeft(job.Options[last-1], "-")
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
