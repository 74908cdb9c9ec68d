//go:build e2e

package sandbox_test

import (
	"context"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/testenv"
	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

const (
	inOptOut = "TERMINAL_DOCKER_PERSIST_ACROSS_PROCESSES=false"
	onTmpfs  = "TERMINAL_CONTAINER_PERSISTENT=false"
)

func (w *world) imageWith(change string) string {
	return "TERMINAL_DOCKER_IMAGE=" + testenv.BuildImage(GinkgoT().TempDir(), "FROM "+w.image, change)
}

// succeeds returns the output of a script, which stops at its first failure.
func succeeds(ctx context.Context, box *sandbox.Sandbox, script string) string {
	GinkgoHelper()
	var out strings.Builder
	result, err := box.Exec(ctx, sandbox.Command{Script: "(set -e; " + script + ")", Stdout: &out})
	Expect(result, err).To(HaveField("Status", 0), out.String())
	return strings.TrimSpace(out.String())
}

func imageSpecs(w *world) {
	task := sandbox.Task{ID: "t"}
	const write = "for d in ~ /workspace /tmp /var/tmp . ..; do cp /bin/true $d/f; done; /tmp/f; ~/f; /workspace/f"

	DescribeTable("the folders are writable, and persist", func(ctx SpecContext, change, setting string) {
		manager := w.manager(w.imageWith(change), "TERMINAL_CWD=~/a/b", setting)
		box := open(ctx, manager, task)
		Expect(box.Warnings()).To(BeEmpty())
		Expect(succeeds(ctx, box, write+"; pwd")).To(Equal("/root/a/b"))

		Expect(manager.Remove(ctx, task)).To(Equal(1))

		succeeds(ctx, open(ctx, manager, task), "test -w ~/f -a -w /workspace/f")
	},
		Entry(nil, "ENV HOME=/elsewhere", ""),
		Entry(nil, "USER 4321", ""),
		Entry(nil, "USER 4321:4322", inOptOut),
		Entry(nil, "USER nobody", ""),
		Entry(nil, "USER 4321", "TERMINAL_DOCKER_RUN_AS_HOST_USER=true"),
		Entry(nil, "USER root", `TERMINAL_DOCKER_EXTRA_ARGS=["-u", "4321"]`),
	)

	It("the folders that a user other than root may write are closed to the host's other users", func(ctx SpecContext) {
		open(ctx, w.manager(w.imageWith("USER 4321")), task)

		Expect(os.Stat(w.home + "/sandboxes/docker/t")).To(HaveField("Mode()", os.ModeDir|0o700))
	})

	It("a tmpfs is writable again after a restart", func(ctx SpecContext) {
		box := open(ctx, w.manager(w.imageWith("USER 4321"), onTmpfs, "TERMINAL_CWD=/workspace/src"), task)
		succeeds(ctx, box, write)

		Expect(w.pool.Client.StopContainer(box.ContainerID(), 5)).To(Succeed())

		// The kept shell may learn of the stop only from a command.
		Eventually(box.Exec).WithArguments(ctx, sandbox.Command{Script: ":"}).Should(HaveField("Status", 0))
		succeeds(ctx, box, write)
	})

	It("a folder of the host keeps its mode, also behind a link", func(ctx SpecContext) {
		project := GinkgoT().TempDir()
		Expect(os.Chmod(project, 0o755)).To(Succeed())
		settings := []string{w.imageWith("USER 4321"), "TERMINAL_CWD=/workspace/src", `TERMINAL_DOCKER_VOLUMES=["` + project + `:/data"]`}
		box := open(ctx, w.manager(settings...), task)
		succeeds(ctx, box, "cd /; rmdir /workspace/src; ln -s /data /workspace/src")
		Expect(w.pool.Client.StopContainer(box.ContainerID(), 5)).To(Succeed())

		Expect(succeeds(ctx, open(ctx, w.manager(settings...), task), "stat -c %a /data")).To(Equal("755"))
	})

	DescribeTable("an entrypoint that ends is left out, with a warning", func(ctx SpecContext, entrypoint, mode string) {
		box := open(ctx, w.manager(w.imageWith("ENTRYPOINT "+entrypoint), mode), task)

		Expect(succeeds(ctx, box, "echo ran")).To(Equal("ran"))
		Expect(box.Warnings()).To(ConsistOf(ContainSubstring("entrypoint")))
		Expect(w.containers()).To(HaveLen(1))
	},
		Entry(nil, `["/bin/bash"]`, ""),
		Entry(nil, `["/bin/bash"]`, inOptOut),
		Entry(nil, `["/bin/sh", "-c"]`, inOptOut),
		Entry(nil, `["/missing"]`, ""),
		Entry(nil, `sleep 1`, ""),
		Entry(nil, `["/bin/bash"]`, `TERMINAL_DOCKER_EXTRA_ARGS=["--rm"]`),
	)

	It("an entrypoint that prepares the container has done so before the first command", func(ctx SpecContext) {
		box := open(ctx, w.manager(w.imageWith(`ENTRYPOINT ["bash", "-c", "sleep 1; echo ready >/tmp/state; exec \"$@\"", "-"]`)), task)

		Expect(succeeds(ctx, box, "cat /tmp/state")).To(Equal("ready"))
		Expect(box.Warnings()).To(BeEmpty())
	})
}
