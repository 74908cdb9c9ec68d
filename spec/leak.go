package spec

import (
	"syscall"

	. "github.com/onsi/gomega"
)

func leakContracts(c *catalogue) {
	failedStart := c.contract("leak.failed-start", Hardened, observed,
		"A container that is created but cannot start is not left behind.")
	for _, mode := range modes() {
		failedStart.when(mode.name, func(w *world) {
			start := w.fail(Start, nil)
			a := w.agent(mode.settings)

			_ = a.session(task).tryOpen()
			a.settle()

			w.expectArrival(start, "an attempt to start a container")
			for _, call := range w.calls(0, Start) {
				if !call.Probe {
					Expect(w.container(call.Container)).To(beRemoved())
				}
			}
		})
	}

	startReason := c.contract("leak.start-reason", Hardened, observed,
		"When a new container cannot start, the open's error has the daemon's reason.").from(firstEdition)
	for _, mode := range modes() {
		startReason.when(mode.name, func(w *world) {
			start := w.fail(Start, nil)

			err := w.agent(mode.settings).session(task).tryOpen()

			w.expectArrival(start, "an attempt to start a container")
			Expect(err).To(beRefusal("an error with the daemon's reason: "+injected, injected))
		})
	}

	closeThenExit := c.contract("leak.close-then-exit", Hardened, observed,
		"A close followed at once by exit still completes a slow teardown.").needing(patience(stageWait))
	for _, t := range teardowns() {
		closeThenExit.when(t.name, func(w *world) {
			s, sandbox := t.open(w)
			stop := w.hold(Stop, sandbox)

			closing := inBackground(func() error {
				defer s.a.process.CloseInput()
				return t.request(s)
			})
			w.await(stageWait, s.a.exited)
			stop.Release()
			Expect(closing.wait()).To(succeed("the session closes"))
			s.a.end()

			Expect(sandbox).To(beRemoved())
		})
	}

	c.contract("leak.killed-owner", Hardened, observed,
		"An opt-out container stops within 10 s of its owner's SIGKILL, so that the reaper can take it.").needing(shell).
		check(func(w *world) {
			owner := w.agent(optOut())
			sandbox := owner.sandbox(task)
			owner.settle()
			Expect(sandbox).To(beIn(running))

			owner.process.Signal(syscall.SIGKILL)

			w.eventually(sandbox.state).WithTimeout(killedOwnerBound).
				Should(be(sandbox.String()+" exited or removed within 10 s", BeElementOf(exited, removed)))
		})
}
