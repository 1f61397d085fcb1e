package casts

import (
	"os"
	"strings"

	"github.com/refract/refract/internal/casts/form"
	"github.com/refract/refract/internal/files"
)

// Waiver starts a comment that accepts the alarm on its own line or, if it stands
// alone, on the next. The name of a rule may follow, and then a reason.
const Waiver = "refract: allow"

// sources holds the lines of each source file, which are read when first needed.
type sources map[string][]string

// line returns line n of a file, or "".
func (s sources) line(file string, n int) string {
	lines, known := s[file]
	if !known && n > 0 {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			data, _ := files.Read(file) // a diagnostic can do without it
			text, _ := files.Text(data)
			lines = strings.Split(string(text), "\n")
		}
		s[file] = lines
	}
	if n < 1 || n > len(lines) {
		return ""
	}
	return strings.TrimRight(lines[n-1], "\r")
}

func (s sources) waives(site form.Site) bool {
	for above := range 2 {
		before, after, found := strings.Cut(s.line(site.File, site.Line-above), Waiver)
		opening := max(strings.Index(before, "//"), strings.Index(before, "/*"))
		if !found || opening < 0 || above > 0 && strings.TrimSpace(before[:opening]) != "" {
			continue
		}
		names := func(rule form.Rule) bool { return strings.HasPrefix(strings.TrimSpace(after), string(rule)) }
		if names(site.Rule) || !names(form.FloatToInt) && !names(form.SignToFloat) {
			return true
		}
	}
	return false
}
