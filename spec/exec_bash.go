package spec

import (
	"errors"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// bashContracts say that whatever wraps a command does not change what it does.
func bashContracts(s *Suite) {
	shell := Needs{Shell: true}

	plain := s.Contract("exec.as-bash", Hardened, observed,
		"A command that signals its job or itself, redirects its output or sets a limit ends as under docker exec and bash -c.").Needing(shell)
	for _, c := range []struct {
		name, command, output string
		status                int
	}{
		{"job-table", "sleep 9 & kill %1; echo done", "done", 0},
		{"late-output", "exec > >(sleep 0.2; tee /tmp/log) 2>&1; echo hello", "hello", 0},
		{"own-pid", "echo before; die(){ kill $$; }; x=$(die); echo on", "before", 143},
		{"file-limit", "ulimit -f 0; echo ok", "ok", 0},
	} {
		plain.Case(c.name, func(w *World) {
			session := w.Agent().Open(task)
			w.Given("exec.result", func() { Expect(session.observe("echo plain")).To(equal("the output", "plain")) })

			w.promised(func() {
				result := session.exec(protocol.ExecParams{Command: c.command, Raw: true})
				Expect(strings.TrimSpace(string(result.Output))).To(equal("the output", c.output))
				Expect(result.Status).To(equal("the status", c.status))
			})
		})
	}

	s.Contract("exec.timeout-kills-other-user", Hardened, observed,
		"A timed-out command ends even if it has changed user, as with su. A sandbox may forbid that change.").Needing(shell).
		Check(func(w *World) {
			const (
				asNobody     = "setpriv --reuid 65534 --regid 65534 --clear-groups "
				theirs   job = "86007"
			)
			w.presumes("exec.timeout-kills", func(w *World) { expectKilled(w.Agent().Open(task), "", theirs) })
			session := w.Agent().Open(task)
			switch said := session.observe("LC_ALL=C " + asNobody + "id -u 2>&1 || true"); {
			case strings.Contains(said, "Operation not permitted"):
			case said != "65534":
				must(errors.New("this check needs util-linux's setpriv in the test image: " + said))
			default:
				expectKilled(session, asNobody, theirs)
			}
		})

	full := s.Contract("exec.state-without-room", Hardened, observed,
		"With /dev/shm or /tmp full, the working directory and exported variables carry over, or the command's result tells of a fault.").Needing(Needs{Shell: true, CLI: true})
	full.Case("shm", func(w *World) { expectStateWhenFull(w, "/dev/shm", "--shm-size", "1m") })
	full.Case("tmp", func(w *World) { expectStateWhenFull(w, "/tmp", "--tmpfs", "/tmp:size=1m") })

	path := s.Contract("exec.path", Hardened, observed,
		"Commands find the programs on the image's PATH and on its profile's, even if the profile sets PATH anew, as Debian's does.").Needing(shell)
	for _, c := range []struct{ name, source, options, from string }{
		{"image", "image", "", firstEdition},
		{"profile", "profile", "", firstEdition},
		// Whatever saves the profile's work then runs under its options.
		{"strict-profile", "profile", "set -e; ", "0.18.0"},
	} {
		path.From(c.from).Case(c.name, func(w *World) {
			session := w.Agent(w.imageWith(Image{Env: []string{"PATH=/opt/image:/usr/bin:/bin"}, Script: `
				echo '` + c.options + `export PATH=/opt/profile:/usr/bin:/bin' >/etc/profile
				for source in image profile; do mkdir -p /opt/$source; ln -s "$BASH" /opt/$source/from-$source; done`})).Open(task)

			Expect(session.stillRuns("from-" + c.source + " -c 'echo found'")).To(equal("the output", "found"))
		})
	}

	startUp := s.Contract("exec.start-up-files", Hardened, observed,
		"Commands keep their input, output and state, whatever the image's profile does.").Needing(shell)
	for _, c := range []struct{ name, profile string }{
		{"prints", "echo welcome; echo notice >&2"},
		{"reads", "read -r answer"},
		{"strict", "set -eu"},
		{"exits", "exit"},
		{"other-shell", "exec sh"},
	} {
		startUp.Case(c.name, func(w *World) {
			w.presumes("exec.state", func(w *World) { w.Agent().Open(task).exportKept() })
			session := w.Agent(w.imageWith(Image{Script: "echo '" + c.profile + "' >/etc/profile"})).stillGets(task).user

			output := session.stillCarries(protocol.ExecParams{Command: "false; export KEPT=kept; cat", Stdin: []byte("input\n")})

			Expect(output).To(equal("the output", "input\n"))
			Expect(session.stillRuns(`echo "$KEPT"`)).To(equal("KEPT to be", "kept"))
		})
	}
}

// expectKilled lets a job overrun, behind a prefix such as a change of user.
func expectKilled(session *Session, prefix string, j job) {
	result := session.overrun(prefix+"bash -c 'echo began-$((6*7)); exec "+j.command()+"'", j)

	session.a.w.relying("exec.timeout", func() { Expect(string(result.Output)).To(Be("output with began-42", ContainSubstring("began-42"))) })
}

// expectStateWhenFull fills a folder that the given arguments make small.
func expectStateWhenFull(w *World, dir string, small ...string) {
	session := w.Agent(Settings{keyExtraArgs: small}).Open(task)
	session.enter("/workspace/before")
	session.exportKept()
	usual := session.exec(protocol.ExecParams{Command: "export OTHER=1"})
	// The second round takes what a wrapper's own files had held during the first.
	for range 2 {
		said := session.observe("LC_ALL=C head -c 2M /dev/zero 2>&1 >>" + dir + "/filler || true")
		w.Given("container.extra-args", func() {
			Expect(said).To(Be(dir+" to fill up, given "+strings.Join(small, " "), ContainSubstring("No space left")))
		})
	}

	w.promised(func() {
		result := session.exec(protocol.ExecParams{Command: "cd /etc; export KEPT=after"})
		if result.Status == usual.Status && string(result.Output) == string(usual.Output) {
			Expect(session.Run(`echo "$PWD $KEPT"`)).To(Be("/etc after, since no fault was told", HaveSuffix("/etc after")))
		}
	})
}
