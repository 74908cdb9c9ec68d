package spec

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/gomega"
)

// reaperContracts say which containers the sweep takes.
func reaperContracts(s *Suite) {
	s.Contract("reaper.removes-old", Core, manual(lifecycle),
		"Once its first open has settled, a process has removed its profile's containers that exited longer ago than the threshold.").
		Check(func(w *World) {
			orphans := []*Sandbox{w.oldOrphan(), w.oldOrphan(), w.oldOrphan()}

			w.Agent().sweep()

			for _, orphan := range orphans {
				Expect(orphan).To(BeRemoved())
			}
		})

	s.Contract("reaper.spares-young", Core, test("test_reap_orphan_spares_recently_exited_container"),
		"An orphan younger than the threshold stays. Its age counts from FinishedAt, not from its creation or start.").
		Check(func(w *World) { expectSweepSpares(w.Agent(), w.orphan(time.Minute)) })

	threshold := s.Contract("reaper.threshold", Core, test("test_maybe_reap_doubles_lifetime_for_max_age"),
		"The threshold is twice lifetime_seconds, so 600 s by default.")
	threshold.Case("default", func(w *World) { expectThreshold(w.Agent().task(task), 600*time.Second) })
	threshold.Case("longer", func(w *World) { expectThreshold(w.Agent(Settings{keyLifetime: 1000}).task(task), 2000*time.Second) })
	threshold.Case("shorter", func(w *World) { expectThreshold(w.Agent(Settings{keyLifetime: 100}).task(task), 200*time.Second) })

	s.Contract("reaper.floor", Core, test("test_maybe_reap_floors_at_60_seconds"),
		"A lifetime under 60 s counts as 60 s, so the threshold is at least 120 s.").
		Check(func(w *World) { expectThreshold(w.Agent(Settings{keyLifetime: 30}).task(task), 120*time.Second) })

	// So the reaper cannot reclaim an abandoned persist-mode container, which keeps running.
	sparesRunning := s.Contract("reaper.spares-running", Core, manual(lifecycle),
		"The sweep never touches a running or paused container, even with an old FinishedAt from before a restart.")
	for _, state := range []string{running, paused} {
		sparesRunning.Case(state, func(w *World) { expectSweepSpares(w.Agent(), w.Plant("live", state).finishedAgo(time.Hour)) })
	}

	s.Contract("reaper.profile", Core, manual(lifecycle), "Another profile's orphans stay.").
		Check(func(w *World) { expectSweepSpares(w.Agent(), w.oldOrphan(labels{profileLabel: w.profile + "0"})) })

	marker := s.Contract("reaper.marker", Core, manual(lifecycle), "A container without hermes-agent=1 stays.")
	marker.Case("absent", func(w *World) { expectSweepSpares(w.Agent(), w.oldOrphan(labels{markerLabel: ""})) })
	marker.Case("zero", func(w *World) { expectSweepSpares(w.Agent(), w.oldOrphan(labels{markerLabel: "0"})) })

	nanoseconds := s.Contract("reaper.nanoseconds", Core, test("test_container_finished_at_parses_nanosecond_timestamp"),
		"FinishedAt is understood with 0 to 9 fractional digits, and with a numeric offset.")
	for digits := range 10 {
		nanoseconds.Case(fmt.Sprintf("%d-digits", digits), func(w *World) { expectTimesRead(w, digits, time.UTC) })
	}
	nanoseconds.Case("offset-east", func(w *World) { expectTimesRead(w, 9, time.FixedZone("", (5*60+30)*60)) })
	nanoseconds.Case("offset-west", func(w *World) { expectTimesRead(w, 9, time.FixedZone("", -8*60*60)) })

	unknownAge := s.Contract("reaper.unknown-age", Core, test("test_reap_orphan_skips_container_with_unparseable_finished_at"),
		"A container whose FinishedAt is the zero time, empty, no date or in the future stays, and the others are still swept.")
	unknownAge.Case("zero", func(w *World) { expectUnknownAgeStays(w, "0001-01-01T00:00:00Z") })
	unknownAge.Case("empty", func(w *World) { expectUnknownAgeStays(w, "") })
	unknownAge.Case("text", func(w *World) { expectUnknownAgeStays(w, "not a date") })
	unknownAge.Case("future", func(w *World) { expectUnknownAgeStays(w, time.Now().Add(time.Hour).UTC().Format(time.RFC3339)) })
}

// expectSweepSpares has as its control an orphan that differs in one thing.
func expectSweepSpares(a *Agent, stays *Sandbox) {
	control := a.w.oldOrphan()

	a.sweep()

	a.w.Spares(stays)
	a.w.controlReaped(control)
}

// expectSweepTells expects the sweep at a first open to tell containers apart.
func expectSweepTells(session *Session, stays *Sandbox, goes ...*Sandbox) {
	w := session.a.w
	w.presumesReaper()

	w.promised(func() { session.open() })
	session.a.Settle()

	w.Spares(stays)
	for _, orphan := range goes {
		Expect(orphan).To(BeRemoved())
	}
}

// expectThreshold plants orphans either side of a threshold once the agent is
// up, so that its start-up time does not age them.
func expectThreshold(session *Session, threshold time.Duration) {
	old, young := session.a.w.orphan(threshold+oldMargin), session.a.w.orphan(threshold-youngMargin)
	expectSweepTells(session, young, old)
}

func expectTimesRead(w *World, digits int, zone *time.Location) {
	layout := "2006-01-02T15:04:05" + strings.TrimSuffix(".000000000"[:digits+1], ".") + "Z07:00"
	now := time.Now().In(zone).Truncate(time.Second).Add(123456789)
	session := w.Agent().task(task)
	old := w.oldOrphan().finishedAt(now.Add(-time.Hour).Format(layout))
	young := w.oldOrphan().finishedAt(now.Add(-time.Minute).Format(layout))

	expectSweepTells(session, young, old)
}

func expectUnknownAgeStays(w *World, finishedAt string) {
	before, unknown, after := w.oldOrphan(), w.oldOrphan().finishedAt(finishedAt), w.oldOrphan()
	expectSweepTells(w.Agent().task(task), unknown, before, after)
}
