package report_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

type outcomes = []report.Outcome

// run is a whole run of a suite with one area, reuse.
func run(core, hardened outcomes) *report.Report {
	r := &report.Report{
		Suite:          report.Suite{Catalogue: map[string]map[string]int{"reuse": {"core": len(core), "hardened": len(hardened)}}},
		Implementation: report.Implementation{Areas: []string{"reuse"}},
		Selection:      report.Selection{Level: "hardened", Planned: len(core) + len(hardened)},
	}
	for i, o := range append(core, hardened...) {
		c := report.Check{ID: fmt.Sprint("reuse.", i), Area: "reuse", Level: "core", Outcome: o}
		if i >= len(core) {
			c.Level = "hardened"
		}
		r.Checks = append(r.Checks, c)
	}
	return r
}

var _ = Describe("the exit status", func() {
	DescribeTable("beside a pass", func(o report.Outcome, plain, required int) {
		r := run(outcomes{report.Pass, o}, nil)
		Expect(r.ExitStatus()).To(Equal(plain))
		Expect(r.Failing()).To(HaveLen(min(plain, 1)))
		r.Selection.Require = []string{"reuse"}
		Expect(r.ExitStatus()).To(Equal(required))
		Expect(r.Failing()).To(HaveLen(min(required, 1)))
	},
		Entry(nil, report.Pass, 0, 0), Entry(nil, report.Fail, 1, 1), Entry(nil, report.Unsupported, 1, 1),
		Entry(nil, report.KnownFailure, 0, 0), Entry(nil, report.UnexpectedPass, 1, 1), Entry(nil, report.NeedsDocker, 0, 0),
		Entry(nil, report.NotApplicable, 0, 1), Entry(nil, report.Error, 2, 2), Entry(nil, report.Outcome(""), 2, 2),
	)

	DescribeTable("of a run", func(checks outcomes, change func(*report.Report), status int, objection string) {
		r := run(checks, nil)
		change(r)
		Expect(r.ExitStatus()).To(Equal(status))
		if objection == "" {
			Expect(r.Objections()).To(BeEmpty())
		} else {
			Expect(r.Objections()).To(ConsistOf(ContainSubstring(objection)))
		}
	},
		Entry("with an error before a failure", outcomes{report.Error, report.Fail}, func(*report.Report) {}, 2, ""),
		Entry("with known failures alone", outcomes{report.KnownFailure}, func(*report.Report) {}, 0, ""),
		Entry("with no checks", outcomes{}, func(*report.Report) {}, 2, "no check passed or failed"),
		Entry("with skipped checks alone", outcomes{report.NeedsDocker, report.NotApplicable}, func(*report.Report) {}, 2, "--engine docker"),
		Entry("that is such a shard", outcomes{report.NeedsDocker}, func(r *report.Report) { r.Selection.Shard = &report.Shard{Index: 1, Count: 2} }, 0, ""),
		Entry("that is the only shard", outcomes{report.NeedsDocker}, func(r *report.Report) { r.Selection.Shard = &report.Shard{Index: 1, Count: 1} }, 2, "no check"),
		Entry("that lost a check", outcomes{report.Pass}, func(r *report.Report) { r.Selection.Planned++ }, 2, "2 checks were planned"),
		Entry("with a problem", outcomes{report.Pass}, func(r *report.Report) { r.Problems = []string{"stale"} }, 1, "stale"),
		Entry("that requires an undeclared area", outcomes{report.Pass}, func(r *report.Report) { r.Selection.Require = []string{"exec"} }, 1, "--require exec"),
	)
})

var _ = Describe("a claim", func() {
	pass := outcomes{report.Pass}
	DescribeTable("needs every check to run and pass", func(core, hardened outcomes, want string) {
		Expect(run(core, hardened).Claims()["reuse"]).To(Equal(want))
	},
		Entry(nil, pass, pass, "hardened"),
		Entry(nil, pass, outcomes{report.UnexpectedPass}, "hardened"),
		Entry(nil, pass, outcomes{report.KnownFailure}, "core"),
		Entry(nil, pass, outcomes{}, "core"),
		Entry(nil, outcomes{}, pass, "hardened"),
		Entry(nil, outcomes{}, outcomes{report.Fail}, ""),
		Entry(nil, outcomes{report.Fail}, pass, ""),
		Entry(nil, outcomes{report.Pass, report.NeedsDocker}, pass, ""),
		Entry(nil, outcomes{report.Pass, report.NotApplicable}, pass, ""),
	)

	DescribeTable("has its terms, and without one the area is partial", func(core, hardened outcomes, level string, partial bool, passed, of int) {
		r := run(core, hardened)
		r.Edition, r.Engine.Product, r.Engine.Version, r.Implementation.Handshake.Transport = "0.18.0", "Podman", "5.4", "api"
		r.Checks[0].Features = []string{"raw"}
		Expect(r.Areas()[0].Standing).To(Equal(report.Standing{
			Level: level, Partial: partial, Passed: passed, Of: of, Features: []string{"raw"}, Edition: "0.18.0", Engine: "Podman 5.4", Transport: "api",
		}))
	},
		Entry(nil, pass, pass, "hardened", false, 2, 2),
		Entry(nil, pass, outcomes{report.Fail}, "core", false, 1, 1),
		Entry(nil, outcomes{report.Pass, report.Fail, report.NeedsDocker}, pass, "core", true, 1, 3),
		Entry(nil, outcomes{}, outcomes{report.Pass, report.KnownFailure}, "hardened", true, 1, 2),
	)

	It("is not even partial where no core check passed", func() {
		Expect(run(outcomes{report.Fail}, pass).Areas()[0].Standing).To(BeZero())
	})

	It("is withheld by a filter", func() {
		r := run(outcomes{report.Pass, report.Pass}, pass)
		r.Checks = r.Checks[:2]
		Expect(r.Claims()).To(Equal(map[string]string{"reuse": "core"}))
		r.Checks = r.Checks[:1]
		Expect(r.Claims()).To(BeEmpty())
	})
})

var _ = It("Compare lists changed and absent checks, and looks through baselines", func() {
	a := run(outcomes{report.Pass, report.KnownFailure, report.UnexpectedPass, report.Pass}, nil)
	b := run(outcomes{report.Fail, report.Fail, report.Pass}, nil)
	differences, total := report.Compare([]report.Part{{Report: a}, {Report: b}})
	Expect(total).To(Equal(4))
	Expect(differences).To(Equal([]report.Difference{
		{ID: "reuse.0", Outcomes: outcomes{report.Pass, report.Fail}},
		{ID: "reuse.3", Outcomes: outcomes{report.Pass, ""}},
	}))
})
