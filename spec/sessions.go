package spec

import (
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// sessionsEdition gave each plain session a container of its own, when container_persistent is off.
const sessionsEdition = "0.20.1"

func sessionContracts(c *catalogue) {
	isolated := func(id, statement string) contract {
		return c.contract(id, Core, manual("Per-session isolation mode"), statement).
			from(sessionsEdition).needing(feature(protocol.FeatureSessions))
	}

	own := isolated("session.own-container",
		"With container_persistent off, each plain session gets a fresh container, labelled with its id, and never adopts one.")
	own.when("separate", func(w *world) {
		a := w.agent(tmpfs())
		first := a.chat("one").open().container()

		Expect(a.chat("two").open().container()).To(beOtherThan(first))
		Expect(a.chat("one").open().container()).To(beTheContainer(first))
	})
	own.when("label", func(w *world) {
		Expect(w.agent(tmpfs()).chat("one").open().container()).To(haveLabel(taskLabel, "one"))
	})
	own.when("never-adopts", func(w *world) {
		namesake, shared := w.plant("one", running), w.plant("default", running)

		used := w.agent(tmpfs()).chat("one").open().container()

		Expect(used).To(beOtherThan(namesake))
		Expect(used).To(beOtherThan(shared))
		Expect(w.agent().chat("one").open().container()).To(beTheContainer(shared))
	})

	lifetime := isolated("session.lifetime",
		"Such a session's container survives the end of a turn, and is removed at close, at exit and by the idle sweep, in persist mode too.")
	lifetime.needing(closeWay(protocol.WayTurn)).when("turn", func(w *world) {
		s := w.agent(tmpfs()).chat("one").open()
		sandbox := s.container()

		s.closeBy(protocol.WayTurn)
		s.a.settle()

		w.keeps(sandbox)
		Expect(s.container()).To(beTheContainer(sandbox))
	})
	for _, way := range []string{protocol.WayClose, protocol.WayAgent} {
		lifetime.needing(closeWay(way)).when(way, func(w *world) {
			s := w.agent(tmpfs()).chat("one").open()
			sandbox := s.container()

			s.closeBy(way)

			w.eventually(sandbox).Should(beRemoved())
		})
	}
	lifetime.when("exit", func(w *world) {
		s := w.agent(tmpfs()).chat("one").open()
		sandbox := s.container()

		s.a.end()

		Expect(sandbox).To(beRemoved())
	})
	lifetime.when("idle", func(w *world) {
		a := w.agent(tmpfs(), settings{keyLifetime: 1})
		a.chat("one").open()
		sandbox := w.expectCreated(1)[0]

		w.eventually(func() *container {
			a.sweepIdle()
			return sandbox
		}).WithPolling(8 * enginePoll).Should(beRemoved())
	})

	subagents := isolated("session.subagents", "A subagent uses the container of such a session, and closing the subagent leaves it.")
	subagents.when("shares", func(w *world) {
		a := w.agent(tmpfs())
		one, two := a.chat("one").open().container(), a.chat("two").open().container()
		Expect(two).To(beOtherThan(one))

		Expect(a.subagent("child-1", "one").open().container()).To(beTheContainer(one))
		Expect(a.subagent("child-2", "two").open().container()).To(beTheContainer(two))
	})
	for _, way := range []string{protocol.WayClose, protocol.WayAgent} {
		subagents.needing(closeWay(way)).when(way, func(w *world) {
			parent := w.agent(tmpfs()).chat("one").open()
			sandbox := parent.container()
			child := parent.a.subagent("child", "one").open()
			Expect(child.container()).To(beTheContainer(sandbox))

			child.closeBy(way)
			parent.a.settle()

			Expect(sandbox).To(beUntouched())
			Expect(parent.container()).To(beTheContainer(sandbox))
			parent.closeBy(way)
			w.eventually(sandbox).Should(beRemoved())
		})
	}

	workspace := isolated("session.own-workspace",
		"With mount-cwd on, such a session's /workspace is the folder attached to it, or else tmpfs: never the process's cwd or another session's folder.")
	attached := func(w *world, id string, a *agent) *container {
		s := a.chat(id)
		s.cwd = w.folder(id)
		return s.open().container()
	}
	mounting := func(w *world) *agent {
		return w.agent(tmpfs(), settings{keyMountCwd: true, "cwd": w.folder("process")})
	}
	workspace.when("attached", func(w *world) {
		a := mounting(w)
		for _, id := range []string{"one", "two"} {
			Expect(attached(w, id, a)).To(haveMount("/workspace", bindOf(w.folder(id))))
		}
	})
	workspace.when("none", func(w *world) {
		a := mounting(w)
		control := attached(w, "one", a)

		Expect(a.chat("two").open().container()).To(haveMount("/workspace", Mount{Type: "tmpfs"}))
		Expect(control).To(haveMount("/workspace", bindOf(w.folder("one"))))
	})

	exempt := isolated("session.exempt",
		"With container_persistent off, the task default and a task of its own still follow persist mode: the container outlives a close and an exit, and is found again.")
	for _, id := range []struct{ name, task string }{{"default", "default"}, {"own-task", task}} {
		exempt.when(id.name+".close", func(w *world) {
			s := w.agent(tmpfs()).open(id.task)
			sandbox := s.container()

			s.close()
			s.a.settle()

			w.keeps(sandbox)
			expectOptOutGoes(w, tmpfs())
		})
		exempt.when(id.name+".exit", func(w *world) {
			a := w.agent(tmpfs())
			sandbox := a.sandbox(id.task)

			a.end()

			w.spares(sandbox)
			expectOptOutGoes(w, tmpfs())
		})
		exempt.when(id.name+".reuse", func(w *world) {
			first := w.agent(tmpfs()).sandbox(id.task)
			Expect(w.agent(tmpfs()).sandbox(id.task)).To(beTheContainer(first))
		})
	}
}
