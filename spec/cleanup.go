package spec

import (
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// cleanupContracts say when a container stays.
func cleanupContracts(s *Suite) {
	persistNoop := s.Contract("cleanup.persist-noop", Core, test("test_cleanup_vm_default_honors_persist_mode"),
		"In persist mode, closing a session leaves the container running. A close is forced only when asked.")
	for _, way := range []string{protocol.WayClose, protocol.WayAgent, protocol.WayTurn} {
		for _, storage := range storages() {
			dated := persistNoop.Needing(Needs{CloseWay: way})
			if way != protocol.WayTurn {
				dated = dated.untilSessions(storage, "session.lifetime")
			}
			dated.Case(way+"."+storage.name, func(w *World) {
				for _, session := range w.Agent(storage.settings).callers() {
					expectCloseKeeps(session, way)
				}
				w.controlOptOutGoes(storage.settings)
			})
		}
	}

	exitNoop := s.Contract("cleanup.exit-noop", Core, manual(lifecycle), "In persist mode, a normal exit leaves the container running.")
	for _, storage := range storages() {
		exitNoop.untilSessions(storage, "session.lifetime").Case(storage.name, func(w *World) {
			w.followsClose()
			a := w.Agent(storage.settings)
			sandboxes := a.callersSandboxes()

			a.Exit()

			w.Spares(sandboxes...)
			w.controlOptOutGoes(storage.settings)
		})
	}

	signalNoop := s.Contract("cleanup.signal-noop", Core, manual(lifecycle),
		"In persist mode, SIGINT, SIGTERM, SIGHUP or SIGKILL to the agent leaves the container running.")
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL} {
		signalNoop.Case(strings.ToLower(unix.SignalName(signal)), func(w *World) {
			w.followsClose()
			a := w.Agent()
			sandbox := a.Sandbox(task)

			a.process.Signal(signal)
			// An agent may survive the signal.
			if w.await(w.scaled(signalWait), a.exited) {
				a.Exit()
			}

			w.Keeps(sandbox)
			w.controlOptOutGoes(nil)
		})
	}

	s.Contract("cleanup.sibling", Core, manual(lifecycle),
		"When one of two processes on a container closes and exits, the other keeps it.").
		Check(func(w *World) {
			leaving := w.Agent().Open(task)
			sandbox := leaving.Sandbox()
			staying := w.Agent().Open(task)
			w.Given("reuse.running", func() { Expect(staying.Sandbox()).To(BeTheContainer(sandbox)) })

			leaving.Close()
			leaving.a.Exit()

			w.Keeps(sandbox)
			w.promised(func() { Expect(staying.Sandbox()).To(BeTheContainer(sandbox)) })
		})

	dropsHandle := s.Contract("cleanup.drops-handle", Core, test("test_cleanup_with_persist_is_noop_for_container"),
		"After a close the next open looks again: it finds the container, or makes one if that has gone.")
	dropsHandle.Case("found", func(w *World) {
		w.presumesReuse()
		session, sandbox := closedSession(w)
		w.Given("cleanup.persist-noop", func() { Expect(sandbox).NotTo(BeRemoved()) })
		from := w.now()

		// They are counted before any command, since docker exec inspects its container too.
		session.open()
		lookups := len(w.callsSince(from, List, Inspect))

		Expect(session.Sandbox()).To(BeTheContainer(sandbox))
		Expect(lookups).To(Be("at least 1 lookup", BeNumerically(">", 0)))
	})
	dropsHandle.Case("gone", func(w *World) {
		session, sandbox := closedSession(w)
		sandbox.Undergo(Remove)

		w.promised(func() {
			session.open()
			fresh := w.expectCreated(2)[1]
			Expect(session.Sandbox()).To(BeTheContainer(fresh))
		})
	})
	dropsHandle.Case("forced", func(w *World) {
		session := w.Agent().Open(task)
		sandbox := session.Sandbox()

		session.forceClose()
		w.Given("cleanup.force-remove", func() { w.Eventually(sandbox).Should(BeRemoved()) })

		Expect(session.a.stillGets(task)).To(BeOtherThan(sandbox))
	})

	safe := s.Contract("cleanup.safe", Core, test("test_cleanup_on_env_with_no_container_id_does_not_raise"),
		"A default close is no error and harms nothing when it is repeated, has nothing open, or follows a failed open.")
	safe.Case("twice", func(w *World) {
		w.presumesCloseKeeps()
		session, sandbox := closedSession(w)
		w.Given("cleanup.persist-noop", func() { Expect(sandbox).To(BeUntouched()) })

		expectHarmlessClose(session, sandbox)
	})
	safe.Case("nothing-open", func(w *World) {
		session, planted := w.Agent().task(task), w.Plant(task, running)

		w.promised(session.Close)
		// An agent may set itself up at its first open, and ignore every close until then.
		session.a.Open("other").Close()
		expectHarmlessClose(session, planted)
	})
	safe.Case("failed-open", func(w *World) {
		create := w.fail(Create, nil)
		session := w.Agent().task(task)
		w.Given("", func() { Expect(session.tryOpen()).To(beRefusal("the open fails when nothing can be created")) })
		create.Release()

		expectHarmlessClose(session, w.Plant(task, running))
	})

	idle := s.Contract("cleanup.idle", Core, manual(lifecycle),
		"Once a sandbox has been idle for lifetime_seconds, the idle sweep leaves a persist-mode container running and removes an opt-out one.")
	idle.Case("opt-out", func(w *World) {
		w.followsOptOut()
		expectIdlerGoes(w, 1)
	})
	idle.Case("persist", func(w *World) {
		a := w.Agent(Settings{keyLifetime: 1})
		a.Open(task)
		sandbox := w.newest(1)

		w.Control("cleanup.idle", func() { expectIdlerGoes(w, 2) })

		Expect(a.sweepingIdle(sandbox)()).To(beIn(running))
		w.Keeps(sandbox)
	})
	idle.Case("not-yet", func(w *World) {
		a := w.Agent(optOut())
		sandbox := a.Sandbox(task)

		w.Control("cleanup.idle", func() { expectIdlerGoes(w, 2) })

		// An agent that gets the unit wrong ends that control at once, so it is no clock.
		Consistently(a.sweepingIdle(sandbox)).WithContext(w.ctx).WithTimeout(time.Second).WithPolling(slowPoll).Should(BeUntouched())
	})
}

func expectCloseKeeps(session *Session, way string) {
	sandbox := session.open().Sandbox()

	session.closeBy(way)
	session.a.Settle()

	session.a.w.Keeps(sandbox)
}

func closedSession(w *World) (*Session, *Sandbox) {
	session := w.Agent().Open(task)
	sandbox := session.Sandbox()
	session.Close()
	session.a.Settle()
	return session, sandbox
}

func expectHarmlessClose(session *Session, sandbox *Sandbox) {
	w := session.a.w
	w.promised(session.Close)
	session.a.Settle()

	w.Keeps(sandbox)
	w.Control("reuse.adopts", func() { Expect(session.open().Sandbox()).To(BeTheContainer(sandbox)) })
}

// expectIdlerGoes returns once an opt-out sandbox, the nth of the check, has been
// idle long enough to go. It sends no command, which the agent's own timer could overtake.
func expectIdlerGoes(w *World, nth int) {
	a := w.Agent(Settings{keyLifetime: 1}, optOut())
	a.Open("idler")
	w.Eventually(a.sweepingIdle(w.newest(nth))).WithPolling(slowPoll).Should(BeRemoved())
}
