package sandbox_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/fakes/engine"
)

const (
	rootlessDocker = `{"SecurityOptions": ["name=seccomp,profile=builtin", "name=rootless"], "CpuCfsQuota": true}`
	rootlessPodman = `{"host": {"cgroupVersion": "v2", "cgroupControllers": ["cpu", "memory", "pids"], "security": {"rootless": true}}}`
)

// telling answers the engine's description of itself.
func telling(info string) hook {
	return func(c call) (int, bool) {
		if c.args[0] == "info" {
			fmt.Fprintln(c.stdout, info)
		}
		return 0, c.args[0] == "info"
	}
}

// rewriting changes the answers to inspections.
func (w *world) rewriting(old, changed string) hook {
	return func(c call) (int, bool) {
		if !slices.Contains(c.args, "inspect") {
			return 0, false
		}
		var out bytes.Buffer
		status, _ := w.cli.Run(c.ctx, c.args, nil, nil, &out, c.stderr)
		fmt.Fprint(c.stdout, strings.Replace(out.String(), old, changed, 1))
		return status, true
	}
}

var _ = Describe("an engine's quirks", func() {
	var w *world
	BeforeEach(func() { w = newWorld("TERMINAL_CONTAINER_DISK=0") })
	field := func(id, template string) string { return w.docker("inspect", "--format", template, id) }
	hostUser := fmt.Sprintf("%d:%d", os.Getuid(), os.Getgid())

	DescribeTable("decide how the host's user is named", func(info, want string) {
		w.cfg.RunAsHostUser = true
		w.setHook(telling(info))
		Expect(field(w.open("t").ContainerID(), "{{.Config.User}},{{.HostConfig.UsernsMode}}")).To(Equal(want))
		Expect(w.open("t").Warnings()).To(BeEmpty())
	},
		Entry("Docker", `{}`, hostUser+","),
		Entry("rootless Docker", rootlessDocker, "0:0,"),
		Entry("Podman", `{"host": {}}`, hostUser+","),
		Entry("rootless Podman", rootlessPodman, hostUser+",keep-id"),
		Entry("an engine that does not tell", "busy", hostUser+","),
	)

	DescribeTable("give a warning at every open for each limit that it lacks", func(info string, lacks ...string) {
		w.setHook(telling(info))
		var want []any
		for _, limit := range lacks {
			want = append(want, HavePrefix("the engine does not apply the "+limit+" limit"))
		}
		Expect(w.open("t").Warnings()).To(ConsistOf(want...))
		Expect(w.open("t").Warnings()).To(ConsistOf(want...))
	},
		Entry("none", rootlessPodman),
		Entry("Docker without cgroups", `{"CpuCfsQuota": false, "MemoryLimit": false, "PidsLimit": false}`, "CPU", "memory", "PID"),
		Entry("rootless Podman on cgroup v1", strings.Replace(rootlessPodman, "v2", "v1", 1), "CPU", "memory", "PID"),
		Entry("rootless Podman without the CPU controller", strings.Replace(rootlessPodman, `"cpu", `, "", 1), "CPU"),
	)

	It("are passed on in its own words, for a limit among the extra arguments", func() {
		const said = "WARNING: Your kernel does not support cpuset or the cgroup is not mounted. Cpuset discarded."
		w.setHook(func(c call) (int, bool) {
			if c.args[0] == "create" {
				fmt.Fprintln(c.stderr, said)
			}
			return 0, false
		})
		Expect(w.open("t").Warnings()).To(ConsistOf(HaveSuffix(said)))
	})

	It("give a warning where a disk limit is accepted and ignored", func() {
		w = makeWorld(GinkgoT().TempDir(), engine.Options{Quota: true}, "TERMINAL_CONTAINER_DISK=20")
		DeferCleanup(w.engine.Close)
		Expect(w.open("t").Warnings()).To(BeEmpty())
		w.setHook(w.rewriting(`"overlay2"`, `"overlayfs"`))
		Expect(w.open("t").Warnings()).To(ConsistOf(ContainSubstring("has no disk limit")))
	})

	DescribeTable("label our folders for SELinux, and leave the user's volumes as written", func(info string) {
		w.cfg.Volumes = []string{"/a:/data"}
		w.setHook(telling(info))
		Expect(strings.Fields(field(w.open("t").ContainerID(), `{{join .HostConfig.Binds " "}}`))).To(
			ConsistOf("/a:/data", HaveSuffix(":/root:z"), HaveSuffix(":/workspace:z")))
		Expect(w.open("t").Warnings()).To(BeEmpty())
	}, Entry("Docker", `{"SecurityOptions": ["name=selinux"]}`), Entry("Podman", `{"host": {"security": {"selinuxEnabled": true}}}`))

	It("complete a short image name only once Podman has refused it", func() {
		w.setHook(failing(`Error: short-name "test:1" did not resolve to an alias and no unqualified-search registries are defined`, "create", image))
		Expect(field(w.open("t").ContainerID(), "{{.Config.Image}}")).To(Equal("docker.io/" + image))
		Expect(w.open("t").Warnings()).To(BeEmpty())
	})

	It("make the working directory after the start, since Podman refuses a missing one", func() {
		w.cfg.Cwd = "/srv/app"
		w.setHook(telling(`{"host": {}}`))
		Expect(field(w.open("t").ContainerID(), "{{.Config.WorkingDir}}")).To(Equal("/"))
		Expect(w.called("exec")).To(ContainElement(And(ContainSubstring("mkdir"), HaveSuffix(" /srv/app"))))
	})

	DescribeTable("do not hide a change behind the same settings", func(old, changed, warning string) {
		w.open("t")
		w.setHook(w.rewriting(old, changed))
		Expect(w.open("t").Warnings()).To(ConsistOf(ContainSubstring(warning)))
	},
		Entry("an image that was rebuilt", `"Image": "sha256:`, `"Image": "sha256:0`, "has changed since"),
		Entry("a limit that was updated", `"Memory": 5368709120`, `"Memory": 1073741824`, "memory limit is 1024 MB"),
		Entry("a PID limit that was lifted", `"PidsLimit": 1024`, `"PidsLimit": -1`, "PID limit is -1, not 1024"),
		Entry("an answer that cannot be read", "[", "", "could not be compared"),
	)

	It("do not lead us to open a user's folder that an older container has at /workspace", func() {
		project := GinkgoT().TempDir()
		w.cfg.ExtraArgs, w.cfg.MountCwd, w.cfg.Cwd = []string{"--user=4321"}, true, project
		w.docker("kill", w.open("t").ContainerID())
		w.cfg.MountCwd, w.cfg.Cwd = false, "/workspace/src"

		w.open("t")

		asRoot := slices.DeleteFunc(w.called("exec"), func(line string) bool { return !strings.Contains(line, "chmod") })
		Expect(asRoot).To(HaveExactElements(HaveSuffix(" /workspace /root /tmp /var/tmp"), HaveSuffix(" /workspace/src /root /tmp /var/tmp")))
	})
})
