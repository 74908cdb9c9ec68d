package render

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/jstemmer/go-junit-report/v2/junit"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

// junitXML writes a test suite for each area. It has a failure or an error
// exactly when the exit status is not 0.
func junitXML(w io.Writer, r *report.Report) error {
	root := junit.Testsuites{Name: "hermes-conformance", Time: fmt.Sprintf("%.3f", r.Seconds)}
	for _, area := range r.Areas() {
		suite := junitSuite(r, len(root.Suites), area.Name, area.Checks)
		if area.Standing.Level != "" {
			suite.AddProperty("claim", oneLine(claim(area))+", for "+terms(r))
		}
		root.AddSuite(suite)
	}
	var problems []report.Check
	for i, objection := range r.Objections() {
		problems = append(problems, report.Check{ID: fmt.Sprintf("gate.problem-%d", i+1), Outcome: report.Fail, Reason: objection})
	}
	if len(problems) > 0 {
		root.AddSuite(junitSuite(r, len(root.Suites), "gate", problems))
	}
	fmt.Fprint(w, xml.Header)
	return root.WriteXML(w)
}

func junitSuite(r *report.Report, id int, name string, checks []report.Check) junit.Testsuite {
	suite := junit.Testsuite{ID: id, Name: oneLine(name), Timestamp: r.Started.UTC().Format("2006-01-02T15:04:05")}
	for _, f := range facts(r) {
		suite.AddProperty(f.Name, f.Value)
	}
	suite.AddProperty("verdict", headline(r))
	causeOf := map[string]string{}
	for i, cause := range r.Causes() {
		text := fmt.Sprintf("CAUSE %d (%s)  %s", i+1, extent(cause), oneLine(cause.Summary))
		for _, id := range cause.IDs {
			causeOf[id] = text + "\n"
		}
		if id == 0 {
			suite.AddProperty(fmt.Sprint("cause ", i+1), text)
		}
	}
	seconds := 0.0
	for _, c := range checks {
		seconds += c.Seconds
		test := junit.Testcase{Name: oneLine(c.ID), Classname: suite.Name, Time: fmt.Sprintf("%.3f", c.Seconds)}
		result := &junit.Result{Message: gist(c), Type: string(c.Outcome), Data: causeOf[c.ID] + failure(c, whole)}
		switch status := r.Status(c); {
		case status == report.StatusError:
			test.Error = result
		case status == report.StatusFail:
			test.Failure = result
		case c.Outcome != report.Pass:
			test.Skipped = &junit.Result{Message: string(c.Outcome) + ": " + gist(c)}
		}
		suite.AddTestcase(test)
	}
	suite.Time = fmt.Sprintf("%.3f", seconds)
	return suite
}
