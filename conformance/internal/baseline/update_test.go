package baseline_test

import (
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/baseline"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

func updated(text string, r *report.Report) (after, log string) {
	GinkgoHelper()
	path := saved(text)
	var changes strings.Builder
	Expect(load(path).Update(r, allIDs(), &changes)).To(Succeed())
	return read(path), changes.String()
}

func validate(text string) error {
	GinkgoHelper()
	schema, err := jsonschema.NewCompiler().Compile("../../../docs/schemas/baseline.schema.json")
	Expect(err).NotTo(HaveOccurred())
	var value any
	Expect(yaml.Unmarshal([]byte(text), &value)).To(Succeed())
	return schema.Validate(value)
}

var _ = Describe("Update", func() {
	It("writes a new file with which its report passes", func() {
		path := filepath.Join(GinkgoT().TempDir(), "known.yaml")
		r := run(check("reuse.paused", report.Fail), check("label.marker", report.Pass), check("cleanup.idle", report.Unsupported))
		r.Selection.Planned = 3
		Expect(baseline.New(path).Update(r, allIDs(), GinkgoWriter)).To(Succeed())
		Expect(read(path)).To(HaveSuffix(`
format: 2
suite_revision: 1
areas: [label, reuse, cleanup, race]
known_failures:
  - id: cleanup.idle
    reason: unsupported
    stage: setup
  - id: reuse.paused
    reason: reuse.paused is broken
`))
		Expect(validate(read(path))).To(Succeed())
		load(path).Apply(r, allIDs())
		Expect(r.ExitStatus()).To(BeZero())
	})

	It("keeps reasons, comments, and entries that are flaky or did not run", func() {
		before := read(fixturePath)
		r := run(check("label.marker", report.Fail), check("cleanup.idle", report.NeedsDocker),
			check("race.open", report.Pass), check("reuse.paused", report.UnexpectedPass))
		r.Suite.Revision = 2
		after, changes := updated(before+"  - gone\n", r)
		Expect(changes).To(MatchRegexp(`"reuse.paused": it passes now\n.*"gone": it matches no check\nadded +"label.marker"\n.*\(1 added, 2 removed\)`))
		Expect(after).To(Equal(strings.NewReplacer(
			"revision: 1", "revision: 2",
			"  - id: race.open", "  - id: label.marker\n    reason: label.marker is broken\n  - id: race.open",
			"  - id: reuse.paused\n    reason: \"\"\n", "",
		).Replace(before)))
	})

	It("does not touch a file that agrees", func() {
		before := strings.ReplaceAll(read(fixturePath), "\n  -", "\n\n  -")
		after, _ := updated(before, run(check("cleanup.idle", report.KnownFailure)))
		Expect(after).To(Equal(before))
	})

	DescribeTable("loses no comment", func(before string, outcome report.Outcome) {
		after, _ := updated(before, run(check("cleanup.idle", outcome)))
		Expect(after).NotTo(Equal(before))
		for _, comment := range strings.Split(before, "#")[1:] {
			Expect(after).To(ContainSubstring("#" + strings.SplitN(comment, "\n", 2)[0]))
		}
		Expect(validate(after)).To(Succeed())
	},
		Entry("in a file of comments", "# one\n\n# two\n", report.Fail),
		Entry("on keys", "# one\nformat: 1 # two\nareas: # three\n- label # four\n# five\nknown_failures: # six\n- race.open\n# seven\n", report.Fail),
		Entry("when the list fills", "known_failures: [] # one\n# two\n", report.Fail),
		Entry("when the list empties", "known_failures: # one\n  # two\n  - id: cleanup.idle\n    reason: x\n  # three\n", report.Pass),
		Entry("around a removed entry", "known_failures:\n  # one\n  - id: cleanup.idle\n    # two\n\n  # three\n  - id: race.open\n", report.Pass),
		Entry("with CRLF", "# one\r\nknown_failures:\r\n", report.Fail),
	)

	It("keeps a shared reason when the entry that defined it goes", func() {
		after, _ := updated("known_failures:\n- {id: cleanup.idle, reason: &why no lock}\n- {id: race.open, reason: *why}\n- {id: reuse.paused, reason: *why}\n",
			run(check("cleanup.idle", report.Pass)))
		Expect(load(saved(after)).Judge(check("reuse.paused", report.Fail)).Note).To(Equal("no lock"))
	})

	It("refuses to rewrite a file with a bad byte, even in a comment", func() {
		const before = "# déjà vu\n# caf\xe9\nknown_failures: []\n"
		path := saved(before)
		Expect(load(path).Update(run(check("race.open", report.Fail)), allIDs(), GinkgoWriter)).To(MatchError(HaveSuffix("line 2: this is not UTF-8; save the file as UTF-8")))
		Expect(read(path)).To(Equal(before))
	})

	It("follows the declared areas, and says which have gone", func() {
		after, changes := updated("areas: [exec, race]", run(check("label.marker", report.Pass)))
		Expect(changes).To(HavePrefix(`removed  the area "exec"`))
		Expect(after).To(ContainSubstring("areas: [race, label, reuse, cleanup]\n"))
	})

	It("keeps and ignores the entries and areas of other editions and revisions", func() {
		const before = "suite_revision: 1\nareas: [label, race]\nknown_failures: [race.open]\n"
		r := run(check("label.marker", report.Pass))
		r.Implementation.Areas, r.Suite.Catalogue = []string{"label"}, map[string]map[string]int{"label": {"core": 1}}
		r.Suite.Revision, r.Selection.Revision = 2, 1
		Expect(load(saved(before)).Problems(r, allIDs())).To(BeEmpty())
		after, _ := updated(before, r)
		Expect(after).To(Equal(before))
	})

	DescribeTable("refuses a report, and changes nothing", func(r *report.Report, cause string) {
		path := saved("known_failures: [gone]")
		Expect(load(path).Update(r, allIDs(), GinkgoWriter)).To(MatchError(ContainSubstring(cause)))
		Expect(read(path)).To(Equal("known_failures: [gone]"))
	},
		Entry("with an error", run(check("race.open", report.Fail), check("label.marker", report.Error)), `first in "label.marker"`),
		Entry("in which nothing ran", run(check("race.open", report.NeedsDocker)), "passed or failed"),
	)
})

var _ = It("the schema takes the fixture and the manual's example, and no misspelt key", func() {
	_, example, _ := strings.Cut(read("../../../docs/baselines.md"), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	Expect(load(saved(example)).Judge(check("reuse.paused", report.Fail)).Outcome).To(Equal(report.KnownFailure))
	Expect(validate(example)).To(Succeed())
	Expect(validate(read(fixturePath))).To(Succeed())
	Expect(validate("known_failures: [{id: a, reson: b}]")).NotTo(Succeed())
})
