package casts

import (
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/refract/refract/internal/casts/form"
	"github.com/refract/refract/internal/files"
)

// WriteText prints a compiler's diagnostic for each alarm, or for every finding.
func WriteText(w io.Writer, findings []Finding, all bool) error {
	var text strings.Builder
	for _, f := range findings {
		if !f.Alarm() && !all {
			continue
		}
		fmt.Fprintf(&text, "%s: %s: %s [%s]\n", f.Place(), f.level(), f.Message(), f.Rule)
		if f.Source != "" {
			fmt.Fprintf(&text, "%5d | %s\n", f.Line, strings.ReplaceAll(f.Source, "\t", " "))
		}
		if f.Column > 0 && f.Column <= len(f.Source) {
			fmt.Fprintf(&text, "      | %*s\n", f.characterColumn(), "^")
		}
	}
	_, err := io.WriteString(w, files.Printable(text.String()))
	return err
}

// characterColumn returns the column in characters, where compilers count bytes.
func (f Finding) characterColumn() int {
	if f.Column > len(f.Source) {
		return f.Column
	}
	return utf8.RuneCountInString(f.Source[:f.Column])
}

func (f Finding) level() string {
	switch {
	case !f.Alarm():
		return "note"
	case f.Verdict == Fails:
		return "error"
	}
	return "warning"
}

type object = map[string]any

func writeIndented(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// WriteJSON lists every finding.
func WriteJSON(w io.Writer, findings []Finding) error {
	type entry struct {
		File     string    `json:"file"`
		Line     int       `json:"line"`
		Column   int       `json:"column,omitempty"`
		Function string    `json:"function"`
		Rule     form.Rule `json:"rule"`
		Verdict  Verdict   `json:"verdict"`
		Reason   string    `json:"reason"`
		Waived   bool      `json:"waived,omitempty"`
	}
	entries := make([]entry, len(findings))
	for i, f := range findings {
		entries[i] = entry{f.File, f.Line, f.Column, f.Function, f.Rule, f.Verdict, f.Reason(), f.Waived}
	}
	return writeIndented(w, object{"casts": entries})
}

// WriteSARIF lists the findings that are not safe, as SARIF 2.1.0.
func WriteSARIF(w io.Writer, findings []Finding) error {
	rule := func(id form.Rule, text string) object {
		return object{"id": id, "shortDescription": object{"text": text}}
	}
	results := []object{}
	for _, f := range findings {
		if f.Verdict == Safe {
			continue
		}
		uri := url.URL{Path: filepath.ToSlash(f.File)}
		if filepath.IsAbs(f.File) {
			uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/") // a drive letter is no host
		}
		place := object{"artifactLocation": object{"uri": uri.String()}}
		if f.Line > 0 {
			place["region"] = object{"startLine": f.Line, "startColumn": max(f.characterColumn(), 1)}
		}
		result := object{
			"ruleId": f.Rule, "level": f.level(), "message": object{"text": f.Message()},
			"locations": []object{{"physicalLocation": place, "logicalLocations": []object{{"name": f.Function, "kind": "function"}}}},
		}
		// Either all results of a run list their suppressions, or none does.
		if result["suppressions"] = []object{}; f.Waived {
			result["suppressions"] = []object{{"kind": "inSource"}}
		}
		results = append(results, result)
	}
	driver := object{"name": "refract", "rules": []object{
		rule(form.FloatToInt, "A float may not fit the integer type that it is converted to."),
		rule(form.SignToFloat, "A negative number may be converted to a float as if it were unsigned."),
	}}
	return writeIndented(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{"tool": object{"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}},
	})
}
