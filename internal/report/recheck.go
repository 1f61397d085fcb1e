package report

import (
	"encoding/xml"
	"fmt"
	"slices"

	"github.com/refract/refract/internal/triage"
)

// Line returns a recheck for a terminal.
func Line(r triage.Recheck) string {
	text := Title(r.Finding)
	if r.Answer == triage.CannotTell {
		text = oneLine(r.Reason)
	}
	if r.Finding.Known != "" {
		text = "(known) " + text
	}
	return fmt.Sprintf("%s  %-11s  %s", oneLine(r.Finding.ID), r.Answer, text)
}

// JUnit returns rechecks as a test suite, in which a new bug that is still there fails, and a known one is skipped.
func JUnit(rechecks []triage.Recheck) ([]byte, error) {
	type failure struct {
		Message string `xml:"message,attr"`
		Log     string `xml:",chardata"`
	}
	type testCase struct {
		Name    string   `xml:"name,attr"`
		Class   string   `xml:"classname,attr"`
		Failure *failure `xml:"failure"`
		Error   *failure `xml:"error"`
		Skipped *failure `xml:"skipped"`
	}
	suite := struct {
		XMLName  xml.Name   `xml:"testsuite"`
		Name     string     `xml:"name,attr"`
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Errors   int        `xml:"errors,attr"`
		Cases    []testCase `xml:"testcase"`
	}{Name: "refract", Tests: len(rechecks)}
	for _, r := range rechecks {
		mark := " (new) "
		if r.Finding.Known != "" {
			mark = " (known) "
		}
		c := testCase{Name: r.Finding.ID + mark + Title(r.Finding), Class: r.Target}
		switch {
		case r.Finding.Known != "" && r.Answer != triage.Gone:
			c.Skipped = &failure{Message: r.Finding.Known}
		case r.Answer == triage.StillThere:
			c.Failure = &failure{r.Symptom.Detail, r.Symptom.Log}
			suite.Failures++
		case r.Answer == triage.CannotTell:
			c.Error = &failure{Message: r.Reason}
			suite.Errors++
		}
		suite.Cases = append(suite.Cases, c)
	}
	text, err := xml.MarshalIndent(suite, "", "  ")
	return slices.Concat([]byte(xml.Header), text, []byte("\n")), err
}
