package spec_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec"
)

func TestCatalogue(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "spec")
}

var _ = Describe("the catalogue", func() {
	It("gives each check an id of its own that needs no quoting", func() {
		seen := map[string]bool{}
		for _, c := range spec.Catalogue() {
			Expect(c.ID).To(MatchRegexp(`^[a-z]+\.[a-z-]+(\.[a-z0-9_-]+)*$`))
			Expect(c.ID + ".").To(HavePrefix(c.Contract + "."))
			Expect(seen).NotTo(HaveKey(c.ID))
			seen[c.ID] = true
		}
	})

	It("keeps each area together", func() {
		areas := spec.Areas()
		Expect(slices.Compact(slices.Sorted(slices.Values(areas)))).To(HaveLen(len(areas)))
	})

	// Baselines and scripts hold these ids. A later revision adds a file of its own.
	It("still has every id of revision 1, and dates any other later", func() {
		text, err := os.ReadFile("testdata/revision-1.txt")
		Expect(err).NotTo(HaveOccurred())
		var ids []string
		for _, c := range spec.Catalogue() {
			if c.Since == 1 {
				ids = append(ids, c.ID)
			}
		}
		Expect(slices.Sorted(slices.Values(ids))).To(Equal(strings.Fields(string(text))))
	})

	It("is what docs/contracts.md says", func() {
		const path, marker = "../docs/contracts.md", "<!-- generated: UPDATE_DOCS=1 go test ./spec -->\n"
		page, err := os.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		written, generated, found := strings.Cut(string(page), marker)
		Expect(found).To(BeTrue())
		if os.Getenv("UPDATE_DOCS") != "" {
			generated = contractTables()
			Expect(os.WriteFile(path, []byte(written+marker+generated), 0o644)).To(Succeed())
		}
		Expect(generated).To(Equal(contractTables()))
	})
})

func contractTables() string {
	var page strings.Builder
	escape := strings.NewReplacer("<", `\<`, "_", `\_`).Replace
	all := spec.Catalogue()
	for i, c := range all {
		if i == 0 || all[i-1].Area != c.Area {
			fmt.Fprintf(&page, "\n## %s\n\n| Contract | Level | Checks | Statement | Source |\n|---|---|---|---|---|\n", c.Area)
		}
		cases := slices.DeleteFunc(slices.Clone(all), func(other spec.Check) bool { return other.Contract != c.Contract })
		if cases[0].ID != c.ID {
			continue
		}
		mark := " †"
		if slices.ContainsFunc(cases, func(c spec.Check) bool { return !c.Needs.Shell }) {
			mark = ""
		}
		fmt.Fprintf(&page, "| `%s`%s | %s | %d | %s | %s |\n", c.Contract, mark, c.Level, len(cases), escape(c.Statement), escape(c.Source))
	}
	return page.String()
}

var _ = DescribeTable("ParseFailure",
	func(message, expected, got string) {
		e, g := spec.ParseFailure(message)
		Expect([]string{e, g}).To(Equal([]string{expected, got}))
	},
	Entry("a mismatch", "expected  a\ngot       b\nc", "a", "b\nc"),
	Entry("one that Eventually timed out on", "Timed out after 1s.\nexpected  a\ngot       b", "a", "b"),
	Entry("any other text", "something else", "", "something else"),
)
