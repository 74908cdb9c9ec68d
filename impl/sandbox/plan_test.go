package sandbox_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/fakes/engine"
	"github.com/hermes-conformance/hermes-conformance/impl/config"
	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

var _ = Describe("the settings", func() {
	var w *world
	BeforeEach(func() { w = newWorld() })
	field := func(s *sandbox.Sandbox, template string) string {
		return w.docker("inspect", "--format", template, s.ContainerID())
	}
	const workspace = `{{.Config.WorkingDir}} {{range .Mounts}}{{if eq .Destination "/workspace"}}{{.Source}}{{end}}{{end}}`

	DescribeTable("limit the disk where the engine can", func(quota bool, want OmegaMatcher) {
		w = makeWorld(GinkgoT().TempDir(), engine.Options{Quota: quota})
		DeferCleanup(w.engine.Close)
		Expect(field(w.open("t"), "{{json .HostConfig}}")).To(want)
	}, Entry("with quotas", true, ContainSubstring(`"size":"51200m"`)), Entry("without", false, Not(ContainSubstring("51200m"))))

	It("let extra arguments override a default, without a warning later", func() {
		w.cfg.ExtraArgs = []string{"--memory", "64m"}
		Expect(field(w.open("t"), "{{.HostConfig.Memory}}")).To(Equal("67108864"))
		Expect(w.open("t").Warnings()).To(BeEmpty())
	})

	It("let a volume take the workspace's place", func() {
		folder := GinkgoT().TempDir()
		w.cfg.Volumes = []string{folder + ":/workspace/:ro"}
		Expect(field(w.open("t"), workspace)).To(Equal("/root " + folder))
	})

	DescribeTable("mount a host folder", func(ctx SpecContext, mount bool, cwd string, launched bool, want string) {
		root := GinkgoT().TempDir()
		Expect(os.Mkdir(filepath.Join(root, "a:b,c"), 0o700)).To(Succeed())
		expand := func(s string) string {
			return os.Expand(s, func(name string) string {
				return map[string]string{"LAUNCH": root, "OWN": filepath.Join(w.cfg.SandboxDir, "docker/t/workspace")}[name]
			})
		}
		w.cfg.MountCwd, w.cfg.Cwd = mount, expand(cwd)
		options := sandbox.Options{Runner: w}
		if launched {
			options.LaunchDir = root
		}
		m := sandbox.New(w.cfg, options)
		defer m.Shutdown()

		s, err := m.Open(ctx, sandbox.Task{ID: "t"})

		Expect(err).NotTo(HaveOccurred())
		Expect(field(s, workspace)).To(Equal(expand(want)))
	},
		Entry("not unless asked", false, "$LAUNCH", true, "$LAUNCH $OWN"),
		Entry("not for ~, which is then the container's", false, "~/project", true, "/root/project $OWN"),
		Entry("not for a relative cwd alone", false, ".", true, "/root $OWN"),
		Entry("the launch folder", true, "", true, "/workspace $LAUNCH"),
		Entry("never the host's /root", true, "/root", true, "/workspace $LAUNCH"),
		Entry("not in a server", true, "", false, "/root $OWN"),
		Entry("cwd, in a server too", true, "$LAUNCH", false, "/workspace $LAUNCH"),
		Entry("a relative cwd with a colon and a comma", true, "a:b,c", true, "/workspace $LAUNCH/a:b,c"),
	)

	DescribeTable("are refused before anything is made", func(ctx SpecContext, change func(*config.Config), message string) {
		change(&w.cfg)
		Expect(w.manager().Open(ctx, sandbox.Task{})).Error().To(MatchError(ContainSubstring(message)))
		Expect(w.called("")).To(BeEmpty())
	},
		Entry("a volume with no target", func(c *config.Config) { c.Volumes = []string{"/data"} }, `docker_volumes: "/data"`),
		Entry("a cwd to mount that is missing", func(c *config.Config) { c.MountCwd, c.Cwd = true, "/nowhere" }, "/nowhere is not a folder"),
		Entry("a name that bash would run", func(c *config.Config) { c.Env = map[string]string{"a;b": ""} }, `"a;b"`),
	)

	It("differ from those of another program's container in its isolation", func() {
		w.plant("t", "running")
		Expect(w.open("t").Warnings()).To(ConsistOf(And(ContainSubstring("privileges are not limited"), ContainSubstring("PID limit is 0"))))
	})

	DescribeTable("differ from a reused container's", func(change func(*config.Config), warning string) {
		w.cfg.Volumes = []string{"/a:/data:ro"}
		first := w.open("t").ContainerID()
		Expect(w.open("t").Warnings()).To(BeEmpty())
		change(&w.cfg)

		s := w.open("t")

		Expect(s.ContainerID()).To(Equal(first))
		Expect(s.Warnings()).To(ConsistOf(ContainSubstring(warning)))
	},
		Entry("image", func(c *config.Config) { c.Image = "other" }, "its image is test:1, not other"),
		Entry("CPU", func(c *config.Config) { c.CPU = 0.5 }, "CPU limit is 1, not 0.5"),
		Entry("memory", func(c *config.Config) { c.MemoryMB = 0 }, "memory limit is 5120 MB, not 0"),
		Entry("a volume less", func(c *config.Config) { c.Volumes = nil }, "has a mount of /a at /data"),
		Entry("a volume that is writable", func(c *config.Config) { c.Volumes = []string{"/a:/data"} }, "lacks the mount /a:/data"),
		Entry("no network", func(c *config.Config) { c.NoNetwork = true }, "its network is default, not none"),
		Entry("no network, by an extra argument", func(c *config.Config) { c.ExtraArgs = []string{"--network=none"} }, "its network is default, not none"),
		Entry("any other extra argument", func(c *config.Config) { c.ExtraArgs = []string{"--read-only"} }, "made with other settings"),
		Entry("a variable", func(c *config.Config) { c.Env = map[string]string{"A": "b"} }, "made with other settings"),
		Entry("the host's user", func(c *config.Config) { c.RunAsHostUser = true }, `its user is "", not`),
		Entry("shared memory", func(c *config.Config) { c.ShmSize = "2g" }, "/dev/shm is not 2g"),
		Entry("a folder that was deleted", func(c *config.Config) { Expect(os.RemoveAll(c.SandboxDir)).To(Succeed()) }, "workspace has been deleted"),
		Entry("tmpfs for folders", func(c *config.Config) { c.ContainerPersistent = false }, "at /workspace"),
	)
})
