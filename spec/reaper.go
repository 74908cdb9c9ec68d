package spec

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/gomega"
)

// sweep triggers the agent's reaper by a first open, and waits for its end.
func (a *agent) sweep() {
	a.open(task)
	a.settle()
}

// expectSwept expects a sweep to take one orphan and leave a container that
// differs from it in one thing.
func (a *agent) expectSwept(goes, stays *container) {
	a.sweep()
	a.w.spares(stays)
	Expect(goes).To(beRemoved())
}

// expectThreshold plants orphans either side of a threshold once the agent is
// up, so that its start-up time does not age them.
func (a *agent) expectThreshold(threshold time.Duration) {
	a.expectSwept(a.w.orphan(threshold+oldMargin), a.w.orphan(threshold-youngMargin))
}

func reaperContracts(c *catalogue) {
	c.contract("reaper.removes-old", Core, manual(lifecycle),
		"Once its first open has settled, a process has removed its profile's containers that exited longer ago than the threshold.").
		check(func(w *world) {
			orphans := []*container{w.oldOrphan(), w.oldOrphan(), w.oldOrphan()}

			w.agent().sweep()

			for _, orphan := range orphans {
				Expect(orphan).To(beRemoved())
			}
		})

	c.contract("reaper.spares-young", Core, test("test_reap_orphan_spares_recently_exited_container"),
		"An orphan younger than the threshold stays. Its age counts from FinishedAt, not from its creation or start.").
		check(func(w *world) { w.agent().expectSwept(w.oldOrphan(), w.orphan(time.Minute)) })

	threshold := c.contract("reaper.threshold", Core, test("test_maybe_reap_doubles_lifetime_for_max_age"),
		"The threshold is twice lifetime_seconds, so 600 s by default.")
	threshold.when("default", func(w *world) { w.agent().expectThreshold(defaultThreshold) })
	threshold.when("longer", func(w *world) { w.agent(settings{keyLifetime: 1000}).expectThreshold(2000 * time.Second) })
	threshold.when("shorter", func(w *world) { w.agent(settings{keyLifetime: 100}).expectThreshold(200 * time.Second) })

	c.contract("reaper.floor", Core, test("test_maybe_reap_floors_at_60_seconds"),
		"A lifetime under 60 s counts as 60 s, so the threshold is at least 120 s.").
		check(func(w *world) { w.agent(settings{keyLifetime: 30}).expectThreshold(120 * time.Second) })

	// So the reaper cannot reclaim an abandoned persist-mode container, which keeps running.
	sparesRunning := c.contract("reaper.spares-running", Core, manual(lifecycle),
		"The sweep never touches a running or paused container, even with an old FinishedAt from before a restart.")
	for _, state := range []string{running, paused} {
		sparesRunning.when(state, func(w *world) {
			w.agent().expectSwept(w.oldOrphan(), w.plant("live", state).finishedAgo(time.Hour))
		})
	}

	c.contract("reaper.profile", Core, manual(lifecycle), "Another profile's orphans stay.").
		check(func(w *world) {
			w.agent().expectSwept(w.oldOrphan(), w.oldOrphan(labels{profileLabel: w.profile + "0"}))
		})

	marker := c.contract("reaper.marker", Core, manual(lifecycle), "A container without hermes-agent=1 stays.")
	marker.when("absent", func(w *world) { w.agent().expectSwept(w.oldOrphan(), w.oldOrphan(labels{markerLabel: ""})) })
	marker.when("zero", func(w *world) { w.agent().expectSwept(w.oldOrphan(), w.oldOrphan(labels{markerLabel: "0"})) })

	finishedAtContracts(c)
	sweepFaultContracts(c)
	sweepCountContracts(c)

	podman := c.contract("reaper.podman", Hardened, observed,
		"The sweep and the preference for a running container work with Podman's template output.").needing(commandLine)
	onPodman := func(w *world) *agent { return w.agent(variables{binaryVariable: w.Podman}) }
	podman.when("sweep", func(w *world) { onPodman(w).expectSwept(w.oldOrphan(), w.orphan(time.Minute)) })
	podman.when("preference", func(w *world) {
		live, idle := w.plant(task, running), w.plant(task, exited)
		expectPreferred(w, onPodman(w), live, idle)
	})
	podman.when("preference-reversed", func(w *world) {
		idle, live := w.plant(task, exited), w.plant(task, running)
		expectPreferred(w, onPodman(w), live, idle)
	})
}

