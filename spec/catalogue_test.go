package spec_test

import (
	"os"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec"
)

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
		var areas []string
		for _, c := range spec.Catalogue() {
			areas = append(areas, c.Area)
		}
		areas = slices.Compact(areas)
		Expect(slices.Compact(slices.Sorted(slices.Values(areas)))).To(HaveLen(len(areas)))
	})

	It("has a successor for each promise that ends, from the edition at which it does", func() {
		all := spec.Catalogue()
		for _, c := range all {
			if c.Until != "" {
				Expect(slices.ContainsFunc(all, func(next spec.Check) bool {
					return (next.Contract == c.Successor || next.ID == c.Successor) && next.In(c.Until)
				})).To(BeTrue(), c.ID)
			}
		}
	})

	// Baselines and scripts hold these ids. A later revision adds a file of its own.
	It("still has every id of revision 1, and dates any other later", func() {
		text, err := os.ReadFile("revision-1.txt")
		Expect(err).NotTo(HaveOccurred())
		var ids []string
		for _, c := range spec.Catalogue() {
			if c.Since == 1 {
				ids = append(ids, c.ID)
			}
		}
		Expect(slices.Sorted(slices.Values(ids))).To(Equal(strings.Fields(string(text))))
	})
})

var _ = DescribeTable("ParseFailure",
	func(message, expected, got string) {
		e, g := spec.ParseFailure(message)
		Expect([]string{e, g}).To(Equal([]string{expected, got}))
	},
	Entry("a mismatch", "expected  a\ngot       b\nc", "a", "b\nc"),
	Entry("one that Eventually timed out on", "Timed out after 1s.\nexpected  a\ngot       b", "a", "b"),
	Entry("any other text", "something else", "", "something else"),
)

var _ = DescribeTable("a mistake in a contract is a panic that names its line", func(rule string, define func(*spec.Suite)) {
	Expect(func() { spec.Catalogue(define) }).To(PanicWith(MatchRegexp(`^spec/catalogue_test.go:\d+: .*` + rule)))
},
	Entry("a repeated id", "another check has this id", func(s *spec.Suite) { s.Contract("label.marker", spec.Core, "", "").Check(nil) }),
	Entry("no area", "area.name", func(s *spec.Suite) { s.Contract("marker", spec.Core, "", "") }),
	Entry("a space", "only a-z", func(s *spec.Suite) { s.Contract("a.b", spec.Core, "", "").Case("c d", nil) }),
	Entry("no level", "Core or Hardened", func(s *spec.Suite) { s.Contract("a.b", "", "", "") }),
	Entry("no edition", "not among", func(s *spec.Suite) { s.Contract("a.b", spec.Core, "", "").From("0.18") }),
	Entry("an empty range", "after From", func(s *spec.Suite) { s.Contract("a.b", spec.Core, "", "").From("0.18.0").Until("0.17.0", "") }),
)
