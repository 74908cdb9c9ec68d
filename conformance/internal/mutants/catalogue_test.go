package mutants_test

import (
	"context"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/mutants"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

var _ = Describe("The catalogue", func() {
	catalogue, err := mutants.Load()

	It("is well formed", func() {
		Expect(err).NotTo(HaveOccurred())
		Expect(catalogue.Variants).NotTo(BeEmpty())
	})

	It("applies to the reference, and compiles", func(ctx context.Context) {
		var programs []mutants.Program
		for _, m := range catalogue.Mutants {
			programs = append(programs, m.Program)
		}
		for _, v := range catalogue.Variants {
			if v.Main == "" {
				programs = append(programs, v.Program)
			}
		}
		binaries, err := mutants.NewBinaries(ctx, GinkgoT().TempDir())
		Expect(err).NotTo(HaveOccurred())

		if err := binaries.BuildAdapters(ctx, catalogue.Base, programs); err != nil {
			Fail(err.Error()) // A matcher would cut the list short.
		}
	})

	DescribeTable("selects mutants", func(glob, in, out string) {
		Expect(catalogue.SelectMutants([]string{glob})).To(And(
			ContainElement(HaveField("Name", in)), Not(ContainElement(HaveField("Name", out)))))
	},
		Entry("by name", "label-6?", "label-64", "marker-true"),
		Entry("by check", "label.truncate.fits", "label-62", "label-64"),
		Entry("by contract", "label.truncate", "label-64", "marker-true"),
		Entry("by area", "label", "marker-true", "threshold-fixed"),
	)

	It("selects all without a glob, and refuses one that matches nothing", func() {
		Expect(catalogue.SelectMutants(nil)).To(Equal(catalogue.Mutants))
		Expect(catalogue.SelectVariants([]string{"api-*"})).To(ConsistOf(HaveField("Name", "api-client")))
		Expect(catalogue.SelectVariants([]string{"api-*", "typo"})).Error().To(MatchError(ContainSubstring(`"typo" matches nothing`)))
	})
})

var _ = DescribeTable("A catalogue is refused", func(file, text, complaint string) {
	_, err := mutants.Read(fstest.MapFS{"catalogue/" + file: {Data: []byte(text)}}, spec.Catalogue())
	Expect(err).To(MatchError(ContainSubstring(complaint)))
},
	Entry("for a misspelt field", "mutants/a.yaml", "[{name: a, caught_by: [label.marker]}]", "caught_by"),
	Entry("for an unknown check", "mutants/a.yaml", "[{name: a, bug: b, caught-by: [label.x], edits: [{}]}]", "label.x, which is no check"),
	Entry("for a mutant that names no check", "mutants/a.yaml", "[{name: a, bug: b, edits: [{}]}]", "needs a bug and a caught-by"),
	Entry("for a mutant that changes nothing", "mutants/a.yaml", "[{name: a, bug: b, caught-by: [label.marker]}]", "has no edits"),
	Entry("for a repeated name", "variants.yaml", "[{name: a}, {name: a}]", "needs a name of its own"),
	Entry("for an unknown edition", "variants.yaml", "[{name: a, edition: '0.1'}]", "unknown edition"),
	Entry("for an unknown area", "variants.yaml", "[{name: a, difference: d, areas: [x], main: m}]", "x, which is no check, contract or area"),
)

var _ = It("A family has a mutant for each row", func() {
	const family = `[{name: a-<n>, bug: It is <n>., each: [{n: one, ids: label.marker race}, {n: two, ids: leak}],
		caught-by: [<ids>], edits: [{in: p.<n>, old: <n>, new: <n> < 1}]}]`

	catalogue, err := mutants.Read(fstest.MapFS{"catalogue/mutants/a.yaml": {Data: []byte(family)}}, spec.Catalogue())

	Expect(err).NotTo(HaveOccurred())
	Expect(catalogue.Mutants).To(HaveExactElements(mutants.Mutant{
		Program: mutants.Program{Name: "a-one", Edits: []mutants.Edit{{In: "p.one", Old: "one", New: "one < 1"}}},
		Bug:     "It is one.", CaughtBy: []string{"label.marker", "race"}, HoldsUp: []string{}, Spares: []string{},
	}, HaveField("Name", "a-two")))
	Expect(catalogue.Unnamed()).To(And(ContainElement("reaper.floor"), Not(ContainElement("race.open"))))
})
