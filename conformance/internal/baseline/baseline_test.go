package baseline_test

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/baseline"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

const fixturePath = "testdata/format-1.yaml"

func read(path string) string {
	GinkgoHelper()
	data, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return string(data)
}

func saved(text string) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "known.yaml")
	Expect(os.WriteFile(path, []byte(text), 0o644)).To(Succeed())
	return path
}

func load(path string) *baseline.File {
	GinkgoHelper()
	f, err := baseline.Load(path)
	Expect(err).NotTo(HaveOccurred())
	return f
}

func check(id string, o report.Outcome) report.Check {
	return report.Check{ID: id, Contract: id, Outcome: o, Since: 1}
}

func run(checks ...report.Check) *report.Report {
	return &report.Report{
		Suite:          report.Suite{Revision: 1},
		Implementation: report.Implementation{Areas: []string{"label", "reuse", "cleanup", "race"}},
		Checks:         checks,
	}
}

func allIDs() []string {
	return strings.Fields("label.marker reuse.running reuse.paused cleanup.idle cleanup.persist-noop cleanup.safe.twice race.open")
}

var _ = Describe("Judge", func() {
	DescribeTable("outcomes", func(id string, observed, want report.Outcome) {
		c := load(fixturePath).Judge(check(id, observed))
		Expect(c.Outcome).To(Equal(want))
		Expect(c.New).To(BeFalse())
		Expect(c.WithoutBaseline()).To(Equal(check(id, observed)))
	},
		Entry(nil, "cleanup.idle", report.Fail, report.KnownFailure),
		Entry(nil, "cleanup.idle", report.Unsupported, report.KnownFailure),
		Entry(nil, "cleanup.idle", report.Pass, report.UnexpectedPass),
		Entry(nil, "cleanup.idle", report.Error, report.Error),
		Entry(nil, "cleanup.idle", report.NeedsDocker, report.NeedsDocker),
		Entry(nil, "cleanup.idle", report.NotApplicable, report.NotApplicable),
		Entry(nil, "cleanup.idle.case", report.Fail, report.Fail),
		Entry(nil, "cleanup.persist-noop", report.Fail, report.KnownFailure),
		Entry(nil, "race.open", report.Fail, report.KnownFailure),
		Entry(nil, "race.open", report.Pass, report.Pass),
		Entry(nil, "label.marker", report.Pass, report.Pass),
	)

	It("points at the entry of a check that passes now", func() {
		Expect(load(fixturePath).Judge(check("cleanup.idle", report.Pass)).Note).To(HavePrefix(fixturePath + ":8 "))
	})

	It("says that a failing check is new, and how to accept it", func() {
		c := report.Check{ID: "label.later", Outcome: report.Fail, Since: 2}
		Expect(load(fixturePath).Judge(c)).To(And(HaveField("Outcome", report.Fail), HaveField("New", true),
			HaveField("Note", ContainSubstring("baseline report.json --output "+fixturePath))))
		Expect(load(saved("")).Judge(c)).To(Equal(c))
	})
})

var _ = Describe("Problems", func() {
	It("has none for entries that a filter left out", func() {
		Expect(load(fixturePath).Problems(run(), allIDs())).To(BeEmpty())
	})

	It("names entries that match no check, and areas that have gone", func() {
		f := load(saved("areas: [label, exec]\nknown_failures:\n- reuse.pasued\n- cleanup.safe\n- race.*\n- gone.for-good\n"))
		Expect(f.Problems(run(), allIDs())).To(HaveExactElements(
			HaveSuffix(`known.yaml:3: "reuse.pasued" matches no check; did you mean reuse.paused?`),
			HaveSuffix("such as cleanup.safe.twice"), HaveSuffix("such as race.open"), HaveSuffix("remove the entry"),
			ContainSubstring(`no longer declares the area "exec"`),
		))
	})
})

var _ = It("Apply replaces an earlier baseline's verdicts and problems, and no others", func() {
	r := run(check("label.marker", report.Unsupported), check("cleanup.idle", report.Fail))
	r.Problems = []string{"another kind"}
	load(saved("known_failures: [label.marker, gone]")).Apply(r, allIDs())
	Expect(r.Problems).To(HaveLen(2))
	load(fixturePath).Apply(r, allIDs())
	Expect(r.Checks).To(HaveExactElements(check("label.marker", report.Unsupported), HaveField("Outcome", report.KnownFailure)))
	Expect(r.Problems).To(ConsistOf("another kind"))
})

