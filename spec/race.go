package spec

import (
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

func raceContracts(c *catalogue) {
	c.contract("race.open", Hardened, observed, "Eight processes that open one task at once all succeed, on one container.").
		needing(patience(rivalWait)).
		check(func(w *world) {
			var sessions []*session
			for range 8 {
				sessions = append(sessions, w.agent().session(task))
			}

			w.openAtOnce(sessions...)

			sandbox := w.expectCreated(1)[0]
			for _, s := range sessions {
				Expect(s.container()).To(beTheContainer(sandbox))
			}
		})

	c.contract("race.reaper", Hardened, observed,
		"A container that is started between the reaper's listing and its removal survives. Only a removal without force ensures that.").
		check(func(w *world) {
			control, revived := w.oldOrphan(), w.oldOrphan()
			removal := w.hold(Remove, revived)
			a := w.agent()
			open := inBackground(a.session(task).requestOpen)
			w.expectArrival(removal, "an attempt to remove "+revived.String())

			revived.undergo(Start)
			// The held call is already in the journal, and has yet to take effect.
			revived.since = 0
			removal.Release()
			Expect(open.wait()).To(succeed("the sandbox opens"))
			a.settle()

			w.spares(revived)
			Expect(control).To(beRemoved())
		})

	c.contract("race.force-reopen", Hardened, observed,
		"An open straight after a forced close gets a working container, not the dying one.").needing(patience(stageWait)).
		check(func(w *world) {
			s := w.agent().open(task)
			dying := s.container()
			stop := w.hold(Stop, dying)

			// The close, or the open, may wait for the teardown.
			reopen := inBackground(func() error {
				if err := s.requestClose(protocol.WayClose, true); err != nil {
					return err
				}
				return s.requestOpen()
			})
			w.await(stageWait, reopen.answered)
			stop.Release()
			Expect(reopen.wait()).To(succeed("the close and the open succeed"))
			s.a.settle()

			w.eventually(dying).Should(beRemoved())
			fresh := w.expectCreated(2)[1]
			Expect(s.container()).To(beTheContainer(fresh))
		})
}
