package sandbox_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

var _ = Describe("ending a sandbox", func() {
	var w *world
	task := sandbox.Task{ID: "t"}
	BeforeEach(func() { w = newWorld() })

	for name, end := range map[string]func(context.Context, *sandbox.Manager) error{
		"Close":     func(ctx context.Context, m *sandbox.Manager) error { return m.Close(ctx, task) },
		"CloseIdle": func(ctx context.Context, m *sandbox.Manager) error { return m.CloseIdle(ctx) },
		"Shutdown":  func(_ context.Context, m *sandbox.Manager) error { m.Shutdown(); return nil },
	} {
		DescribeTable(name+", made twice, leaves", func(ctx SpecContext, persist bool, left []string) {
			w.cfg.PersistAcrossProcesses, w.cfg.Lifetime = persist, 0
			m := w.manager()
			s, err := m.Open(ctx, task)
			Expect(err).NotTo(HaveOccurred())

			Expect(end(ctx, m)).To(Succeed())
			Expect(end(ctx, m)).To(Succeed())

			Expect(w.states()).To(ConsistOf(left))
			Expect(m.Get(task)).Error().To(MatchError(sandbox.ErrClosed))
			Expect(s.Exec(ctx, sandbox.Command{})).Error().To(MatchError(sandbox.ErrClosed))
		},
			Entry("a persist-mode container running", true, []string{"running"}),
			Entry("no opt-out container", false, []string{}),
		)
	}

	It("keeps one that was used within its lifetime", func(ctx SpecContext) {
		w.cfg.Lifetime = time.Hour
		m := w.manager()
		Expect(m.Open(ctx, task)).NotTo(BeNil())
		Expect(m.CloseIdle(ctx)).To(Succeed())
		Expect(m.Get(task)).NotTo(BeNil())
	})

	It("removes by force all that could be adopted, even if the stop fails", func(ctx SpecContext) {
		running := w.plant("t", "running")
		w.plant("t", "paused")
		optOut := w.plant("t", "running", "hermes-private=1")
		w.setHook(failing("oops", "stop"))

		Expect(w.manager().Remove(ctx, task)).To(Equal(2))

		Expect(w.called("stop")).To(ContainElement("stop -t 10 " + running))
		Expect(w.states()).To(Equal(map[string]string{optOut: "running"}))
	})

	It("reports a removal that failed", func(ctx SpecContext) {
		w.plant("t", "running")
		w.setHook(failing("device busy", "rm"))
		Expect(w.manager().Remove(ctx, task)).Error().To(MatchError(ContainSubstring("device busy")))
	})

	It("cancels an open in flight at Shutdown, and leaves nothing of it", func(ctx SpecContext) {
		w.cfg.PersistAcrossProcesses = false
		w.setHook(func(c call) (int, bool) {
			if c.args[0] == "start" {
				<-c.ctx.Done()
			}
			return 0, false
		})
		m, opened := w.manager(), make(chan error, 1)
		go func() { _, err := m.Open(ctx, task); opened <- err }()
		Eventually(w.called).WithArguments("start").ShouldNot(BeEmpty())

		m.Shutdown()

		Expect(w.states()).To(BeEmpty())
		Expect(<-opened).To(MatchError(sandbox.ErrClosed))
		Expect(m.Open(ctx, task)).Error().To(MatchError(sandbox.ErrClosed))
	})
})
