package spec

import (
	"reflect"
	"strings"

	. "github.com/onsi/gomega"
)

// The sandboxes that several checks only read.
const defaultSandbox, tmpfsSandbox, hostUserSandbox = "the default sandbox", "a tmpfs sandbox", "a sandbox of the host's user"

// containerContracts say what the container is made with.
func containerContracts(s *Suite) {
	s.Contract("container.hardening", Core, manual(lifecycle),
		"The container drops all capabilities but at most DAC_OVERRIDE, CHOWN, FOWNER, SETUID and SETGID. It has no-new-privileges, a PID limit and an init process, and is not privileged.").
		sharing(defaultSandbox).Check(func(w *World) {
		sandbox := w.Agent().Sandbox(task)

		expectCapabilities(sandbox, "DAC_OVERRIDE", "CHOWN", "FOWNER", "SETUID", "SETGID")
		Expect(sandbox.SecurityOpt).To(Be("no-new-privileges", ContainElement(MatchRegexp(`^no-new-privileges([:=]true)?$`))))
		Expect(sandbox.Init).To(equal("Init to be", true))
		Expect(sandbox.Privileged).To(equal("Privileged to be", false))
		Expect(sandbox.pids()).To(Be("a PID limit", BeNumerically(">", 0)))
	})

	s.Contract("container.no-restart", Core, manual(lifecycle),
		"A persist-mode container has no restart policy and is not removed automatically.").
		sharing(defaultSandbox).Check(func(w *World) {
		sandbox := w.Agent().Sandbox(task)

		Expect(sandbox.RestartPolicy).To(Be("no restart policy", BeElementOf("", "no")))
		Expect(sandbox.AutoRemove).To(equal("AutoRemove to be", false))
	})

	limits := s.Contract("container.limits", Core, manual("Docker Backend"),
		"The CPU and memory limits apply, and 0 means none. The disk limit applies where the engine accepts one, and never blocks the sandbox.")
	for _, limit := range []struct {
		name, key string
		value     any
	}{
		{"cpu", keyCPU, 0.75}, {"no-cpu", keyCPU, 0},
		{"memory", keyMemory, 300}, {"no-memory", keyMemory, 0},
		{"disk", keyDisk, 3000}, {"no-disk", keyDisk, 0},
	} {
		k := keyNamed(limit.key)
		limits.about(k).Case(limit.name, func(w *World) {
			k.expect(w.Agent(k.with(limit.value)).task(task), limit.value)
			if limit.value == 0 {
				k.controlApplies(w)
			}
		})
	}
	limits.Case("disk-on-any-engine", func(w *World) {
		w.presumes("", func(w *World) { w.Agent(Settings{keyDisk: 0}).Sandbox(task) })
		a := w.Agent(Settings{keyDisk: 3000})

		w.promised(func() { Expect(a.Sandbox(task)).To(beIn(running)) })
	})

	shm := s.Contract("container.shm", Core, test("test_shm_size_custom_value"),
		"/dev/shm has the size docker_shm_size. Empty or 0 leaves it to the engine, and --shm-size in docker_extra_args wins.").From("0.20.0")
	shm.Case("size", func(w *World) { expectShm(w.Agent(Settings{keyShm: "300m"}).task(task), "300m") })
	for _, none := range []variant{{"zero", Settings{keyShm: "0"}}, {"empty", Settings{keyShm: ""}}} {
		shm.Case(none.name, func(w *World) {
			Expect(w.Agent(none.settings).stillGets(task).ShmBytes / megabyte).To(Be("at most the engine's own 64 MB", BeNumerically("<=", 64)))
			keyNamed(keyShm).controlApplies(w)
		})
	}
	shm.Needing(Needs{CLI: true}).Case("extra-args", func(w *World) {
		keyNamed(keyExtraArgs).presumed(w)
		expectShm(w.Agent(Settings{keyShm: "300m", keyExtraArgs: []string{"--shm-size", "200m"}}).task(task), "200m")
	})
	shm.Needing(Needs{CLI: true}).Case("extra-args-joined", func(w *World) {
		keyNamed(keyExtraArgs).presumed(w)
		expectShm(w.Agent(Settings{keyExtraArgs: []string{"--shm-size=200m"}}).task(task), "200m")
	})

	network := s.Contract("container.network", Core, manual("Docker Backend"),
		"With docker_network off the container has the network mode none, whichever tool opens it.").From("0.18.1")
	for _, tool := range tools() {
		network.Needing(Needs{Tool: tool}).Case(tool, func(w *World) { expectNetwork(w.Agent(airGapped()).task(task).with(tool), false) })
	}

	s.Contract("container.host-user", Core, manual("Running the Container as Your Host User"),
		"When asked, the container runs as the caller's uid and gid.").
		sharing(hostUserSandbox).Check(func(w *World) { expectHostUser(w.Agent(Settings{keyHostUser: true}).task(task), true) })

	s.Contract("container.host-user-capabilities", Core, manual("Running the Container as Your Host User"),
		"A container that runs as the caller lacks SETUID and SETGID.").
		sharing(hostUserSandbox).Check(func(w *World) {
		session := w.Agent(Settings{keyHostUser: true}).task(task)
		w.Given("container.host-user", func() { expectHostUser(session, true) })

		expectCapabilities(session.Sandbox(), "DAC_OVERRIDE", "CHOWN", "FOWNER")
	})

	extraArgs := s.Contract("container.extra-args", Core, manual("Docker Backend"),
		"docker_extra_args come last, so they reach the engine and can override a default.").Needing(Needs{CLI: true})
	for _, extra := range extraArguments() {
		extraArgs.Needing(extra.needs).Case(extra.name, func(w *World) {
			extra.expectShown(w.Agent(Settings{keyExtraArgs: extra.args}).stillGets(task))
		})
	}
}

func expectCapabilities(c *Sandbox, allowed ...string) {
	plain := func(name string) string { return strings.TrimPrefix(strings.ToUpper(name), "CAP_") }
	Expect(c.CapDrop).To(Be("all capabilities dropped", ContainElement(WithTransform(plain, Equal("ALL")))))
	for _, name := range c.CapAdd {
		Expect(plain(name)).To(Be("no capability added but "+strings.Join(allowed, ", "), BeElementOf(allowed)))
	}
}

// extraArgument is a value of docker_extra_args, and the field of Container that shows it.
type extraArgument struct {
	name  string
	args  []string
	field string
	shows OmegaMatcher
	needs Needs
}

func (e extraArgument) expectShown(c *Sandbox) {
	if e.field == "MemoryBytes" {
		c.MemoryBytes = c.memory()
	}
	Expect(reflect.ValueOf(c.Container).FieldByName(e.field).Interface()).To(Be(e.field+" to show "+strings.Join(e.args, " "), e.shows))
}

func extraArguments() []extraArgument {
	return []extraArgument{
		{"override", []string{"--memory", "300m"}, "MemoryBytes", BeEquivalentTo(300 * megabyte), Needs{}},
		{"network", []string{"--network=none"}, "Network", Equal("none"), Needs{}},
		{"add-host", []string{"--add-host", extraHost}, "ExtraHosts", ContainElement(extraHost), Needs{}},
		{"name", []string{"--name", "chosen-name"}, "Name", Equal("chosen-name"), Needs{}},
		// A real daemon with no GPU would refuse to start it.
		{"gpus", []string{"--gpus=all"}, "GPUs", BeTrue(), Needs{Fake: true}},
	}
}
