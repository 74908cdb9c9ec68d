package worker_test

import (
	"fmt"
	"os"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/fixtures"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/harness"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/runner"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/worker"
	"github.com/hermes-conformance/hermes-conformance/spec"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// sharers has checks that only read, and one for each way to do more.
func sharers(s *spec.Suite) {
	c := s.Contract("test.sharer", spec.Core, "", "It shares.")
	reads := func(w *spec.World) { Expect(w.Agent().Sandbox("t")).To(spec.HaveLabel("hermes-agent", "1")) }
	c.Case("reads", reads)
	c.Case("reads-too", reads)
	c.Case("fails", func(w *spec.World) { Expect(w.Agent().Sandbox("t")).To(spec.HaveLabel("hermes-agent", "2")) })
	c.Case("closes", func(w *spec.World) { w.Agent().Open("t").Close() })
	c.Case("plants", func(w *spec.World) { w.Plant("u", "running") })
	c.Case("two-agents", func(w *spec.World) { w.Agent(); w.Agent() })
	c.Case("two-opens", func(w *spec.World) { a := w.Agent(); a.Open("t"); a.Open("t") })
	c.Case("other-task", func(w *spec.World) { w.Agent().Open("u") })
	c.Case("other-settings", func(w *spec.World) { w.Agent(spec.Settings{"container_cpu": 2}).Open("t") })
}

var _ = Describe("checks that share an agent", func() {
	var together func(ctx SpecContext, ids ...string) []worker.Result
	var handshake protocol.Handshake

	BeforeEach(func(ctx SpecContext) {
		set, err := fixtures.Open(ctx, fixtures.Options{Log: GinkgoWriter})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(set.Close)
		pool, number := &worker.Pool{}, 0
		DeferCleanup(pool.Close)
		set.Config.Command, set.Config.TimeoutScale = []string{os.Args[0], asReference}, 1
		set.Config.Edition = "latest"
		handshake, err = harness.Preflight(ctx, set.Config)
		Expect(err).NotTo(HaveOccurred())
		set.Config.Features = handshake.Features
		together = func(ctx SpecContext, ids ...string) []worker.Result {
			number++
			return pool.Run(ctx, worker.Job{Config: set.Config, Checks: ids, Number: number, Seed: GinkgoRandomSeed()})
		}
	})
	passes := HaveField("Check.Outcome", report.Pass)

	It("start it once, and one that fails does not take the others along", func(ctx SpecContext) {
		results := together(ctx, "test.sharer.reads", "test.sharer.fails", "test.sharer.reads-too")

		Expect(results).To(HaveExactElements(passes, Not(passes), passes))
		Expect(slices.Concat(results[0].Steps, results[1].Steps, results[2].Steps)).To(Equal([]string{"agent 1 starts", `agent 1 opens "t"`}))
	})

	DescribeTable("do not pass if they do more than read", func(ctx SpecContext, name string) {
		Expect(together(ctx, "test.sharer."+name)).To(HaveExactElements(passes))
		Expect(together(ctx, "test.sharer."+name, "test.sharer.reads")[0]).NotTo(passes)
	}, EntryDescription("%s"), Entry(nil, "closes"), Entry(nil, "plants"), Entry(nil, "two-agents"), Entry(nil, "two-opens"))

	DescribeTable("do not both pass if they ask for different things", func(ctx SpecContext, name string) {
		Expect(together(ctx, "test.sharer."+name, "test.sharer.reads")).To(ConsistOf(passes, Not(passes)))
	}, EntryDescription("%s"), Entry(nil, "other-task"), Entry(nil, "other-settings"))

	// A check that is marked wrongly costs only time, so nothing else would tell.
	It("are marked so in the catalogue only if they can", func(ctx SpecContext) {
		parties := map[string][]string{}
		for _, c := range spec.Catalogue() {
			undeclared := slices.ContainsFunc(runner.Features(c), func(f string) bool { return !slices.Contains(handshake.Features, f) })
			if c.Shares != "" && !c.OpenWorld() && c.Until == "" && !c.Needs.Shell && !undeclared {
				name := fmt.Sprint(c.Shares, c.Needs.Fake, c.Needs.Quota)
				parties[name] = append(parties[name], c.ID)
			}
		}
		Expect(parties).NotTo(BeEmpty())

		var unable []string
		for _, ids := range parties {
			for i, result := range together(ctx, ids...) {
				if c := result.Check; c.Outcome != report.Pass {
					unable = append(unable, fmt.Sprint(ids[i], ": ", c.Got, c.Reason))
				}
			}
		}
		Expect(unable).To(BeEmpty())
	})
})
