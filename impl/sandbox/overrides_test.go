package sandbox_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

var _ = DescribeTable("docker_extra_args replace our own argument, and draw no warning at a reuse",
	func(template, want string, extra ...string) {
		w := newWorld("TERMINAL_DOCKER_NETWORK=false")
		w.cfg.ExtraArgs = extra
		Expect(w.docker("inspect", "--format", template, w.open("t").ContainerID())).To(Equal(want))
		Expect(w.open("t").Warnings()).To(BeEmpty())
	},
	Entry("a volume", workspaceMount, "/a", "-v", "/a:/workspace/:ro"),
	Entry("a volume, behind other letters", workspaceMount, "/a", "-iv/a:/workspace"),
	Entry("a mount", workspaceMount, "/", "--read-only", "--mount=type=bind,src=/,dst=/workspace"),
	Entry("a tmpfs for a folder", workspaceMount+`{{index .HostConfig.Tmpfs "/workspace"}}`, "size=1m", "--tmpfs", "/workspace:size=1m"),
	Entry("a folder for a tmpfs", "{{len .HostConfig.Tmpfs}}", "2", "--volume=/a:/tmp"),
	Entry("not by a value that looks like a flag", "{{.HostConfig.Memory}} {{.Config.WorkingDir}}", "5368709120 /root", "-lowner=me"),
	Entry("the PID limit", "{{.HostConfig.PidsLimit}}", "50", "--pids-limit", "50"),
	Entry("the network", "{{.HostConfig.NetworkMode}}", "none", "--net", "none"),
	Entry("a capability", "{{.HostConfig.CapAdd}}", "[CAP_DAC_OVERRIDE CAP_FOWNER CAP_SETGID CAP_SETUID]", "--cap-drop", "cap_chown"),
	Entry("every capability", "{{.HostConfig.CapAdd}}", "[]", "--cap-drop=ALL"),
	Entry("the CPU limit, by none", "{{.HostConfig.NanoCPUs}}", "0", "--cpus=0"),
	Entry("shared memory, by the host's", "{{.HostConfig.ShmSize}}", "0", "--ipc", "host"),
)

const workspaceMount = `{{range .Mounts}}{{if eq .Destination "/workspace"}}{{.Source}}{{end}}{{end}}`

var _ = DescribeTable("a setting that no container would apply gives a warning, and no advice to remove one",
	func(change func(*config.Config), warning string) {
		w := newWorld()
		w.edition = "latest"
		change(&w.cfg)
		first := w.open("t")
		for _, s := range []*sandbox.Sandbox{first, w.open("t")} {
			Expect(s.ContainerID()).To(Equal(first.ContainerID()))
			Expect(s.Warnings()).To(ConsistOf(And(ContainSubstring(warning), Not(ContainSubstring("Remove")))))
		}
	},
	Entry("docker_network, overridden", func(c *config.Config) { c.NoNetwork, c.ExtraArgs = true, []string{"--network=bridge"} }, "the network bridge"),
	Entry("a volume, overridden", func(c *config.Config) { c.Volumes, c.ExtraArgs = []string{"/a:/d"}, []string{"-v", "/b:/d"} }, "/a is not mounted"),
	Entry("mount-cwd under a volume", func(c *config.Config) { c.MountCwd, c.Cwd, c.Volumes = true, "/usr", []string{"/a:/workspace"} }, "/usr is not mounted"),
	Entry("mount-cwd in a server", func(c *config.Config) { c.MountCwd = true }, "mounts nothing"),
	Entry("a relative cwd", func(c *config.Config) { c.Cwd = "src" }, "commands start in /root"),
	Entry("a disk limit that the engine refuses", func(c *config.Config) { c.DiskMB = 20 }, "has no disk limit"),
)

var _ = It("warns of settings that changed under an open sandbox", func(ctx SpecContext) {
	w := newWorld()
	m := w.manager()
	s, err := m.Open(ctx, sandbox.Task{})
	Expect(err).NotTo(HaveOccurred())
	m.Reconfigure(w.cfg)
	Expect(s.Warnings()).To(BeEmpty())

	w.cfg.NoNetwork = true
	m.Reconfigure(w.cfg)

	Expect(s.Warnings()).To(ConsistOf(ContainSubstring("keeps its own")))
})
