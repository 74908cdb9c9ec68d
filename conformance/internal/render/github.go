package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

const (
	// GitHub drops a step's errors after the tenth.
	maxAnnotations = 10
	// GitHub refuses a job summary over 1 MiB. This leaves room for the tables.
	maxFailureBytes = 700 << 10
)

// Annotations writes a GitHub Actions error for each thing that fails the gate.
func Annotations(w io.Writer, r *report.Report) {
	var all []fact
	for _, objection := range r.Objections() {
		all = append(all, fact{"hermes-conformance", visible(clip(objection, maxFieldBytes))})
	}
	for _, c := range r.Failing() {
		all = append(all, fact{oneLine(c.ID + ": " + string(c.Outcome)), strings.TrimSpace(failure(c))})
	}
	if len(all) > maxAnnotations {
		rest := fmt.Sprintf("%d more failures are in the log.", len(all)-maxAnnotations+1)
		all = append(all[:maxAnnotations-1], fact{"hermes-conformance", rest})
	}
	message := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	for _, a := range all {
		fmt.Fprintf(w, "::error title=%s::%s\n", property.Replace(a.Name), message.Replace(a.Value))
	}
}

func markdown(w io.Writer, r *report.Report) error {
	var b strings.Builder
	fmt.Fprintf(&b, "## Hermes conformance: %s\n\n%s\n\n", verdict(r), totals(r))
	for _, f := range facts(r) {
		fmt.Fprintf(&b, "- %s: %s\n", f.Name, code(f.Value))
	}
	b.WriteString("\n| Area | Core | Hardened | Claim | Other than pass |\n|---|---|---|---|---|\n")
	for _, a := range r.Areas() {
		fmt.Fprintf(&b, "| %s | %s | %s | %s | %s |\n", strings.ReplaceAll(code(a.Name), "|", `\|`),
			score(a.Core), score(a.Hardened), strings.ReplaceAll(code(claim(a)), "|", `\|`), shortfall(a))
	}
	if objections := r.Objections(); len(objections) > 0 {
		fmt.Fprintf(&b, "\n### Problems\n\n%s", fenced(visible(clip(strings.Join(objections, "\n"), 50<<10))))
	}
	writeFailures(&b, r.Failing())
	writeKnownFailures(&b, r.Checks)
	_, err := io.WriteString(w, b.String())
	return err
}

func writeFailures(b *strings.Builder, failing []report.Check) {
	if len(failing) > 0 {
		b.WriteString("\n### Failures\n")
	}
	for i, c := range failing {
		if b.Len() > maxFailureBytes {
			fmt.Fprintf(b, "\nThe JSON and HTML reports have %s.\n", plural(len(failing)-i, "more failure"))
			return
		}
		b.WriteString("\n" + fenced(failure(c)))
	}
}

func writeKnownFailures(b *strings.Builder, checks []report.Check) {
	var items []string
	for _, c := range checks {
		if c.Outcome == report.KnownFailure {
			items = append(items, strings.TrimSpace(oneLine(c.ID+"  "+clip(c.Note, maxEventBytes))))
		}
	}
	if len(items) > 0 {
		fmt.Fprintf(b, "\n<details><summary>%s</summary>\n\n%s\n</details>\n",
			plural(len(items), "known failure"), fenced(clip(strings.Join(items, "\n"), 100<<10)))
	}
}

// code and fenced keep text from being markup, a link or a mention.
func code(s string) string {
	ticks := backticks(s, 1)
	return ticks + " " + oneLine(s) + " " + ticks
}

func fenced(s string) string {
	ticks := backticks(s, 3)
	return ticks + "text\n" + strings.TrimRight(s, "\n") + "\n" + ticks + "\n"
}

// backticks returns a run of them that is longer than any in s.
func backticks(s string, least int) string {
	for run := range strings.FieldsFuncSeq(s, func(r rune) bool { return r != '`' }) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
