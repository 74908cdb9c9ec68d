package worker_test

import (
	"context"
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/cliproxy/relay"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/fixtures"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/worker"
	"github.com/hermes-conformance/hermes-conformance/impl/adapter"
	"github.com/hermes-conformance/hermes-conformance/spec"
)

const asReference = "as-reference"

func TestMain(m *testing.M) {
	relay.Main(os.Args)
	worker.Main(endings, sharers)
	if append(os.Args, "")[1] != asReference {
		m.Run()
	} else if adapter.Run(context.Background(), "test", os.Stdin, os.Stdout, os.Stderr) != nil {
		os.Exit(1)
	}
}

func TestWorker(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "worker")
}

// endings has a check for each way in which one can end.
func endings(s *spec.Suite) {
	broken := func() { Expect(1).To(spec.Be("two", Equal(2))) }
	c := s.Contract("test.ending", spec.Core, "", "It ends.")
	c.Case("pass", func(w *spec.World) { w.Agent().Open("t") })
	c.Case("promise", func(*spec.World) { broken() })
	c.Case("lookalike", func(*spec.World) { Expect("x").To(spec.Be("a\ngot       b", BeEmpty())) })
	c.Case("gomega", func(*spec.World) { Expect([]int{}).NotTo(BeEmpty()) })
	c.Case("ginkgo", func(*spec.World) { Fail("plainly") })
	c.Case("given", func(w *spec.World) { w.Given("reuse.running", broken) })
	c.Case("control", func(w *spec.World) { w.Control("cleanup.opt-out", broken) })
	c.Case("open", func(w *spec.World) { w.Agent(spec.Settings{"docker_image": "absent"}).Open("t") })
	c.Case("at-exit", func(w *spec.World) {
		w.Spares(w.Agent(spec.Settings{"docker_persist_across_processes": false}).Sandbox("t"))
		w.Control("cleanup.opt-out", broken)
	})
	c.Case("panic", func(*spec.World) { panic("oops") })
	c.Case("crash", func(*spec.World) { os.Exit(3) })
}

var _ = Describe("a worker", func() {
	var run func(ctx context.Context, ending string) worker.Result

	BeforeEach(func(ctx SpecContext) {
		set, err := fixtures.Open(ctx, fixtures.Options{Log: GinkgoWriter})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(set.Close)
		pool, number := &worker.Pool{}, 0
		DeferCleanup(pool.Close)
		set.Config.Command, set.Config.TimeoutScale = []string{os.Args[0], asReference}, 1
		run = func(ctx context.Context, ending string) worker.Result {
			number++
			return pool.Run(ctx, worker.Job{Config: set.Config, Checks: []string{"test.ending." + ending}, Number: number})[0]
		}
	})

	DescribeTable("returns a failure as a value", func(ctx SpecContext, ending string, stage report.Stage, blockedBy, expected, got string) {
		c := run(ctx, ending).Check

		Expect(c.Outcome).To(Equal(report.Fail))
		Expect([]any{c.Stage, c.BlockedBy}).To(Equal([]any{stage, blockedBy}))
		Expect(c.Expected).To(MatchRegexp("^" + expected + "$"))
		Expect(c.Got).To(ContainSubstring(got))
		if ending != "ginkgo" {
			Expect(c.Location).To(MatchRegexp(`^worker/worker_test.go:\d+$`))
		}
	},
		Entry("of the promise", "promise", report.StagePromise, "", "two", "1"),
		Entry("whose text looks like a whole failure", "lookalike", report.StagePromise, "", "a\ngot       b", `"x"`),
		Entry("of Gomega's own matcher", "gomega", report.StagePromise, "", "", "not to be empty"),
		Entry("of Ginkgo's Fail", "ginkgo", report.StagePromise, "", "", "plainly"),
		Entry("of a precondition", "given", report.StageSetup, "reuse.running", "two", "1"),
		Entry("of a control", "control", report.StageControl, "cleanup.opt-out", "two", "1"),
		Entry("of an open, with the implementation's message", "open", report.StageSetup, "", "the sandbox opens", "absent"),
		Entry("of a must-not that breaks at exit, before a failed control", "at-exit", report.StagePromise, "", ".* untouched", "removed"),
	)

	DescribeTable("gives no verdict on a fault of the check's own, and the pool goes on", func(ctx SpecContext, ending, reason string) {
		Expect(run(ctx, ending).Check).To(And(HaveField("Outcome", report.Error), HaveField("Reason", ContainSubstring(reason))))
		Expect(run(ctx, "pass").Check.Outcome).To(Equal(report.Pass))
	},
		Entry("a panic", "panic", "oops"),
		Entry("a crash", "crash", "exit status 3"),
		Entry("no such check", "unknown", `no check "test.ending.unknown"`),
	)

	It("tells each check's own steps", func(ctx SpecContext) {
		for range 2 {
			Expect(run(ctx, "pass").Steps).To(Equal([]string{"agent 1 starts", `agent 1 opens "t"`}))
		}
	})
})
