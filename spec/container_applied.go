package spec

import (
	"strings"

	. "github.com/onsi/gomega"
)

// appliedContracts say that what the settings ask is applied, or draws a warning.
func appliedContracts(s *Suite) {
	s.Contract("container.ignored-limit", Hardened, observed, "A disk limit that the engine cannot apply draws a warning.").Needing(Needs{Fake: true}).
		Check(func(w *World) {
			session := w.Agent(Settings{keyDisk: 3000}).Open(task)

			Expect(strings.Join(session.warnings, "\n")).To(Be("a warning about the disk, storage or quota", MatchRegexp(`(?i)disk|storage|quota`)))
		})

	replace := s.Contract("container.extra-args-replace", Hardened, observed,
		"docker_extra_args also override a default where coming last is not enough: a mount, or a capability.").Needing(Needs{CLI: true})
	for _, dir := range []string{"/workspace", "/tmp"} {
		replace.Case(dir[1:], func(w *World) {
			keyNamed(keyExtraArgs).presumed(w)
			folder := w.Folder("data")

			sandbox := w.Agent(Settings{keyExtraArgs: []string{"-v", folder + ":" + dir}}).stillGets(task)

			Expect(sandbox).To(HaveMount(dir, bindOf(folder)))
		})
	}
	replace.Case("capability", func(w *World) {
		keyNamed(keyExtraArgs).presumed(w)

		sandbox := w.Agent(Settings{keyExtraArgs: []string{"--cap-drop", "CHOWN"}}).stillGets(task)

		Expect(sandbox.CapAdd).To(Be("CHOWN not added, since an engine lets that outweigh the drop", Not(ContainElement(MatchRegexp(`(?i)chown`)))))
	})

	tilde := s.Contract("container.tilde-cwd", Hardened, observed, "With mount-cwd off, the ~ of cwd is the container's home, and not the host's.").Needing(Needs{Shell: true})
	expectInProject := func(w *World, options ...Option) {
		settings := Settings{keyCwd: "~/project", keyVolumes: []string{inCheck + "/data:/root/project"}}
		w.presumesEffect(settings)

		session := w.Agent(append(options, settings)...).stillGets(task).user

		Expect(session.stillRuns("pwd")).To(equal("commands to start in", "/root/project"))
	}
	tilde.Case("variable", func(w *World) { expectInProject(w) })
	for _, entry := range entryPoints() {
		tilde.Needing(Needs{EntryPoint: entry}).Case(entry, func(w *World) { expectInProject(w, InFile(), Through(entry)) })
	}
}
