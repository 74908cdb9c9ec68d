package spec

import (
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
	reattach := func(w *world, change settings) []string {
		first := w.leftBehind(noQuota)
		s := w.agent(noQuota, change).open(task)
		Expect(s.container()).To(beTheContainer(first))
		w.spares(first)
		return s.warnings
	}
	for _, d := range drifts() {
		warns.when(d.name, func(w *world) {
			Expect(reattach(w, d.change(w))).To(be("a warning about the changed "+d.name, Not(BeEmpty())))
		})
	}
	warns.when("none", func(w *world) {
		Expect(reattach(w, settings{})).To(be("no warning", BeEmpty()))
	})
}
