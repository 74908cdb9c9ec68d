package spec

import (
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// sessionsEdition gave each plain session a container of its own, when container_persistent is off.
const sessionsEdition = "0.20.1"

// untilSessions ends a contract's tmpfs case at that edition.
func (c Contract) untilSessions(storage variant, successor string) Contract {
	if storage.name == "tmpfs" {
		return c.Until(sessionsEdition, successor)
	}
	return c
}

func sessionContracts(s *Suite) {
	source, sessions := manual("Per-session isolation mode"), Needs{Feature: protocol.FeatureSessions}

	own := s.Contract("session.own-container", Core, source,
		"With container_persistent off, each plain session gets a fresh container, labelled with its id, and never adopts one.").
		From(sessionsEdition).Needing(sessions)
	own.Case("separate", expectChatsApart)
	for _, tool := range []string{protocol.ToolFile, protocol.ToolCode} {
		own.Needing(Needs{Tool: tool}).Case(tool, func(w *World) {
			a := w.Agent(tmpfs())
			first := a.chat("one").with(tool).open().Sandbox()

			Expect(a.chat("two").with(tool).open().Sandbox()).To(BeOtherThan(first))
			Expect(a.chat("one").open().Sandbox()).To(BeTheContainer(first))
		})
	}
	own.Case("no-host-folders", func(w *World) {
		w.presumes("container.workspace", func(w *World) { expectStorage(w.Agent(tmpfs()).Sandbox(task), false) })

		expectStorage(w.Agent(tmpfs()).chat("one").attaching(w.Folder("one")).open().Sandbox(), false)
	})
	own.Case("label", func(w *World) {
		w.presumesTaskLabel()
		Expect(w.Agent(tmpfs()).chat("one").open().Sandbox()).To(HaveLabel(taskLabel, "one"))
	})
	own.Case("never-adopts", func(w *World) {
		namesake, shared := w.Plant("one", running), w.Plant("default", running)

		used := w.Agent(tmpfs()).chat("one").open().Sandbox()

		Expect(used).To(And(BeOtherThan(namesake), BeOtherThan(shared)))
		w.Control("reuse.adopts", func() { Expect(w.Agent().chat("one").open().Sandbox()).To(BeTheContainer(shared)) })
	})

	lifetime := s.Contract("session.lifetime", Core, source,
		"With container_persistent off, a plain session's container survives the end of a turn, and is removed at close, at exit and by the idle sweep, in persist mode too.").
		From(sessionsEdition).Needing(sessions)
	lifetime.Needing(Needs{CloseWay: protocol.WayTurn}).Case("turn", func(w *World) {
		session := w.Agent(tmpfs()).chat("one")
		sandbox := session.open().Sandbox()

		expectCloseKeeps(session, protocol.WayTurn)

		w.promised(func() { Expect(session.Sandbox()).To(BeTheContainer(sandbox)) })
	})
	for _, way := range []string{protocol.WayClose, protocol.WayAgent} {
		lifetime.Needing(Needs{CloseWay: way}).Case(way, func(w *World) {
			w.presumes("session.own-container", expectChatsApart)
			session := w.Agent(tmpfs()).chat("one").open()
			sandbox := session.Sandbox()

			session.closeBy(way)

			w.Eventually(sandbox).Should(BeRemoved())
		})
	}
	lifetime.Case("other-session", func(w *World) {
		a := w.Agent(tmpfs())
		closed, other := a.chat("one").open().Sandbox(), a.chat("two").open().Sandbox()
		w.Given("session.own-container", func() { Expect(other).To(BeOtherThan(closed)) })

		closed.user.Close()
		a.Settle()

		Expect(other).To(BeUntouched())
		w.Control("session.lifetime", func() { w.Eventually(closed).Should(BeRemoved()) })
	})
	lifetime.Case("exit", func(w *World) {
		w.presumes("session.own-container", expectChatsApart)
		a := w.Agent(tmpfs())
		sandbox := a.chat("one").open().Sandbox()

		a.Exit()

		Expect(sandbox).To(BeRemoved())
	})
	lifetime.Case("idle", func(w *World) {
		w.presumes("session.own-container", expectChatsApart)
		a := w.Agent(tmpfs(), Settings{keyLifetime: 1})

		a.chat("one").open()

		w.Eventually(a.sweepingIdle(w.newest(1))).WithPolling(slowPoll).Should(BeRemoved())
	})

	subagents := s.Contract("session.subagents", Core, source,
		"With container_persistent off, a subagent uses its parent session's container, and closing the subagent leaves it.").
		From(sessionsEdition).Needing(sessions)
	subagents.Case("shares", func(w *World) {
		a := w.Agent(tmpfs())
		one, two := a.chat("one").open().Sandbox(), a.chat("two").open().Sandbox()
		w.Given("session.own-container", func() { Expect(two).To(BeOtherThan(one)) })

		Expect(a.subagent("child-1", "one").open().Sandbox()).To(BeTheContainer(one))
		Expect(a.subagent("child-2", "two").open().Sandbox()).To(BeTheContainer(two))
	})
	for _, way := range []string{protocol.WayClose, protocol.WayAgent} {
		subagents.Needing(Needs{CloseWay: way}).Case(way, func(w *World) {
			a := w.Agent(tmpfs())
			parent := a.chat("one").open()
			sandbox := parent.Sandbox()
			child := a.subagent("child", "one").open()
			w.Given("session.subagents", func() { Expect(child.Sandbox()).To(BeTheContainer(sandbox)) })

			child.closeBy(way)
			a.Settle()

			Expect(sandbox).To(BeUntouched())
			w.promised(func() { Expect(parent.Sandbox()).To(BeTheContainer(sandbox)) })
			w.Control("session.lifetime", func() {
				parent.closeBy(way)
				w.Eventually(sandbox).Should(BeRemoved())
			})
		})
	}

	workspace := s.Contract("session.own-workspace", Core, source,
		"With container_persistent off and mount-cwd on, a plain session's /workspace is the folder attached to it, or else tmpfs: never the process's cwd or another session's folder.").
		From(sessionsEdition).Needing(sessions)
	mounting := func(w *World) *Agent {
		keyNamed(keyMountCwd).presumed(w)
		return w.Agent(Settings{keyPersistent: false, keyMountCwd: true, keyCwd: inCheck + "/user"})
	}
	workspace.Case("attached", func(w *World) {
		a := mounting(w)
		for _, id := range []string{"one", "two"} {
			Expect(a.chat(id).attaching(w.Folder(id)).open().Sandbox()).To(HaveMount("/workspace", bindOf(w.Folder(id))))
		}
	})
	for _, tool := range []string{protocol.ToolFile, protocol.ToolCode} {
		workspace.Needing(Needs{Tool: tool}).Case(tool, func(w *World) {
			session := mounting(w).chat("one").with(tool).attaching(w.Folder("one"))

			Expect(session.open().Sandbox()).To(HaveMount("/workspace", bindOf(w.Folder("one"))))
		})
	}
	workspace.Case("none", func(w *World) {
		a := mounting(w)
		control := a.chat("one").attaching(w.Folder("one")).open().Sandbox()

		Expect(a.chat("two").open().Sandbox()).To(HaveMount("/workspace", Mount{Type: "tmpfs"}))
		w.Control("session.own-workspace", func() { Expect(control).To(HaveMount("/workspace", bindOf(w.Folder("one")))) })
	})

	s.Contract("session.starts-in-workspace", Hardened, observed, "When a session's folder is mounted at /workspace, its commands start there.").
		From(sessionsEdition).Needing(sessions).Needing(Needs{Shell: true}).
		Check(func(w *World) {
			session := mounting(w).chat("one").attaching(w.Folder("one")).open()
			w.Given("session.own-workspace", func() { Expect(session.Sandbox()).To(HaveMount("/workspace", bindOf(w.Folder("one")))) })

			Expect(session.stillRuns("pwd")).To(equal("commands to start in", "/workspace"))
		})

	exempt := s.Contract("session.exempt", Core, source,
		"With container_persistent off, the task default and a task of its own still follow persist mode: the container outlives a close and an exit, and is found again.").
		From(sessionsEdition).Needing(sessions)
	for _, id := range []taskID{{name: "default", raw: "default"}, {name: "own-task", raw: task}} {
		exempt.Case(id.name+".close", func(w *World) {
			expectCloseKeeps(w.Agent(tmpfs()).task(id.raw), protocol.WayClose)
			w.controlOptOutGoes(tmpfs())
		})
		exempt.Case(id.name+".exit", func(w *World) {
			a := w.Agent(tmpfs())
			sandbox := a.Sandbox(id.raw)

			a.Exit()

			w.Spares(sandbox)
			w.controlOptOutGoes(tmpfs())
		})
		exempt.Case(id.name+".reuse", func(w *World) {
			w.presumesReuse()
			first := w.Agent(tmpfs()).Sandbox(id.raw)

			Expect(w.Agent(tmpfs()).Sandbox(id.raw)).To(BeTheContainer(first))
		})
	}
}

func expectChatsApart(w *World) {
	a := w.Agent(tmpfs())
	first := a.chat("one").open().Sandbox()

	Expect(a.chat("two").open().Sandbox()).To(BeOtherThan(first))
	Expect(a.chat("one").open().Sandbox()).To(BeTheContainer(first))
}
