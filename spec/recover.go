package spec

import (
	"path/filepath"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

func recoverContracts(c *catalogue) {
	gone := c.contract("recover.gone", Hardened, observed,
		"When the container is removed, stopped or paused between two commands, the second still works.").needing(shell)
	mishaps := []struct {
		name string
		verb Verb
	}{{"removed", Remove}, {"stopped", Kill}, {"paused", Pause}}
	for _, mishap := range mishaps {
		gone.when(mishap.name, func(w *world) {
			s := w.agent().open(task)

			s.container().undergo(mishap.verb)

			Expect(s.run("echo still-$((6*7))")).To(equal("the output", "still-42"))
		})
	}

	keepsFiles := c.contract("recover.keeps-files", Hardened, observed,
		"A session that recovers has its files in /workspace, and goes on in the same container unless that was removed.").
		from(firstEdition).needing(shell)
	for _, mishap := range mishaps {
		keepsFiles.when(mishap.name, func(w *world) {
			s := w.agent().open(task)
			s.run("echo kept >/workspace/file")
			sandbox := s.container().undergo(mishap.verb)
			s.run("true")

			Expect(s.observe("cat /workspace/file 2>&1 || true")).To(equal("the file to hold", "kept"))
			if mishap.verb != Remove {
				Expect(s.container()).To(beTheContainer(sandbox))
			}
		})
	}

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
