// Package baseline reads, applies and updates a file of known failures.
package baseline

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// Format is the newest version of the file's form. It added the stage, so a file
// without one is written as format 1, which every release reads.
const Format = 2

// problemPrefix tells a baseline's problems from a report's others.
const problemPrefix = "baseline "

// File is a baseline. Judge and Problems may be called from several goroutines,
// and on a nil File, which has no entries and no opinion.
type File struct {
	path string
	// revision is that of the suite at the last update, or 0 if not given.
	revision int
	areas    []string
	entries  []entry

	source   string
	document *yaml.Node
	crlf     bool
}

type entry struct {
	id, reason string
	// stage is how far the check got when it was listed, if that is known.
	stage report.Stage
	// flaky lets the check pass as well as fail.
	flaky bool
	node  *yaml.Node
}

func (f *File) find(id string) (entry, bool) {
	if i := slices.IndexFunc(f.entries, func(e entry) bool { return e.id == id }); i >= 0 {
		return f.entries[i], true
	}
	return entry{}, false
}

func failed(o report.Outcome) bool { return o == report.Fail || o == report.Unsupported }

// Judge applies the baseline to one check, in place of any earlier baseline.
func (f *File) Judge(c report.Check) report.Check {
	if f == nil {
		return c
	}
	c = c.WithoutBaseline()
	switch e, listed := f.find(c.ID); {
	case listed && c.Reached().Before(e.stage):
		c.Note = fmt.Sprintf("%s:%d lists this check as failing at its %s, but now it gets no further than its %s.\nTo accept that, %s",
			f.path, e.node.Line, e.stage, c.Reached(), f.howToUpdate())
	case listed && failed(c.Outcome):
		c.Observed, c.Outcome, c.Note = c.Outcome, report.KnownFailure, e.reason
	case listed && c.Outcome == report.Pass && !e.flaky:
		c.Observed, c.Outcome = c.Outcome, report.UnexpectedPass
		c.Note = fmt.Sprintf("%s:%d lists this check, but it passes now.\nRemove the entry, or %s", f.path, e.node.Line, f.howToUpdate())
	case failed(c.Outcome) && f.revision > 0 && c.Since > f.revision:
		c.New = true
		c.Note = fmt.Sprintf("This check is new: it came with suite revision %d, and %s is from revision %d.\nTo accept the failure, %s",
			c.Since, f.path, f.revision, f.howToUpdate())
	}
	return c
}

func (f *File) howToUpdate() string {
	return "run with --json report.json and then: hermes-conformance baseline report.json --output " + shellescape.Quote(f.path)
}

// Problems names the entries that match no check of the suite, and the areas
// that the baseline has but the implementation no longer declares.
func (f *File) Problems(r *report.Report, allCheckIDs []string) []string {
	if f == nil {
		return nil
	}
	var problems []string
	known := knownIDs(r, allCheckIDs)
	for _, e := range f.entries {
		if !isKnown(e.id, known) {
			problems = append(problems, fmt.Sprintf("%s%s:%d: %q matches no check; %s",
				problemPrefix, f.path, e.node.Line, e.id, advice(e.id, known)))
		}
	}
	for _, area := range f.droppedAreas(r, allCheckIDs) {
		problems = append(problems, fmt.Sprintf("%s%s: the adapter no longer declares the area %q; declare it again, or remove it from \"areas\"",
			problemPrefix, f.path, area))
	}
	return problems
}

// droppedAreas are those that the adapter no longer declares, apart from the
// areas of other editions and revisions.
func (f *File) droppedAreas(r *report.Report, allCheckIDs []string) []string {
	return slices.DeleteFunc(without(f.areas, r.Implementation.Areas), func(area string) bool {
		_, inRun := r.Suite.Catalogue[area]
		return !inRun && len(r.Suite.Catalogue) > 0 &&
			slices.ContainsFunc(allCheckIDs, func(id string) bool { return strings.HasPrefix(id, area+".") })
	})
}

// Apply judges a finished report, in place of any earlier baseline.
func (f *File) Apply(r *report.Report, allCheckIDs []string) {
	for i, c := range r.Checks {
		r.Checks[i] = f.Judge(c)
	}
	r.Problems = slices.DeleteFunc(r.Problems, func(p string) bool { return strings.HasPrefix(p, problemPrefix) })
	r.Problems = append(r.Problems, f.Problems(r, allCheckIDs)...)
}

// knownIDs includes the report's own, as it may be from another release.
func knownIDs(r *report.Report, allCheckIDs []string) []string {
	ids := slices.Clone(allCheckIDs)
	for _, c := range r.Checks {
		ids = append(ids, c.ID)
	}
	return ids
}

// isKnown also holds for any case of an open-world check, whose key or route may have gone.
func isKnown(id string, known []string) bool {
	return slices.Contains(known, id) || slices.ContainsFunc(spec.Catalogue(), func(c spec.Check) bool {
		return c.OpenWorld() && (id == c.ID || strings.HasPrefix(id, c.ID+".") && !strings.Contains(id, "*"))
	})
}

func advice(id string, known []string) string {
	if meant := nearest(id, known); meant != "" {
		return fmt.Sprintf("did you mean %s?", meant)
	}
	stem, _, _ := strings.Cut(id, "*")
	if i := slices.IndexFunc(known, func(k string) bool { return strings.HasPrefix(k, stem) }); i >= 0 {
		return "list each check by its whole id, such as " + known[i]
	}
	return "remove the entry"
}

// nearest finds the candidate within two edits of word, or "".
func nearest(word string, candidates []string) (best string) {
	least := 3
	for _, candidate := range candidates {
		if max(len(word)-len(candidate), len(candidate)-len(word)) >= least {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(word), candidate); d < least {
			best, least = candidate, d
		}
	}
	return best
}
