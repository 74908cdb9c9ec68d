package sandbox_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

var _ = Describe("Open", func() {
	var w *world
	task := sandbox.Task{ID: "t"}
	BeforeEach(func() { w = newWorld() })

	DescribeTable("labels the container, and keeps its folder inside the root",
		func(id, label, folder string) {
			container := w.open(id).ContainerID()
			Expect(w.labels(container)).To(SatisfyAll(
				HaveKeyWithValue("hermes-agent", "1"),
				HaveKeyWithValue("hermes-profile", profile),
				HaveKeyWithValue("hermes-task-id", label)))
			Expect(filepath.Glob(filepath.Join(w.cfg.SandboxDir, "docker", folder, "*"))).To(HaveExactElements(HaveSuffix("/home"), HaveSuffix("/workspace")))
			w.forget()
			Expect(w.open(id).ContainerID()).To(Equal(container))
		},
		Entry(nil, "plain-name_1.0", "plain-name_1.0", "plain-name_1.0"),
		Entry(nil, "task/with:weird*chars", "task_with_weird_chars", "task_with_weird_chars+*"),
		Entry(nil, "emoji-😀-here", "emoji-_-here", "emoji-_-here+*"),
		Entry(nil, "///", "___", "___+*"),
		Entry(nil, "..", "..", "..+*"),
		Entry(nil, "", "unknown", "unknown+*"),
		Entry("64 characters", strings.Repeat("a", 64), strings.Repeat("a", 63), strings.Repeat("a", 64)),
		Entry("300 characters", strings.Repeat("a", 300), strings.Repeat("a", 63), strings.Repeat("a", 63)+"+*"),
	)

	for _, podman := range []bool{false, true} {
		DescribeTable(fmt.Sprintf("chooses among duplicates, oldest first (Podman: %t)", podman),
			func(states []string, winner int) {
				w.cli.Podman = podman
				for _, state := range states {
					w.plant("t", state)
				}
				want := w.states()

				chosen := w.open("t").ContainerID()

				Expect(want).To(HaveKeyWithValue(chosen, states[winner]))
				want[chosen] = "running"
				Expect(w.states()).To(Equal(want))
			},
			Entry(nil, []string{"running", "exited"}, 0),
			Entry(nil, []string{"exited", "running"}, 1),
			Entry(nil, []string{"running", "paused"}, 0),
			Entry(nil, []string{"paused", "exited"}, 0),
			Entry(nil, []string{"exited", "created"}, 0),
			Entry(nil, []string{"exited", "exited"}, 1),
			Entry(nil, []string{"created"}, 0),
		)
	}

	DescribeTable("does not adopt a container with", func(label string) {
		other := w.plant("t", "running", label)
		Expect(w.open("t").ContainerID()).NotTo(Equal(other))
	},
		Entry(nil, "hermes-agent=0"), Entry(nil, "hermes-profile=other"), Entry(nil, "hermes-task-id=other"),
		Entry(nil, "hermes-task-digest=other"), Entry(nil, "hermes-home-digest=other"), Entry(nil, "hermes-private=1"),
	)

	Describe("with a container that an earlier process used", func() {
		var last string
		BeforeEach(func(ctx SpecContext) {
			m := w.manager()
			s, err := m.Open(ctx, task)
			Expect(err).NotTo(HaveOccurred())
			last = s.ContainerID()
			m.Shutdown()
		})

		It("starts its shell without waiting for the engine's answer", func() {
			earlier := len(w.called("exec"))
			w.setHook(func(c call) (int, bool) {
				defer GinkgoRecover()
				if slices.Contains(c.args, "inspect") {
					Eventually(w.called).WithArguments("exec").Should(HaveLen(earlier + 1))
				}
				return 0, false
			})

			Expect(w.open("t").ContainerID()).To(Equal(last))
			Expect(w.called("exec")[earlier:]).To(HaveExactElements(ContainSubstring(last)))
		})

		DescribeTable("finds it when one way to ask fails", func(word string) {
			w.setHook(failing("busy", word))
			Expect(w.open("t").ContainerID()).To(Equal(last))
		}, Entry(nil, "ps"), Entry(nil, "inspect"))

		It("ends that shell, and prefers a running container, once it has stopped", func() {
			w.docker("kill", last)
			better := w.plant("t", "running")
			ended := make(chan struct{})
			w.setHook(func(c call) (int, bool) {
				guess := c.args[0] == "exec" && slices.Contains(c.args, last)
				if guess {
					<-c.ctx.Done()
					close(ended)
				}
				return 0, guess
			})

			Expect(w.open("t").ContainerID()).To(Equal(better))
			Expect(ended).To(BeClosed())
		})

		It("passes no damaged memory of it to the CLI", func() {
			files, _ := filepath.Glob(filepath.Join(w.cfg.Home, ".sandbox-state", "*.last"))
			Expect(files).To(HaveLen(1))
			Expect(os.WriteFile(files[0], []byte("--privileged\x00/root\x00/"), 0o600)).To(Succeed())

			Expect(w.open("t").ContainerID()).To(Equal(last))
			Expect(w.called("")).NotTo(ContainElement(ContainSubstring("--privileged")))
		})
	})

	It("gives a subagent the default task's sandbox", func(ctx SpecContext) {
		m := w.manager()
		parent, err := m.Open(ctx, sandbox.Task{ID: sandbox.DefaultTask})
		Expect(err).NotTo(HaveOccurred())
		Expect(m.Open(ctx, sandbox.Task{ID: "child", Subagent: true})).To(BeIdenticalTo(parent))
	})

	It("makes one container for eight processes at once", func() {
		var opening sync.WaitGroup
		for range 8 {
			m := w.manager()
			opening.Go(func() {
				defer GinkgoRecover()
				Expect(m.Open(GinkgoT().Context(), task)).NotTo(BeNil())
			})
		}
		opening.Wait()
		Expect(w.states()).To(HaveLen(1))
	})

	It("adopts a container whose maker died before it was listed", func() {
		first := w.open("t").ContainerID()
		w.forget()
		w.cfg.OrphanReaper = false
		w.setHook(func(c call) (int, bool) { w.setHook(nil); return 0, c.args[0] == "ps" })
		Expect(w.open("t").ContainerID()).To(Equal(first))
	})

	It("makes a container when the listing fails, or the old one does not start", func() {
		old := w.plant("t", "exited")
		for _, h := range []hook{failing("oops", "start", old), failing("oops", "ps")} {
			w.forget()
			w.setHook(h)
			Expect(w.open("t").ContainerID()).NotTo(Equal(old))
		}
		Expect(w.states()).To(ConsistOf("exited", "running", "running"))
	})

	It("leaves nothing behind when a new container does not start", func(ctx SpecContext) {
		w.setHook(failing("no such user", "start"))
		Expect(w.manager().Open(ctx, task)).Error().To(MatchError(ContainSubstring("no such user")))
		Expect(w.states()).To(BeEmpty())
	})

	It("goes on without the lock in a home that cannot hold one", func() {
		Expect(os.MkdirAll(w.cfg.Home, 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(w.cfg.Home, ".sandbox-state"), nil, 0o600)).To(Succeed())
		w.open("t")
		Expect(w.states()).To(ConsistOf("running"))
	})

	DescribeTable("names the cause of a failure", func(ctx SpecContext, said string, cause error) {
		w.setHook(failing(said))
		Expect(w.manager().Open(ctx, task)).Error().To(SatisfyAll(MatchError(cause), MatchError(ContainSubstring(said))))
	},
		Entry(nil, "Cannot connect to the Docker daemon at unix:///x.sock. Is the docker daemon running?", sandbox.ErrNoDaemon),
		Entry(nil, "Error: unable to connect to Podman socket: connect: connection refused", sandbox.ErrNoDaemon),
		Entry(nil, "permission denied while trying to connect to the Docker daemon socket at unix:///x.sock", sandbox.ErrPermission),
		Entry(nil, "Unable to find image 'x:1' locally Error response from daemon: i/o timeout", sandbox.ErrNoImage),
		Entry(nil, "Error: x:1: image not known", sandbox.ErrNoImage),
		Entry(nil, "Unable to find image 'x:1' locally write /layer: no space left on device", sandbox.ErrDiskFull),
	)

	It("names a CLI that is missing", func(ctx SpecContext) {
		cfg := newWorld("HERMES_DOCKER_BINARY=/nowhere/docker").cfg
		m := sandbox.New(cfg, sandbox.Options{})
		defer m.Shutdown()
		Expect(m.List(ctx, sandbox.ListOptions{})).Error().To(MatchError(sandbox.ErrNoCLI))
	})

	It("shows the progress of a pull", func(ctx SpecContext) {
		w.cfg.DiskMB = 0
		w.setHook(func(c call) (int, bool) {
			if c.args[0] == "create" {
				fmt.Fprintln(c.stderr, "Unable to find image 'test:1' locally")
				fmt.Fprintln(c.stderr, "Pull complete")
			}
			return 0, false
		})
		var progress strings.Builder
		m := sandbox.New(w.cfg, sandbox.Options{Runner: w, Progress: &progress})
		defer m.Shutdown()
		Expect(m.Open(ctx, task)).NotTo(BeNil())
		Expect(progress.String()).To(HaveSuffix("Pull complete\n"))
	})
})

var _ = DescribeTable("an open makes no duplicate when the daemon is away for", func(ctx SpecContext, verb string) {
	w := newWorld()
	stopped := w.plant("t", "exited")
	w.setHook(failing("Cannot connect to the Docker daemon", verb))

	_, err := w.manager().Open(ctx, sandbox.Task{ID: "t"})

	Expect(err).To(MatchError(sandbox.ErrNoDaemon))
	Expect(w.states()).To(Equal(map[string]string{stopped: "exited"}))
},
	Entry("the lookup", "ps"),
	Entry("the start", "start"),
)
