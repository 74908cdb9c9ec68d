package spec

import (
	"slices"
	"time"

	. "github.com/onsi/gomega"
)

func hardenedReuseContracts(c *catalogue) {
	c.contract("reuse.opt-out-private", Hardened, observed,
		"A persist-mode process never adopts the container of an opt-out process.").
		check(func(w *world) {
			private := w.agent(optOut()).sandbox(task)

			shared := w.agent().sandbox(task)
			Expect(shared).To(beOtherThan(private))
			Expect(w.agent().sandbox(task)).To(beTheContainer(shared))
		})

	c.contract("reuse.after-reboot", Hardened, manual(lifecycle),
		"The container of the task whose open triggers the sweep is restarted, however long ago it exited.").
		check(func(w *world) {
			own := w.plant(task, exited).finishedAgo(12 * time.Hour)
			control := w.orphan(12 * time.Hour)

			a := w.agent()
			s := a.open(task)
			a.settle()

			Expect(own).To(beIn(running))
			Expect(s.container()).To(beTheContainer(own))
			Expect(control).To(beRemoved())
		})

	c.contract("reuse.paused", Hardened, observed, "A paused container is resumed, and no duplicate is made.").
		check(func(w *world) {
			planted := w.plant(task, paused)

			Expect(w.agent().sandbox(task)).To(beTheContainer(planted))
			w.expectCreated(0)
		})

	warns := c.contract("reuse.drift-warning", Hardened, observed,
		"Attaching to a container whose image, mounts or limits differ from the settings gives a warning and no rebuild. With no difference there is no warning.")
	// A disk limit may draw a warning of its own from an engine without quotas.
	noQuota := settings{keyDisk: 0}
	for _, d := range drifts() {
		warns.when(d.name, func(w *world) {
			first := w.agent(noQuota).sandbox(task)
			usual := w.agent(noQuota).open(task).warnings

			s := w.agent(noQuota, d.change(w)).open(task)

			Expect(s.container()).To(beTheContainer(first))
			w.keeps(first)
			Expect(s.warningsBeyond(usual)).To(be("a warning about the changed "+d.name, Not(BeEmpty())))
		})
	}
	warns.when("none", func(w *world) {
		maker := w.agent(noQuota).open(task)
		first := maker.container()

		s := w.agent(noQuota).open(task)

		Expect(s.container()).To(beTheContainer(first))
		Expect(s.warningsBeyond(maker.warnings)).To(be("no warning", BeEmpty()))
	})
}

// warningsBeyond returns the warnings of the latest open, less those that any open draws.
func (s *session) warningsBeyond(usual []string) []string {
	return slices.DeleteFunc(slices.Clone(s.warnings), func(warning string) bool { return slices.Contains(usual, warning) })
}

func networkReuseContracts(c *catalogue) {
	lockdown := c.contract("reuse.network-lockdown", Core, manual("Docker Backend"),
		"With docker_network off, a matching container that has a network, or cannot be inspected, is removed and replaced, with a warning.").
		from("0.18.1")
	lockdown.when("replaced", func(w *world) {
		networked := w.agent().open(task).outliving()

		sandbox := w.agent(airGapped()).sandbox(task)

		Expect(sandbox).To(beOtherThan(networked))
		Expect(sandbox.Network).To(equal("the network", "none"))
	})
	lockdown.when("removed", func(w *world) {
		networked := w.agent().open(task).outliving()

		w.agent(airGapped()).open(task).a.settle()

		w.eventually(networked).Should(beRemoved())
	})
	lockdown.when("uninspectable", func(w *world) {
		networked := w.agent().open(task).outliving()
		w.fail(Inspect, networked)

		Expect(w.agent(airGapped()).sandbox(task)).To(beOtherThan(networked))
	})
	lockdown.when("warning", func(w *world) {
		maker := w.agent().open(task)
		maker.outliving()

		s := w.agent(airGapped()).open(task)

		Expect(s.warningsBeyond(maker.warnings)).To(be("a warning about the replaced container", Not(BeEmpty())))
	})

	oneWay := c.contract("reuse.network-one-way", Hardened, commit("3167dbaee"),
		"A matching container with no network is reused, whether docker_network is on or off.").from("0.18.1")
	for _, next := range []variant{{"on", settings{}}, {"off", airGapped()}} {
		oneWay.when(next.name, func(w *world) {
			first := w.agent(airGapped()).sandbox(task)
			Expect(first.Network).To(equal("the network", "none"))

			Expect(w.agent(next.settings).sandbox(task)).To(beTheContainer(first))
		})
	}
}

func airGapped() settings { return settings{keyNetwork: false} }
