package baseline_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

func failingAt(id string, stage report.Stage) report.Check {
	return report.Check{ID: id, Contract: id, Outcome: report.Fail, Stage: stage, Since: 1}
}

var _ = Describe("the stage of a known failure", func() {
	DescribeTable("may not slip", func(listed string, c report.Check, want report.Outcome) {
		judged := load(saved("known_failures: [{id: a, stage: " + listed + "}]")).Judge(c)
		Expect(judged.Outcome).To(Equal(want))
		Expect(strings.Contains(judged.Note, "gets no further")).To(Equal(want != report.KnownFailure))
	},
		Entry(nil, "promise", failingAt("a", report.StageControl), report.Fail),
		Entry(nil, "control", failingAt("a", report.StageSetup), report.Fail),
		Entry(nil, "promise", check("a", report.Unsupported), report.Unsupported),
		Entry(nil, "control", failingAt("a", report.StageControl), report.KnownFailure),
		Entry(nil, "setup", failingAt("a", report.StagePromise), report.KnownFailure),
		Entry("from an entry of format 1", "", failingAt("a", report.StageSetup), report.KnownFailure),
		Entry("in a report without stages", "promise", failingAt("a", ""), report.KnownFailure),
	)

	It("is recorded in format 2, with every comment and a new entry's cause", func() {
		added := failingAt("reuse.paused", report.StageControl)
		added.BlockedBy = "reuse.running"
		r := run(failingAt("cleanup.idle", report.StagePromise), failingAt("label.marker", report.StageSetup), failingAt("race.open", report.StagePromise), added)
		after, _ := updated(`# one
format: 1 # two
known_failures:
  # three
  - cleanup.idle # four
  # five
  - id: label.marker # six
    # seven
    reason: mine # eight
  - {id: race.open, flaky: true, stage: setup} # nine
# ten
`, r)
		Expect(after).To(Equal(`# one
format: 2 # two
suite_revision: 1
areas: [label, reuse, cleanup, race]
known_failures:
  # three
  - id: cleanup.idle # four
    reason: cleanup.idle is broken
    stage: promise
  # five
  - id: label.marker # six
    # seven
    reason: mine # eight
    stage: setup
  - {id: race.open, flaky: true, stage: setup} # nine
  - id: reuse.paused
    reason: reuse.running is broken
    stage: control
# ten
`))
		Expect(validate(after)).To(Succeed())
		again, changes := updated(after, r)
		Expect(again).To(Equal(after))
		Expect(changes).To(HavePrefix("Known failures"))
	})
})
