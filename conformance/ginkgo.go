package conformance

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// Describe adds one spec per check to a Ginkgo suite, nested by area and
// contract, and labelled with its area and level. It works with "ginkgo -p".
// Use it where ginkgo.Describe would stand:
//
//	var _ = conformance.Describe("my sandbox", conformance.Options{Command: []string{"./my-adapter"}})
func Describe(text string, o Options) bool {
	caller := types.NewCodeLocation(1)
	return ginkgo.Describe(text, caller, func() {
		r, err := o.plan(ginkgo.GinkgoWriter)
		switch suite, _ := ginkgo.GinkgoConfiguration(); {
		case err != nil:
			ginkgo.It("has valid options", func() { must(err) })
		case suite.ParallelTotal > 1:
			describeInParallel(o, r, text+caller.String())
		default:
			describeInOrder(o, r)
		}
	})
}

func must(err error) {
	if err != nil {
		ginkgo.Fail(err.Error(), 1)
	}
}

// judge returns the results of one spec's checks, which are part of the run.
type judge func(context.Context, []spec.Check) ([]report.Check, error)

func describeChecks(r *runner.Run, run judge) {
	for _, area := range groups(r.Checks, func(c spec.Check) string { return c.Area }) {
		ginkgo.Describe(area[0].Area, ginkgo.Label(area[0].Area), func() {
			for _, contract := range groups(area, func(c spec.Check) string { return c.Contract }) {
				ginkgo.Describe(contract[0].Contract, locationOf(contract[0]), func() {
					for _, c := range contract {
						ginkgo.It(c.ID, ginkgo.Label(string(c.Level)), locationOf(c), func(ctx ginkgo.SpecContext) { retell(ctx, r, c, run) })
					}
				})
			}
		})
	}
}

// groups keeps the order in which each name first appears.
func groups(checks []spec.Check, name func(spec.Check) string) (all [][]spec.Check) {
	index := map[string]int{}
	for _, c := range checks {
		if _, seen := index[name(c)]; !seen {
			index[name(c)], all = len(all), append(all, nil)
		}
		all[index[name(c)]] = append(all[index[name(c)]], c)
	}
	return all
}

func locationOf(c spec.Check) types.CodeLocation {
	file, digits, _ := strings.Cut(c.Location, ":")
	line, _ := strconv.Atoi(digits)
	return types.CodeLocation{FileName: file, LineNumber: line}
}

// retell makes the current spec end as the check did in its worker. Ginkgo wants
// its specs before the handshake, so all the cases of an open-world check have one.
func retell(ctx context.Context, r *runner.Run, check spec.Check, run judge) {
	cases := r.CasesOf(check)
	if len(cases) == 0 {
		ginkgo.Skip("it is of another edition or shard, or about a way to close that the adapter does not declare")
	}
	ginkgo.GinkgoWriter.Println(check.Statement)
	results, err := run(ctx, cases)
	must(err)
	var failures string
	for _, c := range results {
		for _, step := range c.Steps {
			ginkgo.By(step)
		}
		failures += failure(&r.Header, c)
	}
	if failures != "" {
		ginkgo.Fail(failures)
	}
	if !slices.ContainsFunc(results, func(c report.Check) bool { return skipReason(c) == "" }) {
		ginkgo.Skip(skipReason(results[0]))
	}
}

// judgeNow runs the checks that it is asked for.
func judgeNow(r *runner.Run) judge {
	return func(ctx context.Context, checks []spec.Check) (results []report.Check, err error) {
		err = r.Each(ctx, checks, func(c report.Check) error { results = append(results, c); return nil })
		slices.SortFunc(results, func(a, b report.Check) int { return strings.Compare(a.ID, b.ID) })
		return results, err
	}
}

// concludeSpecs reports the checks that Ginkgo's own focus and labels left.
func (o Options) concludeSpecs(r *runner.Run, results []report.Check) error {
	if r.Header.Selection.Shard == nil {
		r.Header.Selection.Planned = len(results)
	}
	return o.conclude(r.Report(results))
}
