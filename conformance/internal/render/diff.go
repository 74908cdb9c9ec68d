package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

// Line is a text from outside, such as a commit's subject, as one short line.
func Line(s string) string { return oneLine(clip(strings.Join(strings.Fields(s), " "), 300)) }

// Some names the first few of many.
func Some(names []string) string { return oneLine(some(names, 4)) }

// Gist says in one line why a check has its outcome.
func Gist(c report.Check) string { return gist(c) }

// chapter is the changes of one kind, by contract.
type chapter struct {
	Kind               report.Kind
	Title, Tone, About string
	Size               int
	Groups             []group
}

// group is the checks of one contract that changed in the same way.
type group struct {
	Contract, Statement, Remark string
	Changes                     []report.Change
}

func (g group) IDs() (ids []string) {
	for _, c := range g.Changes {
		ids = append(ids, c.Head.ID)
	}
	return ids
}

// Name is the check's id, or else the contract and the number of checks.
func (g group) Name() string {
	if len(g.Changes) == 1 {
		return g.Changes[0].Head.ID
	}
	return fmt.Sprintf("%s (%d checks)", g.Contract, len(g.Changes))
}

// chapters returns those that have any change, in the order in which they matter.
func chapters(d *report.Diff) []chapter {
	all := []chapter{
		{Kind: report.Regressed, Title: "Regressed", Tone: "bad", About: "These pass on the base, or are new, and do not pass on the head, twice."},
		{Kind: report.Undecided, Title: "No verdict", Tone: "bad", About: "These may have regressed, for all that could be judged."},
		{Kind: report.Flaky, Title: "Flaky", Tone: "known", About: "These differed once, and not again."},
		{Kind: report.Ended, Title: "Changed on purpose", Tone: "known", About: "The base's edition makes these promises, and the head's does not."},
		{Kind: report.Fixed, Title: "Fixed", Tone: "good", About: "These pass on the head and not on the base, twice."},
		{Kind: report.Failing, Title: "Old failures", Tone: "skipped", About: "These do not pass on the base either, or the baseline accepts them."},
	}
	for i := range all {
		ch := &all[i]
		for _, c := range d.Of(ch.Kind) {
			g := group{Contract: c.Head.Contract, Statement: c.Head.Statement, Remark: remark(c)}
			at := slices.IndexFunc(ch.Groups, func(other group) bool { return other.Contract == g.Contract && other.Remark == g.Remark })
			if at < 0 {
				at, ch.Groups = len(ch.Groups), append(ch.Groups, g)
			}
			ch.Groups[at].Changes = append(ch.Groups[at].Changes, c)
			ch.Size++
		}
	}
	return slices.DeleteFunc(all, func(ch chapter) bool { return ch.Size == 0 })
}

func remark(c report.Change) string {
	var parts []string
	add := func(wanted bool, text string) {
		if wanted {
			parts = append(parts, text)
		}
	}
	add(c.From != "", "promised from "+c.From)
	if c.Kind == report.Ended {
		add(c.Head.Until != "", "ended in "+c.Head.Until)
		add(c.Head.Successor != "", "succeeded by "+c.Head.Successor)
		add(c.Base.Outcome == report.NeedsDocker, "not run without Docker")
		add(c.Base.Outcome == report.Fail, "the base did not keep it")
		add(c.Head.Outcome == report.Pass, "the head still keeps it")
	}
	add(c.Kind == report.Regressed && c.Base.ID == "", "the base has no such key or route")
	add(c.Kind == report.Failing && c.Head.Unreached(), "not judged")
	add(c.Kind == report.Failing && c.Head.Outcome == report.KnownFailure, "in the baseline")
	add(c.Kind == report.Failing && c.Base.Outcome.Skipped(), "not run on the base")
	return strings.Join(parts, ", ")
}

// topic is a report.Topic in words.
type topic struct {
	report.Topic
	Title, About, Absent string
}

func topics(d *report.Diff) (all []topic) {
	for _, t := range d.Topics {
		worded := map[string]topic{
			"container": {Title: "The default container", Absent: "absent"},
			"settings":  {Title: "Settings and their defaults", Absent: "no such setting"},
			"routes": {Title: "Routes open without a login", Absent: "gated or absent",
				About: " A handler may still check a credential of its own."},
		}[t.Name]
		worded.Topic, worded.About = t, fmt.Sprintf("%d changed, %d the same.%s", len(t.Items), t.Same, worded.About)
		if t.Missing != "" {
			worded.About = "Not compared: " + Line(t.Missing) + "."
		}
		all = append(all, worded)
	}
	return all
}

