package spec

import (
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// teardown is a close that removes the container.
type teardown struct {
	name     string
	settings settings
	force    bool
}

func teardowns() []teardown {
	return []teardown{{"forced", settings{}, true}, {"opt-out", optOut(), false}}
}

func (t teardown) open(w *world) (*session, *container) {
	s := w.agent(t.settings).open(task)
	return s, s.container()
}

func (t teardown) request(s *session) error { return s.requestClose(protocol.WayClose, t.force) }

// endure closes while a fault is in force, which the close may report.
func (t teardown) endure(s *session) {
	_ = refusalOnly(t.request(s))
	s.a.settle()
}

// teardownContracts say when a container goes, and how.
func teardownContracts(c *catalogue) {
	c.contract("cleanup.force-remove", Core, test("test_cleanup_vm_force_remove_tears_down_persist_container"),
		"A forced close removes the container even in persist mode, possibly after it returns.").
		check(func(w *world) {
			s := w.agent().open(task)
			sandbox := s.container()

			s.forceClose()

			w.eventually(sandbox).Should(beRemoved())
		})

	optsOut := c.contract("cleanup.opt-out", Core, manual(lifecycle),
		"In opt-out mode a normal exit removes the container, and so does a close, possibly after it returns.")
	for _, storage := range storages() {
		optsOut.when("exit."+storage.name, func(w *world) { expectOptOutGoes(w, storage.settings) })
		optsOut.when("close."+storage.name, func(w *world) {
			s := w.agent(storage.settings, optOut()).open(task)
			sandbox := s.container()

			s.close()

			w.eventually(sandbox).Should(beRemoved())
		})
	}

	teardownStepContracts(c)
	exitContracts(c)
	forceUnopenedContract(c)
}

func teardownStepContracts(c *catalogue) {
	graceful := c.contract("cleanup.graceful", Core, test("test_cleanup_with_persist_disabled_stops_and_rms"),
		"Teardown asks for a stop with 10 s of grace, and removes the container only after that.")
	for _, t := range teardowns() {
		graceful.when(t.name, func(w *world) {
			s, sandbox := t.open(w)
			// A removal that does not wait for the stop overtakes this one.
			w.delay(Stop, sandbox, 300*time.Millisecond)

			Expect(t.request(s)).To(succeed("the session closes"))

			w.eventually(sandbox).Should(beRemoved())
			w.quiet()
			expectGracefulStop(w, sandbox)
		})
	}

	stopFails := c.contract("cleanup.stop-fails", Core, observed, "When the stop fails, teardown still removes the container.")
	for _, t := range teardowns() {
		stopFails.when(t.name, func(w *world) {
			s, sandbox := t.open(w)
			w.fail(Stop, sandbox)

			t.endure(s)

			w.eventually(sandbox).Should(beRemoved())
		})
	}

	removeFails := c.contract("cleanup.remove-fails", Core, observed,
		"A failed removal neither crashes the agent nor blocks its next open.")
	for _, t := range teardowns() {
		removeFails.when(t.name, func(w *world) {
			s, sandbox := t.open(w)
			removal := w.fail(Remove, sandbox)

			t.endure(s)

			w.expectArrival(removal, "an attempt to remove "+sandbox.String())
			Expect(s.open().container()).To(beIn(running))
		})
	}

	keepsWorkspace := c.contract("cleanup.keeps-workspace", Core, manual("Docker Backend"),
		"With container_persistent, the workspace and home folders on the host outlive the container.")
	for _, t := range teardowns() {
		keepsWorkspace.when(t.name, func(w *world) {
			s, sandbox := t.open(w)
			var files []string
			for _, path := range []string{"/workspace", "/root"} {
				file := filepath.Join(sandbox.hostFolder(path), "kept")
				Expect(os.WriteFile(file, []byte("kept"), 0o644)).To(succeed("the user can write to the folder behind " + path))
				files = append(files, file)
			}

			t.endure(s)
			s.a.end()

			Expect(sandbox).To(beRemoved())
			for _, file := range files {
				Expect(read(file)).To(equal(file+" to hold", "kept"))
			}
		})
	}
}

func expectGracefulStop(w *world, sandbox *container) {
	var stop *Call
	for _, call := range w.calls(sandbox.since, Stop, Kill, Remove) {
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

func exitContracts(c *catalogue) {
	c.contract("cleanup.exit-waits", Core, test("test_cleanup_uses_subprocess_run_not_detached_shell"),
		"With a stop that takes up to 10 s, an opt-out container is gone when the process has exited. Nothing is left to a detached child.").
		needing(patience(slowStop)).
		check(func(w *world) {
			a := w.agent(optOut())
			sandbox := a.sandbox(task)
			w.delay(Stop, sandbox, slowStop)

			a.exitWithin(a.bound)

			Expect(sandbox).To(beRemoved())
		})

	c.contract("cleanup.exit-bounded", Core, observed,
		"With a stop that hangs, exit takes at most 20 s per sandbox. The container may remain.").needing(patience(exitBound)).
		check(func(w *world) {
			a := w.agent(optOut())
			sandbox := a.sandbox(task)
			stop := w.hold(Stop, sandbox)

			a.exitWithin(exitBound)

			// A teardown with no stop has nothing to hang on.
			if sandbox.state() != removed {
				w.expectArrival(stop, "an attempt to stop "+sandbox.String())
			}
		})
}

func forceUnopenedContract(c *catalogue) {
	unopened := c.contract("cleanup.force-unopened", Hardened, observed,
		"In persist mode a forced close removes every container that an open could have adopted, opened or not. In opt-out mode it removes only the process's own.")
	unopened.when("persist", func(w *world) {
		live, idle, other := w.plant(task, running), w.plant(task, exited), w.plant("other", running)

		a := w.agent()
		a.session(task).forceClose()
		a.settle()

		Expect(live).To(beRemoved())
		Expect(idle).To(beRemoved())
		w.spares(other)
	})
	unopened.when("opt-out", func(w *world) {
		shared := w.plant(task, running)
		s := w.agent(optOut()).open(task)
		own := s.container()

		s.forceClose()
		s.a.settle()

		w.eventually(own).Should(beRemoved())
		w.spares(shared)
	})
}
