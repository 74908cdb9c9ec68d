package render_test

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/render"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

func release(version string, checks ...report.Check) report.Part {
	return report.Part{Name: version + ".json", Report: &report.Report{
		Implementation: report.Implementation{Software: report.Software{Name: "port", Version: version}},
		Edition:        version, Engine: report.Engine{Software: report.Software{Name: "fake"}}, Checks: checks,
	}}
}

func result(contract, variant string, outcome report.Outcome, stage report.Stage) report.Check {
	return report.Check{ID: contract + variant, Contract: contract, Area: contract[:1], Outcome: outcome, Stage: stage}
}

// matrixIn renders reports whose edition 1 lacks the check a.new.
func matrixIn(parts ...report.Part) (markdown, page string) {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	files := render.Files{HTML: dir + "/html", Markdown: dir + "/markdown"}
	owes := func(r *report.Report, c report.Check) bool { return c.ID != "a.new" || r.Edition != "1" }
	Expect(files.WriteMatrix(report.NewMatrix(parts, []string{"a.new", "a.two.x", "a.two.y"}, owes))).To(Succeed())
	read := func(path string) string {
		data, err := os.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		return string(data)
	}
	return read(files.Markdown), read(files.HTML)
}

var _ = Describe("a matrix", func() {
	It("tells a failure from what was not judged, not run and not promised", func() {
		markdown, _ := matrixIn(
			release("1", result("a.two", ".x", report.UnexpectedPass, ""), result("a.two", ".y", report.KnownFailure, report.StagePromise), result("b.fine", "", report.Pass, "")),
			release("2", result("a.new", "", report.Fail, report.StageControl), result("a.two", ".x", report.Pass, ""), result("a.two", ".y", report.NeedsDocker, "")),
		)
		Expect(lines(markdown)[4:]).To(HaveExactElements(
			"| Area | `1` | `2` |",
			"|---|---|---|",
			"| Implementation | `port 1` | `port 2` |",
			"| Edition | `1` | `2` |",
			"| Engine | `fake` | `fake` |",
			"| `a` | **1/2** | **1/2** (1 not judged, 1 not run) |",
			"| `b` | 1/1 | not run |",
			"| `all` | **2/3** | **1/2** (1 not judged, 2 not run) |",
			"", "### Contracts that fail somewhere", "",
			"| Contract | `1` | `2` |",
			"|---|---|---|",
			"| `a.new` | - | **0/1** (1 not judged) |",
			"| `a.two` | **1/2** | 1/1 (1 not run) |",
			"", "<details><summary>By check (2)</summary>", "",
			"| Check | `1` | `2` |",
			"|---|---|---|",
			"| `a.new` | - | **fail** (not judged) |",
			"| `a.two.y` | **fail** | needs-docker |",
			"", "</details>",
		))
	})

	DescribeTable("heads each column with what sets it apart", func(change func(*report.Part), want string) {
		other := release("1")
		other.Name = "other.json"
		change(&other)
		markdown, _ := matrixIn(release("1"), other)
		Expect(markdown).To(ContainSubstring("| Area | " + want + " |\n"))
	},
		Entry(nil, func(p *report.Part) { p.Implementation.Name = "fork" }, "`port 1` | `fork 1`"),
		Entry(nil, func(p *report.Part) { p.Engine.Name = "docker" }, "`port 1 (fake)` | `port 1 (docker)`"),
		Entry(nil, func(*report.Part) {}, "`1.json` | `other.json`"),
	)

	It("keeps an adapter's text as text", func() {
		r := unrulyReport()
		r.Edition, r.Checks[3].ID, r.Checks[3].Area, r.Checks[3].Outcome = unruly, unruly, unruly, report.Fail
		markdown, page := matrixIn(report.Part{Name: unruly, Report: r}, report.Part{Report: fixture()})
		Expect(page).To(ContainSubstring("&lt;script&gt;alert(1)"))
		Expect(page).NotTo(MatchRegexp(`<script>alert|src=|href="[^#]|ZgotmplZ|\x1b`))
		Expect(lines(markdown)).To(HaveEach(Or(Not(MatchRegexp(`^\||script`)), MatchRegexp(`^(\|([^|]|\\\|)*[^\\|]){3}\|$`))))
	})
})