func finishedAtContracts(c *catalogue) {
	nanoseconds := c.contract("reaper.nanoseconds", Core, test("test_container_finished_at_parses_nanosecond_timestamp"),
		"FinishedAt is understood with 0 to 9 fractional digits, and with a numeric offset.")
	writtenAs := func(digits int, zone *time.Location) func(*world) {
		return func(w *world) {
			aged := func(age time.Duration) *container {
				at := time.Now().Add(-age).In(zone)
				fraction := strings.TrimSuffix(".123456789"[:digits+1], ".")
				return w.oldOrphan().finishedAt(at.Format("2006-01-02T15:04:05") + fraction + at.Format("Z07:00"))
			}
			w.agent().expectSwept(aged(time.Hour), aged(time.Minute))
		}
	}
	for digits := range 10 {
		nanoseconds.when(fmt.Sprintf("%d-digits", digits), writtenAs(digits, time.UTC))
	}
	nanoseconds.when("offset-east", writtenAs(9, time.FixedZone("", (5*60+30)*60)))
	nanoseconds.when("offset-west", writtenAs(9, time.FixedZone("", -8*60*60)))

	unknownAge := c.contract("reaper.unknown-age", Core, test("test_reap_orphan_skips_container_with_unparseable_finished_at"),
		"A container whose FinishedAt is the zero time, empty, no date or in the future stays, and the others are still swept.")
	finishedAt := func(text func() string) func(*world) {
		return func(w *world) {
			before, unknown, after := w.oldOrphan(), w.oldOrphan().finishedAt(text()), w.oldOrphan()

			w.agent().expectSwept(before, unknown)

			Expect(after).To(beRemoved())
		}
	}
	unknownAge.when("zero", finishedAt(func() string { return "0001-01-01T00:00:00Z" }))
	unknownAge.when("empty", finishedAt(func() string { return "" }))
	unknownAge.when("text", finishedAt(func() string { return "not a date" }))
	unknownAge.when("future", finishedAt(func() string { return time.Now().Add(time.Hour).UTC().Format(time.RFC3339) }))
}

func sweepFaultContracts(c *catalogue) {
	c.contract("reaper.list-fails", Core, test("test_reap_orphan_handles_docker_ps_failure_gracefully"),
		"When every listing fails, nothing is removed and the open goes ahead.").
		check(func(w *world) {
			orphan := w.oldOrphan()
			listing := w.fail(List, nil)

			w.agent().sweep()
			w.spares(orphan)
			w.finish()

			listing.Release()
			expectReapable(w, orphan)
		})

	oneFails := c.contract("reaper.one-fails", Core, test("test_reap_orphan_continues_after_individual_rm_failure"),
		"One failed inspect or removal does not end the sweep.")
	for _, verb := range []Verb{Inspect, Remove} {
		oneFails.when(string(verb), func(w *world) {
			before, broken, after := w.oldOrphan(), w.oldOrphan(), w.oldOrphan()
			w.fail(verb, broken)

			w.agent().sweep()

			Expect(before).To(beRemoved())
			Expect(after).To(beRemoved())
		})
	}

	bounded := c.contract("reaper.bounded", Core, observed,
		"One hung inspect or removal delays the open by less than 45 s.").needing(patience(openBound))
	for _, verb := range []Verb{Inspect, Remove} {
		bounded.when(string(verb), func(w *world) {
			stuck := w.oldOrphan()
			hang := w.hold(verb, stuck)

			w.agent().sandboxWithin(openBound, task)

			// A reaper that takes the age from the listing never inspects.
			if !w.await(w.scaled(backgroundWait), func() bool { return hang.Arrivals() > 0 || len(stuck.changes()) > 0 }) {
				violated("a sweep that gets to "+stuck.String(), "none")
			}
		})
	}
}

// expectReapable is the control for an orphan that stayed: a new process with
// the default settings takes it.
func expectReapable(w *world, orphan *container) {
	w.agent().sweep()
	Expect(orphan).To(beRemoved())
}

func sweepCountContracts(c *catalogue) {
	once := c.contract("reaper.once", Core, test("test_maybe_reap_runs_once_per_process"),
		"A process sweeps once, however many opens it makes, parallel ones too.")
	once.when("later-opens", func(w *world) {
		early := w.oldOrphan()
		a := w.agent()
		a.sweep()
		Expect(early).To(beRemoved())

		late := w.oldOrphan()
		a.open("second").close()
		a.open("second")
		a.settle()

		w.spares(late)
	})
	once.needing(patience(rivalWait)).when("parallel-opens", func(w *world) {
		early := w.oldOrphan()
		removal := w.hold(Remove, early)
		a := w.agent()
		first := inBackground(a.session(task).requestOpen)
		w.expectArrival(removal, "an attempt to remove "+early.String())

		// The second open comes while the sweep is under way, and may wait for it.
		late := w.oldOrphan()
		second := inBackground(a.session("second").requestOpen)
		w.await(rivalWait, second.answered)
		removal.Release()
		Expect(first.wait()).To(succeed("the first open succeeds"))
		Expect(second.wait()).To(succeed("the second open succeeds"))
		a.settle()

		w.spares(late)
	})

	c.contract("reaper.disabled", Core, test("test_maybe_reap_respects_disable_flag"),
		"With docker_orphan_reaper off there is no sweep.").
		check(func(w *world) {
			orphan := w.oldOrphan()

			w.agent(settings{keyReaper: false}).sweep()
			w.spares(orphan)
			w.finish()

			expectReapable(w, orphan)
		})
}
