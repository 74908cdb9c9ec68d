package runner

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

var _ = It("the shards hold each check once", func() {
	var ids []string
	for i := range 3 {
		share := shareOf(catalogue(), &report.Shard{Index: i + 1, Count: 3})
		Expect(len(share)).To(BeNumerically("~", len(catalogue())/3, 1))
		ids = append(ids, IDs(share)...)
	}
	Expect(ids).To(ConsistOf(IDs(catalogue())))
})

var _ = It("the seed orders the checks, and the longest wait starts first", func() {
	checks := make([]spec.Check, 20)
	checks[7].Needs.Patience, checks[3].Needs.Patience = time.Minute, time.Second
	order := startOrder(checks, 1)
	Expect(order[:2]).To(Equal([]int{7, 3}))
	Expect(order).To(And(HaveLen(20), Equal(startOrder(checks, 1)), Not(Equal(startOrder(checks, 2)))))
	Expect(slices.Compact(slices.Sorted(slices.Values(order)))).To(HaveLen(20))
})

var _ = It("an adapter's command works from any folder", func() {
	dir, err := filepath.EvalSymlinks(GinkgoT().TempDir())
	Expect(err).NotTo(HaveOccurred())
	GinkgoT().Chdir(dir)
	for _, name := range []string{"adapter.py", "serve"} {
		Expect(os.WriteFile(name, nil, 0o644)).To(Succeed())
	}
	Expect(absoluteCommand([]string{"sh", "adapter.py", "serve", "."})).To(HaveExactElements(HaveSuffix("/sh"), dir+"/adapter.py", "serve", dir))
	Expect(absoluteCommand([]string{"./adapter.py"})).Error().To(MatchError(ContainSubstring("Make it executable")))
	Expect(absoluteCommand([]string{"sh adapter.py"})).Error().To(MatchError(ContainSubstring("separate words")))
})

var _ = It("--env hides long values, the longest first", func() {
	GinkgoT().Setenv("INHERITED", "secret-and-more")
	env, secrets, err := parseEnv([]string{"SHORT=1", "GIVEN=secret", "INHERITED"})
	Expect(err).NotTo(HaveOccurred())
	Expect(env).To(Equal(map[string]string{"SHORT": "1", "GIVEN": "secret", "INHERITED": "secret-and-more"}))
	Expect(secrets).To(Equal([]string{"secret-and-more", "secret"}))
})

var _ = Describe("--only", func() {
	chosen := func(glob string) ([]string, error) {
		checks, err := Select(Options{Only: []string{glob}, Catalogue: []spec.Check{
			{ID: "config.bridge.cwd.cli"}, {ID: "config.bridge.cwd.cli.file"}, {ID: "config.bridge.cwd_mount.cli"},
		}})
		return IDs(checks), err
	}

	DescribeTable("takes", func(glob string, want int) { Expect(chosen(glob)).To(HaveLen(want)) },
		Entry("a prefix up to a dot", "config.bridge.cwd", 2),
		Entry("a prefix with its dot", "config.bridge.", 3),
		Entry("a whole id for that check alone", "config.bridge.cwd.cli", 1),
	)

	DescribeTable("suggests", func(glob, advice string) { Expect(chosen(glob)).Error().To(MatchError(HaveSuffix(advice))) },
		Entry(nil, "config.brigde.*", "did you mean config.bridge?"),
		Entry(nil, "config.bridge.cw", "did you mean config.bridge.cwd?"),
		Entry(nil, "cwd_mount", "did you mean config.bridge.cwd_mount?"),
		Entry(nil, "zebra", "a flag of its own"),
	)
})

var _ = It("a failure's stderr leaves out what a passing check printed too", func() {
	var r Run
	results := []report.Check{
		{Outcome: report.Fail, Stderr: "agent 1: 2026-05-28 13:45:01,002 started 3f2a91c07be4\nagent 2: exit status 137"},
		{Outcome: report.Pass, Stderr: "2026-05-28 13:45:07,310 started 9c01d5e8a772\nexit status 0"},
	}
	for i, c := range results {
		results[i].Stderr = r.chatter.sift(c)
	}
	Expect(r.Report(results).Checks).To(HaveExactElements(HaveField("Stderr", "agent 2: exit status 137"), HaveField("Stderr", "")))
})
