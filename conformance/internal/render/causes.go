package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

// Causes writes why the gate fails, largest cause first, in a few screens: the
// first causes with an example each, and the next in a line each.
func Causes(w io.Writer, r *report.Report) {
	const exampleLines, listed = 60, 15
	causes := r.Causes()
	var b strings.Builder
	shown := 0
	for ; shown < len(causes) && strings.Count(b.String(), "\n") < exampleLines; shown++ {
		cause, size := causes[shown], whole
		if len(causes) > 2 {
			size = brief
		}
		fmt.Fprintf(&b, "CAUSE %d of %d (%s)  %s\n%s\n", shown+1, len(causes), extent(cause), oneLine(cause.Summary), example(cause, size))
	}
	for i := shown; i < min(len(causes), shown+listed); i++ {
		fmt.Fprintf(&b, "CAUSE %d of %d (%s)  %s\n", i+1, len(causes), extent(causes[i]), oneLine(causes[i].Summary))
	}
	if failing := len(r.Failing()); failing > shown {
		fmt.Fprintf(&b, "%s with %s, %d shown. --verbose and --html show them all.\n\n", plural(failing, "failure"), plural(len(causes), "cause"), shown)
	}
	_, _ = io.WriteString(w, b.String())
}

// extent says how many checks a cause holds up.
func extent(c report.Cause) string {
	if n := c.Unreached(); n > 0 {
		return fmt.Sprintf("%s, %d not judged", plural(len(c.Checks), "check"), n)
	}
	return plural(len(c.Checks), "check")
}

// example is a cause's first failure, and the ids of some others.
func example(c report.Cause, size detail) string {
	text := failure(c.Checks[0], size)
	if len(c.IDs) > 1 {
		text += "  also: " + oneLine(some(c.IDs[1:], 4)) + "\n"
	}
	return text
}

func some(names []string, limit int) string {
	if len(names) > limit+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
	}
	return strings.Join(names, ", ")
}

// Unreached writes which promises a baseline of this report leaves unjudged, by cause.
func Unreached(w io.Writer, r *report.Report) {
	var unreached []report.Check
	for _, c := range r.Checks {
		if c.Unreached() {
			unreached = append(unreached, c)
		}
	}
	if len(unreached) > 0 {
		fmt.Fprintf(w, "BLIND: %s ended before the promise was judged, so the gate will not see it break.\n", plural(len(unreached), "check"))
	}
	for _, cause := range r.CausesOf(unreached) {
		var contracts []string
		seen := map[string]bool{}
		for _, c := range cause.Checks {
			if !seen[c.Contract] {
				seen[c.Contract], contracts = true, append(contracts, c.Contract)
			}
		}
		fmt.Fprintf(w, "  %d for: %s\n    in %s\n", len(cause.Checks), oneLine(cause.Summary), oneLine(strings.Join(contracts, ", ")))
	}
}
