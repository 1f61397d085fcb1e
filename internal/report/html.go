package report

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/refract/refract/internal/files"
	"github.com/refract/refract/internal/ir"
	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/transform"
	"github.com/refract/refract/internal/transform/record"
	"github.com/refract/refract/internal/triage"
)

//go:embed page.html
var pageTemplate string

// A row is a finding as the page shows it.
type row struct {
	*triage.Finding
	Title, Assembly, Diff, Log string
	StepList                   []string
	Instructions               int
}

// A yield is how often a kind of step was taken, and how many findings need it.
type yield struct {
	Kind            string
	Taken, Findings int
}

// HTML returns s as one page that needs nothing else.
func (s Summary) HTML() ([]byte, error) {
	const mostText = 64 << 10
	cut := func(text string) string { return files.Printable(text[:min(len(text), mostText)]) }
	var rows []row
	needed := map[string]int{}
	for _, f := range s.Findings {
		r := row{Finding: f, Title: Title(f), Assembly: cut(Assembly(f.Reduced)), Diff: cut(variantDiff(f)), Log: cut(f.Symptom.Log), Instructions: Instructions(f.Reduced)}
		kinds := map[string]bool{}
		for _, step := range f.Steps {
			r.StepList, kinds[record.KindOf(step).Name] = append(r.StepList, record.Describe(step)), true
		}
		for kind := range kinds {
			needed[kind]++
		}
		rows = append(rows, r)
	}
	var yields []yield
	for _, kind := range slices.Sorted(maps.Keys(s.Steps)) {
		yields = append(yields, yield{kind, s.Steps[kind], needed[kind]})
	}
	slices.SortStableFunc(yields, func(a, b yield) int { return b.Findings - a.Findings })

	var page bytes.Buffer
	err := template.Must(template.New("page").Funcs(template.FuncMap{"count": Count}).Parse(pageTemplate)).Execute(&page, map[string]any{"Summary": s, "Rows": rows, "Yields": yields, "Curve": s.curve()})
	return page.Bytes(), err
}

// variantDiff shows what a finding's steps do to its reference.
func variantDiff(f *triage.Finding) string {
	m, err := ir.Decode(f.Reference)
	if err != nil {
		return err.Error()
	}
	text := func() string {
		listing, _ := spv.Disassemble(m.Flat(), spv.Style{NoHeader: true}) // it has been loaded, so it is well formed
		return string(listing)
	}
	before := text()
	transform.NewState(m).Replay(f.Steps)
	return udiff.Unified("reference", "variant", before, text())
}

// curve returns the count of findings over time, as SVG points in a box of 600 by 120.
func (s Summary) curve() string {
	var times []float64
	for _, f := range s.Findings {
		times = append(times, f.FoundAt)
	}
	slices.Sort(times)
	points, height := "0,120", func(n int) float64 { return 120 - 115*float64(n)/float64(max(len(times), 1)) }
	for i, at := range times {
		x := 600 * at / max(s.Seconds, at, 1)
		points += fmt.Sprintf(" %.1f,%.1f %.1f,%.1f", x, height(i), x, height(i+1))
	}
	return points + fmt.Sprintf(" 600,%.1f", height(len(times)))
}
