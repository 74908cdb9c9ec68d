// Package render turns a report into what people and CI servers read. Any
// string in a report may come from an adapter, and stays text in every form.
package render

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// visible spells out the characters that would move a cursor, reorder text or
// break XML. It keeps line feeds and tabs.
func visible(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.Quote(s[:size]), `"`))
		}
		s = s[size:]
	}
	// CI runners obey ##[command] anywhere in a line of their log.
	return strings.ReplaceAll(b.String(), "##[", `##\[`)
}

// oneLine is visible for a place that has room for one line.
func oneLine(s string) string {
	return strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(visible(s))
}

// clip shortens s to about limit bytes.
func clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return fmt.Sprintf("%s… (%d more bytes)", strings.ToValidUTF8(s[:limit], ""), len(s)-limit)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func software(s report.Software) string { return strings.TrimSpace(s.Name + " " + s.Version) }

func implementation(r *report.Report) string {
	return withRemark(software(r.Implementation.Software), regexp.MustCompile(`^([0-9a-f]{12})[0-9a-f]+`).ReplaceAllString(r.Implementation.Commit, "$1"))
}

func withRemark(text, remark string) string {
	if remark == "" {
		return text
	}
	return text + " (" + remark + ")"
}

func claim(a report.Area) string {
	s := a.Standing
	if s.Partial {
		return fmt.Sprintf("partial, %d of %d %s", s.Passed, s.Of, s.Level)
	}
	return withRemark(cmp.Or(s.Level, "-"), strings.Join(s.Features, ", "))
}

// terms are what the claims of a report hold for, beside the features of each.
func terms(r *report.Report) string {
	engine := r.Engine.String()
	if r.Engine.Name == "fake" {
		engine = "the fake engine"
	}
	text := fmt.Sprintf("the edition %s on %s", r.JudgedEdition(), engine)
	if r.Implementation.Handshake.Transport == protocol.TransportAPI {
		text += ", through the API and without the checks about the CLI"
	}
	return oneLine(clip(text, 500))
}

// declared is what a handshake says beside the names, the areas, the edition and the features.
func declared(h protocol.Handshake) string {
	var parts []string
	for _, f := range []fact{
		{"entry points", strings.Join(h.EntryPoints, ", ")}, {"tools", strings.Join(h.Tools, ", ")},
		{"ways to close", strings.Join(h.CloseWays, ", ")}, {"transport", h.Transport},
	} {
		if f.Value != "" {
			parts = append(parts, f.Name+" "+f.Value)
		}
	}
	if h.NeedsShell {
		parts = append(parts, "needs a shell to open")
	}
	return strings.Join(parts, "; ")
}

// fact is one line of what a report says of its run.
type fact struct{ Name, Value string }

func facts(r *report.Report) []fact {
	seed := strconv.FormatInt(r.Seed, 10)
	if len(r.ShardSeeds) > 0 {
		seed = strings.Trim(fmt.Sprint(r.ShardSeeds), "[]") + " (by shard)"
	}
	all := []fact{
		{"implementation", implementation(r)},
		{"edition", withRemark(r.Edition, r.EditionNote)},
		{"features", strings.Join(r.Implementation.Features, ", ")},
		{"declares", declared(r.Implementation.Handshake)},
		{"engine", r.Engine.String()},
		{"suite", fmt.Sprintf("%s, revision %d", software(r.Suite.Software), r.Suite.Revision)},
		{"selection", selection(r.Selection)},
		{"seed", seed},
	}
	for i := range all {
		all[i].Value = oneLine(clip(all[i].Value, 500))
	}
	return slices.DeleteFunc(all, func(f fact) bool { return f.Value == "" })
}

func selection(s report.Selection) string {
	words := []string{"--level", s.Level}
	add := func(flag string, values []string) {
		for _, value := range values {
			words = append(words, flag, value)
		}
	}
	add("--only", s.Only)
	add("--skip", s.Skip)
	add("--require", s.Require)
	add("--require-feature", s.RequireFeature)
	if s.Revision > 0 {
		add("--revision", []string{strconv.Itoa(s.Revision)})
	}
	if s.Shard != nil {
		add("--shard", []string{fmt.Sprintf("%d/%d", s.Shard.Index, s.Shard.Count)})
	}
	return strings.Join(words, " ")
}

func verdict(r *report.Report) string {
	return [...]string{"PASS", "FAIL", "ERROR"}[r.ExitStatus()]
}

// reservations keep a green gate from reading as a clean one.
func reservations(r *report.Report) string {
	known, blind := r.Counts()[report.KnownFailure], r.Blind()
	if known+blind == 0 {
		return ""
	}
	return fmt.Sprintf(" with %s and %s", plural(known, "known failure"), plural(blind, "blind check"))
}

func headline(r *report.Report) string { return verdict(r) + reservations(r) }

// totals always names needs-docker, so that a green run on the fake engine is
// not taken for a whole one.
func totals(r *report.Report) string {
	counts := r.Counts()
	var ran, skipped []string
	for _, o := range report.Outcomes() {
		if counts[o] == 0 && o != report.Pass && o != report.Fail && o != report.NeedsDocker {
			continue
		}
		if part := fmt.Sprintf("%d %s", counts[o], o); o.Skipped() {
			skipped = append(skipped, part)
		} else {
			ran = append(ran, part)
		}
	}
	line := fmt.Sprintf("%d ran (%s), %d skipped (%s)", counts.Total()-counts.Skipped(),
		strings.Join(ran, ", "), counts.Skipped(), strings.Join(skipped, ", "))
	if r.StoppedEarly {
		line += ", the rest left by --fail-fast"
	}
	if n := len(r.Objections()); n > 0 {
		line += ", " + plural(n, "problem")
	}
	return fmt.Sprintf("%s, in %.1fs", line, r.Seconds)
}

// score is a level's passes out of its size, and shortfall accounts for the rest.
func score(l report.Level) string {
	if l.Size == 0 && l.Counts.Total() == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d", l.Counts.Passed(), l.Owed())
}

func shortfall(a report.Area) string {
	var parts []string
	for _, o := range report.Outcomes() {
		if n := a.Core.Counts[o] + a.Hardened.Counts[o]; n > 0 && o != report.Pass {
			parts = append(parts, fmt.Sprintf("%d %s", n, o))
		}
	}
	if n := a.Core.Size + a.Hardened.Size - a.Core.Counts.Total() - a.Hardened.Counts.Total(); n > 0 {
		parts = append(parts, fmt.Sprintf("%d not selected", n))
	}
	return strings.Join(parts, ", ")
}

// gist says in one line why a check has its outcome.
func gist(c report.Check) string {
	var parts []string
	for _, part := range []fact{{"", stage(c)}, {"expected ", c.Expected}, {"got ", c.Got}, {"", c.Reason}, {"", c.Note}} {
		if part.Value != "" {
			parts = append(parts, part.Name+clip(part.Value, 300))
		}
	}
	return oneLine(cmp.Or(strings.Join(parts, "; "), string(c.Outcome)))
}
