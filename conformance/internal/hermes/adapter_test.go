package hermes_test

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/hermes"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

func own(task string) protocol.Session { return protocol.Session{Task: &task} }

func (a agent) open(session protocol.Session) error {
	return a.call(protocol.OpOpen, protocol.OpenParams{Session: session}, nil)
}

func (a agent) exec(p protocol.ExecParams) (result protocol.ExecResult, err error) {
	err = a.call(protocol.OpExec, p, &result)
	return result, err
}

var _ = Describe("The adapter", func() {
	var s *standIn
	BeforeEach(func() { s = newStandIn() })

	opened := func(variables ...string) agent {
		GinkgoHelper()
		a := s.launch(variables...)
		Expect(a.open(own("t1"))).To(Succeed())
		return a
	}

	It("introduces each kind of caller as Hermes does", func() {
		a := opened()
		Expect(a.open(protocol.Session{Task: new("chat"), Plain: true})).To(Succeed())
		attached := protocol.OpenParams{Session: protocol.Session{Task: new("work"), Plain: true}, Cwd: "/project"}
		Expect(a.call(protocol.OpOpen, attached, nil)).To(Succeed())
		Expect(a.open(protocol.Session{Task: new("child"), Subagent: true, Parent: "chat"})).To(Succeed())
		Expect(a.open(protocol.Session{Task: new("orphan"), Subagent: true})).To(Succeed())

		Expect(s.notes()).To(Equal([]string{
			`register t1 {"env_type": "docker"}`, "execute true",
			"execute true",
			`register work {"cwd": "/project", "cwd_source": "session"}`, "execute true",
			"alias child chat", "execute true",
			"alias orphan default", "execute true",
		}))
	})

	It("sends commands through the terminal tool unless they are raw", func() {
		a := opened()

		Expect(a.exec(protocol.ExecParams{Session: own("t1"), Command: "ls"})).To(Equal(protocol.ExecResult{Output: []byte("t1"), Status: 3}))
		Expect(a.call(protocol.OpExec, protocol.ExecParams{Session: own("t1"), Command: "job &"}, nil)).To(beRefusal("no jobs in the foreground"))
		Expect(a.exec(protocol.ExecParams{Session: own("t1"), Command: "job &", Raw: true})).To(HaveField("Output", []byte("t1\n")))
	})

	DescribeTable("runs no command that might reach the host",
		func(quirk, task string, raw bool, reason string) {
			_, err := opened("QUIRK=" + quirk).exec(protocol.ExecParams{Session: own(task), Command: "rm", Raw: raw})

			Expect(err).To(beRefusal(reason))
			Expect(s.notes()).NotTo(ContainElement("execute rm"))
		},
		Entry(nil, "", "unopened", false, "no open sandbox"),
		Entry(nil, "falls-back-to-host", "t1", false, "not run in a container"),
		Entry(nil, "falls-back-to-host", "t1", true, "not run in a container"),
		Entry(nil, "forgets-backend", "t1", false, "backend has become 'local'"),
	)

	It("neither starts nor manages a job on the host", func() {
		a := opened("QUIRK=falls-back-to-host")

		Expect(a.exec(protocol.ExecParams{Session: own("t1"), Command: "rm", Background: true})).Error().To(beRefusal("not run in a container"))
		Expect(a.call(protocol.OpJob, protocol.JobParams{Session: own("t1"), Action: protocol.JobKill}, nil)).To(beRefusal("not run in a container"))
	})

	DescribeTable("leaves it to Hermes how a close ends",
		func(quirk string, p protocol.CloseParams, note string) {
			p.Session = own("t1")
			Expect(opened("QUIRK="+quirk).call(protocol.OpClose, p, nil)).To(Succeed())
			Expect(s.notes()).To(ContainElement(note))
		},
		Entry("by default", "", protocol.CloseParams{Way: protocol.WayClose}, "cleanup t1 force_remove=False"),
		Entry("with force", "", protocol.CloseParams{Way: protocol.WayClose, Force: true}, "cleanup t1 force_remove=True"),
		Entry("of an agent that forces", "agent-forces", protocol.CloseParams{Way: protocol.WayAgent}, "cleanup t1 force_remove=True"),
	)

	It("stops where a task of its own gets the shared sandbox", func() {
		a := s.launch("QUIRK=ignores-overrides")

		Expect(a.open(own("default"))).To(Succeed())
		Expect(a.open(own("t1"))).To(beFatal("hook for a task of its own has no effect"))
	})

	It("leaves Hermes' own faults to the checks", func() {
		Expect(opened("QUIRK=folds-case").open(own("T1"))).To(Succeed())
		Expect(s.launch("QUIRK=no-daemon").open(own("t1"))).To(beRefusal("the daemon is away"))
		Expect(s.launch("WAY=crash").serve("0.0.0.0")).To(beRefusal("KeyError: 'gate'"))
	})

	It("gives Hermes' own words for an exit", func() {
		Expect(s.launch("WAY=refuse").serve("0.0.0.0")).To(MatchError("no provider is registered"))
		Expect(s.launch("WAY=print-and-exit").serve("0.0.0.0")).To(MatchError("the page was never built"))

		s.write("hermes_cli/config.py", "def set_config_value(key: str, value: str) -> None:\n  print(key, 'is managed'); raise SystemExit(1)")
		Expect(s.launch().call(protocol.OpConfigSet, protocol.ConfigSetParams{Key: "model"}, nil)).To(MatchError("model is managed"))
	})

	It("passes --insecure on", func() {
		Expect(s.launch().call(protocol.OpServe, protocol.ServeParams{Host: "0.0.0.0", Insecure: true}, nil)).To(Succeed())
		Expect(s.notes()).To(ConsistOf("start_server 0.0.0.0 allow_public=True"))
	})

	It("stops for a missing package, also where another error hides it", func() {
		s.write("hermes_cli/web_server.py", "try: import absent\nexcept ImportError: raise RuntimeError('install the-absent') from None")
		Expect(s.launch().serve("0.0.0.0")).To(beFatal("lacks a Python package that Hermes needs: install the-absent"))
	})

	It("asks for python-multipart only where the checkout does", func(ctx context.Context) {
		// Without the site's packages the result does not depend on the machine.
		bare := filepath.Join(s.programs, "python")
		Expect(os.WriteFile(bare, []byte("#!/bin/sh\nexec "+python()+` -S "$@"`), 0o755)).To(Succeed())
		wanted := HaveField("Missing", ContainElement("python-multipart"))

		Expect(hermes.FindPython(ctx, s.checkout, bare)).NotTo(wanted)
		s.write("pyproject.toml", `dependencies = ["python-multipart>=0.0.9"]`)
		Expect(hermes.FindPython(ctx, s.checkout, bare)).To(wanted)
	})

	Describe("keeps compiled modules", func() {
		cached := func() []string {
			root, err := os.UserCacheDir()
			Expect(err).NotTo(HaveOccurred())
			entries, err := filepath.Glob(filepath.Join(root, "hermes-conformance", "bytecode", "*"))
			Expect(err).NotTo(HaveOccurred())
			return entries
		}

		It("for the next run and for other checkouts, and writes nothing into the checkout", func() {
			before := snapshot(s.checkout)
			opened()
			Expect(snapshot(s.checkout)).To(Equal(before))
			Expect(cached()).NotTo(BeEmpty())
			cache := filepath.Dir(cached()[0])
			before = snapshot(cache)

			Expect(os.Rename(s.checkout, s.checkout+"2")).To(Succeed())
			s.checkout += "2"
			opened()

			Expect(snapshot(cache)).To(Equal(before))
		})

		It("but never those of another revision with the same size and time", func() {
			for _, word := range []string{"one", "two"} {
				s.write("hermes_cli/web_server.py", "raise SystemExit('"+word+"')")
				Expect(os.Chtimes(filepath.Join(s.checkout, "hermes_cli/web_server.py"), time.Time{}, time.Unix(1e9, 0))).To(Succeed())
				Expect(s.launch().serve("0.0.0.0")).To(MatchError(word))
			}
		})

		It("and replaces damaged entries and drops old ones", func() {
			opened()
			old := filepath.Join(filepath.Dir(cached()[0]), "old")
			for _, entry := range append(cached(), old) {
				Expect(os.WriteFile(entry, []byte("c"), 0o600)).To(Succeed())
			}
			Expect(os.Chtimes(old, time.Time{}, time.Unix(1e9, 0))).To(Succeed())

			opened()

			Expect(old).NotTo(BeAnExistingFile())
		})
	})

	Describe("names the checkout", func() {
		git := func(args ...string) string {
			GinkgoHelper()
			cmd := exec.Command("git", append([]string{"-C", s.checkout, "-c", "user.name=t", "-c", "user.email=t@example.test"}, args...)...)
			// A hook's GIT_DIR would point it at this repository.
			cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
			output, err := cmd.CombinedOutput()
			Expect(err).NotTo(HaveOccurred(), string(output))
			return strings.TrimSpace(string(output))
		}
		commitAll := func() string {
			git("init")
			git("add", ".")
			git("commit", "-m", "All")
			return git("rev-parse", "HEAD")
		}
		// A copy of the adapter is started without the help of --hermes.
		const asCopy = "HERMES_CONFORMANCE_COMMIT="

		It("by its version and edition", func() {
			Expect(s.launch().handshake).To(And(HaveField("Version", "0.18.2.dev1"), HaveField("Edition", "0.18.2")))
		})

		It("by its commit, marked if tracked files are changed, and leaves the repository as it is", func() {
			head := commitAll()
			s.write("untracked", "")
			Expect(s.launch().handshake.Commit).To(Equal(head))

			s.write("yaml.py", "")
			Expect(os.Chtimes(filepath.Join(s.checkout, "dotenv.py"), time.Time{}, time.Unix(1e9, 0))).To(Succeed())
			before := snapshot(s.checkout)
			Expect(s.launch().handshake.Commit).To(Equal(head + "-dirty"))
			Expect(snapshot(s.checkout)).To(Equal(before))
		})

		It("by its commit from a copy of the adapter, however git keeps it", func() {
			head := commitAll()
			Expect(s.launch(asCopy).handshake.Commit).To(Equal(head), "a branch")
			git("pack-refs", "--all")
			Expect(s.launch(asCopy).handshake.Commit).To(Equal(head), "a packed branch")
			git("worktree", "add", "../linked")
			git("checkout", "--detach")
			Expect(s.launch(asCopy).handshake.Commit).To(Equal(head), "a detached HEAD")
			s.checkout = filepath.Join(s.checkout, "../linked")
			Expect(s.launch(asCopy).handshake.Commit).To(Equal(head), "a linked work tree")
		})

		It("by no commit of a repository around it", func() {
			inner := s.checkout
			s.checkout = filepath.Dir(inner)
			commitAll()
			s.checkout = inner

			Expect(s.launch().handshake.Commit).To(BeEmpty())
		})
	})
})

// snapshot gives the time of the last change of all that is in a folder.
func snapshot(dir string) map[string]time.Time {
	GinkgoHelper()
	times := map[string]time.Time{}
	Expect(filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			times[path] = info.ModTime()
		}
		return err
	})).To(Succeed())
	return times
}
