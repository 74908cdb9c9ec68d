package render_test

import (
	"fmt"
	"io"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/render"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

func fixture() *report.Report {
	GinkgoHelper()
	r, err := report.Read("../report/testdata/format-1.json")
	Expect(err).NotTo(HaveOccurred())
	return r
}

// unruly is text that tries to be something else in each format.
const unruly = "\x1b[2J\r\x00\xff\u202e<script>alert(1)</script>]]>&\n::error::x ##[error]y\n```\n# heading | 100%"

func unrulyReport() *report.Report {
	r := fixture()
	r.Implementation.Name, r.Implementation.Version, r.Problems = unruly, unruly, []string{unruly}
	r.Edition, r.Implementation.Handshake.Tools = unruly, []string{unruly}
	for i := range r.Checks {
		c := &r.Checks[i]
		c.Expected, c.Got, c.Reason, c.Stderr, c.Note, c.Rerun, c.Kept = unruly, unruly, unruly, unruly, unruly, unruly, unruly
		c.Stage, c.BlockedBy, c.Location = report.StageControl, unruly, unruly
		c.Timeline = []report.Event{{Actor: "agent 1", Text: unruly, Blamed: true}}
	}
	return r
}

func printed[T any](write func(io.Writer, T), value T) string {
	var b strings.Builder
	write(&b, value)
	return b.String()
}

func lines(s string) []string { return strings.Split(strings.TrimSuffix(s, "\n"), "\n") }

var _ = Describe("Failure", func() {
	It("has the statement, the mismatch, the calls to blame and how to rerun it", func() {
		Expect(printed(render.Failure, fixture().Failing()[0])).To(Equal(
			`FAIL cleanup.persist-noop   In persist mode, closing a session leaves the container running.
  expected  3f2a91c0 (task "t1") untouched
  got       stopped, then removed
  0.31s  agent 1  close t1
  0.33s  docker   stop 3f2a91c0     <-
  0.41s  docker   remove 3f2a91c0   <-
  rerun: hermes-conformance run --only cleanup.persist-noop -- ./my-adapter
`))
	})

	DescribeTable("cuts a long timeline", func(blamed []int, want ...string) {
		c := report.Check{Outcome: report.Fail}
		for i := range 500 {
			c.Timeline = append(c.Timeline, report.Event{Actor: "docker", Text: fmt.Sprintf("call %d.", i), Blamed: slices.Contains(blamed, i)})
		}
		text := printed(render.Failure, c)
		Expect(strings.Count(text, "call")).To(Equal(20))
		for _, s := range want {
			Expect(text).To(ContainSubstring(s))
		}
	},
		Entry("around the blamed events", []int{100, 300}, "call 99.", "call 100.   <-", "call 101.", "call 300.   <-", "… 197 more events"),
		Entry("to its end if none is blamed", nil, "… 480 more events", "call 499."),
	)

	It("stays short however much an adapter says", func() {
		huge := strings.Repeat("é", 1<<20)
		text := printed(render.Failure, report.Check{Got: huge, Stderr: strings.Repeat("line\n", 1000) + "last", Timeline: []report.Event{{Text: huge}}})
		Expect(len(text)).To(BeNumerically("<", 4000))
		Expect(text).To(And(ContainSubstring("more bytes"), ContainSubstring("| last")))
	})
})

var _ = Describe("Summary", func() {
	It("gives the verdict by area and level, the problems, and the counts last", func() {
		Expect(printed(render.Summary, fixture())).To(Equal(`implementation  my-port 0.3.0
engine          fake 1.41
suite           hermes-conformance v0.1.0, revision 1
selection       --level hardened
seed            42

AREA       CORE  HARDENED  CLAIM                 OTHER THAN PASS
label      2/2   -         core
reuse      1/2   0/1       partial, 1 of 2 core  1 known-failure, 1 needs-docker
cleanup    0/2   -         -                     1 fail, 1 unsupported
race       -     1/1       hardened              1 unexpected-pass
dashboard  0/1   -         -                     1 not-applicable
Claims are for the edition 0.15.1 on the fake engine.

skipped 1: it runs commands in a shell
skipped 1: their area is not among the "areas" of the adapter's handshake
PROBLEM baseline known.yaml:11: "reuse.runing" matches no check; did you mean reuse.running?
FAIL with 1 known failure and 0 blind checks: 7 ran (3 pass, 1 fail, 1 unsupported, 1 known-failure, 1 unexpected-pass), 2 skipped (1 needs-docker, 1 not-applicable), 1 problem, in 3.5s
`))
	})

	It("accounts for what a filter left out", func() {
		r := fixture()
		r.Checks, r.Problems, r.Selection.Planned = r.Checks[:1], nil, 1
		Expect(printed(render.Summary, r)).To(And(
			MatchRegexp(`label +1/2 +- +partial, 1 of 2 core +1 not selected`),
			HaveSuffix("\nPASS: 1 ran (1 pass, 0 fail), 0 skipped (0 needs-docker), in 3.5s\n")))
	})
})

var _ = It("lets no adapter text drive a terminal or a CI runner", func() {
	r := unrulyReport()
	text := printed(render.Causes, r) + printed(render.Unreached, r) + printed(render.Summary, r)
	Expect(text).To(ContainSubstring(`\x1b[2J\r\x00\xff\u202e`))
	Expect(text).NotTo(MatchRegexp(`(?m)[\x00\x1b\r\x{202e}]|^\s*::|##\[`))
})

var _ = It("an annotation is one escaped line for each cause and problem", func() {
	all := lines(printed(render.Annotations, unrulyReport()))
	Expect(all).To(HaveExactElements(HavePrefix("::error title=2 checks%2C 2 not judged%3A "), HavePrefix("::error"), HavePrefix("::error"), HavePrefix("::warning")))
	Expect(all[0]).To(ContainSubstring("100%25%0A"))
})

var _ = It("Comparison has a column for each report", func() {
	changed := fixture()
	changed.Checks = changed.Checks[1:]
	changed.Checks[0].Outcome = report.Fail
	var b strings.Builder
	Expect(render.Comparison(&b, []report.Part{{Name: "a.json", Report: fixture()}, {Name: "b.json", Report: changed}}, false)).To(Equal(2))
	Expect(b.String()).To(Equal(`CHECK             a.json         b.json
(implementation)  my-port 0.3.0  my-port 0.3.0
(engine)          fake 1.41      fake 1.41
(edition)         0.15.1         0.15.1
label.truncate    pass           fail

b.json did not run 1 check (1 absent), 0 of them failing elsewhere; --verbose lists them.
2 differences in 9 checks.
`))
})

var _ = It("the failure of a promise that has ended names the release and the successor", func() {
	var out strings.Builder
	render.Failure(&out, report.Check{ID: "a.old", Outcome: report.Fail, Until: "0.18.0", Successor: "a.new"})
	Expect(out.String()).To(ContainSubstring("ended this promise in 0.18.0, and a.new succeeds it"))
})
