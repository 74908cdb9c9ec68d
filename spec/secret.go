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

func secretContracts(s *Suite) {
	s.Contract("secret.arguments", Hardened, observed,
		"A forwarded value appears in no docker command line, log or error.").Needing(Needs{Shell: true}).
		Check(func(w *World) {
			secret := w.secret()
			session := forwarding(w, secret)

			// Errors tend to quote the command line that failed.
			said := []any{session.warnings}
			for _, verb := range []Verb{Create, Exec} {
				fault := w.fail(verb, nil)
				failing := session.a.task("failing-" + string(verb))
				said = append(said, failing.tryOpen(), failing.warnings)
				request, result := failing.send(protocol.ExecParams{Command: "true"})
				said = append(said, w.refusalOnly(request.wait()), string(result.Output))
				fault.Release()
			}
			session.a.Exit()

			expectNoSecret(secret, "a docker command line", fmt.Sprint(w.harness.Invocations()))
			for _, call := range w.calls(Create, Exec) {
				expectNoSecret(secret, "a command line in the container", fmt.Sprint(call.Command))
			}
			expectNoSecret(secret, "an error or a warning", fmt.Sprint(said))
			expectNoSecret(secret, "the log", session.a.process.Log())
		})

	s.Contract("secret.at-rest", Hardened, observed,
		"Once the first process and its jobs have ended, a process that forwards nothing finds the value in no file, and not in the container's config.").
		Needing(Needs{Shell: true}).
		Check(func(w *World) {
			secret := w.secret()
			first := forwarding(w, secret)
			first.Run("export OTHER=1; cd /workspace")
			first.a.Exit()

			later := w.Agent().Open(task)
			// The decoy shows that the search works. The brackets keep the command from holding the value.
			later.Run("echo decoy-$((6*7)) >/workspace/decoy")
			found := strings.Fields(string(later.exec(protocol.ExecParams{Raw: true, Command: fmt.Sprintf(
				"find / /dev/shm \\( -path /proc -o -path /sys -o -path /dev \\) -prune -o -type f -exec grep -lsa -e '[%s]%s' -e 'decoy-4[2]' {} + 2>/dev/null",
				secret[:1], secret[1:])}).Output))

			expectNoSecret(secret, "the container's config", later.Sandbox().Config)
			Expect(later.variable(secretVariable)).To(equal(secretVariable+" to be", unset))
			w.Control("", func() {
				Expect(found).To(Be("a search that finds the suite's decoy", ContainElement("/workspace/decoy")))
			})
			Expect(found).To(Be("no file with the value, beside the suite's decoy", ConsistOf("/workspace/decoy")))
			// What the suite's user cannot read was searched from inside.
			_ = filepath.WalkDir(w.Dir, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.Type().IsRegular() {
					expectNoSecret(secret, path, read(path))
				}
				return nil
			})
		})
}

// forwarding opens a session whose commands get the secret.
func forwarding(w *World, secret string) *Session {
	session := w.Agent(Settings{keyForward: []string{secretVariable}}, Variables{secretVariable: secret}).Open(task)
	w.Control("container.forward-env", func() { Expect(session.variable(secretVariable)).To(equal(secretVariable+" to be", secret)) })
	return session
}

func expectNoSecret(secret, place, text string) {
	expectWithout(secret, "no forwarded value in "+place, text)
}

func expectWithout(secret, expected, text string) {
	if before, _, found := strings.Cut(text, secret); found {
		violated(expected, "it follows "+brief(before[max(0, len(before)-80):]))
	}
}
