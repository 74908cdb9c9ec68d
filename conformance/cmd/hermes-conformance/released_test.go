package main

import (
	"os"
	"path/filepath"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/render"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

// The first release wrote these two files. Every later one must open them.
var _ = Describe("the files of the first release", func() {
	const oldReport, oldBaseline = "testdata/first-release/report.json", "testdata/first-release/known.yaml"

	It("open, gate and compare as they did", func() {
		const counts = "5 ran (1 pass, %s), 2 skipped (1 needs-docker, 1 not-applicable)"
		Expect(finish(report.StatusFail, "merge", oldReport)).To(ContainSubstring("\nFAIL: "+counts, "4 fail"))

		again := filepath.Join(GinkgoT().TempDir(), "again.json")
		Expect(finish(report.StatusPass, "merge", oldReport, "--baseline", oldBaseline, "--json", again, "--html", os.DevNull)).To(
			ContainSubstring(counts, "0 fail, 4 known-failure"))
		expectValid("report.schema.json", contents(again))
		finish(report.StatusPass, "compare", "--exit-code", oldReport, again)
	})

	It("gate a run of today, whatever the stage of a listed failure", func() {
		gate := []string{"--baseline", oldBaseline, "--only", "label.marker"}
		r, _ := judge(report.StatusPass, with(gate, "refuses-opens")...)
		Expect(r.Checks).To(ConsistOf(HaveField("Outcome", report.KnownFailure)))

		r, _ = judge(report.StatusFail, with(append(gate, "--only", noopCheck), "forces")...)
		Expect(outcomes(r)).To(Equal(map[string]report.Outcome{"label.marker": report.UnexpectedPass, noopCheck: report.Fail}))
	})

	It("migrate with every comment, once there is a stage to record", func() {
		known := filepath.Join(GinkgoT().TempDir(), "known.yaml")
		commented := regexp.MustCompile(`(?m)^(\w+:.*|  - id: .*|    reason: .*)$`).ReplaceAll(contents(oldBaseline), []byte("$1 # beside $1"))
		commented = regexp.MustCompile(`(?m)^  - id: (\S+)`).ReplaceAll(commented, []byte("  # above $1\n$0"))
		Expect(os.WriteFile(known, commented, 0o644)).To(Succeed())
		finish(report.StatusPass, "baseline", oldReport, "--output", known)
		Expect(contents(known)).To(Equal(commented))

		today, err := report.Read(oldReport)
		Expect(err).NotTo(HaveOccurred())
		for i := range today.Checks {
			today.Checks[i].Stage = report.StagePromise
		}
		path := filepath.Join(GinkgoT().TempDir(), "today.json")
		Expect(render.Files{JSON: path}.Write(today)).To(Succeed())
		finish(report.StatusPass, "baseline", path, "--output", known)

		comments := regexp.MustCompile(`#.*`)
		Expect(comments.FindAll(contents(known), -1)).To(And(HaveLen(18), Equal(comments.FindAll(commented, -1))))
		Expect(string(contents(known))).To(MatchRegexp(`(?s)\nformat: 2 .*\n    reason: 'label.marker is broken: [^\n]*\n    stage: promise\n`))
		finish(report.StatusPass, "merge", path, "--baseline", known)
	})
})
