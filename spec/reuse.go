package spec

import (
	"slices"
	"syscall"

	. "github.com/onsi/gomega"
)

// reuseContracts say how a process attaches to a container that is already there.
func reuseContracts(s *Suite) {
	s.Contract("reuse.running", Core, manual(lifecycle),
		"A new process attaches to the running container of its task and profile, and creates, starts and restarts nothing.").
		Check(func(w *World) {
			w.follows("label.identity", expectTaskLabel)
			first := w.Agent().Open(task).outliving()

			Expect(w.Agent().Sandbox(task)).To(BeTheContainer(first))
			w.expectCreated(1)
			w.Keeps(first)
		})

	rawID := s.Contract("reuse.raw-id", Core, test("test_label_sanitizer_rejects_invalid_characters"),
		"A task whose id had to be sanitized or cut for its label finds its container again.")
	for _, id := range slices.Concat(unsafeIDs(), longIDs(), []taskID{{name: "empty"}}) {
		rawID.Case(id.name, func(w *World) {
			w.presumesReuse()
			// tmpfs keeps an odd id out of host paths. But with it, an empty id may count as a plain session.
			storage := Settings{keyPersistent: id.raw == ""}
			first := w.Agent(storage).Sandbox(id.raw)

			Expect(w.Agent(storage).Sandbox(id.raw)).To(BeTheContainer(first))
		})
	}

	stopped := s.Contract("reuse.stopped", Core, test("test_reuse_starts_stopped_container_before_attaching"),
		"A container that exited recently, or was never started, is started and used.")
	for _, state := range []string{exited, created} {
		stopped.Case(state, func(w *World) {
			w.presumesAdoption()
			planted := w.Plant(task, state)

			Expect(w.Agent().stillGets(task)).To(BeTheContainer(planted))
			w.expectCreated(0)
		})
	}

	prefers := s.Contract("reuse.prefers-running", Core, test("test_find_reusable_container_prefers_running_over_stopped"),
		"Among duplicates a running one is used, wherever it is listed, and the others stay as they are.")
	prefers.Case("listed-first", func(w *World) {
		idle, live := w.Plant(task, exited), w.Plant(task, running)
		expectPreferred(w.Agent(), live, idle)
	})
	prefers.Case("listed-last", func(w *World) {
		live, idle := w.Plant(task, running), w.Plant(task, exited)
		expectPreferred(w.Agent(), live, idle)
	})

	s.Contract("reuse.one-of-stopped", Core, observed,
		"Of several recently stopped duplicates exactly one is started, and none is created.").
		Check(func(w *World) {
			w.presumesAdoption()
			one, other := w.Plant(task, exited), w.Plant(task, exited)

			a := w.Agent()
			used := a.stillGets(task)
			a.Settle()

			if used.ID == other.ID {
				one, other = other, one
			}
			Expect(used).To(BeTheContainer(one))
			w.expectCreated(0)
			w.Spares(other)
		})

	s.Contract("reuse.after-kill", Core, manual(lifecycle),
		"A process attaches to the container of one that was killed by SIGKILL.").
		Check(func(w *World) {
			w.presumesReuse()
			killed := w.Agent()
			first := killed.Sandbox(task)

			killed.process.Signal(syscall.SIGKILL)
			killed.Exit()

			Expect(w.Agent().stillGets(task)).To(BeTheContainer(first))
		})

	s.Contract("reuse.start-fails", Core, test("test_reuse_falls_back_to_fresh_run_when_start_fails"),
		"When a stopped container will not start, the caller gets a fresh one and no error.").
		Check(func(w *World) {
			w.presumesAdoption()
			broken := w.Plant(task, exited)
			start := w.fail(Start, broken)

			Expect(w.Agent().stillGets(task)).To(BeOtherThan(broken))
			w.awaitArrival(start, "reuse.stopped", "an attempt to start "+broken.String())
		})

	s.Contract("reuse.lookup-fails", Core, observed,
		"When every listing fails, the caller still gets a working sandbox, which may be a duplicate.").
		Check(func(w *World) {
			w.Plant(task, running)
			w.fail(List, nil)

			Expect(w.Agent().stillGets(task)).To(beIn(running))
		})

	bounded := s.Contract("reuse.bounded", Core, observed,
		"When every listing hangs, or the start does, the caller has a working sandbox within 45 s.").Needing(Needs{Patience: openBound})
	bounded.Case("listing", func(w *World) {
		w.hold(List, nil)

		Expect(w.Agent().getsWithin(openBound, task)).To(beIn(running))
	})
	bounded.Case("start", func(w *World) {
		stuck := w.Plant(task, exited)
		start := w.hold(Start, stuck)

		Expect(w.Agent().getsWithin(openBound, task)).To(BeOtherThan(stuck))
		w.awaitArrival(start, "reuse.stopped", "an attempt to start "+stuck.String())
	})
}

// expectPreferred expects an agent to use the live one of two duplicates.
func expectPreferred(a *Agent, live, idle *Sandbox) {
	a.w.presumesAdoption()
	Expect(a.Sandbox(task)).To(BeTheContainer(live))
	a.Settle()
	a.w.Keeps(live)
	a.w.Spares(idle)
}
