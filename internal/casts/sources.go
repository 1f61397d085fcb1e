package casts

import (
	"os"
	"strings"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/source/tokens"
)

// A sourceFile is the text of a file. It is empty if that cannot be read, as a diagnostic can do without it.
type sourceFile struct {
	lines   []string
	tokens  []tokens.Token
	waivers []waiver // in order
}

func newSourceFile(text string) *sourceFile {
	f := &sourceFile{lines: strings.Split(text, "\n"), tokens: tokens.Split(text)}
	f.findWaivers()
	return f
}

// line returns line n, or "".
func (f *sourceFile) line(n int) string {
	if n < 1 || n > len(f.lines) {
		return ""
	}
	return strings.TrimRight(f.lines[n-1], "\r")
}

// sources holds the source files by name. Each is read when first needed.
type sources map[string]*sourceFile

func (s sources) file(name string) *sourceFile {
	if s[name] == nil {
		var text []byte
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			text, _ = files.ReadText(name)
		}
		s[name] = newSourceFile(string(text))
	}
	return s[name]
}

// quote gives each finding that is not safe its line of source, and says whether a comment waives it.
func (s sources) quote(findings []Finding) {
	for i := range findings {
		if f := &findings[i]; f.Verdict != Safe && f.Line > 0 {
			file := s.file(f.File)
			f.Source, f.Waived = file.line(f.Line), file.waives(f.Site)
		}
	}
}
