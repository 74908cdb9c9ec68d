package spec

import (
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

func raceContracts(s *Suite) {
	s.Contract("race.open", Hardened, observed, "Eight processes that open one task at once all succeed, on one container.").
		Needing(Needs{Patience: rivalWait}).
		Check(func(w *World) {
			w.presumesReuse()
			var sessions []*Session
			for range 8 {
				sessions = append(sessions, w.Agent().task(task))
			}

			w.openAtOnce(sessions...)

			sandbox := w.expectCreated(1)[0]
			for _, session := range sessions {
				Expect(session.Sandbox()).To(BeTheContainer(sandbox))
			}
		})

	s.Contract("race.reaper", Hardened, observed,
		"A container that is started between the reaper's listing and its removal survives. Only a removal without force ensures that.").
		Check(func(w *World) {
			control, revived := w.oldOrphan(), w.oldOrphan()
			removal := w.hold(Remove, revived)
			a := w.Agent()
			open := inBackground(a.task(task).requestOpen)
			w.awaitArrival(removal, "reaper.removes-old", "an attempt to remove "+revived.String())

			revived.Undergo(Start)
			// The held call is already in the journal, and has yet to take effect.
			revived.since = 0
			removal.Release()
			w.expectDone(open.wait(), "the sandbox opens")
			a.Settle()

			w.Spares(revived)
			w.controlReaped(control)
		})

	s.Contract("race.force-reopen", Hardened, observed,
		"An open straight after a forced close gets a working container, not the dying one.").Needing(Needs{Patience: barrierWait}).
		Check(func(w *World) {
			session := w.Agent().Open(task)
			dying := session.Sandbox()
			stop := w.hold(Stop, dying)

			// The close, or the open, may wait for the teardown.
			reopen := inBackground(func() error {
				if err := session.requestClose(protocol.WayClose, true); err != nil {
					return err
				}
				return session.requestOpen()
			})
			w.await(w.scaled(barrierWait), reopen.answered)
			stop.Release()
			Expect(reopen.wait()).To(succeed("the close and the open succeed"))
			session.a.Settle()

			w.Given("cleanup.force-remove", func() { w.Eventually(dying).Should(BeRemoved()) })
			fresh := w.expectCreated(2)[1]
			w.promised(func() { Expect(session.Sandbox()).To(BeTheContainer(fresh)) })
		})
}
