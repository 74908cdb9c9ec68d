package report_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

// failure is of the contract that its id has before a slash.
func failure(id string, stage report.Stage, blockedBy, got string) report.Check {
	contract, _, _ := strings.Cut(id, "/")
	return report.Check{ID: id, Contract: contract, Area: "reuse", Statement: "It holds.", Outcome: report.Fail, Stage: stage, BlockedBy: blockedBy, Got: got}
}

func broken(id string) report.Check { return failure(id, report.StagePromise, "", "none") }

func blocked(id, by string) report.Check { return failure(id, report.StageControl, by, id) }

func refused(id, message string) report.Check { return failure(id, report.StageSetup, "", message) }

var _ = DescribeTable("causes", func(want string, checks ...report.Check) {
	var groups []string
	for _, cause := range (&report.Report{Checks: checks}).Causes() {
		groups = append(groups, strings.Join(cause.IDs, " "))
	}
	Expect(strings.Join(groups, " | ")).To(Equal(want))
},
	Entry("come largest first, and keep broken contracts apart", "b/1 b/2 | a", broken("a"), broken("b/1"), broken("b/2")),
	Entry("lead with the contract that blocks the others", "root b a", blocked("a", "b"), blocked("b", "root"), broken("root")),
	Entry("stop at a contract that is itself broken", "b/2 a | root b/1", blocked("a", "b"), blocked("b/1", "root"), broken("b/2"), broken("root")),
	Entry("name a contract that did not run", "a b", blocked("a", "root"), blocked("b", "root")),
	Entry("blame no contract that passes", "a | b", blocked("a", "root"), blocked("b", "root"), report.Check{Contract: "root", Outcome: report.Pass}),
	Entry("follow a blocker to its error", "root a", blocked("a", "root"), refused("root", "no route")),
	Entry("follow a control to the error of its own contract", "a/3 a/1 a/2", blocked("a/1", "a"), blocked("a/2", "a"), refused("a/3", "no route")),
	Entry("put a broken promise under the one that it is built on", "root b a",
		blocked("a", "b"), failure("b", report.StagePromise, "root", "none"), broken("root")),
	Entry("survive a circle", "a | b", blocked("a", "b"), blocked("b", "a")),
	Entry("join one error whatever its ids, and no other", "a b | c",
		refused("a", "status 125 in 3f2a91c07be4"), refused("b", "status 125 in 9c01d5e8a772"), refused("c", "status 126 in 9c01d5e8a772")),
	Entry("go by contract in a report without stages", "a/1 a/2 | b", failure("a/1", "", "", "x"), failure("a/2", "", "", "y"), failure("b", "", "", "x")),
	Entry("leave out what passes the gate", "", report.Check{ID: "a", Outcome: report.KnownFailure}),
)

var _ = Describe("a blind check", func() {
	It("is a known failure that did not reach its promise", func() {
		r := &report.Report{Checks: []report.Check{blocked("a", ""), broken("b"), {Observed: report.Unsupported}, blocked("red", "")}}
		for i := range 3 {
			r.Checks[i].Outcome = report.KnownFailure
		}
		Expect(r.Blind()).To(Equal(2))
	})

	It("is one skipped for a call that the fakes lack, unless it is required and so fails", func() {
		r := run(outcomes{report.Pass, report.NeedsDocker, report.NeedsDocker}, nil)
		r.Checks[1].Unmodelled, r.Checks[1].Features, r.Implementation.Features = []string{"docker logs"}, []string{"raw"}, []string{"raw"}
		Expect([]int{r.Blind(), r.ExitStatus()}).To(Equal([]int{1, 0}))
		r.Selection.Require = []string{"reuse"}
		Expect([]int{r.Blind(), r.ExitStatus(), len(r.Failing())}).To(Equal([]int{0, 1, 1}))
		r.Selection.Require, r.Selection.RequireFeature = nil, []string{"raw"}
		Expect(r.ExitStatus()).To(Equal(1))
	})
})

var _ = It("a run that stopped early fails, and no baseline can make it pass", func() {
	r := run(outcomes{report.Fail}, nil)
	r.Selection.Planned, r.StoppedEarly = 9, true
	Expect(r.ExitStatus()).To(Equal(report.StatusFail))
	r.Checks[0].Outcome = report.KnownFailure
	Expect(r.ExitStatus()).To(Equal(report.StatusError))
})
