package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Cause is the failures that one thing explains.
type Cause struct {
	Summary string `json:"summary"`
	// IDs are those of Checks. The first is the best example.
	IDs    []string `json:"checks"`
	Checks []Check  `json:"-"`
	// Title and Statement are the parts of Summary. Only a broken contract has the second.
	Title, Statement string `json:"-"`
}

// Unreached counts the checks that the cause kept from judging their promise.
func (c Cause) Unreached() int { return count(c.Checks, Check.Unreached) }

// Reached is the stage of a failure, known or not. It is "" for another
// outcome, and in a report that has no stages.
func (c Check) Reached() Stage {
	switch c.WithoutBaseline().Outcome {
	case Fail:
		return c.Stage
	case Unsupported:
		return StageSetup
	}
	return ""
}

// Unreached reports whether the check ran, but ended before its promise was judged.
func (c Check) Unreached() bool { return c.Reached().Before(StagePromise) || len(c.Unmodelled) > 0 }

// Stages lists the stages in order.
func Stages() []Stage { return []Stage{StageSetup, StageControl, StagePromise} }

// Before reports whether both are stages, and s is the earlier.
func (s Stage) Before(other Stage) bool {
	at := slices.Index(Stages(), s)
	return at >= 0 && at < slices.Index(Stages(), other)
}

// Blind counts the checks that pass the gate without their promise having been judged.
func (r *Report) Blind() int {
	return count(r.Checks, func(c Check) bool { return c.Unreached() && r.Status(c) == StatusPass })
}

func count(checks []Check, holds func(Check) bool) (n int) {
	for _, c := range checks {
		if holds(c) {
			n++
		}
	}
	return n
}

// Causes groups the checks that fail the gate, largest first.
func (r *Report) Causes() []Cause { return r.CausesOf(r.Failing()) }

// CausesOf groups some of the report's checks, largest first. Two share a cause
// only if they lead to one broken contract, or met the same obstacle in the same words.
func (r *Report) CausesOf(checks []Check) []Cause {
	byContract := map[string][]Check{}
	for _, c := range r.Checks {
		byContract[c.Contract] = append(byContract[c.Contract], c)
	}
	causes, index := []Cause{}, map[string]int{}
	for _, c := range checks {
		c.BlockedBy = blocker(c, byContract)
		title, statement := summarize(c, byContract)
		summary := title
		if statement != "" {
			summary += ": " + statement
		}
		if _, seen := index[summary]; !seen {
			index[summary], causes = len(causes), append(causes, Cause{Summary: summary, Title: title, Statement: statement})
		}
		causes[index[summary]].Checks = append(causes[index[summary]].Checks, c)
	}
	for i := range causes {
		cause := &causes[i]
		slices.SortStableFunc(cause.Checks, func(a, b Check) int { return a.distance(cause.Summary) - b.distance(cause.Summary) })
		for _, c := range cause.Checks {
			cause.IDs = append(cause.IDs, c.ID)
		}
	}
	slices.SortStableFunc(causes, func(a, b Cause) int { return len(b.Checks) - len(a.Checks) })
	return causes
}

// distance is least for the check that shows a cause most directly.
func (c Check) distance(summary string) int {
	switch {
	case !c.Unreached() && c.BlockedBy == "":
		return 0
	case c.BlockedBy == "" || strings.HasPrefix(summary, c.BlockedBy+" "):
		return 1
	}
	return 2
}

// blocker is the contract that a check blames, unless the run has shown that one to hold.
func blocker(c Check, byContract map[string][]Check) string {
	if counts := Cell(byContract[c.BlockedBy]).Counts(); counts.Passed() > 0 && counts.Failed() == 0 {
		return ""
	}
	return c.BlockedBy
}

func summarize(c Check, byContract map[string][]Check) (title, statement string) {
	// The contract to mend first may itself wait for another in all its failures.
	isRoot := func(b Check) bool { return b.Reached() == StagePromise && blocker(b, byContract) == "" }
	for visited := []string{c.ID}; c.Reached() != "" && blocker(c, byContract) != ""; {
		blamed := byContract[c.BlockedBy]
		next := slices.IndexFunc(blamed, func(b Check) bool { return b.Reached() != "" && !slices.Contains(visited, b.ID) })
		if next < 0 || slices.ContainsFunc(blamed, isRoot) {
			return broken(c.BlockedBy, blamed)
		}
		visited, c = append(visited, blamed[next].ID), blamed[next]
	}
	switch outcome := c.WithoutBaseline().Outcome; {
	case outcome == Pass:
		return "The baseline lists checks that pass now.", ""
	case outcome != Fail:
		return shorten(cmp.Or(Generic(c.Reason), string(outcome))), ""
	case c.Unreached():
		return shorten(fmt.Sprintf("expected %s; got %s", Generic(c.Expected), Generic(c.Got))), ""
	}
	return broken(c.Contract, byContract[c.Contract])
}

func broken(contract string, checks []Check) (title, statement string) {
	if len(checks) > 0 {
		statement = checks[0].Statement
	}
	return contract + " is broken", statement
}

// shorten keeps both ends, since a traceback has its message last.
func shorten(text string) string {
	const keep = 150
	if text = strings.Join(strings.Fields(text), " "); len(text) > 2*keep {
		return strings.ToValidUTF8(text[:keep]+" … "+text[len(text)-keep:], "")
	}
	return text
}

var particulars = regexp.MustCompile(strings.Join([]string{
	`\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+(Z|[+-][\d:]+)?`, `\b\d\d:\d\d:\d\d([.,]\d+)?`, // Times.
	`(/[^\s"'/]+)*/hermes-conformance-(run-)?\w{10}\b(/\d+\b)?`, `\bhc-\w+`, // A check's folder and profile.
	`\b[0-9a-f]{12,}\b`, `\bhermes-[0-9a-f]{8}\b`, // Containers.
	`\b127\.0\.0\.1:\d+`, `\b\d+\.\d+ ?m?s\b`,
}, "|"))

// Generic blanks what differs each time that one thing happens: times, ids, folders and ports.
func Generic(text string) string { return particulars.ReplaceAllString(text, "…") }
