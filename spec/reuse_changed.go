package spec

import . "github.com/onsi/gomega"

// changedSettingContracts say what becomes of a setting that a reused container lacks.
func changedSettingContracts(s *Suite) {
	changed := s.Contract("reuse.never-silent", Hardened, observed,
		"A setting that has changed since the task's container was made is applied, or draws a warning.")
	// A disk limit may draw a warning of its own from an engine without quotas.
	noQuota := Settings{keyDisk: 0}
	offline := func(c *Sandbox) bool { return c.Network == "none" }
	withCLI := changed.Needing(Needs{CLI: true})
	for _, change := range []struct {
		Contract
		variant
		applied func(*Sandbox) bool
	}{
		{changed.From("0.18.1"), variant{"network", airGapped()}, offline},
		{withCLI, variant{"network-argument", Settings{keyExtraArgs: []string{"--network=none"}}}, offline},
		{withCLI, variant{"other-argument", Settings{keyExtraArgs: []string{"--add-host", extraHost}}}, func(c *Sandbox) bool { return len(c.ExtraHosts) > 0 }},
		{changed, variant{"host-user", Settings{keyHostUser: true}}, func(c *Sandbox) bool { return c.User != "" }},
		{changed, variant{"tmpfs", tmpfs()}, func(c *Sandbox) bool { return c.Mounts["/workspace"].Type == "tmpfs" }},
		{changed.From("0.20.0"), variant{"shm", Settings{keyShm: "300m"}}, func(c *Sandbox) bool { return c.ShmBytes == 300*megabyte }},
	} {
		change.Case(change.name, func(w *World) {
			w.presumesEffect(change.settings)
			w.Agent(noQuota).Sandbox(task)
			usual := w.Agent(noQuota).Open(task).warnings

			session := w.Agent(noQuota, change.settings).Open(task)

			if !change.applied(session.Sandbox()) {
				Expect(session.warningsBeyond(usual)).To(Be("a warning, since the container lacks "+textOf(change.settings), Not(BeEmpty())))
			}
		})
	}
}
