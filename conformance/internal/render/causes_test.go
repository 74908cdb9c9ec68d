package render_test

import (
	"fmt"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/render"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

// crowded has 50 broken contracts, of which the Nth keeps N other checks from being judged.
func crowded() *report.Report {
	r := fixture()
	failure := r.Failing()[0]
	failure.Stderr, failure.Got = strings.Repeat("line\n", 50), strings.Repeat("line\n", 50)
	r.Checks, r.Problems = nil, nil
	for n := range 50 {
		failure.ID, failure.Stage, failure.BlockedBy = fmt.Sprint("root.", n), report.StagePromise, ""
		failure.Contract = failure.ID
		r.Checks = append(r.Checks, failure)
		failure.Contract, failure.Stage, failure.BlockedBy = "other.promise", report.StageControl, failure.ID
		for i := range n {
			failure.ID = fmt.Sprintf("other.promise.%d-%d", n, i)
			r.Checks = append(r.Checks, failure)
		}
	}
	r.Selection.Planned = len(r.Checks)
	return r
}

var _ = Describe("a run with many failures", func() {
	It("leads with the largest cause and its example, and stays short", func() {
		text := printed(render.Causes, crowded())
		Expect(text).To(MatchRegexp(`^CAUSE 1 of 50 \(50 checks, 49 not judged\)  root.49 is broken: In persist.*\nFAIL root.49 `))
		Expect(text).To(And(ContainSubstring("and 45 more"), ContainSubstring("1275 failures with 50 causes"), ContainSubstring("--verbose")))
		Expect(len(lines(text))).To(BeNumerically("<", 120))
	})

	It("shows of a short example what the agent was asked, unless a call is to blame", func() {
		r := crowded()
		Expect(printed(render.Causes, r)).To(ContainSubstring("docker   stop 3f2a91c0"))
		for i := range r.Checks[0].Timeline { // They all share it.
			r.Checks[0].Timeline[i].Blamed = false
		}
		Expect(printed(render.Causes, r)).To(And(ContainSubstring("agent 1  close t1"), Not(ContainSubstring("stop 3f2a91c0"))))
	})

	It("gives GitHub's ten annotations to ten causes", func() {
		all := lines(printed(render.Annotations, crowded()))
		Expect(all).To(HaveLen(11))
		for i, line := range all[:10] {
			Expect(line).To(And(HavePrefix("::error "), ContainSubstring("::FAIL root.%d ", 49-i)))
		}
		Expect(all[10]).To(MatchRegexp(`^::notice .*40 more causes`))
	})

	It("says of a failed control that the promise was not judged", func() {
		Expect(printed(render.Failure, crowded().Checks[2])).To(MatchRegexp(
			`^FAIL \S+   \(not judged\) In persist.*\n  stage     its control failed, so the promise was not judged; what is broken is root.1\n`))
	})

	It("does not read just PASS once they are all known", func() {
		r := crowded()
		for i := range r.Checks {
			r.Checks[i].Outcome = report.KnownFailure
		}
		const headline = "PASS with 1275 known failures and 1225 blind checks"
		Expect(printed(render.Summary, r)).To(MatchRegexp(`\n` + headline + `: .*\n$`))
		Expect(printed(render.Annotations, r)).To(And(HavePrefix("::warning "), ContainSubstring(headline)))
		Expect(printed(render.Unreached, r)).To(MatchRegexp(`^BLIND: 1225 checks .*\n  49 for: root.49 is broken.*\n    in other.promise\n`))

		GinkgoT().Chdir(GinkgoT().TempDir())
		Expect(render.Files{JUnit: "junit", HTML: "html", Markdown: "markdown"}.Write(r)).To(Succeed())
		for _, path := range []string{"junit", "html", "markdown"} {
			Expect(os.ReadFile(path)).To(ContainSubstring(headline), path)
		}
	})
})

var _ = It("each call that the fakes lack is one line of the summary", func() {
	r := fixture()
	for i, calls := range [][]string{{"docker logs"}, {"docker logs", "docker top"}} {
		r.Checks[i].Outcome, r.Checks[i].Unmodelled = report.NeedsDocker, calls
	}
	Expect(lines(printed(render.Summary, r))).To(ContainElements(
		"skipped 2: the fakes lack docker logs; use --engine docker", "skipped 1: the fakes lack docker top; use --engine docker"))
})
