package report

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/refract/refract/internal/spv"
	"github.com/refract/refract/internal/triage"
)

// A Summary is a campaign's results.
type Summary struct {
	Variants   int
	SelfErrors int
	Seconds    float64
	Findings   []*triage.Finding
	// Steps counts the steps of each kind in all variants.
	Steps map[string]int
}

// Dir returns the folder of a finding, relative to its campaign's.
func Dir(id string) string { return "findings/" + id }

// JSON returns s for scripts.
func (s Summary) JSON() ([]byte, error) {
	type finding struct {
		ID        string      `json:"id"`
		Target    string      `json:"target"`
		Kind      triage.Kind `json:"kind"`
		Signature string      `json:"signature"`
		Hits      int         `json:"hits"`
		Steps     int         `json:"steps"`
		Dir       string      `json:"dir"`
	}
	findings := []finding{}
	for _, f := range s.Findings {
		findings = append(findings, finding{f.ID, f.Target, f.Symptom.Kind, f.Cause.String(), f.Hits, len(f.Steps), Dir(f.ID)})
	}
	text, err := json.MarshalIndent(map[string]any{"variants": s.Variants, "self_errors": s.SelfErrors, "findings": findings}, "", "  ")
	return append(text, '\n'), err
}

// Instructions returns how many a binary has.
func Instructions(module []byte) int {
	if flat, err := spv.Decode(module); err == nil {
		return len(flat.Insts)
	}
	return 0
}

// Count returns "1 finding" or "2 findings".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Table writes s for a terminal.
func (s Summary) Table(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if len(s.Findings) > 0 {
		fmt.Fprintln(table, "ID\tTARGET\tKIND\tHITS\tSTEPS\tINSTRUCTIONS\tSIGNATURE")
	}
	for _, f := range s.Findings {
		fmt.Fprintf(table, "%s\t%.40s\t%s\t%d\t%d\t%d\t%.110s\n",
			f.ID, oneLine(f.Target), oneLine(string(f.Symptom.Kind)), f.Hits, len(f.Steps), Instructions(f.Reduced), oneLine(f.Cause.String()))
	}
	fmt.Fprintf(table, "%s from %s in %.0f s; %s of Refract's own\n",
		Count(len(s.Findings), "finding"), Count(s.Variants, "variant"), s.Seconds, Count(s.SelfErrors, "error"))
	return table.Flush()
}

// A Recheck is what one build of a target made of a finding.
type Recheck struct {
	Finding *triage.Finding
	Target  string
	Symptom *triage.Symptom // nil if the bug did not show
	Doubt   error           // why that does not mean that it is gone
}

func (r Recheck) String() string {
	verdict, text := "fixed", Title(r.Finding)
	if r.Symptom != nil {
		verdict = "still there"
	} else if r.Doubt != nil {
		verdict, text = "cannot tell", oneLine(r.Doubt.Error())
	}
	return fmt.Sprintf("%s  %-11s  %s", r.Finding.ID, verdict, text)
}

// JUnit returns rechecks as a test suite, in which a bug that is still there fails.
func JUnit(rechecks []Recheck) ([]byte, error) {
	type failure struct {
		Message string `xml:"message,attr"`
		Log     string `xml:",chardata"`
	}
	type testCase struct {
		Name    string   `xml:"name,attr"`
		Class   string   `xml:"classname,attr"`
		Failure *failure `xml:"failure"`
		Error   *failure `xml:"error"`
	}
	suite := struct {
		XMLName  xml.Name   `xml:"testsuite"`
		Name     string     `xml:"name,attr"`
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Cases    []testCase `xml:"testcase"`
	}{Name: "refract", Tests: len(rechecks)}
	for _, r := range rechecks {
		c := testCase{Name: r.Finding.ID + " " + Title(r.Finding), Class: r.Target}
		if r.Symptom != nil {
			c.Failure = &failure{r.Symptom.Detail, r.Symptom.Log}
			suite.Failures++
		} else if r.Doubt != nil {
			c.Error = &failure{Message: r.Doubt.Error()}
		}
		suite.Cases = append(suite.Cases, c)
	}
	text, err := xml.MarshalIndent(suite, "", "  ")
	return slices.Concat([]byte(xml.Header), text, []byte("\n")), err
}
