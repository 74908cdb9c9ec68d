package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

const (
	// GitHub drops a step's errors after the tenth.
	maxAnnotations = 10
	// GitHub refuses a job summary over 1 MiB. This leaves room for the tables.
	maxFailureBytes = 600 << 10
)

// Annotations writes a GitHub Actions error for each cause, and then for each problem.
func Annotations(w io.Writer, r *report.Report) {
	annotate := func(kind, title, message string) {
		fmt.Fprintf(w, "::%s title=%s::%s\n", kind, strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C").Replace(oneLine(title)),
			strings.NewReplacer("%", "%25", "\n", "%0A").Replace(strings.TrimSpace(message)))
	}
	var all []fact
	for _, cause := range r.Causes() {
		all = append(all, fact{extent(cause) + ": " + cause.Summary, example(cause, whole)})
	}
	for _, objection := range r.Objections() {
		all = append(all, fact{"hermes-conformance", visible(clip(objection, maxFieldBytes))})
	}
	for _, a := range all[:min(len(all), maxAnnotations)] {
		annotate("error", a.Name, a.Value)
	}
	if n := len(all) - maxAnnotations; n > 0 {
		annotate("notice", "hermes-conformance", fmt.Sprintf("The reports have %d more causes and problems.", n))
	}
	if r.Blind() > 0 {
		annotate("warning", "hermes-conformance", headline(r)+". A blind check passes the gate without its promise having been judged.")
	}
}

func markdown(w io.Writer, r *report.Report) error {
	var b strings.Builder
	fmt.Fprintf(&b, "## Hermes conformance: %s\n\n%s\n\n", headline(r), totals(r))
	writeCauses(&b, r.Causes())
	for _, f := range facts(r) {
		fmt.Fprintf(&b, "- %s: %s\n", f.Name, code(f.Value))
	}
	b.WriteString("\n| Area | Core | Hardened | Claim | Other than pass |\n|---|---|---|---|---|\n")
	for _, a := range r.Areas() {
		fmt.Fprintf(&b, "| %s | %s | %s | %s | %s |\n", tableCode(a.Name), score(a.Core), score(a.Hardened), tableCode(claim(a)), shortfall(a))
	}
	fmt.Fprintf(&b, "\nClaims are for %s.\n", code(terms(r)))
	if objections := r.Objections(); len(objections) > 0 {
		fmt.Fprintf(&b, "\n### Problems\n\n%s", fenced(visible(clip(strings.Join(objections, "\n"), 50<<10))))
	}
	writeKnownFailures(&b, r.Checks)
	_, err := io.WriteString(w, b.String())
	return err
}

func writeCauses(b *strings.Builder, causes []report.Cause) {
	if len(causes) == 0 {
		return
	}
	b.WriteString("### Fix this first\n\n")
	for i, c := range causes {
		if b.Len() > maxFailureBytes {
			fmt.Fprintf(b, "The JSON and HTML reports have %s.\n\n", plural(len(causes)-i, "more cause"))
			break
		}
		fmt.Fprintf(b, "**%d. %s:** %s\n\n%s\n", i+1, extent(c), code(c.Summary), fenced(failure(c.Checks[0], whole)))
		if len(c.IDs) > 1 {
			fmt.Fprintf(b, "<details><summary>%s</summary>\n\n%s\n</details>\n\n",
				plural(len(c.IDs)-1, "other check"), fenced(visible(clip(strings.Join(c.IDs[1:], "\n"), 50<<10))))
		}
	}
	b.WriteString("### The run\n\n")
}

func writeKnownFailures(b *strings.Builder, checks []report.Check) {
	var items []string
	for _, c := range checks {
		if c.Outcome == report.KnownFailure {
			blind := ""
			if c.Unreached() {
				blind = " (blind)"
			}
			items = append(items, strings.TrimSpace(oneLine(c.ID+blind+"  "+clip(c.Note, maxEventBytes))))
		}
	}
	if len(items) > 0 {
		fmt.Fprintf(b, "\n<details><summary>%s</summary>\n\n%s\n</details>\n",
			plural(len(items), "known failure"), fenced(clip(strings.Join(items, "\n"), 100<<10)))
	}
}

// code and fenced keep text from being markup, a link or a mention.
func code(s string) string {
	s = cmp.Or(oneLine(s), "-")
	ticks := backticks(s, 1)
	if len(ticks) > 1 {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

func tableCode(s string) string { return strings.ReplaceAll(code(s), "|", `\|`) }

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
