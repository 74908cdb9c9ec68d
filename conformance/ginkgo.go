package conformance

import (
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

// Describe adds one spec per check to a Ginkgo suite, labelled with its area
// and level, in an ordered container. Use it where ginkgo.Describe would stand:
//
//	var _ = conformance.Describe("my sandbox", conformance.Options{Command: []string{"./my-adapter"}})
func Describe(text string, o Options) bool {
	return ginkgo.Describe(text, ginkgo.Ordered, ginkgo.ContinueOnFailure, func() {
		must := func(err error) {
			if err != nil {
				ginkgo.Fail(err.Error(), 1)
			}
		}
		r, err := o.plan(ginkgo.GinkgoWriter)
		if err != nil {
			ginkgo.It("has valid options", func() { must(err) })
			return
		}

		var results []report.Check
		ginkgo.BeforeAll(func(ctx ginkgo.SpecContext) {
			must(checkMain())
			ginkgo.DeferCleanup(func(ctx ginkgo.SpecContext) error { return r.Close(ctx) })
			must(r.Prepare(ctx))
			ginkgo.DeferCleanup(func() error {
				// Ginkgo's own focus and labels may have left some out.
				r.Header.Selection.Planned = len(results)
				return o.conclude(r.Report(results))
			})
		})
		for _, check := range r.Checks {
			ginkgo.It(check.ID, ginkgo.Label(check.Area, string(check.Level)), func(ctx ginkgo.SpecContext) {
				if !slices.ContainsFunc(r.Checks, func(c spec.Check) bool { return c.ID == check.ID }) {
					ginkgo.Skip("it is of another edition or shard, or about a way to close that the adapter does not declare")
				}
				c, err := r.Check(ctx, check)
				must(err)
				results = append(results, c)
				if text := failure(&r.Header, c); text != "" {
					ginkgo.Fail(text)
				}
				if reason := skipReason(c); reason != "" {
					ginkgo.Skip(reason)
				}
			})
		}
	})
}
