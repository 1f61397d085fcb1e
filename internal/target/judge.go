package target

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/refract/refract/internal/proc"
)

type patterns struct{ unsupported, errorLine, place, assertion, sanitizer, frame, runtimeFrame *regexp.Regexp }

var known = sync.OnceValue(func() patterns {
	return patterns{
		unsupported: regexp.MustCompile(`(?i)unsupported|not (yet |currently )?(supported|implemented)|unimplemented|` +
			`(do|does|can) ?not (yet |currently )?(support|handle)|only support|ID overflow`),
		errorLine:    regexp.MustCompile(`(?im)^.*(error|exception|fatal|panic).*$`),
		place:        regexp.MustCompile(`(?i)^(error: (line )?(\S*:)?\d+: |error: |SPIRV-Cross threw an exception: )+`),
		assertion:    regexp.MustCompile(`(?m)Assertion .*|^ *what\(\): .*|^panic: .*|^terminate called .*\n?(?: *what.*)?|^(free|malloc|munmap_chunk|double free|corrupted).*`),
		sanitizer:    regexp.MustCompile(`(?:ERROR|WARNING): (\w+Sanitizer: (?:data race|detected memory leaks|[\w-]+))|([^\s/]+:\d+):\d+: (runtime error: .*)`),
		frame:        regexp.MustCompile(`(?m)^ *#\d+ (?:0x[0-9a-f]+ +)?(?:in )?(?:\(\S*/)?([^\s(]+)`),
		runtimeFrame: regexp.MustCompile(`^(__|_start|operator|std::|lib(c|[amt]san|ubsan|stdc\+\+)\.|(m|c|re)alloc$|free$|mem(cpy|set|move|cmp)$|str(len|cpy|cmp)$)`),
	}
})

// OutOfMemory is the message of a target that went past its limit on memory.
const OutOfMemory = "out of memory"

// judge reads the end of a compiler's run.
func judge(r proc.Result) Outcome {
	report := sanitizerReport(r.Stderr)
	r.Stdout, r.Stderr = abridged(r.Stdout, mostLog), abridged(r.Stderr, mostLog)
	o := Outcome{Log: r.Log()}
	// A wrapper script passes on a signal as 128 plus its number.
	signalled := r.Ending == proc.Signalled || r.Code > 128 && r.Code <= 128+31
	switch {
	case report != "":
		o.Status, o.Message = Sanitized, report
	case r.OK():
	case r.Ending == proc.OutOfTime:
		o.Status, o.Message = Hung, "out of time"
	case r.Ending == proc.OutOfMemory:
		o.Status, o.Message = Hung, OutOfMemory
	case signalled || bytes.HasPrefix(r.Stderr, []byte("panic: ")):
		assertion := strings.Join(strings.Fields(known().assertion.FindString(o.Log)), " ")
		o.Status, o.Message = Crashed, cmp.Or(assertion, signalOf(r)+lastWords(r))
	default:
		o.Status, o.Message = Rejected, cmp.Or(diagnostic(o.Log), fmt.Sprint("exit status ", r.Code))
	}
	if (o.Status == Rejected || o.Status == Crashed) && known().unsupported.MatchString(o.Message) {
		o.Status = Unsupported
	}
	o.Message = string(abridged([]byte(o.Message), mostMessage))
	return o
}

// What a target prints is matched, stored and shown many times over, so only this many bytes are kept.
const (
	mostLog     = 32 << 10 // of each stream
	mostMessage = 600
)

// abridged returns text, without its middle if it is longer than most.
func abridged(text []byte, most int) []byte {
	if len(text) <= most {
		return text
	}
	return bytes.ToValidUTF8(slices.Concat(text[:most/2], []byte(" […] "), text[len(text)-most/2:]), nil)
}

func signalOf(r proc.Result) string { return cmp.Or(r.Signal, syscall.Signal(r.Code-128).String()) }

// lastWords returns the end of what a program that crashed said itself, to follow its signal.
func lastWords(r proc.Result) string {
	for _, line := range slices.Backward(strings.Split(string(r.Stderr), "\n")) {
		fromShell := strings.Contains(strings.ToLower(line), signalOf(r))
		if line = strings.TrimSpace(line); line != "" && !fromShell {
			return " after: " + string(abridged([]byte(line), mostMessage))
		}
	}
	return ""
}

// run runs a compiler, and judges it. A crash without an assertion is told from
// others by where it happened.
func run(ctx context.Context, c proc.Command) (proc.Result, Outcome, error) {
	r, err := c.Run(ctx)
	o := judge(r)
	// A shell or the dynamic loader ends so when a program is missing, as during a rebuild.
	if err == nil && r.Ending == proc.Exited && (r.Code == 126 || r.Code == 127) {
		err = fmt.Errorf("cannot run %s: %s", c.Args[0], o.Message)
	}
	if err == nil && o.Status == Crashed && strings.HasPrefix(o.Message, signalOf(r)) && signalOf(r) != syscall.SIGABRT.String() {
		if site := c.FaultSite(ctx); site != "" {
			o.Message = signalOf(r) + " at " + site + lastWords(r)
		}
	}
	return r, o, cmp.Or(err, ctx.Err())
}

// diagnostic returns the line of a log that says what went wrong, without its place.
func diagnostic(log string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(log), "\n")
	return known().place.ReplaceAllString(strings.TrimSpace(cmp.Or(known().errorLine.FindString(log), first)), "")
}

// sanitizerReport returns the type of a sanitizer's error, with the first frames
// of the program's own code, or "".
func sanitizerReport(stderr []byte) string {
	first := len(stderr)
	for _, sign := range []string{"Sanitizer: ", ": runtime error: "} {
		if at := bytes.Index(stderr, []byte(sign)); at >= 0 {
			first = min(first, at)
		}
	}
	if first == len(stderr) {
		return ""
	}
	log := string(stderr[max(0, first-mostMessage):min(len(stderr), first+mostLog)])
	at := known().sanitizer.FindStringSubmatchIndex(log)
	switch {
	case at == nil:
		return ""
	case at[2] < 0: // UBSan gives a source line, and by default no stack
		return log[at[6]:at[7]] + " at " + log[at[4]:at[5]]
	}
	const mostFrames = 2
	var frames []string
	for _, frame := range known().frame.FindAllStringSubmatch(log[at[1]:], 16) {
		if name := strings.TrimSuffix(frame[1], ")"); len(frames) < mostFrames && !known().runtimeFrame.MatchString(name) {
			frames = append(frames, name)
		}
	}
	return strings.TrimSuffix(log[at[2]:at[3]]+" in "+strings.Join(frames, ", "), " in ")
}
