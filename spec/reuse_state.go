package spec

import (
	. "github.com/onsi/gomega"
)

// reuseStateContracts say what is still there when a container is found again.
func reuseStateContracts(s *Suite) {
	const watcher job = "86001"

	keepsFiles := s.Contract("reuse.keeps-files", Core, manual("Docker Backend"),
		"Files in /workspace and in the image layer carry over to the next process.").Needing(Needs{Shell: true})
	for _, storage := range storages() {
		keepsFiles.untilSessions(storage, "session.own-container").Case(storage.name, func(w *World) {
			w.presumesReuse()
			first := w.Agent(storage.settings)
			for _, session := range first.callers() {
				session.open().Run("echo one >/workspace/kept && echo two >/etc/kept")
			}

			first.Exit()

			for _, next := range w.Agent(storage.settings).callers() {
				Expect(next.open().files("/workspace/kept /etc/kept")).To(equal("the files to hold", "one\ntwo"))
			}
		})
	}

	s.Contract("reuse.keeps-processes", Core, manual(lifecycle),
		"Background processes carry over to the next process.").Needing(Needs{Shell: true}).
		Check(func(w *World) {
			w.presumesReuse()
			first := w.Agent()
			first.Open(task).startJob(watcher)

			first.Exit()

			Expect(w.Agent().Open(task).processes()).To(includeJob(watcher))
		})

	s.Contract("reuse.restart-keeps-files", Core, manual(lifecycle),
		"After the engine kills the container, the next process restarts it: its files are there and its processes are gone.").
		Needing(Needs{Shell: true}).
		Check(func(w *World) {
			w.presumesReuse()
			first := w.Agent().Open(task)
			first.Run("echo one >/workspace/kept && echo two >/root/kept && echo three >/etc/kept")
			first.startJob(watcher)

			sandbox := first.outliving().Undergo(Kill)

			next := w.Agent().Open(task)
			Expect(next.Sandbox()).To(BeTheContainer(sandbox))
			Expect(next.files("/workspace/kept /root/kept /etc/kept")).To(equal("the files to hold", "one\ntwo\nthree"))
			Expect(next.processes()).NotTo(includeJob(watcher))
		})
}
