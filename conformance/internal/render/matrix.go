package render

import (
	_ "embed" // for the page's parts
	"errors"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

//go:embed matrix.html
var matrixTemplate string

// The depths of a matrix's rows.
const (
	byArea = 1 + iota
	byContract
	byCheck
)

const (
	notOwed      = "-"
	matrixLegend = `Passes out of the checks that ran, before any baseline. A "-" is no part of that column's edition, or is about a key or route that it lacks.`
)

// WriteMatrix writes reports side by side, as HTML and as Markdown.
func (f Files) WriteMatrix(m *report.Matrix) error {
	return errors.Join(writeFile("html", f.HTML, matrixPage, m), writeFile("markdown", f.Markdown, matrixMarkdown, m))
}

// headings are the shortest names that tell the reports apart.
func headings(reports []report.Part) (names []string) {
	oneImplementation := !slices.ContainsFunc(reports, func(r report.Part) bool { return r.Implementation.Name != reports[0].Implementation.Name })
	for _, name := range []func(report.Part) string{
		func(r report.Part) string {
			if oneImplementation && len(reports) > 1 {
				return r.Implementation.Version
			}
			return software(r.Implementation.Software)
		},
		func(r report.Part) string { return withRemark(software(r.Implementation.Software), r.Engine.Name) },
		func(r report.Part) string { return withRemark(software(r.Implementation.Software), r.Engine.String()) },
		func(r report.Part) string { return r.Name },
	} {
		names = nil
		for _, r := range reports {
			names = append(names, oneLine(clip(name(r), 80)))
		}
		if distinct := slices.Compact(slices.Sorted(slices.Values(names))); len(distinct) == len(names) && distinct[0] != "" {
			break
		}
	}
	return names
}

// cell is what a matrix shows of one: a result, and what keeps it from being the whole truth.
type cell struct{ Text, Remark, Tone string }

func groupCell(c report.Cell) cell {
	passed, ran := c.Counts().Passed(), c.Ran()
	switch {
	case len(c) == 0:
		return cell{Text: notOwed}
	case ran == 0:
		return cell{Text: "not run", Tone: "skipped"}
	}
	shown := cell{Text: fmt.Sprintf("%d/%d", passed, ran), Tone: "known"}
	switch passed {
	case ran:
		shown.Tone = "good"
	case 0:
		shown.Tone = "bad"
	}
	var remarks []string
	if n := c.Unreached(); n > 0 {
		remarks = append(remarks, fmt.Sprint(n, " not judged"))
	}
	if n := len(c) - ran; n > 0 {
		remarks = append(remarks, fmt.Sprint(n, " not run"))
	}
	shown.Remark = strings.Join(remarks, ", ")
	return shown
}

func checkCell(c report.Cell) cell {
	if len(c) == 0 || c[0].Outcome == "" {
		return groupCell(c)
	}
	shown := cell{Text: string(c[0].Outcome), Tone: tone(c[0].Outcome, false)}
	if c.Unreached() > 0 {
		shown.Remark = "not judged"
	}
	return shown
}

func matrixPage(w io.Writer, m *report.Matrix) error {
	return writePage(w, matrixTemplate, template.FuncMap{
		"groupCell": groupCell, "checkCell": checkCell, "gist": gist, "implementation": implementation,
	}, map[string]any{"Matrix": m, "Headings": headings(m.Reports), "Legend": matrixLegend})
}

// matrixMarkdown leaves out the contracts and checks that fail nowhere.
func matrixMarkdown(w io.Writer, m *report.Matrix) error {
	head := func(first string) string {
		names := headings(m.Reports)
		for i := range names {
			names[i] = tableCode(names[i])
		}
		return "| " + first + " | " + strings.Join(names, " | ") + " |\n|" + strings.Repeat("---|", len(names)+1) + "\n"
	}
	fact := func(name string, value func(*report.Report) string) string {
		for _, r := range m.Reports {
			name += " | " + tableCode(clip(value(r.Report), 80))
		}
		return "| " + name + " |\n"
	}
	failing := func(depth int) []*report.Row {
		return slices.DeleteFunc(m.Below(depth), func(row *report.Row) bool { return !row.Fails() })
	}
	text := "## Hermes conformance\n\n" + matrixLegend + "\n\n" + head("Area") +
		fact("Implementation", implementation) + fact("Edition", (*report.Report).JudgedEdition) +
		fact("Engine", func(r *report.Report) string { return r.Engine.String() }) +
		markdownRows(append(m.Below(byArea), &m.Row), groupCell)
	if m.Fails() {
		checks := failing(byCheck)
		text += "\n### Contracts that fail somewhere\n\n" + head("Contract") + markdownRows(failing(byContract), groupCell) +
			"\n<details><summary>By check (" + fmt.Sprint(len(checks)) + ")</summary>\n\n" + head("Check") + markdownRows(checks, checkCell) + "\n</details>\n"
	}
	_, err := io.WriteString(w, text)
	return err
}

func markdownRows(rows []*report.Row, show func(report.Cell) cell) string {
	var b strings.Builder
	for _, row := range rows {
		b.WriteString("| " + tableCode(row.Name))
		for _, c := range row.Cells {
			shown := show(c)
			if c.Fails() {
				shown.Text = "**" + shown.Text + "**"
			}
			b.WriteString(" | " + withRemark(shown.Text, shown.Remark))
		}
		b.WriteString(" |\n")
	}
	return b.String()
}
