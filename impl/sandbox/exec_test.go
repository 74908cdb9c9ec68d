package sandbox_test

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

// localShells runs a kept shell on this host's bash, once the fake engine has
// accepted the exec. It runs nothing else that is meant for a container.
func (w *world) localShells() hook {
	if exec.Command("bash", "-c", `read -rN 1 <<<x && [[ -r /proc/$BASHPID/stat ]]`).Run() != nil {
		Skip("this needs bash 4.1 and Linux's /proc")
	}
	return func(c call) (int, bool) {
		script := c.args[len(c.args)-1]
		if !strings.Contains(script, "__hs_loop") {
			return 0, false
		}
		if status, _ := w.cli.Run(c.ctx, c.args, nil, nil, c.stdout, c.stderr); status != 0 {
			return status, true
		}
		cmd := exec.CommandContext(c.ctx, "bash", "-p", "-c", script)
		cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + w.cfg.Cwd}
		cmd.Stdin, cmd.Stdout, cmd.Stderr = c.stdin, c.stdout, c.stderr
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		_ = cmd.Run()
		return cmd.ProcessState.ExitCode(), true
	}
}

func output(s *sandbox.Sandbox, script string) string {
	GinkgoHelper()
	var out bytes.Buffer
	Expect(s.Exec(context.Background(), sandbox.Command{Script: script, Stdout: &out})).To(BeZero(), out.String())
	return out.String()
}

var _ = Describe("Exec", func() {
	var w *world
	BeforeEach(func() {
		w = newWorld("LISTED=secret-1", "SKILL=secret-2", "UNLISTED=secret-3")
		w.cfg.Cwd = GinkgoT().TempDir()
	})

	It("gives up, and keeps the container, when a shell ends at once", func(ctx SpecContext) {
		s := w.open("t")
		Expect(s.Exec(ctx, sandbox.Command{Script: "true"})).Error().To(MatchError(ContainSubstring("starting bash")))
		Expect(w.called("exec")).To(HaveEach(ContainSubstring(s.ContainerID())))
		Expect(w.states()).To(Equal(map[string]string{s.ContainerID(): "running"}))
	})

	DescribeTable("names an image without bash", func(ctx SpecContext, said string) {
		w.setHook(failing(said, "exec"))
		Expect(w.open("t").Exec(ctx, sandbox.Command{})).Error().To(MatchError(sandbox.ErrNoBash))
	},
		Entry("runc", `OCI runtime exec failed: exec: "bash": executable file not found in $PATH: unknown`),
		Entry("crun", "Error: crun: executable file `bash` not found in $PATH: No such file or directory"),
	)

	It("does not replace a container that the engine cannot describe", func(ctx SpecContext) {
		s := w.open("t")
		before := len(w.called("create"))
		w.setHook(failing("Cannot connect to the Docker daemon"))
		Expect(s.Exec(ctx, sandbox.Command{})).Error().To(MatchError(sandbox.ErrNoDaemon))
		Expect(w.called("create")).To(HaveLen(before))
	})

	Context("with a real shell", func() {
		BeforeEach(func() { w.setHook(w.localShells()) })

		DescribeTable("mends the container and runs once", func(ctx SpecContext, same bool, damage ...string) {
			s := w.open("t")
			before := s.ContainerID()
			// Streamed input uses up the kept shell, which on this host would survive.
			Expect(s.Exec(ctx, sandbox.Command{Script: "export A=1", Stdin: io.MultiReader()})).To(BeZero())
			w.docker(append(damage, before)...)

			Expect(output(s, "echo $A >>log; cat log")).To(Equal("1\n"))

			Expect(w.states()).To(Equal(map[string]string{s.ContainerID(): "running"}))
			replaced := s.ContainerID() != before
			Expect(replaced).NotTo(Equal(same))
		},
			Entry("paused", true, "pause"), Entry("stopped", true, "kill"), Entry("removed", false, "rm", "--force"),
		)

		It("applies the timeout setting", func(ctx SpecContext) {
			w.cfg.Timeout = 50 * time.Millisecond
			Expect(w.open("t").Exec(ctx, sandbox.Command{Script: "sleep 300"})).To(Equal(sandbox.Result{Status: 124, TimedOut: true}))
		})

		It("forwards the listed names, through no argument or file", func(ctx SpecContext) {
			w.cfg.ForwardEnv, w.cfg.Env = []string{"LISTED", "UNSET"}, map[string]string{"PLAIN": "p", "LISTED": "loses"}
			s, err := w.manager().Open(ctx, sandbox.Task{}, "SKILL")
			Expect(err).NotTo(HaveOccurred())

			Expect(output(s, "cd /; echo $PLAIN $LISTED $SKILL $UNLISTED")).To(Equal("p secret-1 secret-2\n"))

			Expect(w.called("")).NotTo(ContainElement(ContainSubstring("secret-")))
			files, _ := filepath.Glob(filepath.Join(w.cfg.Home, ".sandbox-state", "*"))
			Expect(files).To(HaveEach(WithTransform(os.ReadFile, Not(ContainSubstring("secret-")))))
		})

		It("starts where the last process left off, until cwd changes", func() {
			output(w.open("t"), "mkdir d; cd d")
			Expect(output(w.open("t"), "pwd")).To(Equal(w.cfg.Cwd + "/d\n"))
			w.cfg.Cwd = "/"
			Expect(output(w.open("t"), "pwd")).To(Equal("/\n"))
		})

		It("writes and reads files", func(ctx SpecContext) {
			s := w.open("t")
			output(s, "export PATH=/nowhere; cat() { :; }; head() { :; }; export -f cat head")
			for _, size := range []int{0, 10, 100_000} {
				data := bytes.Repeat([]byte{0, 0xff, '\n'}, size)
				Expect(s.WriteFile(ctx, "-new/it's $x", data)).To(Succeed())
				Expect(s.ReadFile(ctx, w.cfg.Cwd+"/-new/it's $x")).To(WithTransform(func(b []byte) bool { return bytes.Equal(b, data) }, BeTrue()))
			}
			Expect(s.ReadFile(ctx, "missing")).Error().To(MatchError(fs.ErrNotExist))
			Expect(s.ReadFile(ctx, "/dev/zero")).Error().To(MatchError(ContainSubstring("larger than 64 MiB")))
			Expect(s.WriteFile(ctx, "/dev/full", []byte("x"))).To(MatchError(sandbox.ErrDiskFull))
			Expect(output(s, "echo $PATH")).To(Equal("/nowhere\n"))
		})
	})
})
