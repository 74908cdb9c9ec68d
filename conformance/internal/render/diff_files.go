package render

import (
	_ "embed" // for the page
	"errors"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

//go:embed diff.html
var diffTemplate string

// WriteDiff is Write for a comparison of two revisions.
func (f Files) WriteDiff(d *report.Diff) error {
	return errors.Join(
		writeFile("json", f.JSON, func(w io.Writer, d *report.Diff) error { return d.Encode(w) }, d),
		writeFile("junit", f.JUnit, junitXML, d.Gate()),
		writeFile("html", f.HTML, diffPage, d),
		writeFile("markdown", f.Markdown, diffMarkdown, d),
	)
}

func diffPage(w io.Writer, d *report.Diff) error {
	tone := "good"
	if d.ExitStatus() != report.StatusPass {
		tone = "bad"
	}
	return writePage(w, evidenceTemplate+diffTemplate, template.FuncMap{"explanation": explanation, "gist": gist}, map[string]any{
		"Headline": diffHeadline(d), "Tone": tone, "Totals": diffTotals(d), "Facts": diffFacts(d), "Problems": diffProblems(d),
		"Upgrade": d.All, "Chapters": chapters(d), "Topics": topics(d),
	})
}

func diffMarkdown(w io.Writer, d *report.Diff) error {
	var b strings.Builder
	fmt.Fprintf(&b, "## Hermes conformance: %s\n\n%s\n\n", diffHeadline(d), diffTotals(d))
	writeCauses(&b, d.Gate().Causes())
	for _, f := range diffFacts(d) {
		fmt.Fprintf(&b, "- %s: %s\n", f.Name, code(f.Value))
	}
	if problems := diffProblems(d); len(problems) > 0 {
		fmt.Fprintf(&b, "\n### Problems\n\n%s", fenced(visible(clip(strings.Join(problems, "\n"), 50<<10))))
	}
	folded := ""
	for _, ch := range chapters(d) {
		list := ch.About + "\n\n"
		for _, g := range ch.Groups {
			list += "- " + withRemark(code(g.Name())+" "+code(g.Statement), g.Remark) + "\n"
		}
		if ch.Kind == report.Failing {
			folded = fmt.Sprintf("\n<details><summary>%s (%d)</summary>\n\n%s\n</details>\n", ch.Title, ch.Size, list)
		} else {
			fmt.Fprintf(&b, "\n### %s (%d)\n\n%s", ch.Title, ch.Size, list)
		}
	}
	for _, t := range topics(d) {
		if t.Missing != "" {
			t.About = "Not compared: " + code(Line(t.Missing))
		}
		fmt.Fprintf(&b, "\n### %s\n\n%s\n", t.Title, t.About)
		for i, row := range t.Rows() {
			if i == 0 {
				b.WriteString("\n| | Base | Head |\n|---|---|---|\n")
			}
			if b.Len() > maxFailureBytes+200<<10 {
				fmt.Fprintf(&b, "\nThe JSON and HTML reports have %d more.\n", len(t.Items)-i)
				break
			}
			fmt.Fprintf(&b, "| %s | %s | %s |\n", tableCode(row[0]), tableCode(row[1]), tableCode(row[2]))
		}
	}
	_, err := io.WriteString(w, b.String()+folded)
	return err
}
