package mutants_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/mutants"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

const root = "../../.."

var _ = Describe("The catalogue", func() {
	catalogue, err := mutants.Load()
	impl := os.DirFS(filepath.Join(root, "impl"))

	It("is well formed", func() {
		Expect(err).NotTo(HaveOccurred())
		Expect(catalogue.Variants).NotTo(BeEmpty())
	})

	It("names every contract", func() {
		unnamed := mutants.Contracts()
		Expect(unnamed).To(ContainElement("reaper.floor"))
		for _, c := range spec.Checks() {
			for _, m := range catalogue.Mutants {
				if slices.Contains(m.CaughtBy, c.ID) || slices.Contains(m.CaughtBy, c.Contract) {
					unnamed = slices.DeleteFunc(unnamed, func(id string) bool { return id == c.Contract })
				}
			}
		}
		Expect(unnamed).To(BeEmpty(), "each of these needs a mutant: see docs/mutants.md")
	})

	for _, m := range catalogue.Mutants {
		It("has a mutant "+m.Name+" that applies", func() { Expect(m.Apply(impl)).NotTo(BeEmpty()) })
	}
	for _, v := range catalogue.Variants {
		It("has a variant "+v.Name+" that applies", func() {
			Expect(v.Apply(impl)).Error().NotTo(HaveOccurred())
			Expect(filepath.Join(root, v.Main)).To(BeADirectory())
		})
	}

	DescribeTable("selects mutants", func(glob, in, out string) {
		Expect(catalogue.SelectMutants([]string{glob})).To(And(
			ContainElement(HaveField("Name", in)), Not(ContainElement(HaveField("Name", out)))))
	},
		Entry("by name", "factor-?", "factor-3", "threshold-fixed"),
		Entry("by check", "label.truncate.fits", "label-62", "label-64"),
		Entry("by contract", "label.truncate", "label-64", "marker-true"),
		Entry("by area", "label", "marker-true", "factor-3"),
	)

	It("selects all without a glob, and refuses one that matches nothing", func() {
		Expect(catalogue.SelectMutants(nil)).To(Equal(catalogue.Mutants))
		Expect(catalogue.SelectVariants([]string{"api-*"})).To(ConsistOf(HaveField("Name", "api-client")))
		Expect(catalogue.SelectVariants([]string{"api-*", "typo"})).Error().To(MatchError(ContainSubstring(`"typo" matches nothing`)))
	})
})

var _ = DescribeTable("A catalogue is refused", func(file, text, complaint string) {
	_, err := mutants.Read(fstest.MapFS{"catalogue/" + file: {Data: []byte(text)}})
	Expect(err).To(MatchError(ContainSubstring(complaint)))
},
	Entry("for a misspelt field", "mutants/a.yaml", "[{name: a, caught_by: [label.marker]}]", "caught_by"),
	Entry("for an unknown check", "mutants/a.yaml", "[{name: a, bug: b, caught-by: [label.x], edits: [{}]}]", "label.x, which is no check"),
	Entry("for a mutant that names no check", "mutants/a.yaml", "[{name: a, bug: b, edits: [{}]}]", "needs a bug and a caught-by"),
	Entry("for a mutant that changes nothing", "mutants/a.yaml", "[{name: a, bug: b, caught-by: [label.marker]}]", "has no edits"),
	Entry("for a repeated name", "variants.yaml", "[{name: a}, {name: a}]", "needs a name of its own"),
	Entry("for an unknown area", "variants.yaml", "[{name: a, difference: d, areas: [x], main: m}]", "x, which is no area"),
)

var _ = Describe("An edit", func() {
	impl := fstest.MapFS{
		"a.go":   {Data: []byte("package a\n\nimport \"io\"\n\nvar (\n\tone   = 1\n\tother = 1\n)\n")},
		"a.bash": {Data: []byte("cd \"$1\";\n")},
	}
	apply := func(edits ...mutants.Edit) (map[string]string, error) {
		return mutants.Program{Edits: edits}.Apply(impl)
	}

	It("matches across any white space, and builds on the edit before it", func() {
		Expect(apply(
			mutants.Edit{In: "a.go", Old: "one = 1 other", New: "both"},
			mutants.Edit{In: "a.go", Old: "both = 1", New: "both = 2"},
			mutants.Edit{In: "a.bash", Old: `"$1"`, New: "$1"},
		)).To(Equal(map[string]string{"a.go": "package a\n\nimport \"io\"\n\nvar (\n\tboth = 2\n)\n", "a.bash": "cd $1;\n"}))
	})

	It("adds an import only if the file lacks it", func() {
		Expect(apply(
			mutants.Edit{In: "a.go", Old: "one", New: "two", Import: "io"},
			mutants.Edit{In: "a.go", Old: "two", New: "one", Import: "os"},
		)).To(HaveKeyWithValue("a.go", HavePrefix("package a; import \"os\"\n")))
	})

	DescribeTable("does not apply", func(e mutants.Edit, complaint string) {
		Expect(apply(e)).Error().To(MatchError(ContainSubstring(complaint)))
	},
		Entry("to text that has gone", mutants.Edit{In: "a.go", Old: "one = 2"}, `impl/a.go: "one = 2" occurs 0 times`),
		Entry("to text that is there twice", mutants.Edit{In: "a.go", Old: "= 1"}, "occurs 2 times"),
		Entry("to no text", mutants.Edit{In: "a.go", Old: " "}, "no old text"),
		Entry("to a file that has gone", mutants.Edit{In: "b.go", Old: "one"}, "b.go"),
		Entry("if it breaks the syntax", mutants.Edit{In: "a.go", Old: ")"}, "does not parse"),
	)
})
