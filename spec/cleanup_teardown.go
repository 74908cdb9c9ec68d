package spec

import (
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/gomega"
)

// teardownContracts say when a container goes, and how.
func teardownContracts(s *Suite) {
	s.Contract("cleanup.force-remove", Core, test("test_cleanup_vm_force_remove_tears_down_persist_container"),
		"A forced close removes the container even in persist mode, possibly after it returns.").
		Check(func(w *World) {
			session := w.Agent().Open(task)
			sandbox := session.Sandbox()

			w.promised(session.forceClose)

			w.Eventually(sandbox).Should(BeRemoved())
		})

	optsOut := s.Contract("cleanup.opt-out", Core, manual(lifecycle),
		"In opt-out mode a normal exit removes the container, and so does a close, possibly after it returns.")
	for _, storage := range storages() {
		optsOut.Case("exit."+storage.name, func(w *World) { expectOptOutExitRemoves(w, storage.settings) })
		optsOut.Case("close."+storage.name, func(w *World) {
			session := w.Agent(storage.settings, optOut()).Open(task)
			sandbox := session.Sandbox()

			w.promised(session.Close)

			w.Eventually(sandbox).Should(BeRemoved())
		})
	}

	graceful := s.Contract("cleanup.graceful", Core, test("test_cleanup_with_persist_disabled_stops_and_rms"),
		"Teardown asks for a stop with 10 s of grace, and removes the container only after that.")
	for _, t := range teardowns() {
		graceful.Case(t.name, func(w *World) {
			session, sandbox := t.open(w)
			// A removal that does not wait for the stop overtakes this one.
			w.delay(Stop, sandbox, 300*time.Millisecond)

			t.expectRemoval(session, sandbox)
			w.quiet()

			expectGracefulStop(w, sandbox)
		})
	}

	stopFails := s.Contract("cleanup.stop-fails", Core, observed, "When the stop fails, teardown still removes the container.")
	for _, t := range teardowns() {
		stopFails.Case(t.name, func(w *World) {
			t.presumed(w)
			session, sandbox := t.open(w)
			w.fail(Stop, sandbox)

			t.endure(session)

			w.Eventually(sandbox).Should(BeRemoved())
		})
	}

	removeFails := s.Contract("cleanup.remove-fails", Core, observed,
		"A failed removal neither crashes the agent nor blocks its next open.")
	for _, t := range teardowns() {
		removeFails.Case(t.name, func(w *World) {
			session, sandbox := t.open(w)
			removal := w.fail(Remove, sandbox)

			w.promised(func() { t.endure(session) })

			w.awaitArrival(removal, t.contract, "an attempt to remove "+sandbox.String())
			Expect(session.a.stillGets(task)).To(beIn(running))
		})
	}

	keepsWorkspace := s.Contract("cleanup.keeps-workspace", Core, manual("Docker Backend"),
		"With container_persistent, the workspace and home folders on the host outlive the container.")
	for _, t := range teardowns() {
		keepsWorkspace.Case(t.name, func(w *World) {
			session, sandbox := t.open(w)
			files := []string{filepath.Join(sandbox.hostFolder("/workspace"), "kept"), filepath.Join(sandbox.hostFolder("/root"), "kept")}
			for _, file := range files {
				w.expectDone(os.WriteFile(file, []byte("kept"), 0o644), "the user can write to the sandbox's folders")
			}

			t.endure(session)
			session.a.Exit()

			w.Given(t.contract, func() { Expect(sandbox).To(BeRemoved()) })
			for _, file := range files {
				Expect(read(file)).To(equal(file+" to hold", "kept"))
			}
		})
	}

	s.Contract("cleanup.exit-waits", Core, test("test_cleanup_uses_subprocess_run_not_detached_shell"),
		"With a stop that takes up to 10 s, an opt-out container is gone when the process has exited. Nothing is left to a detached child.").
		Needing(Needs{Patience: slowStop}).
		Check(func(w *World) {
			w.presumes("cleanup.opt-out", func(w *World) { expectOptOutExitRemoves(w, nil) })
			a := w.Agent(optOut())
			sandbox := a.Sandbox(task)
			w.delay(Stop, sandbox, slowStop)

			a.exitWithin(a.bound)

			Expect(sandbox).To(BeRemoved())
		})

	s.Contract("cleanup.exit-bounded", Core, observed,
		"With a stop that hangs, exit takes at most 20 s per sandbox. The container may remain.").Needing(Needs{Patience: exitBound}).
		Check(func(w *World) {
			a := w.Agent(optOut())
			sandbox := a.Sandbox(task)
			stop := w.hold(Stop, sandbox)

			a.exitWithin(exitBound)

			// A teardown with no stop has nothing to hang on.
			if sandbox.state() != removed {
				w.awaitArrival(stop, "cleanup.opt-out", "an attempt to stop "+sandbox.String())
			}
		})

	unopened := s.Contract("cleanup.force-unopened", Hardened, observed,
		"In persist mode a forced close removes every container that an open could have adopted, opened or not. In opt-out mode it removes only the process's own.")
	unopened.Case("persist", func(w *World) {
		w.presumesAdoption()
		live, idle, other := w.Plant(task, running), w.Plant(task, exited), w.Plant("other", running)

		a := w.Agent()
		w.promised(a.task(task).forceClose)
		a.Settle()

		Expect(live).To(BeRemoved())
		Expect(idle).To(BeRemoved())
		w.Spares(other)
	})
	unopened.Case("opt-out", func(w *World) {
		shared := w.Plant(task, running)
		session := w.Agent(optOut()).Open(task)
		own := session.Sandbox()
		w.Given("reuse.opt-out", func() { Expect(own).To(BeOtherThan(shared)) })

		session.forceClose()
		session.a.Settle()

		w.Spares(shared)
		w.Control("cleanup.force-remove", func() { w.Eventually(own).Should(BeRemoved()) })
	})
}

func expectGracefulStop(w *World, sandbox *Sandbox) {
	var stop *Call
	for _, call := range w.callsSince(sandbox.since, Stop, Kill, Remove) {
		switch {
		case call.Container != sandbox.ID:
		case call.Verb == Stop && stop == nil:
			stop = &call
		case stop == nil || stop.Ended.IsZero() || call.Began.Before(stop.Ended):
			w.harness.Blame(call)
			violated("a finished stop first", "a "+string(call.Verb)+" before that")
		}
	}
	if stop == nil {
		violated("a stop of "+sandbox.String(), "none")
		return
	}
	Expect(stop.Grace).To(equal("a grace of", stopGrace))
}
