//go:build e2e

package sandbox_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/creack/pty"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	"github.com/ory/dockertest/v3/docker"
)

func execSpecs(w *world) {
	It("passes on stdin, stdout, stderr and the exit status", func() {
		input := make([]byte, 1<<20)
		rand.Read(input)
		cmd := w.command("exec", "--", "bash", "-c", "cat; echo complaint >&2; exit 7")
		cmd.Stdin = bytes.NewReader(input)

		session := start(cmd).Wait()

		Expect(session).To(gexec.Exit(7))
		Expect(bytes.Equal(session.Out.Contents(), input)).To(BeTrue(), "stdout differs from stdin")
		Expect(string(session.Err.Contents())).To(Equal("complaint\n"))
	})

	It("streams, and does not wait for a stdin that stays open", func() {
		stdin, feed, err := os.Pipe()
		Expect(err).NotTo(HaveOccurred())
		defer stdin.Close()
		defer feed.Close()
		cmd := w.command("exec", "--", "bash", "-c", `echo name?; read -r name; echo "hello $name"`)
		cmd.Stdin = stdin

		session := start(cmd)
		Eventually(session).Should(gbytes.Say(`name\?`))
		Expect(feed.WriteString("you\n")).Error().NotTo(HaveOccurred())

		Expect(session.Wait()).To(And(gexec.Exit(0), gbytes.Say("hello you")))
	})

	It("keeps arguments as they are", func() {
		args := []string{"two words", "", "$HOME", "it's", "*", "a\nb", "--task", "é😀"}
		Expect(w.output(append([]string{"exec", "--", "printf", "%s|"}, args...)...)).To(Equal(strings.Join(args, "|") + "|"))
	})

	DescribeTable("passes on Ctrl-C", func(script string, status int) {
		cmd := w.command("exec", "--", "bash", "-c", script)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		session := start(cmd)
		Eventually(session).Should(gbytes.Say("ready"))
		Eventually(w.processes).Should(ContainSubstring("sleep 4321"))

		// A terminal signals the whole foreground group.
		Expect(syscall.Kill(-cmd.Process.Pid, syscall.SIGINT)).To(Succeed())

		Expect(session.Wait()).To(gexec.Exit(status))
		Eventually(w.processes).ShouldNot(ContainSubstring("sleep 4321"))
		Expect(w.output("exec", "echo", "still works")).To(Equal("still works\n"))
	},
		// The arithmetic keeps the script's own text from matching the running sleep.
		Entry("to a program that dies of it", "echo ready; sleep $((4321))", 130),
		Entry("to a program that handles it", "trap 'exit 42' INT; echo ready; sleep $((4321))", 42),
	)

	It("kills a program at its timeout", func() {
		Expect(start(w.command("exec", "--timeout", "1s", "sleep", "4321")).Wait()).To(gexec.Exit(124))
		Eventually(w.processes).ShouldNot(ContainSubstring("sleep 4321"))
	})

	failsWith := func(image string) string {
		GinkgoHelper()
		onHost := filepath.Join(w.home, "ran-on-the-host")
		cmd := w.command("exec", "touch", onHost)
		cmd.Env = w.environ("TERMINAL_DOCKER_IMAGE=" + image)
		session := start(cmd).Wait()
		Expect(session).To(gexec.Exit(125))
		Expect(onHost).NotTo(BeAnExistingFile())
		return string(session.Err.Contents())
	}

	It("names a missing image, and leaves no container", func() {
		// No registry listens there, so the pull fails at once and stays on loopback.
		const image = "127.0.0.1:1/absent:1"
		Expect(failsWith(image)).To(And(ContainSubstring(image), ContainSubstring("terminal.docker_image")))
		Expect(w.containers()).To(BeEmpty())
	})

	It("says that an image has no bash", func() {
		source := w.plant("source", "bash", "-c", "rm -f /bin/bash /usr/bin/bash")
		Expect(w.pool.Client.WaitContainer(source)).To(BeZero())
		image, err := w.pool.Client.CommitContainer(docker.CommitContainerOptions{Container: source})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func() {
			w.removeContainers()
			Expect(w.pool.Client.RemoveImage(image.ID)).To(Succeed())
		})

		Expect(failsWith(image.ID)).To(And(ContainSubstring("no bash"), ContainSubstring("terminal.docker_image")))
	})
}

func commandSpecs(w *world) {
	It("shell gives a real terminal, on which Ctrl-C ends the job and not the shell", func() {
		terminal, tty, err := pty.Open()
		Expect(err).NotTo(HaveOccurred())
		defer terminal.Close()
		defer tty.Close()
		Expect(pty.Setsize(terminal, &pty.Winsize{Rows: 31, Cols: 97})).To(Succeed())
		cmd := w.command("shell")
		cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
		Expect(cmd.Start()).To(Succeed())
		DeferCleanup(func() { _ = cmd.Process.Kill() })
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		screen := gbytes.BufferReader(terminal)
		press := func(keys string) {
			GinkgoHelper()
			Expect(io.WriteString(terminal, keys)).Error().NotTo(HaveOccurred())
		}

		Eventually(screen).Should(gbytes.Say(`[#$] `))
		press("sleep 4321\r")
		Eventually(w.processes).Should(ContainSubstring("sleep 4321"))
		press("\x03")
		Eventually(w.processes).ShouldNot(ContainSubstring("sleep 4321"))
		press(`test -t 0 && echo "$HOSTNAME is $LINES by $COLUMNS"` + "\r")
		Eventually(screen).Should(gbytes.Say("%.12s is 31 by 97", w.only().ID))
		press("exit 3\r")

		Eventually(ended).Should(Receive(MatchError("exit status 3")))
		Expect(w.only().State.Running).To(BeTrue())
	})

	It("ls lists the profile's containers, as a table and as JSON", func() {
		Expect(w.output("ls", "--json")).To(MatchJSON("[]"))
		running, exited := w.plantRunning("one"), w.plantExited("two")

		Expect(w.output("ls")).To(And(MatchRegexp(`one +%s +running`, w.profile()), MatchRegexp(`two +%s +exited`, w.profile())))
		var listed []struct{ ID, Task, State string }
		Expect(json.Unmarshal([]byte(w.output("ls", "--json")), &listed)).To(Succeed())
		Expect(listed).To(Equal([]struct{ ID, Task, State string }{{exited, "two", "exited"}, {running, "one", "running"}}))
		Expect(w.output("ls", "--json", "--profile", w.profile()+"-other")).To(MatchJSON("[]"))
	})

	It("rm removes one task's container, and keeps its workspace", func() {
		w.output("--task", "doomed", "exec", "touch", "/workspace/kept", "/lost")
		other := w.plantRunning("other")

		Expect(w.output("rm", "doomed")).To(ContainSubstring("Removed 1 container"))

		Expect(w.containers()).To(ConsistOf(other))
		w.output("--task", "doomed", "exec", "test", "-e", "/workspace/kept", "-a", "!", "-e", "/lost")
	})

	It("reap removes only what exited long enough ago, and nothing in a dry run", func() {
		running, orphan := w.plantRunning("running"), w.plantExited("orphan")

		Expect(w.output("reap")).To(ContainSubstring("Removed 0 containers"))
		Eventually(w.output).WithArguments("reap", "--older-than", "1ms", "--dry-run").Should(ContainSubstring("Would remove 1 container"))
		Expect(w.containers()).To(ConsistOf(running, orphan))

		Expect(w.output("reap", "--older-than", "1ms")).To(And(ContainSubstring(orphan[:12]), ContainSubstring("Removed 1 container")))
		Expect(w.containers()).To(ConsistOf(running))
	})
}
