package spec

import (
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// reuseSharingContracts say who shares a container within one process.
func reuseSharingContracts(s *Suite) {
	s.Contract("reuse.subagents", Core, test("test_subagent_task_id_collapses_to_default"),
		"Subagents share their parent's container, that of the task default. A task of its own gets its own.").
		Check(func(w *World) {
			a := w.Agent()
			parent := a.Sandbox("default")

			Expect(a.subagent("child-1", "").open().Sandbox()).To(BeTheContainer(parent))
			Expect(a.subagent("child-2", "").open().Sandbox()).To(BeTheContainer(parent))
			Expect(a.Sandbox("child-3")).To(BeOtherThan(parent))
		})

	share := s.Contract("reuse.sessions-share", Core, manual(lifecycle),
		"With container_persistent, all plain sessions use the container of the task default, whatever folder is attached to them.").
		Needing(Needs{Feature: protocol.FeatureSessions})
	share.Case("plain", func(w *World) { expectChatsShare(w.Agent(), "", "") })
	share.From("0.17.0").Case("attached-folder", func(w *World) {
		keyNamed(keyVolumes).presumed(w)
		// Commands may start at the folder's own path, so the container has it too.
		projects := w.Folder("projects")
		a := w.Agent(Settings{keyVolumes: []string{projects + ":" + projects}})
		expectChatsShare(a, w.Folder("projects", "one"), w.Folder("projects", "two"))
	})

	allTools := s.Contract("reuse.all-tools", Core, manual("Docker Backend"),
		"The terminal, file and code tools use one container, whichever comes first.")
	for _, order := range []struct{ name, needs, first, second string }{
		{"terminal-first", protocol.ToolFile, protocol.ToolTerminal, protocol.ToolFile},
		{"file-first", protocol.ToolFile, protocol.ToolFile, protocol.ToolTerminal},
		{"code-first", protocol.ToolCode, protocol.ToolCode, protocol.ToolTerminal},
		{"code-second", protocol.ToolCode, protocol.ToolTerminal, protocol.ToolCode},
	} {
		allTools.Needing(Needs{Tool: order.needs}).Case(order.name, func(w *World) {
			a := w.Agent()
			sandbox := a.task(task).with(order.first).open().Sandbox()

			Expect(a.task(task).with(order.second).open().Sandbox()).To(BeTheContainer(sandbox))
			w.expectCreated(1)
		})
	}

	ownImage := s.Contract("reuse.own-image", Core, manual(lifecycle),
		"A task that registers an image gets a container of its own, from that image, whichever tool opens it. Other tasks keep the configured image.").
		Needing(Needs{Feature: protocol.FeatureOwnImage})
	registering := func(a *Agent) *Session {
		session := a.task(task)
		session.image = a.w.OtherImage
		return session
	}
	for _, tool := range tools() {
		ownImage.Needing(Needs{Tool: tool}).Case(tool, func(w *World) {
			a := w.Agent()
			shared := a.Sandbox("default")

			own := registering(a).with(tool).open().Sandbox()

			Expect(own).To(BeOtherThan(shared))
			Expect(own.Image).To(equal("the image", w.OtherImage))
		})
	}
	ownImage.Case("others", func(w *World) {
		a := w.Agent()
		w.Control("reuse.own-image", func() { Expect(registering(a).open().Sandbox().Image).To(equal("the image", w.OtherImage)) })

		Expect(a.Sandbox("default").Image).To(Be("the configured image", Not(Equal(w.OtherImage))))
	})

	// Opt-out mode takes the lookup away, which leaves the process's own bookkeeping.
	onePerProcess := s.Contract("reuse.one-per-process", Core, observed,
		"Parallel opens of one task in one process give one container.").Needing(Needs{Patience: rivalWait})
	for _, mode := range modes() {
		onePerProcess.Case(mode.name, func(w *World) {
			a := w.Agent(mode.settings)

			w.openAtOnce(a.task(task), a.task(task), a.task(task), a.task(task))

			Expect(a.task(task).Sandbox()).To(BeTheContainer(w.expectCreated(1)[0]))
		})
	}
}

func expectChatsShare(a *Agent, folder, otherFolder string) {
	shared := a.chat("one").attaching(folder).open().Sandbox()

	Expect(a.chat("two").attaching(otherFolder).open().Sandbox()).To(BeTheContainer(shared))
	Expect(a.Sandbox("default")).To(BeTheContainer(shared))
}
