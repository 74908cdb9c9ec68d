package spec

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const secretVariable = "SERVICE_PASSPHRASE"

func (w *world) forwarding(secret string) *agent {
	return w.agent(settings{keyForward: []string{secretVariable}}, variables{secretVariable: secret})
}

// expectSecretSeen is the control: the value did reach the commands.
func (s *session) expectSecretSeen(secret string) {
	Expect(s.variable(secretVariable)).To(equal(secretVariable+" to be", secret))
}

func expectNoSecret(secret, place, text string) {
	if before, _, found := strings.Cut(text, secret); found {
		violated("no forwarded value in "+place, "it follows "+brief(before[max(0, len(before)-80):]))
	}
}

func secretContracts(c *catalogue) {
	c.contract("secret.arguments", Hardened, observed,
		"A forwarded value appears in no docker command line, log or error.").needing(shell).
		check(func(w *world) {
			secret := w.secret()
			a := w.forwarding(secret)
			s := a.open(task)
			s.expectSecretSeen(secret)

			// Errors tend to quote the command line that failed.
			var said []any
			for _, verb := range []Verb{Create, Exec} {
				fault := w.fail(verb, nil)
				failing := a.session("failing-" + string(verb))
				said = append(said, failing.tryOpen(), failing.warnings)
				request, result := failing.send(protocol.ExecParams{Command: "true"})
				said = append(said, refusalOnly(request.wait()), string(result.Output))
				fault.Release()
			}
			a.end()

			expectNoSecret(secret, "a docker command line", fmt.Sprint(w.harness.Invocations()))
			for _, call := range w.calls(0, Create, Exec) {
				expectNoSecret(secret, "a command line in the container", fmt.Sprint(call.Command))
			}
			expectNoSecret(secret, "an error or a warning", fmt.Sprint(said, s.warnings))
			expectNoSecret(secret, "the log", a.process.Log())
		})

	c.contract("secret.at-rest", Hardened, observed,
		"Once the first process and its jobs have ended, a process that forwards nothing finds the value in no file, and not in the container's config.").
		needing(shell).
		check(func(w *world) {
			secret := w.secret()
			first := w.forwarding(secret)
			s := first.open(task)
			s.expectSecretSeen(secret)
			s.run("export OTHER=1; cd /workspace")
			first.end()

			later := w.agent().open(task)

			expectNoSecret(secret, "the container's config", later.container().Config)
			Expect(later.variable(secretVariable)).To(equal(secretVariable+" to be", unset))
			// The decoy shows that the search works. The brackets keep the command from holding the value.
			later.run("echo decoy-$((6*7)) >/workspace/decoy")
			found := later.exec(protocol.ExecParams{Raw: true, Command: fmt.Sprintf(
				"find / /dev/shm \\( -path /proc -o -path /sys -o -path /dev \\) -prune -o -type f -exec grep -lsa -e '[%s]%s' -e 'decoy-4[2]' {} + 2>/dev/null",
				secret[:1], secret[1:])})
			Expect(strings.Fields(string(found.Output))).To(be("no file with the value, beside the suite's decoy", ConsistOf("/workspace/decoy")))
			expectNoSecretOnHost(w, secret)
		})
}

func expectNoSecretOnHost(w *world, secret string) {
	// What the suite's user cannot read was searched from inside.
	_ = filepath.WalkDir(w.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			expectNoSecret(secret, path, read(path))
		}
		return nil
	})
}
