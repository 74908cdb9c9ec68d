package spec_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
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
	var index, page strings.Builder
	index.WriteString("\n| Area | Contracts | Core checks | Hardened checks |\n|---|---|---|---|\n")
	escape := strings.NewReplacer("<", `\<`, "_", `\_`, "|", `\|`).Replace
	for _, area := range groupBy(spec.Catalogue(), func(c spec.Check) string { return c.Area }) {
		contracts := groupBy(area, func(c spec.Check) string { return c.Contract })
		core := len(slices.DeleteFunc(slices.Clone(area), func(c spec.Check) bool { return c.Level != spec.Core }))
		fmt.Fprintf(&index, "| [%s](#%[1]s) | %d | %d | %d |\n", area[0].Area, len(contracts), core, len(area)-core)
		fmt.Fprintf(&page, "\n### %s\n", area[0].Area)

		// A port starts with what every implementation owes.
		kinds := groupBy(area, func(c spec.Check) string { return kindOf(area, c) })
		slices.SortFunc(kinds, func(a, b []spec.Check) int { return strings.Compare(kindOf(area, a[0]), kindOf(area, b[0])) })
		for _, kind := range kinds {
			fmt.Fprintf(&page, "\n| %s | Checks | Editions | Features | Statement | Source |\n|---|---|---|---|---|---|\n", kindOf(area, kind[0]))
			for _, cases := range groupBy(kind, func(c spec.Check) string { return c.Contract }) {
				c := cases[0]
				name := fmt.Sprintf("[`%s`](../%s)", c.Contract, strings.Replace(c.Location, ":", "#L", 1))
				if !slices.ContainsFunc(cases, func(c spec.Check) bool { return !c.Needs.Shell }) {
					name += " †"
				}
				count := fmt.Sprint(len(cases))
				if c.OpenWorld() {
					count = "[any](#open-world-checks)"
				}
				fmt.Fprintf(&page, "| %s | %s | %s | %s | %s | %s |\n",
					name, count, tally(cases, editionsOf), tally(cases, featuresOf), escape(c.Statement), escape(c.Source))
			}
		}
	}
	return index.String() + page.String()
}

// groupBy keeps the order in which each name first appears.
func groupBy(checks []spec.Check, name func(spec.Check) string) (groups [][]spec.Check) {
	for _, c := range checks {
		i := slices.IndexFunc(groups, func(group []spec.Check) bool { return name(group[0]) == name(c) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], c)
	}
	return groups
}

// kindOf names the table of a check's contract.
func kindOf(area []spec.Check, c spec.Check) string {
	kind := map[spec.Level]string{spec.Core: "Core", spec.Hardened: "Hardened"}[c.Level]
	if slices.ContainsFunc(area, func(other spec.Check) bool { return other.Contract == c.Contract && featuresOf(other) == nil }) {
		return kind
	}
	return kind + ", with a feature"
}

func editionsOf(c spec.Check) (words []string) {
	if c.From != spec.Editions()[0] {
		words = append(words, "from "+c.From)
	}
	if c.Until != "" {
		words = append(words, fmt.Sprintf("until %s, then `%s`", c.Until, c.Successor))
	}
	return words
}

func featuresOf(c spec.Check) (words []string) {
	names := strings.Fields(c.Needs.Feature)
	if c.Needs.Tool == protocol.ToolCode {
		names = append(names, protocol.ToolCode)
	}
	if c.Needs.EntryPoint == protocol.EntryTUI {
		names = append(names, protocol.EntryTUI)
	}
	for _, name := range names {
		words = append(words, "`"+name+"`")
	}
	return words
}

// tally lists what is said of the cases, with the number that each applies to unless that is all.
func tally(cases []spec.Check, say func(spec.Check) []string) string {
	var texts []string
	count := map[string]int{}
	for _, c := range cases {
		for _, text := range say(c) {
			if count[text]++; count[text] == 1 {
				texts = append(texts, text)
			}
		}
	}
	for i, text := range texts {
		if count[text] < len(cases) {
			texts[i] = fmt.Sprintf("%s (%d)", text, count[text])
		}
	}
	return strings.Join(texts, "; ")
}
