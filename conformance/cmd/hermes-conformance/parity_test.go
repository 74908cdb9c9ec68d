package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const mottoSetting = `{"key":"terminal.motto","variable":"MOTTO","default":"none"}`

// inventing has two settings that the suite does not know. The switch changes
// the task's label, but only for the tools that are named.
func inventing(tools string) quirk {
	return func(r protocol.Request, line []byte) []byte {
		if r.Op == protocol.OpSettings {
			return say(r, `"result":{"settings":[{"key":"terminal.invented","variable":"INVENTED","default":false},`+mottoSetting+`]}`)
		}
		file, _ := os.ReadFile(filepath.Join(os.Getenv("HERMES_HOME"), "config.yaml"))
		on := os.Getenv("INVENTED") == "true" || bytes.Contains(file, []byte("invented: true"))
		for tool := range strings.FieldsSeq(tools) {
			if on && bytes.Contains(line, fmt.Appendf(nil, `"tool":%q`, tool)) {
				return bytes.Replace(line, []byte(`"task":"`), []byte(`"task":"invented-`), 1)
			}
		}
		return line
	}
}

var _ = Describe("an open-world check", func() {
	const byTerminal, byFile, motto = "config.parity.invented.cli.terminal", "config.parity.invented.cli.file", "config.parity.motto"
	chosen := only("config.parity.*.cli.*", motto)

	It("names a new setting that one tool drops, says what it cannot judge, and gives the same alone", func() {
		want := map[string]report.Outcome{byTerminal: report.Pass, byFile: report.Fail, motto: report.NotApplicable}
		for _, flags := range [][]string{chosen, append(chosen, "--no-sharing")} {
			r, _ := judge(report.StatusFail, with(flags, "invents", "terminal")...)

			Expect(outcomes(r)).To(Equal(want))
			Expect(r.Failing()).To(ConsistOf(And(HaveField("Stage", report.StagePromise),
				HaveField("Expected", MatchRegexp(`invented-t1.* INVENTED=true`)), HaveField("Timeline", Not(BeEmpty())))))
			Expect(r.Checks).To(ContainElement(HaveField("Reason", ContainSubstring("terminal.motto is not judged"))))
		}
	})

	It("is expanded before shards, and a baseline hides one case and ignores one that has gone", func() {
		known := filepath.Join(GinkgoT().TempDir(), "known.yaml")
		_, first := judge(report.StatusFail, with(append(only(byTerminal, byFile), "--shard", "1/2"), "invents", "terminal")...)
		_, second := judge(report.StatusPass, with(append(only(byTerminal, byFile), "--shard", "2/2"), "invents", "terminal")...)
		finish(report.StatusPass, "baseline", first, "--output", known)

		finish(report.StatusPass, "merge", first, second, "--baseline", known)
		r, _ := judge(report.StatusPass, append(only("config.parity.cwd.cli.file"), "--baseline", known)...)
		Expect(r.Problems).To(BeEmpty())
	})

	It("refuses a case that the implementation does not have", func() {
		Expect(finish(report.StatusError, "run", "--only", "config.parity.docker_envs")).To(ContainSubstring("did you mean config.parity.docker_env?"))
	})

	It("fails at its setup where the list cannot be had, and is not owed without the feature", func() {
		r, _ := judge(report.StatusFail, with(only("config.parity.cwd"), "lists-nothing")...)
		Expect(r.Checks).To(ConsistOf(And(HaveField("ID", "config.parity"), HaveField("Stage", report.StageSetup))))

		r, _ = judge(report.StatusPass, with(only("config.parity", "label.marker"), "declares", greeting+`,"areas":["config","label"]`)...)
		Expect(r.Checks).To(ContainElement(And(HaveField("ID", "config.parity"), HaveField("Optional", true))))
	})

	It("is not owed in a matrix for a setting that a column lacks, unless a filter may have left it out", func() {
		_, inventor := judge(report.StatusFail, with(only(byFile), "invents", "terminal")...)
		beside := func(arguments []string) string {
			_, other := judge(report.StatusPass, arguments...)
			matrix := filepath.Join(GinkgoT().TempDir(), "matrix.md")
			finish(report.StatusPass, "compare", inventor, other, "--markdown", matrix)
			return string(contents(matrix))
		}

		whole := only("config.parity", "label.marker")
		Expect(beside(with(whole, "has-motto"))).To(ContainSubstring(byFile + "` | **fail** | - |"))
		Expect(beside(with(only(motto, "label.marker"), "has-motto"))).To(ContainSubstring(byFile + "` | **fail** | not run |"))
		Expect(beside(with(append(whole, "--skip", "config.parity.invented"), "invents"))).To(ContainSubstring(byFile + "` | **fail** | not run |"))
	})

	DescribeTable("that fails on the head of a diff", func(base string, status int, kind report.Kind, words string) {
		r := newRepository()
		r.commit(base)
		r.commit("kind='invents terminal'")

		d, output := r.diff(status, "--base HEAD~1", only(byFile)...)

		Expect(d.Changes).To(ConsistOf(And(HaveField("Head.ID", byFile), HaveField("Kind", kind))))
		Expect(output).To(ContainSubstring(words))
	},
		Entry("has regressed if the base lacks the setting", sound, report.StatusFail, report.Regressed, byFile+": the base has no such key or route"),
		Entry("is undecided if the base cannot list", "kind=lists-nothing", report.StatusError, report.Undecided, "the base cannot be judged"),
	)
})
