package sandbox_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

var _ = Describe("sessions", func() {
	var (
		w     *world
		m     *sandbox.Manager
		one   = sandbox.Task{Session: "one"}
		child = sandbox.Task{ID: "child", Subagent: true, Session: "one"}
	)
	BeforeEach(func() {
		w = newWorld()
		w.edition, w.cfg.ContainerPersistent = "0.20.1", false
	})
	container := func(task sandbox.Task) string {
		GinkgoHelper()
		s, err := m.Open(context.Background(), task)
		Expect(err).NotTo(HaveOccurred())
		return s.ContainerID()
	}

	DescribeTable("share the default task's container, and leave it to each other", func(ctx SpecContext, edition string, persistent bool) {
		w.edition, w.cfg.ContainerPersistent, w.cfg.PersistAcrossProcesses = edition, persistent, false
		m = w.manager()
		shared := container(sandbox.Task{Session: "two", Folder: GinkgoT().TempDir()})
		for _, task := range []sandbox.Task{one, child} {
			Expect(container(task)).To(Equal(shared))
			Expect(m.Close(ctx, task)).To(Succeed())
		}
		Expect(w.labels(shared)).To(HaveKeyWithValue("hermes-task-id", "default"))
		Expect(w.states()).To(Equal(map[string]string{shared: "running"}))
	}, Entry("before 0.20.1", "0.20.0", false), Entry("with container_persistent", "latest", true))

	It("get a fresh container each, apart from a task of the same name", func() {
		planted := w.plant("one", "running")
		m = w.manager()
		Expect(container(sandbox.Task{ID: "one"})).To(Equal(planted))

		own := container(one)

		Expect(own).NotTo(BeElementOf(planted, container(sandbox.Task{Session: "two"})))
		Expect(w.labels(own)).To(HaveKeyWithValue("hermes-task-id", "one"))
	})

	It("keep it when a subagent closes, and lose it at their own close, whatever the settings are by then", func(ctx SpecContext) {
		m = w.manager()
		own := container(one)
		Expect(container(child)).To(Equal(own))
		Expect(m.Close(ctx, child)).To(Succeed())
		Expect(w.states()).To(HaveKeyWithValue(own, "running"))

		w.cfg.ContainerPersistent = true
		m.Reconfigure(w.cfg)
		Expect(m.Close(ctx, one)).To(Succeed())
		Expect(w.states()).To(BeEmpty())
	})

	It("lose it at exit, while tasks keep theirs", func() {
		m = w.manager()
		container(one)
		kept := map[string]string{container(sandbox.Task{Session: sandbox.DefaultTask}): "running", container(sandbox.Task{ID: "t"}): "running"}
		m.Shutdown()
		Expect(w.states()).To(Equal(kept))
	})

	It("mount their own folder, and never the process's", func() {
		attached := GinkgoT().TempDir()
		w.cfg.MountCwd, w.cfg.Cwd = true, GinkgoT().TempDir()
		m = w.manager()
		const binds = `{{.Config.WorkingDir}}{{range .Mounts}}{{if eq .Type "bind"}} {{.Source}}{{end}}{{end}}`

		Expect(w.docker("inspect", "--format", binds, container(sandbox.Task{Session: "a", Folder: attached}))).To(Equal("/workspace " + attached))
		Expect(w.docker("inspect", "--format", binds, container(one))).To(Equal("/workspace"))
	})

	It("do not open under an unknown edition", func(ctx SpecContext) {
		w.edition = "0.2"
		Expect(w.manager().Open(ctx, one)).Error().To(MatchError(ContainSubstring(`unknown edition "0.2"`)))
	})
})
