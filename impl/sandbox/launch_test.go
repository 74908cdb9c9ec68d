package sandbox_test

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

var _ = Describe("a new container", func() {
	var w *world
	BeforeEach(func() { w = newWorld("TERMINAL_CONTAINER_DISK=0") })

	DescribeTable("is tried once more without limits only if the host lacks them", func(ctx context.Context, said string, creates int) {
		w.setHook(failing(said, "start"))

		Expect(w.manager().Open(ctx, sandbox.Task{ID: "t"})).Error().To(MatchError(ContainSubstring(said)))
		Expect(w.called("create")).To(HaveLen(creates))
		Expect(w.states()).To(BeEmpty())
	},
		Entry("a missing controller", "crun: the requested cgroup controller `cpu` is not available", 2),
		Entry("a wrong value", "error setting cgroup config: write cpu.max: invalid argument", 1),
	)

	It("leaves its init to an image that has one, also if that had to be pulled", func() {
		w.engine.AddImage(image, "/init")
		w.setHook(func(c call) (int, bool) {
			creates := len(w.called("create"))
			switch {
			case creates == 0 && c.args[0] == "image", creates == 1 && c.args[0] == "exec":
				return 1, true
			case creates == 1 && c.args[0] == "wait":
				fmt.Fprintln(c.stdout, 100)
				return 0, true
			}
			return 0, false
		})

		box := w.open("t")

		Expect(w.called("create")).To(HaveExactElements(ContainSubstring("--init"), Not(ContainSubstring("--init"))))
		Expect(box.Warnings()).To(BeEmpty())
	})

	DescribeTable("has the image of", func(ctx context.Context, task sandbox.Task, want string) {
		task.Image = "own:1"
		w.engine.AddImage(task.Image)

		box, err := w.manager().Open(ctx, task)

		Expect(err).NotTo(HaveOccurred())
		Expect(w.docker("inspect", "--format", "{{.Config.Image}}", box.ContainerID())).To(Equal(want))
		Expect(box.Warnings()).To(BeEmpty())
	},
		Entry("a task of its own", sandbox.Task{ID: "t"}, "own:1"),
		Entry("the settings, for a subagent", sandbox.Task{ID: "t", Subagent: true}, image),
		Entry("the settings, for a session", sandbox.Task{Session: "chat"}, image),
	)

	It("is refused a flag as its image", func(ctx context.Context) {
		Expect(w.manager().Open(ctx, sandbox.Task{ID: "t", Image: "--privileged"})).Error().To(MatchError(ContainSubstring("not an image name")))
	})
})
