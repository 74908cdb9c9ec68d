package spec

import (
	"crypto/sha256"
	"fmt"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

func hardenedExecContracts(s *Suite) {
	shell := Needs{Shell: true}

	s.Contract("exec.deleted-cwd", Hardened, observed, "Commands still run after the working directory is deleted.").Needing(shell).
		Check(func(w *World) {
			session := w.Agent().Open(task)
			session.enter("/workspace/doomed")

			session.Run("rm -r /workspace/doomed")

			Expect(session.stillRuns("echo alive")).To(Be("output that ends in alive", HaveSuffix("alive")))
		})

	s.Contract("exec.timeout-kills", Hardened, observed,
		"The whole process tree of a timed-out command ends. Earlier background jobs live on.").Needing(shell).
		Check(func(w *World) {
			const earlier, child, stubborn, foreground job = "86003", "86004", "86005", "86006"
			session := w.Agent().Open(task)
			session.startJob(earlier)

			tree := fmt.Sprintf("%s &\n(trap '' TERM HUP INT; %s; true) &\n%s", child.command(), stubborn.command(), foreground.command())
			session.overrun(tree, foreground, child, stubborn)

			Expect(session.processes()).To(includeJob(earlier))
		})

	parallel := s.Contract("exec.parallel", Hardened, observed,
		"Parallel commands keep their outputs apart, do not wait for each other, and leave the saved state usable.").Needing(shell)
	parallel.Check(func(w *World) {
		const commands = 5
		// Each command ends only when all have begun.
		const meet = "echo begin-%[1]d; : >/workspace/met/%[1]d; until set -- /workspace/met/*; [ $# = %[2]d ]; do sleep 0.05; done; echo end-%[1]d"
		session := w.Agent().Open(task)
		session.Run("mkdir /workspace/met")
		session.exportKept()

		var requests [commands]*pending
		var results [commands]*protocol.ExecResult
		for i := range commands {
			requests[i], results[i] = session.begin(protocol.ExecParams{
				Command: fmt.Sprintf(meet, i, commands), TimeoutSeconds: w.patientSeconds(),
			})
		}

		for i, request := range requests {
			Expect(request.wait()).To(succeed("the command runs"))
			Expect(strings.TrimSpace(string(results[i].Output))).To(equal("the output", fmt.Sprintf("begin-%[1]d\nend-%[1]d", i)))
		}
		Expect(session.stillRuns(`echo "$KEPT"`)).To(equal("KEPT to be", "before"))
	})

	parallel.From("0.18.0").Case("while-saving", expectStateWhileSaving)

	large := s.Contract("exec.large", Hardened, observed, "A 1 MB command, 5 MB of stdin and 20 MB of output arrive whole.").Needing(shell)
	large.Case("command", func(w *World) {
		text, _ := counting(megabyte)

		output := w.Agent().Open(task).stillRuns("printf %s '" + text + "' | sha256sum")

		Expect(output).To(Be("the SHA-256 of what was sent", HavePrefix(digest(text))))
	})
	large.Case("stdin", func(w *World) {
		text, _ := counting(5 * megabyte)

		output := w.Agent().Open(task).stillCarries(protocol.ExecParams{Command: "sha256sum", Stdin: []byte(text)})

		Expect(output).To(Be("the SHA-256 of what was sent", HavePrefix(digest(text))))
	})
	large.Case("output", func(w *World) {
		text, last := counting(20 * megabyte)

		output := w.Agent().Open(task).stillCarries(protocol.ExecParams{Command: fmt.Sprintf("seq %d", last)})

		Expect(len(output)).To(equal("a length in bytes of", len(text)))
		Expect(digest(output)).To(equal("output with the SHA-256", digest(text)))
	})
}

// counting returns what seq prints, up to the first number that fills size bytes.
func counting(size int) (text string, last int) {
	var b []byte
	for len(b) < size {
		last++
		b = fmt.Appendln(b, last)
	}
	return string(b), last
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
