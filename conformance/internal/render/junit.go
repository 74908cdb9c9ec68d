package render

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitRoot struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitTotals
	Skipped    int             `xml:"skipped,attr"`
	Timestamp  string          `xml:"timestamp,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	Time    string       `xml:"time,attr"`
	Failure *junitResult `xml:"failure"`
	Error   *junitResult `xml:"error"`
	Skipped *junitResult `xml:"skipped"`
}

type junitResult struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// junit writes a test suite for each area. It has a failure or an error exactly
// when the exit status is not 0.
func junit(w io.Writer, r *report.Report) error {
	root := junitRoot{junitTotals: junitTotals{Name: "hermes-conformance", Time: junitTime(r.Seconds)}}
	for _, area := range r.Areas() {
		checks := slices.DeleteFunc(slices.Clone(r.Checks), func(c report.Check) bool { return c.Area != area.Name })
		root.add(r, area.Name, checks)
	}
	var problems []report.Check
	for i, objection := range r.Objections() {
		problems = append(problems, report.Check{ID: fmt.Sprintf("gate.problem-%d", i+1), Outcome: report.Fail, Reason: objection})
	}
	if len(problems) > 0 {
		root.add(r, "gate", problems)
	}
	data, err := xml.MarshalIndent(root, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}

func (root *junitRoot) add(r *report.Report, name string, checks []report.Check) {
	suite := junitSuite{
		junitTotals: junitTotals{Name: oneLine(name), Tests: len(checks)},
		Timestamp:   r.Started.UTC().Format("2006-01-02T15:04:05"),
	}
	for _, f := range facts(r) {
		suite.Properties = append(suite.Properties, junitProperty(f))
	}
	seconds := 0.0
	for _, c := range checks {
		seconds += c.Seconds
		test := junitCase{Name: oneLine(c.ID), Class: suite.Name, Time: junitTime(c.Seconds)}
		switch status := r.Status(c); {
		case status == report.StatusError:
			test.Error = &junitResult{gist(c), string(c.Outcome), failure(c)}
			suite.Errors++
		case status == report.StatusFail:
			test.Failure = &junitResult{gist(c), string(c.Outcome), failure(c)}
			suite.Failures++
		case c.Outcome != report.Pass:
			test.Skipped = &junitResult{Message: string(c.Outcome) + ": " + gist(c)}
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, test)
	}
	suite.Time = junitTime(seconds)
	root.Tests += suite.Tests
	root.Failures += suite.Failures
	root.Errors += suite.Errors
	root.Suites = append(root.Suites, suite)
}

func junitTime(seconds float64) string { return fmt.Sprintf("%.3f", seconds) }
