package render

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

// What a failure shows. The JSON and HTML reports have the rest.
const (
	maxEventBytes = 200
	maxFieldBytes = 2000
)

// detail is how many lines a failure gives to its timeline or to a text. Stderr gets half.
type detail int

const (
	brief detail = 5
	whole detail = 20
)

// Failure writes what a reader needs to fix a check that fails the gate.
func Failure(w io.Writer, c report.Check) {
	_, _ = io.WriteString(w, failure(c, whole)) // One write keeps it whole beside other output.
}

func failure(c report.Check, size detail) string {
	var b strings.Builder
	half := int(size) / 2
	fmt.Fprintf(&b, "%s %s   %s\n", oneLine(strings.ToUpper(string(c.Outcome))), oneLine(c.ID), oneLine(statement(c)))
	for _, f := range explanation(c) {
		lines := strings.Split(clip(f.Value, maxFieldBytes), "\n")
		if n := len(lines) - 2*half; n > 1 {
			lines = slices.Replace(lines, half, half+n, "… "+plural(n, "more line"))
		}
		writeField(&b, f.Name, strings.Join(lines, "\n"))
	}
	if size == brief {
		c.Timeline = outline(c.Timeline)
	}
	writeTimeline(&b, c.Timeline, int(size))
	writeField(&b, "stderr", logTail(c.Stderr, half))
	for _, f := range []fact{{"spec", c.Location}, {"kept", c.Kept}, {"rerun", c.Rerun}} {
		if f.Value != "" {
			fmt.Fprintf(&b, "  %s: %s\n", f.Name, oneLine(f.Value))
		}
	}
	return b.String()
}

// statement keeps a reader from taking a promise that was not judged for a broken one.
func statement(c report.Check) string {
	if c.Unreached() {
		return "(not judged) " + c.Statement
	}
	return c.Statement
}

// stage explains a failure that is not the promise's alone, or is "".
func stage(c report.Check) string {
	if c.Stage == report.StagePromise && c.BlockedBy != "" {
		return "the promise is broken, but mend " + c.BlockedBy + " first"
	}
	if !c.Stage.Before(report.StagePromise) {
		return ""
	}
	text := fmt.Sprintf("its %s failed, so the promise was not judged", c.Stage)
	if c.BlockedBy != "" {
		text += "; what is broken is " + c.BlockedBy
	}
	return text
}

func explanation(c report.Check) []fact {
	all := []fact{{"stage", stage(c)}, {"expected", c.Expected}, {"got", c.Got}, {"reason", c.Reason}, {"baseline", c.Note}}
	if c.Until != "" && c.WithoutBaseline().Outcome == report.Fail && !c.Unreached() {
		ended := "Hermes ended this promise in " + c.Until
		if c.Successor != "" {
			ended += ", and " + c.Successor + " succeeds it"
		}
		all = append(all, fact{"edition", ended + ". If the change is meant, judge with --edition " + c.Until + "."})
	}
	return slices.DeleteFunc(all, func(f fact) bool { return f.Value == "" })
}

// writeField starts further lines with a bar, so that none can pass for a line
// of ours or for a CI runner's command.
func writeField(b *strings.Builder, label, value string) {
	if value = strings.TrimRight(value, "\n"); value != "" {
		fmt.Fprintf(b, "  %-8s  %s\n", label, strings.ReplaceAll(visible(value), "\n", "\n          | "))
	}
}

func logTail(log string, limit int) string {
	lines := strings.Split(strings.TrimRight(log, "\n"), "\n")
	lines = lines[max(0, len(lines)-limit):]
	for i := range lines {
		lines[i] = clip(lines[i], maxEventBytes)
	}
	return strings.Join(lines, "\n")
}

func writeTimeline(b *strings.Builder, events []report.Event, limit int) {
	shown := excerpt(events, limit)
	texts := make([]string, len(events))
	timeWidth, actorWidth, textWidth := 0, len("agent 1"), 0
	for _, i := range shown {
		texts[i] = oneLine(clip(events[i].Text, maxEventBytes))
		timeWidth = max(timeWidth, len(fmt.Sprintf("%.2f", events[i].Seconds)))
		actorWidth = max(actorWidth, len(oneLine(events[i].Actor)))
		if events[i].Blamed {
			textWidth = max(textWidth, min(len(texts[i]), 60))
		}
	}
	next := 0
	for _, i := range append(shown, len(events)) {
		if i > next {
			fmt.Fprintf(b, "  … %s\n", plural(i-next, "more event"))
		}
		if next = i + 1; i == len(events) {
			break
		}
		e, text := events[i], texts[i]
		if e.Blamed {
			text = fmt.Sprintf("%-*s   <-", textWidth, text)
		}
		fmt.Fprintf(b, "  %*.2fs  %-*s  %s\n", timeWidth, e.Seconds, actorWidth, oneLine(e.Actor), text)
	}
}

