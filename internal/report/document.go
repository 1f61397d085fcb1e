package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/spv"
)

// A document is Markdown in the few forms that page.js reads: headings, paragraphs and
// list items of one line each, code within a line, and fenced blocks.
type document struct{ bytes.Buffer }

func (d *document) heading(text string) { fmt.Fprintf(d, "\n## %s\n", escape(text)) }

func (d *document) paragraph(markdown string) { fmt.Fprintf(d, "\n%s\n", markdown) }

func (d *document) item(format string, args ...any) { fmt.Fprintf(d, "- "+format+"\n", args...) }

// code adds text as a block that it cannot close. What is cut to fit so many lines says so.
func (d *document) code(language, text string, lines int) {
	const widest = 400
	all := strings.Split(strings.TrimRight(text, "\n"), "\n")
	if len(all) > lines {
		all = append(all[:lines], fmt.Sprintf("… cut here, before %s", Count(len(all)-lines, "more line")))
	}
	for i, line := range all {
		if len(line) > widest {
			all[i] = strings.ToValidUTF8(line[:widest], "") + " … cut here"
		}
	}
	d.verbatim(language, strings.Join(all, "\n"))
}

// verbatim is code for text that is of no use unless it is whole.
func (d *document) verbatim(language, text string) {
	text, fence := files.Printable(text), "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	fmt.Fprintf(d, "\n%s%s\n%s\n%[1]s\n", fence, escape(language), text)
}

// oneLine returns text without line breaks, or anything else that a terminal would obey.
func oneLine(text string) string { return files.Printable(strings.Join(strings.Fields(text), " ")) }

// escape makes one line of text mean nothing to Markdown.
func escape(text string) string {
	var escaped strings.Builder
	for _, r := range oneLine(text) {
		if strings.ContainsRune("\\`*_[]<>#|!&~@$", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

// Assembly returns a binary as text with readable names, or why it cannot.
func Assembly(module []byte) string {
	flat, err := spv.Decode(module)
	var text []byte
	if err == nil {
		text, err = spv.Disassemble(flat, spv.Style{Names: true})
	}
	if err != nil {
		return "; " + err.Error() + "\n"
	}
	return string(text)
}