var _ = Describe("Load", func() {
	swap := func(oldnew ...string) func(string) string { return strings.NewReplacer(oldnew...).Replace }
	DescribeTable("opens a format-1 file", func(change func(string) string) {
		f := load(saved(change(read(fixturePath))))
		Expect(f.Judge(check("race.open", report.Fail)).Note).To(Equal("Depends on timing, déjà vu."))
		Expect(f.Judge(check("race.open", report.Pass)).Outcome).To(Equal(report.Pass))
		Expect(f.Judge(check("reuse.paused", report.Fail)).Outcome).To(Equal(report.KnownFailure))
		Expect(f.Judge(report.Check{Outcome: report.Fail, Since: 2}).New).To(BeTrue())
		Expect(f.Problems(&report.Report{}, allIDs())).To(HaveLen(4))
	},
		Entry("as it is", swap()),
		Entry("with a byte-order mark", func(s string) string { return "\uFEFF" + s }),
		Entry("with CRLF", swap("\n", "\r\n")),
		Entry("with a bad byte in a comment", func(s string) string { return "\uFEFF# caf\xe9 \uFFFD\n" + s }),
		Entry("in UTF-16", func(s string) string {
			var b []byte
			for _, unit := range utf16.Encode([]rune("\uFEFF" + s)) {
				b = append(b, byte(unit), byte(unit>>8))
			}
			return string(b)
		}),
		Entry("with quoted numbers and booleans", swap(": 1", `: "1"`, "true", "'Yes'")),
		Entry("with nulls", swap(`reason: ""`, "reason:\n  -")),
		Entry("with a list as JSON text", swap("[label, reuse, cleanup, race]", `'["label", "reuse", "cleanup", "race"]'`)),
	)

	bomb := "areas: [&a " + strings.Repeat("x", 1<<16) + strings.Repeat(", *a", 1<<16) + "]"
	DescribeTable("refuses, with the file and the cause", func(text, cause string) {
		path := saved(text)
		Expect(baseline.Load(path)).Error().To(MatchError(And(ContainSubstring(path), ContainSubstring(cause))))
	},
		Entry(nil, "format: 3\nlater: 1", "upgrade"),
		Entry(nil, "known-failures: []", "line 1: unknown key \"known-failures\"; did you mean known_failures?"),
		Entry(nil, "known_failures:\n- id: a\n  reson: x", "line 3: unknown key \"reson\"; did you mean reason?"),
		Entry(nil, "known_failures:\n- a\n- id: a", `line 3: "a" is already on line 2`),
		Entry(nil, "areas: []\nareas: []", "line 2"),
		Entry(nil, "known_failures:\n- reason: x", "line 2: the entry has no id"),
		Entry(nil, "known_failures:\n- id: a\n  flaky: maybe", `line 3: flaky must be true or false, not "maybe"`),
		Entry(nil, "known_failures:\n- id: a\n  reason: see: this", "quote a reason"),
		Entry(nil, "known_failures:\n  a: why", "line 2: known_failures must be a list"),
		Entry(nil, "known_failures:\n\t- a", "line 2: a tab"),
		Entry(nil, "known_failures:\n- id: a\n  stage: late", "line 3: stage must be setup, control or promise"),
		Entry(nil, "suite_revision: one", "whole number"),
		Entry(nil, "format: 1\n<<<<<<< HEAD\nareas: []\n", "line 2: a merge conflict"),
		Entry(nil, "```yaml\nformat: 1\n```", "line 1: remove the Markdown fence"),
		Entry(nil, "format: 1\n---\nformat: 1", "a second document"),
		Entry(nil, `{"format": 1, "suite": {}, "checks": []}`, "this is a report"),
		Entry(nil, "known_failures:\n- id: a\n  reason: caf\xe9", "line 3: this is not UTF-8; save the file as UTF-8"),
		Entry("UTF-16 without its mark", "a\x00:\x00", "save the file as UTF-8"),
		Entry("a list that holds itself", "areas: &a [*a]", "must be one value"),
		Entry("aliases that blow up", bomb, "aliases"),
		Entry("a big file", strings.Repeat("#", 1<<20+1), "1 MiB"),
	)
})