// outline leaves out the engine's calls unless one is to blame. In a few lines,
// what the agents were asked says more than the last few inspects.
func outline(events []report.Event) []report.Event {
	if slices.ContainsFunc(events, func(e report.Event) bool { return e.Blamed }) {
		return events
	}
	return slices.DeleteFunc(slices.Clone(events), func(e report.Event) bool { return e.Actor == "docker" })
}

// excerpt returns the indexes of the events nearest to the first few blamed
// ones, or to the end if none is blamed.
func excerpt(events []report.Event, limit int) []int {
	var all, anchors []int
	for i, e := range events {
		all = append(all, i)
		if e.Blamed && len(anchors) < limit/2 {
			anchors = append(anchors, i)
		}
	}
	if len(anchors) == 0 {
		anchors = []int{len(events) - 1}
	}
	distance := func(i int) int {
		nearest := 3 * len(events)
		for _, anchor := range anchors {
			// What led to an event explains more than what followed it.
			nearest = min(nearest, max(anchor-i, 3*(i-anchor)))
		}
		return nearest
	}
	slices.SortStableFunc(all, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
	return slices.Sorted(slices.Values(all[:min(len(all), limit)]))
}

// Summary writes what was judged, the verdict by area and level, any problems,
// and a last line with the verdict and the counts.
func Summary(w io.Writer, r *report.Report) {
	var rows [][]string
	for _, f := range facts(r) {
		rows = append(rows, []string{f.Name, f.Value})
	}
	text := columns(rows) + "\n"
	if areas := r.Areas(); len(areas) > 0 {
		rows = [][]string{{"AREA", "CORE", "HARDENED", "CLAIM", "OTHER THAN PASS"}}
		for _, a := range areas {
			rows = append(rows, []string{a.Name, score(a.Core), score(a.Hardened), claim(a), shortfall(a)})
		}
		text += columns(rows) + "Claims are for " + terms(r) + ".\n\n"
	}
	text += skipReasons(r)
	for _, objection := range r.Objections() {
		text += "PROBLEM " + oneLine(clip(objection, maxFieldBytes)) + "\n"
	}
	fmt.Fprintf(w, "%s%s: %s\n", text, headline(r), totals(r))
}

// skipReasons says why checks did not run, which is also why an area whose other
// checks pass has no claim. Whole areas that are not declared share one line.
func skipReasons(r *report.Report) string {
	const maxReasons = 15
	counts := map[string]int{}
	for _, c := range r.Checks {
		if !c.Outcome.Skipped() {
			continue
		}
		switch {
		case len(c.Unmodelled) > 0:
			for _, call := range c.Unmodelled {
				counts["the fakes lack "+call+"; "+cmp.Or(c.WhyFake, "use --engine docker")]++
			}
		case !slices.Contains(r.Implementation.Areas, c.Area):
			counts[`their area is not among the "areas" of the adapter's handshake`]++
		case c.Optional && len(c.Features) > 0:
			counts["they are about optional features that the adapter does not have"]++
		default:
			counts[c.Reason]++
		}
	}
	text := ""
	reasons := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for i, reason := range reasons {
		if i == maxReasons {
			return text + fmt.Sprintf("skipped for %s, which the JSON and HTML reports have\n", plural(len(reasons)-i, "more reason"))
		}
		text += fmt.Sprintf("skipped %d: %s\n", counts[reason], oneLine(clip(reason, maxFieldBytes)))
	}
	return text
}

func columns(rows [][]string) string {
	var padded strings.Builder
	table := tabwriter.NewWriter(&padded, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(table, oneLine(cell), "\t")
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // A strings.Builder does not fail.
	return regexp.MustCompile(`(?m) +$`).ReplaceAllString(padded.String(), "")
}
