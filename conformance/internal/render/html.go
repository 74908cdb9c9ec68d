package render

import (
	"crypto/sha256"
	_ "embed" // for the page's parts
	"encoding/base64"
	"html/template"
	"io"
	"slices"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

var (
	//go:embed frame.html
	frameTemplate string
	//go:embed evidence.html
	evidenceTemplate string
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

func page(w io.Writer, r *report.Report) error {
	checks := slices.Clone(r.Checks)
	slices.SortStableFunc(checks, func(a, b report.Check) int { return r.Status(b) - r.Status(a) })
	return writePage(w, evidenceTemplate+pageTemplate, template.FuncMap{
		"explanation": explanation, "facts": facts, "verdict": verdict, "totals": totals, "score": score, "claim": claim,
		"headline": headline, "reservations": reservations, "extent": extent, "statement": statement, "shortfall": shortfall,
		"tone":     func(o report.Outcome) string { return tone(o, false) },
		"rowTone":  func(c report.Check) string { return tone(c.Outcome, r.Status(c) != report.StatusPass) },
		"outcomes": report.Outcomes, "briefly": briefly, "terms": terms,
	}, map[string]any{"Report": r, "Checks": checks, "Causes": r.Causes(), "Counts": r.Counts()})
}

// writePage writes one HTML file that loads nothing, and runs only its own script.
// The content defines the templates "title" and "body".
func writePage(w io.Writer, content string, funcs template.FuncMap, data map[string]any) error {
	funcs["visible"], funcs["oneLine"] = visible, oneLine
	t, err := template.New("page").Funcs(funcs).Parse(content + frameTemplate)
	if err != nil {
		return err
	}
	digest := sha256.Sum256([]byte(pageScript))
	data["Style"], data["Script"], data["ScriptHash"] = template.CSS(pageStyle), template.JS(pageScript), base64.StdEncoding.EncodeToString(digest[:])
	return t.Execute(w, data)
}

// briefly keeps a cause's example from pushing the other causes off the screen.
func briefly(c report.Check) report.Check {
	all := outline(c.Timeline)
	c.Timeline, c.Stderr = nil, logTail(c.Stderr, int(brief)/2)
	for _, i := range excerpt(all, int(brief)) {
		c.Timeline = append(c.Timeline, all[i])
	}
	return c
}

// tone is the class that colours an outcome.
func tone(o report.Outcome, failsGate bool) string {
	switch {
	case o == report.Pass:
		return "good"
	case o == report.KnownFailure:
		return "known"
	case o.Skipped() && !failsGate:
		return "skipped"
	}
	return "bad"
}
