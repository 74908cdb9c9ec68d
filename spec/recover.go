package spec

import (
	"path/filepath"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

func recoverContracts(c *catalogue) {
	gone := c.contract("recover.gone", Hardened, observed,
		"When the container is removed, stopped or paused between two commands, the second still works.").needing(shell)
	after := func(verb Verb, sameContainer bool) func(*world) {
		return func(w *world) {
			s := w.agent().open(task)
			s.run("echo kept >/workspace/file")
			sandbox := s.container().undergo(verb)

			Expect(s.run("cat /workspace/file")).To(equal("the output", "kept"))
			if sameContainer {
				Expect(s.container()).To(beTheContainer(sandbox))
			}
		}
	}
	gone.when("removed", after(Remove, false))
	gone.when("stopped", after(Kill, true))
	gone.when("paused", after(Pause, true))

	noRerun := c.contract("recover.no-rerun", Hardened, observed,
		"A command never runs twice: not when it fails with words like the daemon's, nor when the container dies under it.").
		needing(shell)
	// The count is in a host folder, where it outlives any container.
	const count = "echo ran >>/workspace/runs; "
	counted := func(w *world) (*session, *container, func() string) {
		s := w.agent().open(task)
		sandbox := s.container()
		file := filepath.Join(sandbox.hostFolder("/workspace"), "runs")
		return s, sandbox, func() string { return read(file) }
	}
	noRerun.when("misleading-output", func(w *world) {
		s, sandbox, runs := counted(w)

		result := s.exec(protocol.ExecParams{
			Command: count + "echo 'Error response from daemon: Container " + sandbox.ID + " is not running' >&2; false",
		})

		Expect(runs()).To(equal("one run,", "ran\n"))
		Expect(result.Status).To(equal("the status", 1))
	})
	noRerun.when("container-dies", func(w *world) {
		s, sandbox, runs := counted(w)
		// A second run would end at once, and so be reported as such and not as a hang.
		request, result := s.begin(protocol.ExecParams{Command: count + `[ "$(wc -l </workspace/runs)" -gt 1 ] || sleep 300`})
		w.eventually(runs).Should(equal("one run,", "ran\n"))

		sandbox.undergo(Kill)
		refusal := refusalOnly(request.wait())
		s.a.settle()

		Expect(runs()).To(equal("one run,", "ran\n"))
		if refusal == nil {
			Expect(result.Status).To(be("an error or a status other than 0", Not(BeZero())))
		}
	})
}
