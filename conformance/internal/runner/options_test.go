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
