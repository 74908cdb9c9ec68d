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
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// page writes one HTML file that loads nothing, and runs only its own script.
func page(w io.Writer, r *report.Report) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		"visible": visible, "oneLine": oneLine, "explanation": explanation,
		"facts": facts, "verdict": verdict, "totals": totals, "score": score, "claim": claim,
		"headline": headline, "reservations": reservations, "extent": extent, "statement": statement, "shortfall": shortfall,
		"tone":     func(o report.Outcome) string { return tone(o, false) },
		"rowTone":  func(c report.Check) string { return tone(c.Outcome, r.Status(c) != report.StatusPass) },
		"outcomes": report.Outcomes,
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	checks := slices.Clone(r.Checks)
	slices.SortStableFunc(checks, func(a, b report.Check) int { return r.Status(b) - r.Status(a) })
	digest := sha256.Sum256([]byte(pageScript))
	return t.Execute(w, map[string]any{
		"Report": r, "Checks": checks, "Causes": r.Causes(), "Counts": r.Counts(),
		"Style": template.CSS(pageStyle), "Script": template.JS(pageScript),
		"ScriptHash": base64.StdEncoding.EncodeToString(digest[:]),
	})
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
