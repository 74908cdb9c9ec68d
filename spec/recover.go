package spec

import (
	"path/filepath"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// mishap is what the engine does to a container between two commands.
type mishap struct {
	name string
	verb Verb
}

func recoverContracts(s *Suite) {
	shell, mishaps := Needs{Shell: true}, []mishap{{"removed", Remove}, {"stopped", Kill}, {"paused", Pause}}

	gone := s.Contract("recover.gone", Hardened, observed,
		"When the container is removed, stopped or paused between two commands, the second still works.").Needing(shell)
	for _, m := range mishaps {
		gone.Case(m.name, func(w *World) {
			session := w.Agent().Open(task)

			session.Sandbox().Undergo(m.verb)

			Expect(session.stillRuns("echo still-$((6*7))")).To(equal("the output", "still-42"))
		})
	}

	keepsFiles := s.Contract("recover.keeps-files", Hardened, observed,
		"A session that recovers has its files in /workspace, and goes on in the same container unless that was removed.").Needing(shell)
	for _, m := range mishaps {
		keepsFiles.Case(m.name, func(w *World) {
			session := w.Agent().Open(task)
			session.Run("echo kept >/workspace/file")

			sandbox := session.Sandbox().Undergo(m.verb)
			w.Given("recover.gone", func() { session.Run("true") })

			Expect(session.files("/workspace/file")).To(equal("the file to hold", "kept"))
			if m.verb != Remove {
				Expect(session.Sandbox()).To(BeTheContainer(sandbox))
			}
		})
	}

	noRerun := s.Contract("recover.no-rerun", Hardened, observed,
		"A command never runs twice: not when it fails with words like the daemon's, nor when the container dies under it.").Needing(shell)
	// The count is in a host folder, where it outlives any container.
	const count = "echo ran >>/workspace/runs; "
	noRerun.Case("misleading-output", func(w *World) {
		session := w.Agent().Open(task)
		sandbox := session.Sandbox()
		runs := filepath.Join(sandbox.hostFolder("/workspace"), "runs")

		status := session.status(count + "echo 'Error response from daemon: Container " + sandbox.ID + " is not running' >&2; false")

		Expect(read(runs)).To(equal("one run,", "ran\n"))
		w.Given("exec.result", func() { Expect(status).To(equal("the status", 1)) })
	})
	noRerun.Case("container-dies", func(w *World) {
		session := w.Agent().Open(task)
		sandbox := session.Sandbox()
		runs := filepath.Join(sandbox.hostFolder("/workspace"), "runs")
		// A second run would end at once, and so be reported as such and not as a hang.
		request, result := session.begin(protocol.ExecParams{Command: count + `[ "$(wc -l </workspace/runs)" -gt 1 ] || sleep 300`})
		w.Given("exec.result", func() { w.Eventually(func() string { return read(runs) }).Should(equal("one run,", "ran\n")) })

		sandbox.Undergo(Kill)
		refusal := w.refusalOnly(request.wait())
		session.a.Settle()

		Expect(read(runs)).To(equal("one run,", "ran\n"))
		if refusal == nil {
			w.Given("exec.result", func() { Expect(result.Status).To(Be("an error or a status other than 0", Not(BeZero()))) })
		}
	})
}
