package casts

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/refract/refract/internal/casts/form"
	"github.com/refract/refract/internal/source/tokens"
)

// Waiver starts a comment that accepts the alarm on its own line or, if it stands
// alone, on the next. The name of a rule may follow, and then a reason.
const Waiver = "refract: allow"

type waiver struct {
	line, last int       // it covers the lines from its own to the last
	rule       form.Rule // or "" for all
	mistake    string    // why it waives nothing
}

var waiverPattern = regexp.MustCompile(`refract: *([a-z]+) *([A-Za-z_-]*)`)

func (f *sourceFile) findWaivers() {
	for i, t := range f.tokens {
		if t.Kind != tokens.Comment || !strings.Contains(t.Text, "refract:") {
			continue
		}
		for _, m := range waiverPattern.FindAllStringSubmatchIndex(t.Text, -1) {
			verb, word := t.Text[m[2]:m[3]], t.Text[m[4]:m[5]]
			w := waiver{line: t.Line + strings.Count(t.Text[:m[0]], "\n")}
			if w.last = w.line; i == 0 || f.tokens[i-1].Line < t.Line {
				w.last++
			}
			switch {
			case verb != "allow" && !isTypoOf(verb, "allow"):
				continue
			case verb != "allow":
				w.mistake = fmt.Sprintf("%q is not a waiver; write %q", "refract: "+verb, Waiver)
			case slices.Contains(form.Rules, form.Rule(word)):
				w.rule = form.Rule(word)
			case resemblesRule(word):
				w.mistake = fmt.Sprintf("the waiver names %q, but the rules are %s, %s and %s",
					word, form.FloatToInt, form.SignToFloat, form.Narrowing)
			}
			f.waivers = append(f.waivers, w)
		}
	}
}

// resemblesRule tells a misspelt rule from the first word of a reason.
func resemblesRule(word string) bool {
	word = strings.ReplaceAll(strings.ToLower(word), "_", "-")
	return strings.Contains(word, "-to-") ||
		slices.ContainsFunc(form.Rules, func(rule form.Rule) bool { return isTypoOf(word, string(rule)) })
}

// isTypoOf reports whether changing, adding or dropping at most two letters makes word into want.
func isTypoOf(word, want string) bool { return withinEdits(word, want, 2) }

func withinEdits(a, b string, edits int) bool {
	switch {
	case edits < 0:
		return false
	case a == "" || b == "":
		return len(a)+len(b) <= edits
	case a[0] == b[0]:
		return withinEdits(a[1:], b[1:], edits)
	}
	return withinEdits(a[1:], b[1:], edits-1) || withinEdits(a[1:], b, edits-1) || withinEdits(a, b[1:], edits-1)
}

func (w waiver) covers(site form.Site) bool {
	return w.mistake == "" && w.line <= site.Line && site.Line <= w.last && (w.rule == "" || w.rule == site.Rule)
}

func (f *sourceFile) waives(site form.Site) bool {
	from, _ := slices.BinarySearchFunc(f.waivers, site.Line-1, func(w waiver, line int) int { return w.line - line })
	for _, w := range f.waivers[from:] {
		if w.line > site.Line || w.covers(site) {
			return w.covers(site)
		}
	}
	return false
}

// badWaivers returns the waivers that are misspelt, and those that accept none of the file's
// findings, which are by line, although the line is one for which judged holds.
func (f *sourceFile) badWaivers(name string, findings map[int][]Finding, judged func(line int) bool) (bad []Remark) {
	for _, w := range f.waivers {
		at := form.Position{File: name, Line: w.line}
		needs := func(f Finding) bool { return f.Verdict != Safe && w.covers(f.Site) }
		if w.mistake != "" {
			bad = append(bad, Remark{at, w.mistake})
		} else if judged(w.last) && !slices.ContainsFunc(slices.Concat(findings[w.line], findings[w.last]), needs) {
			bad = append(bad, Remark{at, "the waiver is stale, as there is no such alarm here; delete it"})
		}
	}
	return bad
}
