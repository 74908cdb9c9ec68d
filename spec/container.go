package spec

import (
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// containerContracts say what the container is made with.
func containerContracts(c *catalogue) {
	c.contract("container.hardening", Core, manual(lifecycle),
		"The container drops all capabilities but at most DAC_OVERRIDE, CHOWN, FOWNER, SETUID and SETGID. It has no-new-privileges, a PID limit and an init process, and is not privileged.").
		check(func(w *world) {
			sandbox := w.agent().sandbox(task)

			expectCapabilities(sandbox, "DAC_OVERRIDE", "CHOWN", "FOWNER", "SETUID", "SETGID")
			Expect(sandbox.SecurityOpt).To(be("no-new-privileges", ContainElement(MatchRegexp(`^no-new-privileges([:=]true)?$`))))
			Expect(sandbox.PidsLimit).To(be("a PID limit", BeNumerically(">", 0)))
			Expect(sandbox.Init).To(equal("Init to be", true))
			Expect(sandbox.Privileged).To(equal("Privileged to be", false))
		})

	c.contract("container.no-restart", Core, manual(lifecycle),
		"A persist-mode container has no restart policy and is not removed automatically.").
		check(func(w *world) {
			sandbox := w.agent().sandbox(task)

			Expect(sandbox.RestartPolicy).To(be("no restart policy", BeElementOf("", "no")))
			Expect(sandbox.AutoRemove).To(equal("AutoRemove to be", false))
		})

	limits := c.contract("container.limits", Core, manual("Docker Backend"),
		"The CPU and memory limits apply, and 0 means none. The disk limit applies where the engine accepts one, and never blocks the sandbox.")
	given := func(s settings, j judge) func(*world) {
		return func(w *world) { j(w, w.agent(s).session(task)) }
	}
	limits.when("cpu", given(settings{keyCPU: 0.75}, limitsCPU(0.75)))
	limits.when("no-cpu", given(settings{keyCPU: 0}, limitsCPU(0)))
	limits.when("memory", given(settings{keyMemory: 300}, limitsMemory(300)))
	limits.when("no-memory", given(settings{keyMemory: 0}, limitsMemory(0)))
	limits.needing(quotaEngine).when("disk", given(settings{keyDisk: 3000}, limitsDisk(3000)))
	limits.needing(quotaEngine).when("no-disk", given(settings{keyDisk: 0}, limitsDisk(0)))
	limits.when("disk-on-any-engine", func(w *world) {
		Expect(w.agent(settings{keyDisk: 3000}).sandbox(task)).To(beIn(running))
	})

	mountContracts(c)

	c.contract("container.host-user", Core, manual("Running the Container as Your Host User"),
		"When asked, the container runs as the caller's uid and gid.").
		check(func(w *world) { runsAsHostUser(true)(w, w.agent(settings{keyHostUser: true}).session(task)) })

	c.contract("container.host-user-capabilities", Core, manual("Running the Container as Your Host User"),
		"A container that runs as the caller lacks SETUID and SETGID.").from(firstEdition).
		check(func(w *world) {
			sandbox := w.agent(settings{keyHostUser: true}).sandbox(task)
			expectCapabilities(sandbox, "DAC_OVERRIDE", "CHOWN", "FOWNER")
		})

	extraArgsContract(c)
}

func expectCapabilities(c *container, allowed ...string) {
	plain := func(name string) string { return strings.TrimPrefix(strings.ToUpper(name), "CAP_") }
	Expect(c.CapDrop).To(be("all capabilities dropped", ContainElement(WithTransform(plain, Equal("ALL")))))
	for _, name := range c.CapAdd {
		Expect(plain(name)).To(be("no capability added but "+strings.Join(allowed, ", "), BeElementOf(allowed)))
	}
}

func mountContracts(c *catalogue) {
	workspace := c.contract("container.workspace", Core, manual("Docker Backend"),
		"With container_persistent, /workspace and /root are host folders of that task. Otherwise they are tmpfs.")
	workspace.when("bound", func(w *world) {
		a := w.agent()
		expectSeparateFolders(a.sandbox(task), a.sandbox("other"))
	})
	workspace.when("tmpfs", func(w *world) { expectStorage(w.agent(tmpfs()).sandbox(task), false) })

	volumes := c.contract("container.volumes", Core, manual("Docker Volume Mounts"),
		"Each host:container[:ro] entry of docker_volumes is mounted.")
	mounted := func(suffix string, readOnly bool) func(*world) {
		return func(w *world) {
			one, two := w.folder("first data"), w.folder("second")
			sandbox := w.agent(settings{keyVolumes: []string{one + ":/one" + suffix, two + ":/two"}}).sandbox(task)

			Expect(sandbox).To(haveMount("/one", Mount{Type: "bind", Source: one, ReadOnly: readOnly}))
			Expect(sandbox).To(haveMount("/two", bindOf(two)))
		}
	}
	volumes.when("writable", mounted("", false))
	volumes.when("read-only", mounted(":ro", true))

	mountCwd := c.contract("container.mount-cwd", Core, manual("Optional: Mount the Launch Directory into /workspace"),
		"Only when asked, a host folder is /workspace and commands start there: cwd if that is set, else, through the CLI, the launch folder. /root stays bound.")
	expectMounted := func(s *session, folder string) {
		sandbox := s.container()
		Expect(sandbox).To(haveMount("/workspace", bindOf(folder)))
		expectInside(sandbox.hostFolder("/root"), s.a.w.home)
		s.expectStartIn("/workspace")
	}
	mountCwd.when("cwd", func(w *world) {
		expectMounted(w.agent(settings{keyMountCwd: true, "cwd": w.folder("project")}).open(task), w.folder("project"))
	})
	viaCLI := mountCwd.needing(entryPoint(protocol.EntryCLI))
	viaCLI.when("launch-folder", func(w *world) {
		expectMounted(w.agent(settings{keyMountCwd: true}, through(protocol.EntryCLI)).open(task), w.folder("launch"))
	})
	viaCLI.when("not-asked", func(w *world) {
		expectOnlyOwnBinds(w, w.agent(through(protocol.EntryCLI)).sandbox(task))
	})
}

// expectSeparateFolders expects no host folder to serve twice, or to lie in another.
func expectSeparateFolders(sandboxes ...*container) {
	var seen []string
	for _, c := range sandboxes {
		for _, path := range []string{"/workspace", "/root"} {
			folder := c.hostFolder(path) + "/"
			for _, other := range seen {
				if strings.HasPrefix(folder, other) || strings.HasPrefix(other, folder) {
					violated("a folder of its own at "+path+" of "+c.String(), folder+", which overlaps "+other)
				}
			}
			seen = append(seen, folder)
		}
	}
}

const extraHost = "extra.example.test:127.0.0.1"

func expectExtraHost(c *container) {
	Expect(c.ExtraHosts).To(be("the extra host "+extraHost, ContainElement(extraHost)))
}

type extraArgCase struct {
	name   string
	args   []string
	expect func(*container)
	needs  []need
}

func extraArgCases() []extraArgCase {
	return []extraArgCase{
		{name: "override", args: []string{"--memory", "300m"}, expect: func(c *container) {
			Expect(c.MemoryBytes / megabyte).To(equal("a memory limit, in MB, of", int64(300)))
		}},
		{name: "network", args: []string{"--network=none"}, expect: func(c *container) { Expect(c.Network).To(equal("the network", "none")) }},
		{name: "add-host", args: []string{"--add-host", extraHost}, expect: expectExtraHost},
		{name: "name", args: []string{"--name", "chosen-name"}, expect: func(c *container) { Expect(c.Name).To(equal("the name", "chosen-name")) }},
		// A real daemon with no GPU would refuse to start it.
		{name: "gpus", args: []string{"--gpus=all"}, needs: []need{fakeEngine}, expect: func(c *container) {
			Expect(c.GPUs).To(be("a request for GPUs", BeTrue()))
		}},
	}
}

func extraArgsContract(c *catalogue) {
	extraArgs := c.contract("container.extra-args", Core, manual("Docker Backend"),
		"docker_extra_args come last, so they reach the engine and can override a default.").
		needing(commandLine)
	for _, extra := range extraArgCases() {
		extraArgs.needing(extra.needs...).when(extra.name, func(w *world) {
			extra.expect(w.agent(settings{keyExtraArgs: extra.args}).sandbox(task))
		})
	}
}

func isolationContracts(c *catalogue) {
	network := c.contract("container.network", Core, manual("Docker Backend"),
		"With docker_network off the container has the network mode none, whichever tool opens it.").from("0.18.1")
	for _, name := range []string{protocol.ToolTerminal, protocol.ToolFile} {
		network.needing(tool(name)).when(name, func(w *world) {
			a := w.agent(airGapped())
			hasNetwork(false)(w, a.session(task).with(name))
		})
	}

	shm := c.contract("container.shm", Core, test("test_shm_size_custom_value"),
		"/dev/shm has the size docker_shm_size. Empty or 0 leaves it to the engine, and --shm-size in docker_extra_args wins.").from("0.20.0")
	shm.when("size", func(w *world) { sizesShm(300)(w, w.agent(settings{keyShm: "300m"}).session(task)) })
	for _, none := range []variant{{"zero", settings{keyShm: "0"}}, {"empty", settings{keyShm: ""}}} {
		shm.when(none.name, func(w *world) {
			const enginesOwn = 64
			Expect(w.agent(none.settings).sandbox(task).ShmBytes / megabyte).To(
				be("the engine's own size of /dev/shm, in MB", BeNumerically("<=", enginesOwn)))
		})
	}
	shm.needing(commandLine).when("extra-args", func(w *world) {
		sizesShm(200)(w, w.agent(settings{keyShm: "300m", keyExtraArgs: []string{"--shm-size", "200m"}}).session(task))
	})
}
