package main

import (
	"fmt"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/render"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
)

var _ = Describe("the commands that read reports", func() {
	var whole *report.Report
	var out strings.Builder
	BeforeEach(func() {
		var err error
		whole, err = report.Read("../../internal/report/testdata/format-1.json")
		Expect(err).NotTo(HaveOccurred())
		GinkgoT().Chdir(GinkgoT().TempDir())
		GinkgoT().Setenv("GITHUB_ACTIONS", "")
		Expect(render.Files{JSON: "whole.json"}.Write(whole)).To(Succeed())
	})
	run := func(cmd *cobra.Command, args string) error {
		out.Reset()
		cmd.SilenceUsage, cmd.SilenceErrors = true, true
		cmd.SetOut(&out)
		cmd.SetArgs(strings.Fields(args))
		return cmd.Execute()
	}

	It("turns a failing report green with a baseline, and red again with a new failure", func() {
		Expect(run(mergeCommand(), "whole.json")).To(MatchError(exitStatus(1)))
		Expect(out.String()).To(MatchRegexp(`^CAUSE 1 of 3 .*\nFAIL cleanup.persist-noop`))

		Expect(run(baselineCommand(), "whole.json --output known.yaml")).To(Succeed())
		Expect(out.String()).To(And(ContainSubstring("3 added"), ContainSubstring("--engine docker")))
		Expect(run(mergeCommand(), "whole.json --baseline known.yaml")).To(Succeed())

		whole.Checks[0].Outcome = report.Fail
		Expect(render.Files{JSON: "worse.json"}.Write(whole)).To(Succeed())
		GinkgoT().Setenv("GITHUB_ACTIONS", "true")
		Expect(run(mergeCommand(), "worse.json --baseline known.yaml")).To(MatchError(exitStatus(1)))
		Expect(out.String()).To(And(MatchRegexp(`^CAUSE 1 of 1 .*\nFAIL label.marker`), ContainSubstring("\n::error title=1 check%3A label.marker")))

		Expect(run(compareCommand(), "whole.json worse.json")).To(Succeed())
		Expect(out.String()).To(MatchRegexp(`label.marker +pass +fail`))
		Expect(run(compareCommand(), "whole.json worse.json --exit-code")).To(MatchError(exitStatus(1)))
	})

	It("merges three shards into the whole run, and refuses two", func() {
		for i := range 3 {
			shard := *whole
			shard.Checks, shard.Selection.Shard = whole.Checks[3*i:3*i+3], &report.Shard{Index: i + 1, Count: 3}
			Expect(render.Files{JSON: fmt.Sprint(i+1, ".json")}.Write(&shard)).To(Succeed())
		}
		Expect(run(mergeCommand(), "1.json 3.json --json merged.json")).To(MatchError(ContainSubstring("shard 2/3 is missing")))
		Expect("merged.json").NotTo(BeAnExistingFile())
		Expect(run(mergeCommand(), "3.json 1.json 2.json --json merged.json")).To(MatchError(exitStatus(1)))
		Expect(run(compareCommand(), "whole.json merged.json --exit-code")).To(Succeed())
	})

	DescribeTable("overwrites no input", func(command func() *cobra.Command, args string) {
		Expect(os.WriteFile("known.yaml", nil, 0o644)).To(Succeed())
		Expect(os.Symlink("whole.json", "link")).To(Succeed())
		before := contents("whole.json")
		Expect(run(command(), args)).To(MatchError(MatchRegexp("would overwrite the input|not the report itself")))
		Expect(contents("whole.json")).To(Equal(before))
		Expect(contents("known.yaml")).To(BeEmpty())
	},
		Entry(nil, mergeCommand, "whole.json --html whole.json"),
		Entry(nil, mergeCommand, "link --json ./whole.json"),
		Entry(nil, mergeCommand, "whole.json --baseline known.yaml --markdown known.yaml"),
		Entry(nil, compareCommand, "whole.json --markdown link"),
		Entry(nil, baselineCommand, "whole.json --output link"),
		Entry(nil, runCommand, "--baseline known.yaml --junit known.yaml"),
		Entry(nil, runCommand, "--json link -- sh whole.json"),
		Entry(nil, runCommand, "--json whole.json -- true --config=link"),
	)

	It("does not overwrite a file that is no baseline", func() {
		Expect(os.WriteFile("config.yaml", []byte("model: x\n"), 0o644)).To(Succeed())
		Expect(run(baselineCommand(), "whole.json --output config.yaml")).To(MatchError(ContainSubstring("unknown key")))
		Expect(os.ReadFile("config.yaml")).To(BeEquivalentTo("model: x\n"))
	})
})
