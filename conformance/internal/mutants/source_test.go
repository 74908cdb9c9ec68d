package mutants_test

import (
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/mutants"
)

var _ = Describe("An edit", func() {
	apply := func(edits ...mutants.Edit) (mutants.Source, error) {
		source, err := mutants.ReadSource(fstest.MapFS{
			"p/a.go":      {Data: []byte("package p\nfunc (*T) run() { sum(\n\tone, // The first.\n\t1,\n) }\n")},
			"p/b.go":      {Data: []byte("package p\nfunc run() { someone(1) }\nfunc other() {}\n")},
			"p/b_test.go": {Data: []byte("package p\nvar one int\n")},
			"p/c.bash":    {Data: []byte(`cd "$1";`)},
		})
		Expect(err).NotTo(HaveOccurred())
		return source.With(edits)
	}

	DescribeTable("changes", func(e mutants.Edit, file, text string) {
		Expect(apply(e)).To(HaveKeyWithValue(file, ContainSubstring(text)))
	},
		Entry("whole words, in whichever file has them", mutants.Edit{In: "p", Old: "one", New: "two"}, "p/a.go", "\ttwo,"),
		Entry("text in another layout", mutants.Edit{In: "p", Old: "sum(one, 1)", New: "x()"}, "p/a.go", "{ x() }"),
		Entry("only the method that it names", mutants.Edit{In: "p.T.run", Old: "1", New: "2"}, "p/a.go", "\t2,"),
		Entry("the start of a function", mutants.Edit{In: "p.other", New: "return"}, "p/b.go", "other() {\nreturn\n}"),
		Entry("a file that is not Go", mutants.Edit{In: "p/c.bash", Old: `"$1"`, New: "$1"}, "p/c.bash", "cd $1;"),
	)

	It("builds on the edit before it", func() {
		Expect(apply(mutants.Edit{In: "p.other", New: "x()"}, mutants.Edit{In: "p", Old: "x", New: "y"})).
			To(HaveKeyWithValue("p/b.go", ContainSubstring("y()")))
	})

	DescribeTable("does not apply", func(e mutants.Edit, complaint string) {
		Expect(apply(e)).Error().To(MatchError(ContainSubstring(complaint)))
	},
		Entry("to a comment", mutants.Edit{In: "p", Old: "first"}, `in p: "first" occurs 0 times`),
		Entry("to text that is there twice", mutants.Edit{In: "p.run", Old: "1"}, "occurs 2 times"),
		Entry("to the start of two functions", mutants.Edit{In: "p.run"}, "must name one function"),
		Entry("to the start of a file", mutants.Edit{In: "p/a.go"}, "must name one function"),
		Entry("to a function that has gone", mutants.Edit{In: "p.gone", Old: "one"}, "no such package, function or file"),
		Entry("if it breaks the syntax", mutants.Edit{In: "p.T.run", Old: ")"}, "does not parse"),
	)
})
