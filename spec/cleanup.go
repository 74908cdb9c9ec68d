package spec

import (
	"syscall"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// cleanupContracts say when a container stays.
func cleanupContracts(c *catalogue) {
	persistNoop := c.contract("cleanup.persist-noop", Core, test("test_cleanup_vm_default_honors_persist_mode"),
		"In persist mode, closing a session leaves the container running. A close is forced only when asked.")
	for _, way := range []string{protocol.WayClose, protocol.WayAgent, protocol.WayTurn} {
		for _, storage := range storages() {
			dated := persistNoop
			if way != protocol.WayTurn {
				dated = storage.untilSessions(dated, "session.lifetime")
			}
			dated.needing(closeWay(way)).when(way+"."+storage.name, func(w *world) {
				a := w.agent(storage.settings)
				for _, s := range a.callers() {
					sandbox := s.open().container()

					s.closeBy(way)
					a.settle()

					w.keeps(sandbox)
				}
				expectOptOutGoes(w, storage.settings)
			})
		}
	}

	exitNoop := c.contract("cleanup.exit-noop", Core, manual(lifecycle),
		"In persist mode, a normal exit leaves the container running.")
	for _, storage := range storages() {
		storage.untilSessions(exitNoop, "session.lifetime").when(storage.name, func(w *world) {
			a := w.agent(storage.settings)
			var sandboxes []*container
			for _, s := range a.callers() {
				sandboxes = append(sandboxes, s.open().container())
			}

			a.end()

			w.spares(sandboxes...)
			expectOptOutGoes(w, storage.settings)
		})
	}

	signalNoop := c.contract("cleanup.signal-noop", Core, manual(lifecycle),
		"In persist mode, SIGINT, SIGTERM, SIGHUP or SIGKILL to the agent leaves the container running.")
	signalled := func(signal syscall.Signal) func(*world) {
		return func(w *world) {
			a := w.agent()
			sandbox := a.sandbox(task)

			a.process.Signal(signal)
			// An agent may survive the signal.
			if w.await(w.scaled(signalWait), a.exited) {
				a.end()
			}

			w.keeps(sandbox)
			expectOptOutGoes(w, settings{})
		}
	}
	signalNoop.when("sigint", signalled(syscall.SIGINT))
	signalNoop.when("sigterm", signalled(syscall.SIGTERM))
	signalNoop.when("sighup", signalled(syscall.SIGHUP))
	signalNoop.from(firstEdition).when("sigkill", signalled(syscall.SIGKILL))

	c.contract("cleanup.sibling", Core, manual(lifecycle),
		"When one of two processes on a container closes and exits, the other keeps it.").
		check(func(w *world) {
			leaver := w.agent()
			leaving := leaver.open(task)
			sandbox := leaving.container()
			staying := w.agent().open(task)
			Expect(staying.container()).To(beTheContainer(sandbox))

			leaving.close()
			leaver.end()

			w.keeps(sandbox)
			Expect(staying.container()).To(beTheContainer(sandbox))
		})

	dropsHandleContract(c)
	safeCloseContract(c)
	idleContract(c)
}

// expectOptOutGoes is the control for a container that stays: with the one
// switch turned, it goes.
func expectOptOutGoes(w *world, rest settings) {
	a := w.agent(rest, optOut())
	control := a.sandbox("control")
	a.end()
	// A late teardown of the container that should stay is the better thing to report.
	w.finish()
	Expect(control).To(beRemoved())
}

// untilSessions ends a contract's tmpfs case, which holds for plain sessions
// only until they get containers of their own.
func (storage variant) untilSessions(c contract, successor string) contract {
	if storage.name == "tmpfs" {
		return c.until(sessionsEdition, successor)
	}
	return c
}

func dropsHandleContract(c *catalogue) {
	dropsHandle := c.contract("cleanup.drops-handle", Core, test("test_cleanup_with_persist_is_noop_for_container"),
		"After a close the next open looks again: it finds the container, or makes one if that has gone.")
	closed := func(w *world) (*session, *container) {
		s := w.agent().open(task)
		sandbox := s.container()
		s.close()
		s.a.settle()
		return s, sandbox
	}
	dropsHandle.when("found", func(w *world) {
		s, sandbox := closed(w)
		from := w.now()

		// They are counted before any command, since docker exec inspects its container too.
		s.open()
		lookups := len(w.calls(from, List, Inspect))

		Expect(s.container()).To(beTheContainer(sandbox))
		Expect(lookups).To(be("at least 1 lookup", BeNumerically(">", 0)))
	})
	dropsHandle.when("gone", func(w *world) {
		s, sandbox := closed(w)
		sandbox.undergo(Remove)

		s.open()

		fresh := w.expectCreated(2)[1]
		Expect(s.container()).To(beTheContainer(fresh))
	})
	dropsHandle.from(firstEdition).when("forced", func(w *world) {
		s := w.agent().open(task)
		sandbox := s.container()
		s.forceClose()
		w.eventually(sandbox).Should(beRemoved())

		Expect(s.open().container()).To(beOtherThan(sandbox))
	})
}

func safeCloseContract(c *catalogue) {
	safe := c.contract("cleanup.safe", Core, test("test_cleanup_on_env_with_no_container_id_does_not_raise"),
		"A default close is no error and harms nothing when it is repeated, has nothing open, or follows a failed open.")
	expectHarmless := func(w *world, s *session, sandbox *container) {
		s.close()
		s.a.settle()
		w.keeps(sandbox)
		Expect(s.open().container()).To(beTheContainer(sandbox))
	}
	safe.when("twice", func(w *world) {
		s := w.agent().open(task)
		sandbox := s.container()
		s.close()
		expectHarmless(w, s, sandbox)
	})
	safe.when("nothing-open", func(w *world) {
		s, planted := w.agent().session(task), w.plant(task, running)
		s.close()
		// An agent may set itself up at its first open, and ignore every close until then.
		s.a.open("other").close()
		expectHarmless(w, s, planted)
	})
	safe.when("failed-open", func(w *world) {
		w.fail(Create, nil)
		s := w.agent().session(task)
		Expect(s.tryOpen()).To(beRefusal("the open fails when nothing can be created"))
		expectHarmless(w, s, w.plant(task, running))
	})
}

func idleContract(c *catalogue) {
	idle := c.contract("cleanup.idle", Core, manual(lifecycle),
		"Once a sandbox has been idle for lifetime_seconds, the idle sweep leaves a persist-mode container running and removes an opt-out one.")
	brief := settings{keyLifetime: 1}
	// sweepAway returns once an opt-out sandbox has been idle long enough to go.
	// It sends no command, which the agent's own timer could overtake.
	sweepAway := func(w *world, made int) {
		a := w.agent(brief, optOut())
		a.open("idler")
		idler := w.expectCreated(made)[made-1]
		w.eventually(func() *container {
			a.sweepIdle()
			return idler
		}).WithPolling(8 * enginePoll).Should(beRemoved())
	}
	idle.when("opt-out", func(w *world) { sweepAway(w, 1) })
	idle.when("persist", func(w *world) {
		a := w.agent(brief)
		a.open(task)
		sandbox := w.expectCreated(1)[0]

		sweepAway(w, 2)
		a.sweepIdle()

		Expect(sandbox).To(beIn(running))
		w.keeps(sandbox)
	})
	idle.when("not-yet", func(w *world) {
		a := w.agent(optOut())
		sandbox := a.sandbox(task)

		sweepAway(w, 2)

		// An agent that gets the unit wrong ends that control at once, so it is no clock.
		Consistently(func() *container {
			a.sweepIdle()
			return sandbox
		}).WithContext(w.ctx).WithTimeout(time.Second).WithPolling(8 * enginePoll).Should(beUntouched())
	})
}
