package spec

import (
	"os"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// hostFolderContracts say that a folder which only the host has, or had, does not spoil a sandbox.
func hostFolderContracts(s *Suite) {
	// On a real daemon the suite would ask a command, whose directory is exec.session-cwd's business.
	hostCwd := s.Contract("container.host-cwd", Core, test("test_posix_home_host_path_rejected"),
		`A session's folder that is relative, or begins with /home/, /Users/, C:\ or C:/, is never the container's working directory. The configured cwd is, or /workspace if that is mounted.`).
		From("0.18.0").Needing(Needs{Feature: protocol.FeatureSessions, Fake: true})
	const atHome, configured = "/home/hc-nobody/project", "/usr/bin"
	expectStart := func(w *World, settings Settings, tool, folder, want string) {
		w.presumes("config.env", func(w *World) { expectCwd(w.Agent(settings).chat("one").with(tool), want) })
		session := w.Agent(settings).chat("one").with(tool).attaching(folder)

		w.promised(func() { expectCwd(session, want) })
	}
	for _, folder := range []struct{ name, path string }{
		{"home", atHome}, {"users", "/Users/hc-nobody/project"}, {"relative", "src/project"},
		{"drive", `C:\Users\hc-nobody`}, {"drive-slash", "C:/Users/hc-nobody"},
	} {
		hostCwd.Case("terminal."+folder.name, func(w *World) {
			expectStart(w, Settings{keyCwd: configured}, protocol.ToolTerminal, folder.path, configured)
		})
	}
	hostCwd.Case("terminal.mounted", func(w *World) {
		expectStart(w, Settings{keyMountCwd: true, keyCwd: inCheck + "/project"}, protocol.ToolTerminal, atHome, "/workspace")
	})
	for _, tool := range []string{protocol.ToolFile, protocol.ToolCode} {
		byTool := hostCwd.Needing(Needs{Tool: tool})
		byTool.Case(tool+".shared", func(w *World) { expectStart(w, Settings{keyCwd: configured}, tool, atHome, configured) })
		byTool.From(sessionsEdition).Case(tool+".isolated", func(w *World) {
			expectStart(w, Settings{keyCwd: configured, keyPersistent: false}, tool, atHome, configured)
		})
	}

	deleted := s.Contract("container.deleted-launch-folder", Core, test("test_safe_getcwd_falls_back_to_home_when_no_terminal_cwd"),
		"With mount-cwd on and no cwd, the sandbox opens although the launch folder has been deleted.").From("0.16.0")
	expectOpens := func(w *World, options ...Option) {
		folder := w.Folder("doomed")
		a := w.Agent(append(options, Settings{keyMountCwd: true}, launchedFrom(folder))...)

		step("the launch folder is deleted")
		must(os.RemoveAll(folder))

		Expect(a.stillGets(task)).To(beIn(running))
	}
	deleted.Case("no-launcher", func(w *World) { expectOpens(w) })
	deleted.Needing(Needs{EntryPoint: protocol.EntryCLI}).Case("cli", func(w *World) { expectOpens(w, Through(protocol.EntryCLI)) })
}
