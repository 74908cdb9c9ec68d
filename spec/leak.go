package spec

import (
	"syscall"

	. "github.com/onsi/gomega"
)

func leakContracts(s *Suite) {
	failedStart := s.Contract("leak.failed-start", Hardened, observed, "A container that is created but cannot start is not left behind.")
	for _, mode := range modes() {
		failedStart.Case(mode.name, func(w *World) {
			_ = openWithFailingStart(w, mode.settings)

			for _, call := range w.calls(Start) {
				if !call.Probe {
					Expect(w.sandbox(call.Container)).To(BeRemoved())
				}
			}
		})
	}

	startReason := s.Contract("leak.start-reason", Hardened, observed,
		"When a new container cannot start, the open's error has the daemon's reason.")
	for _, mode := range modes() {
		startReason.Case(mode.name, func(w *World) {
			Expect(openWithFailingStart(w, mode.settings)).To(beRefusal("an error with the daemon's reason: "+injected, injected))
		})
	}

	closeThenExit := s.Contract("leak.close-then-exit", Hardened, observed,
		"A close followed at once by exit still completes a slow teardown.").Needing(Needs{Patience: barrierWait})
	for _, t := range teardowns() {
		closeThenExit.Case(t.name, func(w *World) {
			t.presumed(w)
			session, sandbox := t.open(w)
			stop := w.hold(Stop, sandbox)

			closing := inBackground(func() error {
				defer session.a.process.CloseInput()
				return t.request(session)
			})
			w.await(w.scaled(barrierWait), session.a.exited)
			stop.Release()
			w.expectDone(closing.wait(), "the session closes")
			session.a.Exit()

			Expect(sandbox).To(BeRemoved())
		})
	}

	s.Contract("leak.killed-owner", Hardened, observed,
		"An opt-out container stops within 10 s of its owner's SIGKILL, so that the reaper can take it.").Needing(Needs{Shell: true}).
		Check(func(w *World) {
			owner := w.Agent(optOut())
			sandbox := owner.Sandbox(task)
			owner.Settle()
			w.Given("", func() { Expect(sandbox).To(beIn(running)) })

			owner.process.Signal(syscall.SIGKILL)

			w.Eventually(sandbox.state).WithTimeout(killedOwnerBound).
				Should(Be(sandbox.String()+" exited or removed within 10 s", BeElementOf(exited, removed)))
		})
}

// openWithFailingStart returns the open's refusal.
func openWithFailingStart(w *World, settings Settings) error {
	start := w.fail(Start, nil)
	a := w.Agent(settings)

	err := a.task(task).tryOpen()
	a.Settle()

	w.awaitArrival(start, "", "an attempt to start a container")
	return err
}
