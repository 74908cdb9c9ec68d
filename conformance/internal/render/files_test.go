package render_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/xml"
	"html"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/render"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

var _ = Describe("Files", func() {
	files := render.Files{JSON: "r.json", JUnit: "r.xml", HTML: "r.html", Markdown: "r.md"}
	var plain, hostile *report.Report
	BeforeEach(func() {
		plain, hostile = fixture(), unrulyReport()
		GinkgoT().Chdir(GinkgoT().TempDir())
	})
	written := func(r *report.Report, path string) string {
		GinkgoHelper()
		Expect(files.Write(r)).To(Succeed())
		data, err := os.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		return string(data)
	}

	It("names the suite, the implementation, the engine and the seed in each", func() {
		plain.Seed = 987654
		for _, path := range []string{files.JSON, files.JUnit, files.HTML, files.Markdown} {
			Expect(written(plain, path)).To(And(
				ContainSubstring("v0.1.0"), ContainSubstring("my-port"), ContainSubstring("0.3.0"), ContainSubstring("1.41"), ContainSubstring("987654")), path)
		}
		Expect(report.Read(files.JSON)).To(Equal(plain))
		Expect(os.ReadDir(".")).To(HaveLen(4))
	})

	It("gives the terms of the claims, the partial areas and the handshake in each", func() {
		plain.Edition, plain.Engine.Name, plain.Engine.Product = "0.18.0", "docker", "Podman"
		plain.Implementation.Handshake = protocol.Handshake{Transport: protocol.TransportAPI, CloseWays: []string{"close", "turn"}}
		for _, path := range []string{files.JUnit, files.HTML, files.Markdown} {
			Expect(written(plain, path)).To(And(ContainSubstring("the edition 0.18.0 on Podman 1.41, through the API"),
				ContainSubstring("partial, 1 of 2 core"), ContainSubstring("ways to close close, turn; transport api")), path)
		}
		Expect(report.Read(files.JSON)).To(Equal(plain))
	})

	It("writes JUnit that is well formed and fails exactly where the gate does", func() {
		hostile.Checks[0].Outcome = report.Error
		var root struct {
			Tests    int        `xml:"tests,attr"`
			Failures int        `xml:"failures,attr"`
			Errors   int        `xml:"errors,attr"`
			Failed   []string   `xml:"testsuite>testcase>failure"`
			Erred    []string   `xml:"testsuite>testcase>error"`
			Skipped  []struct{} `xml:"testsuite>testcase>skipped"`
		}
		Expect(xml.Unmarshal([]byte(written(hostile, files.JUnit)), &root)).To(Succeed())
		Expect([]int{root.Tests, root.Failures, len(root.Failed), root.Errors, len(root.Erred), len(root.Skipped)}).To(HaveExactElements(10, 4, 4, 1, 1, 3))
		Expect(root.Failed).To(HaveEach(ContainSubstring("</script>]]>&")))
	})

	It("writes a page that loads nothing and allows only its own script", func() {
		page := written(hostile, files.HTML)
		scripts := regexp.MustCompile(`(?s)<script>(.*?)</script>`).FindAllStringSubmatch(page, -1)
		Expect(scripts).To(HaveLen(1))
		digest := sha256.Sum256([]byte(scripts[0][1]))
		Expect(html.UnescapeString(page)).To(ContainSubstring("script-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:])))
		Expect(page).To(ContainSubstring("&lt;script&gt;alert(1)"))
		Expect(page).NotTo(MatchRegexp(`src=|href="[^#]|url\(|ZgotmplZ|\x1b`))
	})

	It("keeps adapter text inside Markdown's code", func() {
		var prose []string
		fence := ""
		for _, line := range lines(written(hostile, files.Markdown)) {
			switch {
			case fence == "" && strings.HasPrefix(line, "```"):
				fence = strings.TrimSuffix(line, "text")
			case fence == "":
				prose = append(prose, regexp.MustCompile("```` .* ````").ReplaceAllString(line, ""))
			case strings.HasPrefix(strings.TrimSpace(line), fence):
				fence = ""
			}
		}
		Expect(prose).To(ContainElements("### Fix this first", "</details>"))
		Expect(prose).NotTo(ContainElement(Or(ContainSubstring("script"), ContainSubstring("heading"))))
	})

	It("keeps Markdown within a job summary's limit", func() {
		failure := plain.Failing()[0]
		failure.Got = strings.Repeat("x", 5000)
		for i := range 500 {
			failure.Contract = strconv.Itoa(i)
			plain.Checks = append(plain.Checks, failure)
		}
		text := written(plain, files.Markdown)
		Expect(len(text)).To(BeNumerically("<", 1<<20))
		Expect(text).To(ContainSubstring("more causes"))
	})

	It("checks paths without touching them", func() {
		Expect(os.WriteFile(files.JSON, []byte("old"), 0o644)).To(Succeed())
		Expect(files.Check()).To(Succeed())
		Expect(os.ReadDir(".")).To(HaveLen(1))
		Expect(os.ReadFile(files.JSON)).To(BeEquivalentTo("old"))
	})

	DescribeTable("refuses", func(f render.Files, message string) {
		Expect(f.Check()).To(MatchError(message))
	},
		Entry(nil, render.Files{HTML: "no/r.html"}, "--html: cannot write no/r.html: there is no folder no"),
		Entry(nil, render.Files{JSON: "."}, "--json: cannot write .: it is a folder"),
		Entry(nil, render.Files{JSON: "r", JUnit: "./r"}, "--json and --junit both name ./r"),
	)

	It("writes the others when one fails, through a link, and to a device", func() {
		Expect(os.WriteFile("target", nil, 0o600)).To(Succeed())
		Expect(os.Symlink("target", "link")).To(Succeed())
		err := render.Files{JSON: "no/r.json", HTML: os.DevNull, Markdown: "link"}.Write(plain)
		Expect(err).To(MatchError("--json: cannot write no/r.json: there is no folder no"))
		Expect(os.ReadFile("target")).To(HavePrefix("## Hermes conformance: FAIL"))
		Expect(os.Stat("target")).To(HaveField("Mode()", fs.FileMode(0o600)))
	})
})
