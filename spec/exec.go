package spec

import (
	"fmt"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

func execContracts(s *Suite) {
	shell := Needs{Shell: true}

	result := s.Contract("exec.result", Core, manual("Docker Backend"),
		"A command runs in the one container, takes stdin, and returns its output and exit status.").Needing(shell)
	result.Case("output", func(w *World) {
		session := w.Agent().Open(task)

		output := session.stillRuns("echo to-stdout é; echo to-stderr >&2")

		Expect(strings.Split(output, "\n")).To(Be("the lines of both streams", ConsistOf("to-stdout é", "to-stderr")))
		Expect(session.Sandbox()).To(BeTheContainer(w.expectCreated(1)[0]))
	})
	result.Case("status", func(w *World) {
		session := w.Agent().Open(task)
		for _, status := range []int{1, 42, 0} {
			w.promised(func() { Expect(session.status(fmt.Sprintf("(exit %d)", status))).To(equal("the status", status)) })
		}
	})
	result.Case("stdin", func(w *World) {
		got := w.Agent().Open(task).exec(protocol.ExecParams{Command: "tr a-z A-Z", Stdin: []byte("one\ntwo\n"), Raw: true})

		Expect(string(got.Output)).To(equal("the output", "ONE\nTWO\n"))
	})

	binary := s.Contract("exec.binary-stdin", Core, test("test_roundtrips_surrogateescape_bytes"),
		"Stdin that is not UTF-8 arrives byte for byte, and is closed.").From("0.20.1").Needing(shell)
	binary.Case("short", func(w *World) { expectBytesArrive(w, 256) })
	binary.Case("long", func(w *World) { expectBytesArrive(w, 256<<10) })

	state := s.Contract("exec.state", Core, manual("Docker Backend"),
		"The working directory and exported variables carry over to the next command, unless a command ends its shell with exit.").Needing(shell)
	state.Case("directory", func(w *World) {
		session := w.Agent().Open(task)

		session.Run("mkdir '/workspace/two words' && cd '/workspace/two words'")

		Expect(session.stillRuns("pwd")).To(equal("the directory", "/workspace/two words"))
	})
	state.Case("variables", func(w *World) {
		session := w.Agent().Open(task)

		session.Run(`export KEPT="it's kept" DROPPED=1`)
		session.stillRuns("unset DROPPED")

		Expect(session.stillRuns(`echo "$KEPT, ${DROPPED-unset}"`)).To(equal("KEPT and DROPPED to be", "it's kept, unset"))
	})
	state.Case("after-exit", func(w *World) {
		session := w.Agent().Open(task)
		session.exportKept()

		w.promised(func() { Expect(session.status("exit 7")).To(equal("the status", 7)) })

		Expect(session.stillRuns(`echo "$KEPT"`)).To(equal("KEPT to be", "before"))
	})
	state.Case("directory-after-exit", func(w *World) {
		session := w.Agent().Open(task)
		session.enter("/workspace/deep")

		w.promised(func() { Expect(session.status("exit 7")).To(equal("the status", 7)) })

		Expect(session.stillRuns("pwd")).To(equal("the directory", "/workspace/deep"))
	})

	across := s.Contract("exec.cwd-across-processes", Core, manual("Docker Backend"),
		"The working directory carries over to the next process, as long as the configured cwd is unchanged.").Needing(shell)
	across.Case("same-cwd", func(w *World) {
		w.presumes("exec.state", func(w *World) { w.Agent().Open(task).enter("/workspace/deep") })
		w.presumesReuse()
		expectNextStartsIn(w, nil, "/workspace/deep")
	})
	across.Case("changed-cwd", func(w *World) {
		keyNamed(keyCwd).presumed(w)
		expectNextStartsIn(w, Settings{keyCwd: "/usr/bin"}, "/usr/bin")
	})

	s.Contract("exec.timeout", Core, manual("Terminal Backend Configuration"),
		"A command past its timeout returns status 124 and what it had printed.").Needing(shell).
		Check(func(w *World) {
			session := w.Agent().Open(task)

			w.promised(func() {
				result := session.overrun("echo so-$((6*7))-far; sleep 30")
				Expect(string(result.Output)).To(Be("output with so-42-far", ContainSubstring("so-42-far")))
			})
		})

	s.Contract("exec.after-timeout", Core, manual("Terminal Backend Configuration"),
		"The sandbox still works after a command has timed out.").Needing(shell).
		Check(func(w *World) {
			session := w.Agent().Open(task)

			session.overrun("sleep 30")

			Expect(session.stillRuns("echo alive")).To(equal("the output", "alive"))
		})

	s.Contract("exec.background", Core, manual(lifecycle),
		"A background job with its output redirected outlives its command, and does not block it.").Needing(shell).
		Check(func(w *World) {
			const server job = "86002"
			session := w.Agent().Open(task)

			w.promised(func() { session.startJob(server) })
			session.Run("true")

			Expect(session.processes()).To(includeJob(server))
		})
}

func expectNextStartsIn(w *World, next Settings, dir string) {
	first := w.Agent()
	first.Open(task).Run("mkdir /workspace/deep && cd /workspace/deep")

	first.Exit()

	Expect(w.Agent(next).Open(task).Run("pwd")).To(equal("the directory", dir))
}

// expectBytesArrive sends every value of a byte in turn, to a command that reads to the end.
func expectBytesArrive(w *World, size int) {
	input := make([]byte, size)
	for i := range input {
		input[i] = byte(i)
	}

	output := w.Agent().Open(task).stillCarries(protocol.ExecParams{Command: "sha256sum", Stdin: input, TimeoutSeconds: w.patientSeconds()})

	Expect(output).To(Be("the SHA-256 of what was sent", HavePrefix(digest(string(input)))))
}
