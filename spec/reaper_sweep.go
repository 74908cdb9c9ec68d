package spec

import (
	"time"

	. "github.com/onsi/gomega"
)

// sweepContracts say when the sweep runs, and what it withstands.
func sweepContracts(s *Suite) {
	s.Contract("reaper.list-fails", Core, test("test_reap_orphan_handles_docker_ps_failure_gracefully"),
		"When every listing fails, nothing is removed and the open goes ahead.").
		Check(func(w *World) {
			w.presumesOpen()
			orphan := w.oldOrphan()
			listing := w.fail(List, nil)

			w.promised(w.Agent().sweep)

			w.Spares(orphan)
			w.finish()
			listing.Release()
			w.controlReapable(orphan)
		})

	oneFails := s.Contract("reaper.one-fails", Core, test("test_reap_orphan_continues_after_individual_rm_failure"),
		"One failed inspect or removal does not end the sweep.")
	for _, verb := range []Verb{Inspect, Remove} {
		oneFails.Case(string(verb), func(w *World) {
			w.presumesReaper()
			before, broken, after := w.oldOrphan(), w.oldOrphan(), w.oldOrphan()
			w.fail(verb, broken)

			w.promised(w.Agent().sweep)

			Expect(before).To(BeRemoved())
			Expect(after).To(BeRemoved())
		})
	}

	bounded := s.Contract("reaper.bounded", Core, observed,
		"One hung inspect or removal delays the open by less than 45 s.").Needing(Needs{Patience: openBound})
	for _, verb := range []Verb{Inspect, Remove} {
		bounded.Case(string(verb), func(w *World) {
			stuck := w.oldOrphan()
			hang := w.hold(verb, stuck)

			w.Agent().getsWithin(openBound, task)

			// A reaper that takes the age from the listing never inspects.
			if !w.await(w.scaled(backgroundWait), func() bool { return hang.Arrivals() > 0 || len(stuck.changes()) > 0 }) {
				w.Given("reaper.removes-old", func() { violated("a sweep that gets to "+stuck.String(), "none") })
			}
		})
	}

	once := s.Contract("reaper.once", Core, test("test_maybe_reap_runs_once_per_process"),
		"A process sweeps once, however many opens it makes, parallel ones too.")
	once.Case("later-opens", func(w *World) {
		early := w.oldOrphan()
		a := w.Agent()
		a.sweep()
		w.controlReaped(early)

		late := w.oldOrphan()
		a.Open("second").Close()
		a.Open("second")
		a.Settle()

		w.Spares(late)
	})
	once.Needing(Needs{Patience: rivalWait}).Case("parallel-opens", func(w *World) {
		early := w.oldOrphan()
		removal := w.hold(Remove, early)
		a := w.Agent()
		first := inBackground(a.task(task).requestOpen)
		w.awaitArrival(removal, "reaper.removes-old", "an attempt to remove "+early.String())

		// The second open comes while the sweep is under way, and may wait for it.
		late := w.oldOrphan()
		second := inBackground(a.task("second").requestOpen)
		w.await(rivalWait, second.answered)
		removal.Release()
		w.expectDone(first.wait(), "the first open succeeds")
		w.expectDone(second.wait(), "the second open succeeds")
		a.Settle()

		w.Spares(late)
	})

	s.Contract("reaper.disabled", Core, test("test_maybe_reap_respects_disable_flag"), "With docker_orphan_reaper off there is no sweep.").
		Check(func(w *World) {
			orphan := w.oldOrphan()

			w.Agent(noReaper()).sweep()

			w.Spares(orphan)
			w.controlReapable(orphan)
		})

	podman := s.Contract("reaper.podman", Hardened, observed,
		"The sweep and the preference for a running container work with Podman's template output.").Needing(Needs{CLI: true})
	podman.Case("sweep", func(w *World) {
		expectSweepTells(w.Agent(Variables{binaryVariable: w.Podman}).task(task), w.orphan(time.Minute), w.oldOrphan())
		givenPodman(w)
	})
	podman.Case("preference", func(w *World) {
		live, idle := w.Plant(task, running), w.Plant(task, exited)
		expectPreferred(w.Agent(Variables{binaryVariable: w.Podman}), live, idle)
		givenPodman(w)
	})
	podman.Case("preference-reversed", func(w *World) {
		idle, live := w.Plant(task, exited), w.Plant(task, running)
		expectPreferred(w.Agent(Variables{binaryVariable: w.Podman}), live, idle)
		givenPodman(w)
	})
}

// givenPodman keeps an agent that never saw Podman's output from passing.
func givenPodman(w *World) {
	w.Given("container.binary", func() { Expect(programsRun(w)).To(Be("calls of podman", ContainElement("podman"))) })
}
