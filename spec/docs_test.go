package spec_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec"
)

func TestDocs(t *testing.T) {
	const path, marker = "../docs/contracts.md", "<!-- generated: UPDATE_DOCS=1 go test ./spec -run Docs -->\n"
	g := NewWithT(t)
	page, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	written, generated, found := strings.Cut(string(page), marker)
	g.Expect(found).To(BeTrue())
	if os.Getenv("UPDATE_DOCS") != "" {
		generated = contractTables()
		g.Expect(os.WriteFile(path, []byte(written+marker+generated), 0o644)).To(Succeed())
	}
	g.Expect(generated).To(Equal(contractTables()), "run UPDATE_DOCS=1 go test ./spec -run Docs")
}

func contractTables() string {
	var page strings.Builder
	escape := strings.NewReplacer("<", `\<`, "_", `\_`, "|", `\|`).Replace
	all := spec.Catalogue()
	for i, c := range all {
		if i == 0 || all[i-1].Area != c.Area {
			fmt.Fprintf(&page, "\n## %s\n\n| Contract | Level | Checks | Editions | Statement | Source |\n|---|---|---|---|---|---|\n", c.Area)
		}
		cases := slices.DeleteFunc(slices.Clone(all), func(other spec.Check) bool { return other.Contract != c.Contract })
		if cases[0].ID != c.ID {
			continue
		}
		name := fmt.Sprintf("[`%s`](../%s)", c.Contract, strings.Replace(c.Location, ":", "#L", 1))
		if !slices.ContainsFunc(cases, func(c spec.Check) bool { return !c.Needs.Shell }) {
			name += " †"
		}
		fmt.Fprintf(&page, "| %s | %s | %d | %s | %s | %s |\n", name, c.Level, len(cases), scopes(cases), escape(c.Statement), escape(c.Source))
	}
	return page.String()
}

// scopes names the editions and features of the cases, with the number that each applies to.
func scopes(cases []spec.Check) string {
	var texts []string
	count := map[string]int{}
	for _, c := range cases {
		var parts []string
		if c.From != spec.Editions()[0] {
			parts = append(parts, "from "+c.From)
		}
		if c.Until != "" {
			parts = append(parts, fmt.Sprintf("until %s, then `%s`", c.Until, c.Successor))
		}
		if c.Needs.Feature != "" {
			parts = append(parts, "with `"+c.Needs.Feature+"`")
		}
		text := strings.Join(parts, ", ")
		if count[text]++; count[text] == 1 && text != "" {
			texts = append(texts, text)
		}
	}
	for i, text := range texts {
		if count[text] < len(cases) {
			texts[i] = fmt.Sprintf("%d %s", count[text], text)
		}
	}
	return strings.Join(texts, "; ")
}
