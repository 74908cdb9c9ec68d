package spec

import (
	"strings"

	. "github.com/onsi/gomega"
)

// missingLimitContracts are about a host that delegates no cgroup controllers.
func missingLimitContracts(s *Suite) {
	unavailable := s.Contract("container.limits-unavailable", Core, commit("7cfa2fa13"),
		"Where a container with a CPU, memory or PID limit cannot start, the sandbox opens without it, and with a warning. Finding that out leaves no container behind.").
		From("0.18.0")
	limits := []string{"cpu", "memory", "pids"}
	// A disk limit may draw a warning of its own from an engine without quotas.
	noQuota := Settings{keyDisk: 0}
	lacking := func(w *World, limits ...string) *Agent {
		for _, limit := range limits {
			step("no container with a %s limit can start", limit)
			trap := w.harness.Inject(Fault{Verb: Start, Limit: limit, Fail: "OCI runtime create failed: error setting cgroup config for procHooks process: " +
				"openat2 /sys/fs/cgroup/docker/" + limit + ".max: no such file or directory"})
			w.trial.traps = append(w.trial.traps, trap)
		}
		return w.Agent(noQuota)
	}
	opens := func(w *World, limits ...string) {
		w.Control("container.limits", func() {
			usual := w.Agent(noQuota).Sandbox("control")
			Expect([]float64{usual.cpus(), float64(usual.memory()), float64(usual.pids())}).To(Be("CPU, memory and PID limits", HaveEach(BeNumerically(">", 0))))
		})
		a := lacking(w, limits...)

		w.promised(func() { Expect(a.Sandbox(task)).To(beIn(running)) })
	}
	unavailable.Case("all", func(w *World) { opens(w, limits...) })
	for _, limit := range limits {
		unavailable.Case(limit, func(w *World) { opens(w, limit) })
	}
	gets := func(a *Agent) (c *Sandbox) {
		a.w.Given("container.limits-unavailable", func() { c = a.Sandbox(task) })
		return c
	}
	unavailable.Case("warning", func(w *World) {
		session := gets(lacking(w, limits...)).user

		Expect(strings.Join(session.warnings, "\n")).To(Be("a warning about limits or cgroups", MatchRegexp(`(?i)limit|cgroup`)))
	})
	unavailable.Case("no-leftover", func(w *World) { expectOnlyContainer(gets(lacking(w, limits...))) })
	unavailable.Case("no-leftover-with-limits", func(w *World) { expectOnlyContainer(w.Agent(noQuota).Sandbox(task)) })
}

// expectOnlyContainer expects all others that the implementation made to have gone, probes too.
func expectOnlyContainer(c *Sandbox) {
	c.user.a.Settle()
	for _, call := range c.w.calls(Create) {
		if succeeded(call) && call.Container != c.ID {
			c.w.Eventually(c.w.sandbox(call.Container)).Should(BeRemoved())
		}
	}
}
