package spec

import (
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// directoryContracts say where a command runs when there is more than one choice.
func directoryContracts(s *Suite) {
	sessionDirectoryContracts(s)
	workdirContracts(s)

	reports := s.Contract("exec.reports-cwd", Core, test("test_cd_reports_new_cwd"),
		"A result names a directory exactly when the command finished in another than it began in.").
		From("0.20.0").Needing(Needs{Shell: true, Feature: protocol.FeatureDirectories})
	moves := func(session *Session) {
		Expect(session.exec(protocol.ExecParams{Command: "cd /usr; cd /etc"}).Cwd).To(equal("a result with the directory", "/etc"))
	}
	namesNone := func(session *Session, result protocol.ExecResult) {
		Expect(result.Cwd).To(Be("a result with no directory", BeEmpty()))
		session.a.w.Control("exec.reports-cwd", func() { moves(session) })
	}
	reports.Case("moved", func(w *World) { moves(w.Agent().Open(task)) })
	reports.Case("stayed", func(w *World) {
		session := w.Agent().Open(task)
		session.enter("/workspace/deep")

		namesNone(session, session.exec(protocol.ExecParams{Command: "cd /usr; cd /workspace/deep"}))
	})
	reports.Case("workdir", func(w *World) {
		session := w.Agent().Open(task)

		namesNone(session, session.exec(protocol.ExecParams{Command: "true", Workdir: "/usr"}))
	})
	reports.From("0.20.2").Needing(Needs{Feature: protocol.FeatureSessions}).Case("timed-out", func(w *World) {
		one, _ := chatsApart(w)

		namesNone(one, one.overrunBy(1, "sleep 30"))
	})
}

func sessionDirectoryContracts(s *Suite) {
	own := s.Contract("exec.session-cwd", Core, test("test_stale_env_cwd_from_different_session_is_ignored"),
		"Plain sessions on one container each keep their own directory, also after a timeout. One starts in the folder attached to it, if the container has that path.").
		Needing(Needs{Shell: true, Feature: protocol.FeatureSessions})
	own.From("0.19.0").Case("first-command", func(w *World) {
		a := w.Agent()
		one := a.chat("one").open()
		start := one.Run("pwd")
		one.enter("/workspace/one")

		a.chat("two").open().expectIn(start)
	})
	own.From("0.19.0").Case("kept", func(w *World) {
		one, two := chatsApart(w)

		one.expectIn("/workspace/one")
		two.expectIn("/workspace/two")
	})
	own.From("0.20.2").Case("after-timeout", func(w *World) {
		one, two := chatsApart(w)
		w.Given("exec.session-cwd", func() {
			one.expectIn("/workspace/one")
			two.expectIn("/workspace/two")
		})

		one.overrunBy(1, "sleep 30")

		one.expectIn("/workspace/one")
	})

	// Every host and every image has this folder.
	const folder = "/usr/bin"
	attached := own.From("0.17.0").Needing(Needs{Feature: protocol.FeatureDirectories})
	attached.Case("attached", func(w *World) { w.Agent().chat("one").attaching(folder).open().expectIn(folder) })
	attached.Case("attached-second", func(w *World) {
		a := w.Agent()
		a.chat("one").open().Run("true")

		a.chat("two").attaching(folder).open().expectIn(folder)
	})
	attached.Case("attached-then-moved", func(w *World) {
		session := w.Agent().chat("one").attaching(folder).open()
		w.Given("exec.session-cwd", func() { session.expectIn(folder) })

		session.Run("cd /etc")

		session.expectIn("/etc")
	})
}

// chatsApart returns two plain sessions, which have moved to /workspace/one and then to /workspace/two.
func chatsApart(w *World) (one, two *Session) {
	a := w.Agent()
	one, two = a.chat("one").open(), a.chat("two").open()
	one.enter("/workspace/one")
	two.enter("/workspace/two")
	return one, two
}

func workdirContracts(s *Suite) {
	workdir := s.Contract("exec.workdir", Core, test("test_explicit_workdir_does_not_persist_into_session_cwd"),
		"A workdir holds for its command alone, may have letters beyond ASCII, and is refused if it has a shell's metacharacter.").
		Needing(Needs{Shell: true, Feature: protocol.FeatureDirectories})
	workdir.Case("holds", func(w *World) { expectWorkdir(w.Agent().Open(task), "/workspace/two words") })
	workdir.From("0.20.0").Case("non-ascii", func(w *World) { expectWorkdir(w.Agent().Open(task), "/workspace/été-文档") })
	workdir.From("0.20.0").Case("alone", func(w *World) {
		session := w.Agent().Open(task)
		session.enter("/workspace/lasting")

		w.Control("exec.workdir", func() { expectWorkdir(session, "/workspace/passing") })

		session.expectIn("/workspace/lasting")
	})
	workdir.From(jobsEdition).Needing(Needs{Feature: protocol.FeatureJobs}).Case("background", func(w *World) {
		session := w.Agent().Open(task)

		session.manage(protocol.ExecParams{Command: "pwd >/workspace/draft; mv /workspace/draft /workspace/where", Workdir: "/usr"})

		w.Given("exec.managed-background", func() {
			w.Eventually(func() string { return session.files("/workspace/where") }).WithPolling(slowPoll).Should(Be("a job that runs", HavePrefix("/")))
		})
		Expect(session.files("/workspace/where")).To(equal("the job's directory", "/usr"))
	})
	for _, c := range []struct{ name, dir string }{{"semicolon", "/workspace/a;b"}, {"substitution", "/workspace/$(true)"}} {
		workdir.Case("refused."+c.name, func(w *World) {
			session := w.Agent().Open(task)
			// It exists, so its name is the only reason to refuse it.
			session.Run("mkdir '" + c.dir + "'")

			session.expectRefused(protocol.ExecParams{Workdir: c.dir})

			w.Control("exec.workdir", func() { expectWorkdir(session, "/workspace/plain") })
		})
	}
}

func expectWorkdir(session *Session, dir string) {
	session.Run("mkdir '" + dir + "'")

	session.a.w.promised(func() {
		Expect(session.output(protocol.ExecParams{Command: "pwd", Workdir: dir})).To(equal("the directory", dir))
	})
}