// Rows have the name, the base and the head of each item.
func (t topic) Rows() (rows [][]string) {
	for _, item := range t.Items {
		rows = append(rows, []string{clip(item.Name, 300), clip(cmp.Or(item.Base, t.Absent), 300), clip(cmp.Or(item.Head, t.Absent), 300)})
	}
	return rows
}

func diffFacts(d *report.Diff) []fact {
	side := func(s report.Side) string {
		name := cmp.Or(s.Revision, "the work tree")
		if !strings.HasPrefix(s.Implementation.Commit, name) {
			name += fmt.Sprintf(" at %.12s", s.Implementation.Commit)
		}
		return Line(withRemark(software(s.Implementation.Software), name))
	}
	ofRun := slices.DeleteFunc(facts(d.Run), func(f fact) bool { return f.Name == "implementation" || f.Name == "features" })
	return append([]fact{{"base", side(d.Base)}, {"head", side(d.Head)}}, ofRun...)
}

// diffProblems are what fails the gate without being a check's, and what may explain a regression.
func diffProblems(d *report.Diff) []string {
	problems := d.Gate().Objections()
	if d.Diverged && len(d.Of(report.Regressed)) > 0 {
		problems = append(problems, fmt.Sprintf("The base has commits that the head lacks, and what they fixed counts as regressed. "+
			"--base %s... compares with the last commit that both have.", d.Base.Revision))
	}
	return problems
}

func diffHeadline(d *report.Diff) string {
	switch n := len(d.Of(report.Regressed)); {
	case n > 0:
		return "FAIL with " + plural(n, "regression")
	case d.ExitStatus() == report.StatusError:
		return "NO VERDICT"
	case d.ExitStatus() == report.StatusFail:
		return "FAIL with no regression"
	}
	return "PASS with no regression"
}

func diffTotals(d *report.Diff) string {
	counts := d.Run.Counts()
	parts := []string{fmt.Sprintf("%d pass on the head", counts.Passed())}
	for _, ch := range chapters(d) {
		word := map[report.Kind]string{report.Undecided: "undecided", report.Failing: "failing as before"}[ch.Kind]
		if ch.Kind != report.Regressed {
			parts = append(parts, fmt.Sprintf("%d %s", ch.Size, cmp.Or(word, strings.ToLower(ch.Title))))
		}
	}
	if blind := d.Gate().Blind(); blind > 0 {
		parts = append(parts, fmt.Sprintf("%d blind", blind))
	}
	parts = append(parts, fmt.Sprintf("%d skipped (%d needs-docker)", counts.Skipped(), counts[report.NeedsDocker]))
	if d.Run.StoppedEarly {
		parts = append(parts, "the rest left by --fail-fast")
	}
	return fmt.Sprintf("%s, in %.1fs", strings.Join(parts, ", "), d.Run.Seconds)
}

// Diff writes the causes of the regressions, the other changes but old failures, and the verdict.
func Diff(w io.Writer, d *report.Diff, verbose bool) {
	var b strings.Builder
	b.WriteString("\n")
	Causes(&b, d.Gate())
	for _, ch := range chapters(d) {
		if ch.Kind == report.Failing && !verbose {
			continue
		}
		fmt.Fprintf(&b, "%s (%d)  %s\n", strings.ToUpper(ch.Title), ch.Size, ch.About)
		for _, g := range ch.Groups {
			fmt.Fprintf(&b, "  %s\n", oneLine(strings.TrimSuffix(g.Name()+": "+g.Remark, ": ")))
		}
		b.WriteString("\n")
	}
	for _, t := range topics(d) {
		fmt.Fprintf(&b, "%s  %s\n", strings.ToUpper(t.Title), t.About)
		for _, row := range t.Rows() {
			fmt.Fprintf(&b, "  %s: %s -> %s\n", Line(row[0]), Line(row[1]), Line(row[2]))
		}
		b.WriteString("\n")
	}
	var rows [][]string
	for _, f := range diffFacts(d) {
		rows = append(rows, []string{f.Name, f.Value})
	}
	b.WriteString(columns(rows) + "\n")
	for _, problem := range diffProblems(d) {
		b.WriteString("PROBLEM " + Line(problem) + "\n")
	}
	fmt.Fprintf(w, "%s%s: %s\n", &b, diffHeadline(d), diffTotals(d))
}
