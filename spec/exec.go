package spec

import (
	"crypto/sha256"
	"fmt"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// timedOut is the status of a command that ran past its timeout.
const timedOut = 124

func execContracts(c *catalogue) {
	result := c.contract("exec.result", Core, manual("Docker Backend"),
		"A command runs in the one container, takes stdin, and returns its output and exit status.").needing(shell)
	result.when("output", func(w *world) {
		s := w.agent().open(task)
		output := s.run("echo to-stdout é; echo to-stderr >&2")

		Expect(strings.Split(output, "\n")).To(be("the lines of both streams", ConsistOf("to-stdout é", "to-stderr")))
		Expect(s.container()).To(beTheContainer(w.expectCreated(1)[0]))
	})
	result.when("status", func(w *world) {
		s := w.agent().open(task)
		for _, status := range []int{1, 42, 0} {
			Expect(s.exec(protocol.ExecParams{Command: fmt.Sprintf("(exit %d)", status)}).Status).To(equal("the status", status))
		}
	})
	result.when("stdin", func(w *world) {
		got := w.agent().open(task).exec(protocol.ExecParams{Command: "tr a-z A-Z", Stdin: []byte("one\ntwo\n"), Raw: true})
		Expect(string(got.Output)).To(equal("the output", "ONE\nTWO\n"))
	})

	stateContracts(c)
	timeoutContracts(c)

	c.contract("exec.background", Core, manual(lifecycle),
		"A background job with its output redirected outlives its command, and does not block it.").needing(shell).
		check(func(w *world) {
			const server job = "86002"
			s := w.agent().open(task)

			s.startJob(server)
			s.run("true")

			Expect(s.processes()).To(includeJob(server))
		})

	parallelContract(c)
	largeContract(c)
}

func stateContracts(c *catalogue) {
	state := c.contract("exec.state", Core, manual("Docker Backend"),
		"The working directory and exported variables carry over to the next command, unless a command ends its shell with exit.").
		needing(shell)
	state.when("directory", func(w *world) {
		s := w.agent().open(task)
		s.run("mkdir '/workspace/two words' && cd '/workspace/two words'")
		Expect(s.run("pwd")).To(equal("the directory", "/workspace/two words"))
	})
	state.when("variables", func(w *world) {
		s := w.agent().open(task)
		s.run(`export KEPT="it's kept" DROPPED=1`)
		s.run("unset DROPPED")
		Expect(s.run(`echo "$KEPT, ${DROPPED-unset}"`)).To(equal("KEPT and DROPPED to be", "it's kept, unset"))
	})
	state.when("after-exit", func(w *world) {
		s := w.agent().open(task)
		s.run("export KEPT=before")

		Expect(s.exec(protocol.ExecParams{Command: "exit 7"}).Status).To(equal("the status", 7))

		Expect(s.run(`echo "$KEPT"`)).To(equal("KEPT to be", "before"))
	})
	state.from(firstEdition).when("directory-after-exit", func(w *world) {
		s := w.agent().open(task)
		s.enter("/workspace/deep")

		Expect(s.exec(protocol.ExecParams{Command: "exit 7"}).Status).To(equal("the status", 7))

		Expect(s.run("pwd")).To(equal("the directory", "/workspace/deep"))
	})

	across := c.contract("exec.cwd-across-processes", Core, manual("Docker Backend"),
		"The working directory carries over to the next process, as long as the configured cwd is unchanged.").needing(shell)
	nextStartsIn := func(next settings, dir string) func(*world) {
		return func(w *world) {
			first := w.agent()
			first.open(task).run("mkdir /workspace/deep && cd /workspace/deep")
			first.end()

			Expect(w.agent(next).open(task).run("pwd")).To(equal("the directory", dir))
		}
	}
	across.when("same-cwd", nextStartsIn(settings{}, "/workspace/deep"))
	across.when("changed-cwd", nextStartsIn(settings{"cwd": "/usr/bin"}, "/usr/bin"))

	c.contract("exec.deleted-cwd", Hardened, observed, "Commands still run after the working directory is deleted.").
		needing(shell).
		check(func(w *world) {
			s := w.agent().open(task)
			s.enter("/workspace/doomed")
			s.run("rm -r /workspace/doomed")

			Expect(s.run("echo alive")).To(be("output that ends in alive", HaveSuffix("alive")))
		})
}

// enter makes a directory the session's own.
func (s *session) enter(dir string) {
	s.run(fmt.Sprintf("mkdir '%[1]s' && cd '%[1]s'", dir))
	Expect(s.run("pwd")).To(equal("the directory", dir))
}

// overrun runs a command that cannot finish within its timeout.
func (s *session) overrun(command string) protocol.ExecResult {
	// Long enough for a busy machine to start the command.
	const seconds = 4
	result := s.exec(protocol.ExecParams{Command: command, TimeoutSeconds: seconds, Raw: strings.Contains(command, "&")})
	Expect(result.Status).To(equal("the status", timedOut))
	return result
}

func timeoutContracts(c *catalogue) {
	c.contract("exec.timeout", Core, manual("Terminal Backend Configuration"),
		"A command past its timeout returns status 124 and what it had printed.").
		needing(shell).
		check(func(w *world) {
			s := w.agent().open(task)

			result := s.overrun("echo so-$((6*7))-far; sleep 30")

			Expect(string(result.Output)).To(be("output with so-42-far", ContainSubstring("so-42-far")))
		})

	c.contract("exec.after-timeout", Core, manual("Terminal Backend Configuration"), "The sandbox still works after a command has timed out.").
		from(firstEdition).needing(shell).
		check(func(w *world) {
			s := w.agent().open(task)

			s.overrun("sleep 30")

			Expect(s.run("echo alive")).To(equal("the output", "alive"))
		})

	c.contract("exec.timeout-kills", Hardened, observed,
		"The whole process tree of a timed-out command ends. Earlier background jobs live on.").needing(shell).
		check(func(w *world) {
			const earlier, child, stubborn, foreground job = "86003", "86004", "86005", "86006"
			s := w.agent().open(task)
			s.startJob(earlier)

			s.overrun(fmt.Sprintf("%s &\n(trap '' TERM HUP INT; %s; true) &\n%s",
				child.command(), stubborn.command(), foreground.command()))

			for _, j := range []job{foreground, child, stubborn} {
				w.eventually(s.processes).WithPolling(8 * enginePoll).ShouldNot(includeJob(j))
			}
			Expect(s.processes()).To(includeJob(earlier))
		})
}

func parallelContract(c *catalogue) {
	c.contract("exec.parallel", Hardened, observed,
		"Parallel commands keep their outputs apart, do not wait for each other, and leave the saved state usable.").
		needing(shell).
		check(func(w *world) {
			const commands = 5
			s := w.agent().open(task)
			s.run("export KEPT=before; mkdir /workspace/met")

			// Each command ends only when all have begun.
			var requests []*pending
			var results []*protocol.ExecResult
			for i := range commands {
				request, result := s.begin(protocol.ExecParams{
					Command: fmt.Sprintf(
						"echo begin-%[1]d; : >/workspace/met/%[1]d; until set -- /workspace/met/*; [ $# = %[2]d ]; do sleep 0.05; done; echo end-%[1]d", i, commands),
					TimeoutSeconds: int(w.scaled(backgroundWait).Seconds()) + 1,
				})
				requests, results = append(requests, request), append(results, result)
			}

			for i, request := range requests {
				Expect(request.wait()).To(succeed("the command runs"))
				Expect(strings.TrimSpace(string(results[i].Output))).To(equal("the output", fmt.Sprintf("begin-%[1]d\nend-%[1]d", i)))
			}
			Expect(s.run(`echo "$KEPT"`)).To(equal("KEPT to be", "before"))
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

func largeContract(c *catalogue) {
	large := c.contract("exec.large", Hardened, observed,
		"A 1 MB command, 5 MB of stdin and 20 MB of output arrive whole.").needing(shell)
	expectDigest := func(output, text string) {
		Expect(output).To(be("the SHA-256 of what was sent", HavePrefix(digest(text))))
	}
	large.when("command", func(w *world) {
		text, _ := counting(megabyte)
		expectDigest(w.agent().open(task).run("printf %s '"+text+"' | sha256sum"), text)
	})
	large.when("stdin", func(w *world) {
		text, _ := counting(5 * megabyte)
		result := w.agent().open(task).exec(protocol.ExecParams{Command: "sha256sum", Stdin: []byte(text), Raw: true})
		expectDigest(string(result.Output), text)
	})
	large.when("output", func(w *world) {
		text, last := counting(20 * megabyte)
		output := string(w.agent().open(task).exec(protocol.ExecParams{Command: fmt.Sprintf("seq %d", last), Raw: true}).Output)

		Expect(len(output)).To(equal("a length in bytes of", len(text)))
		Expect(digest(output)).To(equal("output with the SHA-256", digest(text)))
	})
}
