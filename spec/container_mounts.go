package spec

import (
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// mountContracts say what the container has of the host.
func mountContracts(s *Suite) {
	workspace := s.Contract("container.workspace", Core, manual("Docker Backend"),
		"With container_persistent, /workspace and /root are host folders of that task. Otherwise they are tmpfs.")
	workspace.Case("bound", func(w *World) {
		a := w.Agent()
		one, other := a.Sandbox(task), a.Sandbox("other")

		w.promised(func() { expectSeparateFolders(one, other) })
	})
	workspace.sharing(tmpfsSandbox).Case("tmpfs", func(w *World) { expectStorage(w.Agent(tmpfs()).Sandbox(task), false) })
	workspace.Case("beside-volume", func(w *World) {
		a := w.Agent(Settings{keyVolumes: []string{inCheck + "/projects:/workspace/projects"}})
		w.presumes("container.workspace", func(w *World) { expectStorage(w.Agent().Sandbox(task), true) })

		sandbox := a.Sandbox(task)

		expectStorage(sandbox, true)
		w.Control("container.volumes", func() { Expect(sandbox).To(HaveMount("/workspace/projects", bindOf(w.Folder("projects")))) })
	})

	volumes := s.Contract("container.volumes", Core, manual("Docker Volume Mounts"),
		"Each host:container[:ro] entry of docker_volumes is mounted.")
	for _, mode := range []struct{ name, suffix string }{{"writable", ""}, {"read-only", ":ro"}} {
		volumes.Case(mode.name, func(w *World) {
			one, two := w.Folder("first data"), w.Folder("second")

			sandbox := w.Agent(Settings{keyVolumes: []string{one + ":/one" + mode.suffix, two + ":/two"}}).stillGets(task)

			Expect(sandbox).To(HaveMount("/one", Mount{Type: "bind", Source: one, ReadOnly: mode.suffix != ""}))
			Expect(sandbox).To(HaveMount("/two", bindOf(two)))
		})
	}
	volumes.Case("workspace", func(w *World) {
		sandbox := w.Agent(Settings{keyVolumes: []string{inCheck + "/project:/workspace"}}).stillGets(task)

		Expect(sandbox).To(HaveMount("/workspace", bindOf(w.Folder("project"))))
	})

	mountCwd := s.Contract("container.mount-cwd", Core, manual("Optional: Mount the Launch Directory into /workspace"),
		"Only when asked, a host folder is /workspace and commands start there: cwd if that is set, else, through the CLI, the launch folder. /root stays bound.")
	mountCwd.Case("cwd", func(w *World) {
		expectWorksIn(w.Agent(Settings{keyMountCwd: true, keyCwd: w.Folder("project")}).Open(task), w.Folder("project"))
	})
	viaCLI := mountCwd.Needing(Needs{EntryPoint: protocol.EntryCLI})
	viaCLI.Case("launch-folder", func(w *World) {
		expectWorksIn(w.Agent(Settings{keyMountCwd: true}, Through(protocol.EntryCLI)).Open(task), w.Folder("launch"))
	})
	viaCLI.Case("not-asked", func(w *World) {
		expectOnlyOwnBinds(w.Agent(Through(protocol.EntryCLI)).Sandbox(task))
		w.Control("container.mount-cwd", func() {
			asked := w.Agent(Settings{keyMountCwd: true}, Through(protocol.EntryCLI)).Sandbox("control")
			Expect(asked).To(HaveMount("/workspace", bindOf(w.Folder("launch"))))
		})
	})
}

func expectWorksIn(session *Session, folder string) {
	sandbox := session.Sandbox()
	Expect(sandbox).To(HaveMount("/workspace", bindOf(folder)))
	Expect(sandbox.Mounts["/root"].Source).To(beInside(session.a.w.home))
	Expect(session.startingDirectory()).To(equal("commands to start in", "/workspace"))
}
