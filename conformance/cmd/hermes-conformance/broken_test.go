package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/fakes/cli"
	"github.com/hermes-conformance/hermes-conformance/fakes/engine"
)

const closingCheck = "cleanup.force-remove"

// impatient cuts the wait for an answer to 22 s, and for the handshake to 5 s.
func impatient(flags ...string) []string { return append(flags, "--timeout-scale", "0.25") }

// survivors returns those of the listed processes that are still alive.
func survivors(list string) []string {
	text, _ := os.ReadFile(list)
	return slices.DeleteFunc(strings.Fields(string(text)), func(pid string) bool {
		number, _ := strconv.Atoi(pid)
		stat, _ := os.ReadFile("/proc/" + pid + "/stat")
		return syscall.Kill(number, 0) != nil || strings.Contains(string(stat), ") Z")
	})
}

var _ = Describe("a broken adapter", func() {
	DescribeTable("is stopped before the first check", func(command []string, cause string) {
		output := finish(report.StatusError, slices.Concat([]string{"run"}, impatient(), []string{"--"}, command)...)

		Expect(output).To(ContainSubstring(cause))
		Expect(output).NotTo(ContainSubstring("Running"))
	},
		Entry("true", []string{"true"}, "ended (exit status 0) without answering handshake"),
		Entry("cat", []string{"cat"}, "echoed the request"),
		Entry("sleep", []string{"sleep", "999"}, "did not answer handshake within 5"),
		Entry("yes", []string{"yes"}, "logs belong on stderr"),
		Entry("a failing start", []string{"sh", "-c", "echo no such module >&2; exit 7"}, "The end of its stderr:\n  no such module"),
		Entry("no newline", []string{"sh", "-c", "printf {}; sleep 999"}, "2 bytes have come without the newline"),
		Entry("a missing program", []string{"./absent"}, "finding the adapter"),
	)

	DescribeTable("gets no verdict", func(kind, argument, cause string) {
		Expect(finish(report.StatusError, with([]string{"run"}, kind, argument)...)).To(ContainSubstring(cause))
	},
		Entry("for another protocol", "declares", `"protocol":2`, "speaks protocol 2"),
		Entry("with a number for a version", "declares", `"protocol":1,"version":2`, `"version" cannot be a JSON number`),
		Entry("with no name", "declares", `"protocol":1`, `needs a "name"`),
		Entry("for a mistyped area", "declares", greeting+`,"areas":["labels"]`, `"labels" in "areas"`),
		Entry("for ok to everything", "says-ok", "", "created no container"),
		Entry("for unsupported to everything", "lacks-all", "", "open is unsupported: nothing here"),
	)

	It("stops the run with one message when it cannot work at all", func() {
		output := finish(report.StatusError, with([]string{"run"}, "gives-up")...)
		Expect(strings.Count(output, "a package is missing")).To(Equal(1))
	})

	DescribeTable("never passes a check", func(kind string, status int, outcome report.Outcome, cause string) {
		r, _ := judge(status, with(only(closingCheck), kind)...)

		Expect(r.Checks).To(ConsistOf(HaveField("Outcome", outcome)))
		Expect(r.Checks[0].Got + r.Checks[0].Reason + "\n" + r.Checks[0].Stderr).To(MatchRegexp(cause))
	},
		Entry("that needs what it lacks", "lacks-close", 1, report.Unsupported, "no close"),
		Entry("in which it crashes", "crashes", 1, report.Fail, `exit status 3\) without answering close\nlast words`),
		Entry("in which it chatters", "chatters", 2, report.Error, "closing now"),
		Entry("in which it answers twice", "answers-twice", 2, report.Error, "twice"),
		Entry("in which a result has the wrong form", "wrong-form", 2, report.Error, `"output" must be base64`),
		Entry("in which it floods one line", "floods", 2, report.Error, "more than 64 MiB"),
		Entry("in which it floods many", "floods-lines", 2, report.Error, "exactly one of"),
	)

	It("is ended in bounded time and memory when it hangs, silently or not", func() {
		list := filepath.Join(GinkgoT().TempDir(), "pids")
		flags := impatient("run", "--only", closingCheck)
		silent, noisy := begin(with(flags, "hangs", list)...), begin(with(flags, "floods-stderr")...)

		for _, session := range []*gexec.Session{silent, noisy} {
			Expect(session.Wait()).To(gexec.Exit(report.StatusFail))
			Expect(string(session.Out.Contents())).To(ContainSubstring("did not answer close"))
		}
		Expect(survivors(list)).To(BeEmpty())
		Expect(len(noisy.Out.Contents())).To(BeNumerically("<", 16<<10))
		if runtime.GOOS == "linux" {
			// In kB, and over the command and its workers.
			Expect(noisy.Command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss).To(BeNumerically("<", 300<<10))
		}
	})

	It("leaves no child behind, even one in a session of its own", func() {
		if runtime.GOOS != "linux" {
			Skip("a child in another session is found through /proc")
		}
		list := filepath.Join(GinkgoT().TempDir(), "pids")

		judge(report.StatusFail, with(only(closingCheck), "leaves-children", list)...)

		Expect(os.ReadFile(list)).To(MatchRegexp(`^(\d+\n){3}$`))
		Expect(survivors(list)).To(BeEmpty())
	})

	DescribeTable("is ended when the run gets", func(signal syscall.Signal) {
		dir := GinkgoT().TempDir()
		list := filepath.Join(dir, "pids")
		session := begin(with([]string{"run", "--only", closingCheck, "--work-dir", dir}, "hangs", list)...)
		Eventually(survivors).WithArguments(list).Should(HaveLen(2))

		session.Signal(signal).Wait()

		if signal == syscall.SIGKILL {
			Eventually(survivors).WithArguments(list).Should(BeEmpty())
			finish(report.StatusPass, "run", "--only", "label.marker")
		} else {
			Expect(session).To(gexec.Exit(report.StatusError))
			Expect(survivors(list)).To(BeEmpty())
		}
		// Another package's run may be the one that is clearing it.
		Eventually(os.ReadDir).WithArguments(dir).Should(ConsistOf(HaveField("Name()", "pids")))
	},
		Entry("Ctrl-C", syscall.SIGINT),
		Entry("SIGKILL, and the next run clears its folders", syscall.SIGKILL),
	)

	It("is stopped when it ignores DOCKER_HOST, before it can reap another engine's orphans", func(ctx SpecContext) {
		fake := engine.New(engine.Options{Images: []string{"test"}})
		server := httptest.NewServer(fake)
		DeferCleanup(server.Close)
		DeferCleanup(fake.Close)
		host := "tcp://" + server.Listener.Addr().String()
		docker := func(args ...string) string {
			var out strings.Builder
			Expect(cli.Run(ctx, args, cli.Options{Env: []string{"DOCKER_HOST=" + host}, Stdout: &out})).To(BeZero())
			return strings.TrimSpace(out.String())
		}
		orphan := docker("run", "-d", "-l", "hermes-agent=1", "-l", "hermes-profile=default", "-l", "hermes-task-id=old", "test", "sleep", "infinity")
		docker("kill", orphan)
		wrapper := filepath.Join(GinkgoT().TempDir(), "other-docker")
		Expect(os.WriteFile(wrapper, fmt.Appendf(nil, "#!/bin/sh\nexec docker -H %s \"$@\"\n", host), 0o700)).To(Succeed())

		output := finish(report.StatusError, with([]string{"run", "--image", "test"}, "elsewhere", wrapper)...)

		Expect(output).To(ContainSubstring("created no container through DOCKER_HOST"))
		Expect(output).NotTo(ContainSubstring("Running"))
		Expect(docker("ps", "-aq", "--no-trunc")).To(Equal(orphan))
	})
})
