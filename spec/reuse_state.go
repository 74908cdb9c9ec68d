package spec

import . "github.com/onsi/gomega"

// reuseStateContracts say what is still there when a container is found again.
func reuseStateContracts(c *catalogue) {
	const watcher job = "86001"

	keepsFiles := c.contract("reuse.keeps-files", Core, manual("Docker Backend"),
		"Files in /workspace and in the image layer carry over to the next process.").needing(shell)
	for _, storage := range storages() {
		storage.untilSessions(keepsFiles, "session.own-container").when(storage.name, func(w *world) {
			first := w.agent(storage.settings)
			for _, s := range first.callers() {
				s.open().run("echo one >/workspace/kept && echo two >/etc/kept")
			}
			first.end()

			for _, next := range w.agent(storage.settings).callers() {
				Expect(next.open().observe("cat /workspace/kept /etc/kept 2>&1 || true")).To(equal("the files to hold", "one\ntwo"))
			}
		})
	}

	c.contract("reuse.keeps-processes", Core, manual(lifecycle),
		"Background processes carry over to the next process.").needing(shell).
		check(func(w *world) {
			first := w.agent()
			first.open(task).startJob(watcher)
			first.end()

			Expect(w.agent().open(task).processes()).To(includeJob(watcher))
		})

	c.contract("reuse.restart-keeps-files", Core, manual(lifecycle),
		"After the engine kills the container, the next process restarts it: its files are there and its processes are gone.").
		needing(shell).
		check(func(w *world) {
			first := w.agent()
			s := first.open(task)
			s.run("echo one >/workspace/kept && echo two >/root/kept && echo three >/etc/kept")
			s.startJob(watcher)

			sandbox := s.outliving().undergo(Kill)

			next := w.agent().open(task)
			Expect(next.container()).To(beTheContainer(sandbox))
			Expect(next.observe("cat /workspace/kept /root/kept /etc/kept 2>&1 || true")).To(equal("the files to hold", "one\ntwo\nthree"))
			Expect(next.processes()).NotTo(includeJob(watcher))
		})
}
