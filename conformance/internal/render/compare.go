package render

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

// Comparison writes the checks whose outcomes differ, with a column for each
// report, and returns their number. Unless verbose, it sums up those that differ
// only in that a report did not run them.
func Comparison(w io.Writer, reports []report.Part, verbose bool) int {
	differences, total := report.Compare(reports)
	if len(differences) == 0 {
		fmt.Fprintf(w, "No differences in %s.\n", plural(total, "check"))
		return 0
	}
	rows := [][]string{{"CHECK"}, {"(implementation)"}, {"(engine)"}, {"(edition)"}}
	for _, r := range reports {
		for i, cell := range []string{r.Name, clip(implementation(r.Report), 80), r.Engine.String(), r.JudgedEdition()} {
			rows[i] = append(rows[i], cell)
		}
	}
	var summed []report.Difference
	for _, d := range differences {
		if ran := slices.DeleteFunc(slices.Clone(d.Outcomes), notRun); !verbose && len(slices.Compact(ran)) < 2 {
			summed = append(summed, d)
			continue
		}
		row := []string{d.ID}
		for _, o := range d.Outcomes {
			row = append(row, cmp.Or(string(o), "-"))
		}
		rows = append(rows, row)
	}
	fmt.Fprintln(w, columns(rows))
	for i, r := range reports {
		writeNotRun(w, r.Name, i, summed)
	}
	fmt.Fprintf(w, "%s in %s.\n", plural(len(differences), "difference"), plural(total, "check"))
	return len(differences)
}

func notRun(o report.Outcome) bool { return !o.Ran() }

func writeNotRun(w io.Writer, name string, column int, differences []report.Difference) {
	counts, failing := report.Counts{}, 0
	for _, d := range differences {
		if o := d.Outcomes[column]; notRun(o) {
			counts[cmp.Or(o, "absent")]++
			if slices.ContainsFunc(d.Outcomes, func(o report.Outcome) bool { return o != report.Pass && !notRun(o) }) {
				failing++
			}
		}
	}
	var kinds []string
	for _, o := range slices.Sorted(maps.Keys(counts)) {
		kinds = append(kinds, fmt.Sprintf("%d %s", counts[o], o))
	}
	if len(kinds) > 0 {
		fmt.Fprintf(w, "%s did not run %s (%s), %d of them failing elsewhere; --verbose lists them.\n",
			oneLine(name), plural(counts.Total(), "check"), strings.Join(kinds, ", "), failing)
	}
}
