//go:build e2e

package sandbox_test

import (
	"context"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

func (w *world) manager(settings ...string) *sandbox.Manager {
	GinkgoHelper()
	cfg, err := config.Load(config.Options{Environ: w.environ(settings...)})
	Expect(err).NotTo(HaveOccurred())
	manager := sandbox.New(cfg, sandbox.Options{})
	DeferCleanup(manager.Shutdown)
	return manager
}

func open(ctx context.Context, manager *sandbox.Manager, task sandbox.Task) *sandbox.Sandbox {
	GinkgoHelper()
	box, err := manager.Open(ctx, task)
	Expect(err).NotTo(HaveOccurred())
	return box
}

func librarySpecs(w *world) {
	task := sandbox.Task{ID: "build/1"}

	It("opens one labelled, hardened container", func(ctx SpecContext) {
		box := open(ctx, w.manager(), task)

		c := w.only()
		Expect(c.ID).To(Equal(box.ContainerID()))
		Expect(c.State.Running).To(BeTrue())
		Expect(c.Config.Labels).To(And(HaveKeyWithValue("hermes-agent", "1"), HaveKeyWithValue("hermes-task-id", "build_1")))
		Expect(c.HostConfig.CapDrop).To(ConsistOf("ALL"))
		Expect(c.HostConfig.SecurityOpt).To(ContainElement(HavePrefix("no-new-privileges")))
	})

	It("leaves its container, files and jobs to a second process", func(ctx SpecContext) {
		manager := w.manager()
		box := open(ctx, manager, task)
		Expect(box.WriteFile(ctx, "/in-the-image-layer", []byte("kept"))).To(Succeed())
		Expect(box.Exec(ctx, sandbox.Command{Script: "sleep 4321 >/dev/null 2>&1 &"})).To(HaveField("Status", 0))
		before := w.only()

		Expect(manager.Close(ctx, task)).To(Succeed())
		manager.Shutdown()

		Expect(w.only().State).To(Equal(before.State))
		Expect(w.output("--task", task.ID, "exec", "cat", "/in-the-image-layer")).To(Equal("kept"))
		Expect(w.only()).To(And(HaveField("ID", before.ID), HaveField("State", before.State)))
		Expect(w.processes()).To(ContainSubstring("sleep 4321"))
	})

	DescribeTable("kills a timed-out command that changed user, and spares that user's earlier job", func(ctx SpecContext, script string) {
		const nobody = "as() { setpriv --reuid 65534 --regid 65534 --clear-groups \"$@\"; }; "
		box := open(ctx, w.manager(), task)
		Expect(box.Exec(ctx, sandbox.Command{Script: nobody + "as sleep 4321 >/dev/null 2>&1 &"})).To(HaveField("Status", 0))
		var out strings.Builder

		Expect(box.Exec(ctx, sandbox.Command{Script: nobody + script, Stdout: &out, Timeout: 2 * time.Second})).To(HaveField("TimedOut", true))

		Expect(out.String()).To(HavePrefix("65534\n"))
		Eventually(w.processes).Should(And(Not(ContainSubstring("sleep 7777")), ContainSubstring("sleep 4321")))
	},
		Entry("in the foreground", "as bash -c 'id -u; sleep 7777; :'"),
		Entry("in a session of its own, as with su -", "as setsid -w env -i bash -c 'id -u; (sleep 7777 &); sleep 7777; :'"),
	)

	It("carries state over with no room for any file", func(ctx SpecContext) {
		box := open(ctx, w.manager(`TERMINAL_DOCKER_EXTRA_ARGS=["--shm-size=64k","--read-only"]`), task)
		Expect(box.Exec(ctx, sandbox.Command{Script: "cat /dev/zero >/dev/shm/full"})).To(HaveField("Status", 1))
		var out strings.Builder

		Expect(box.Exec(ctx, sandbox.Command{Script: "cd /etc; export A=1"})).To(HaveField("Status", 0))

		Expect(box.Exec(ctx, sandbox.Command{Script: "echo $PWD $A", Stdout: &out})).To(HaveField("Status", 0))
		Expect(out.String()).To(Equal("/etc 1\n"))
	})

	It("adopts a container that another implementation made", func(ctx SpecContext) {
		planted := w.plantRunning("build_1")
		var out strings.Builder

		Expect(open(ctx, w.manager(), task).Exec(ctx, sandbox.Command{Script: "echo $HOSTNAME", Stdout: &out})).To(HaveField("Status", 0))

		Expect(out.String()).To(Equal(planted[:12] + "\n"))
		Expect(w.containers()).To(ConsistOf(planted))
	})

	It("removes the task's container, and no other, when forced", func(ctx SpecContext) {
		manager, other := w.manager(), w.plantRunning("other")
		first := open(ctx, manager, task).ContainerID()

		Expect(manager.Remove(ctx, task)).To(Equal(1))

		Expect(w.containers()).To(ConsistOf(other))
		Expect(open(ctx, manager, task).ContainerID()).NotTo(Equal(first))
	})

	It("removes its container at a close, when it is not to persist", func(ctx SpecContext) {
		manager := w.manager("TERMINAL_DOCKER_PERSIST_ACROSS_PROCESSES=false")
		open(ctx, manager, task)
		Expect(w.only().State.Running).To(BeTrue())

		Expect(manager.Close(ctx, task)).To(Succeed())

		Expect(w.containers()).To(BeEmpty())
	})

	It("reaps by the daemon's own FinishedAt", func(ctx SpecContext) {
		manager, running, orphan := w.manager(), w.plantRunning("running"), w.plantExited("orphan")
		finished := w.inspect(orphan).State.FinishedAt
		Expect(finished.Nanosecond()).NotTo(BeZero())
		Expect(manager.List(ctx, sandbox.ListOptions{})).To(ContainElement(HaveField("Finished", BeTemporally("==", finished))))

		Expect(manager.Reap(ctx, sandbox.ReapOptions{OlderThan: time.Hour})).To(BeEmpty())
		Expect(w.containers()).To(ConsistOf(running, orphan))

		Eventually(manager.Reap).WithArguments(ctx, sandbox.ReapOptions{OlderThan: time.Second}).Should(ConsistOf(HaveField("ID", orphan)))
		Expect(time.Since(finished)).To(BeNumerically(">=", time.Second))
		Expect(w.containers()).To(ConsistOf(running))
	})
}
