package spec

import (
	"time"

	. "github.com/onsi/gomega"
)

func hardenedReuseContracts(s *Suite) {
	s.Contract("reuse.opt-out-private", Hardened, observed,
		"A persist-mode process never adopts the container of an opt-out process.").
		Check(func(w *World) {
			optedOut := w.Agent(optOut()).Sandbox(task)

			shared := w.Agent().Sandbox(task)

			Expect(shared).To(BeOtherThan(optedOut))
			w.Control("reuse.running", func() { Expect(w.Agent().Sandbox(task)).To(BeTheContainer(shared)) })
		})

	s.Contract("reuse.after-reboot", Hardened, manual(lifecycle),
		"The container of the task whose open triggers the sweep is restarted, however long ago it exited.").
		Check(func(w *World) {
			w.presumesAdoption()
			own, control := w.Plant(task, exited).finishedAgo(12*time.Hour), w.orphan(12*time.Hour)

			session := w.Agent().Open(task)
			session.a.Settle()

			Expect(own).To(beIn(running))
			Expect(session.Sandbox()).To(BeTheContainer(own))
			w.controlReaped(control)
		})

	s.Contract("reuse.paused", Hardened, observed, "A paused container is resumed, and no duplicate is made.").
		Check(func(w *World) {
			w.presumesAdoption()
			planted := w.Plant(task, paused)

			Expect(w.Agent().stillGets(task)).To(BeTheContainer(planted))
			w.expectCreated(0)
		})

	warns := s.Contract("reuse.drift-warning", Hardened, observed,
		"Attaching to a container whose image, mounts or limits differ from the settings gives a warning and no rebuild. With no difference there is no warning.")
	// A disk limit may draw a warning of its own from an engine without quotas.
	noQuota := Settings{keyDisk: 0}
	for _, change := range drifts() {
		warns.Case(change.name, func(w *World) {
			w.presumesReuse()
			w.presumesEffect(change.settings)
			first := w.Agent(noQuota).Sandbox(task)
			usual := w.Agent(noQuota).Open(task).warnings

			session := w.Agent(noQuota, change.settings).Open(task)

			Expect(session.Sandbox()).To(BeTheContainer(first))
			w.Keeps(first)
			Expect(session.warningsBeyond(usual)).To(Be("a warning about the changed "+change.name, Not(BeEmpty())))
		})
	}
	warns.Case("none", func(w *World) {
		maker := w.Agent(noQuota).Open(task)
		first := maker.Sandbox()

		session := w.Agent(noQuota).Open(task)

		w.Given("reuse.running", func() { Expect(session.Sandbox()).To(BeTheContainer(first)) })
		Expect(session.warningsBeyond(maker.warnings)).To(Be("no warning", BeEmpty()))
	})
}
