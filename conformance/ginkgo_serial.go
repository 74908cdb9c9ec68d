package conformance

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// describeInOrder serves a Ginkgo that runs one spec at a time. Checks mostly
// wait, so those in focus all start ahead of their specs, Options.Jobs at once.
func describeInOrder(o Options, r *runner.Run) {
	ginkgo.Describe("", ginkgo.Ordered, ginkgo.ContinueOnFailure, func() {
		var results []report.Check
		var ahead judge
		ginkgo.BeforeAll(func(ctx ginkgo.SpecContext) {
			ginkgo.DeferCleanup(func(ctx ginkgo.SpecContext) error { return r.Close(ctx) })
			must(r.Prepare(ctx))
			ginkgo.DeferCleanup(func() error { return o.concludeSpecs(r, results) })
			ahead = judgeNow(r)
			if o.Jobs != 1 {
				ahead = startAhead(r, slices.DeleteFunc(slices.Clone(r.Checks), outOfFocus(ginkgo.CurrentSpecReport())))
			}
		})
		describeChecks(r, func(ctx context.Context, checks []spec.Check) ([]report.Check, error) {
			ran, err := ahead(ctx, checks)
			for _, c := range ran {
				// --flake-attempts asks again.
				results = append(slices.DeleteFunc(results, func(old report.Check) bool { return old.ID == c.ID }), c)
			}
			return ran, err
		})
	})
}

// startAhead returns a judge that waits for these checks, once each, and runs any other itself.
func startAhead(r *runner.Run, checks []spec.Check) judge {
	coming := map[string]chan report.Check{}
	for _, c := range checks {
		coming[c.ID] = make(chan report.Check, 1)
	}
	life, stop := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		// A spec that is left without a result runs its check, and meets the same error.
		_ = r.Each(life, checks, func(c report.Check) error { coming[c.ID] <- c; return nil })
		for _, result := range coming {
			close(result)
		}
	}()
	ginkgo.DeferCleanup(func() { stop(); <-ended })

	return func(ctx context.Context, checks []spec.Check) (results []report.Check, err error) {
		for _, check := range checks {
			if result, started := coming[check.ID]; started {
				select {
				case c, ok := <-result:
					if ok {
						results = append(results, c)
					}
				case <-ctx.Done():
				}
			}
		}
		if len(results) < len(checks) {
			return judgeNow(r)(ctx, checks)
		}
		return results, nil
	}
}

// outOfFocus foresees what Ginkgo will skip, from the report of a sibling. A
// wrong guess costs time alone, since only a spec that runs counts.
func outOfFocus(sibling ginkgo.SpecReport) func(spec.Check) bool {
	suite, _ := ginkgo.GinkgoConfiguration()
	outer := len(sibling.ContainerHierarchyTexts) - 3
	prefix := strings.Join(sibling.ContainerHierarchyTexts[:outer], " ")
	labels := slices.Concat(sibling.ContainerHierarchyLabels[:outer]...)
	// Ginkgo has refused any filter that does not parse.
	hasLabels, _ := types.ParseLabelFilter(suite.LabelFilter)
	focusFiles, _ := types.ParseFileFilters(suite.FocusFiles)
	skipFiles, _ := types.ParseFileFilters(suite.SkipFiles)
	focus, skip := regexp.MustCompile(strings.Join(suite.FocusStrings, "|")), regexp.MustCompile(strings.Join(suite.SkipStrings, "|"))
	return func(c spec.Check) bool {
		if c.Listed != nil {
			c.ID = c.Contract
		}
		text, at := strings.Join([]string{prefix, c.Area, c.Contract, c.ID}, " "), []types.CodeLocation{locationOf(c)}
		return !focus.MatchString(text) || len(suite.SkipStrings) > 0 && skip.MatchString(text) ||
			len(focusFiles) > 0 && !focusFiles.Matches(at) || skipFiles.Matches(at) ||
			!hasLabels(append(slices.Clip(labels), c.Area, string(c.Level)))
	}
}
