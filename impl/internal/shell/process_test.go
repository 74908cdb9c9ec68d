package shell_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/hermes-conformance/hermes-conformance/impl/internal/shell"
)

func alive(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

type onWrite func()

func (f onWrite) Write(p []byte) (int, error) { f(); return len(p), nil }

var _ = Describe("processes", func() {
	var l *local
	BeforeEach(func() { l = newLocal() })

	It("keeps a background job's output out of later commands", func() {
		l.job("(until [[ -e go ]]; do sleep 0.02; done; trap '' PIPE; echo late; : >done)")
		Expect(l.output(": >go; until [[ -e done ]]; do sleep 0.02; done; echo mine")).To(Equal("mine\n"))
	})

	It("kills a cancelled command's whole tree, and spares earlier jobs", func() {
		earlier := l.job("sleep 300 >/dev/null 2>&1")
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		out, ended := gbytes.NewBuffer(), make(chan error)
		go func() {
			_, err := l.Run(ctx, shell.Command{Stdout: out, Script: `trap '' TERM
				report='echo $$; exec sleep 300'
				bash -c "$report" &
				(setsid bash -c "$report" &)
				(set -m; env -i bash -c "$report" &)
				setsid env -i bash -c "$report" &
				wait`})
			ended <- err
		}()
		Eventually(func() []string { return strings.Fields(string(out.Contents())) }).Should(HaveLen(4))
		cancel()

		Eventually(ended).Should(Receive(MatchError(context.Canceled)))
		for _, field := range strings.Fields(string(out.Contents())) {
			pid, err := strconv.Atoi(field)
			Expect(err).NotTo(HaveOccurred())
			Eventually(alive).WithArguments(pid).Should(BeFalse())
		}
		Expect(alive(earlier)).To(BeTrue())
	})

	It("ends a command whose time is up", func(ctx SpecContext) {
		Expect(l.Run(ctx, shell.Command{Script: "sleep 300", Timeout: 50 * time.Millisecond})).Error().To(MatchError(shell.ErrTimeout))
		Expect(l.output("echo next")).To(Equal("next\n"))
	})

	It("does not count the wait for a job's output against the timeout", func(ctx SpecContext) {
		out := gbytes.NewBuffer()
		Expect(l.Run(ctx, shell.Command{Script: "sleep 300 & echo $!", Stdout: out, Timeout: 1900 * time.Millisecond})).To(BeZero())
		pid, err := strconv.Atoi(strings.TrimSpace(string(out.Contents())))
		Expect(err).NotTo(HaveOccurred())
		Expect(alive(pid)).To(BeTrue())
		Expect(syscall.Kill(pid, syscall.SIGKILL)).To(Succeed())
	})

	It("gives a slow engine as long for a kill as for a new shell", func(ctx SpecContext) {
		_, err := l.Run(ctx, shell.Command{Script: "echo began; sleep 20", Timeout: time.Second, Stdout: onWrite(func() { l.delay.Store(int64(11 * time.Second)) })})
		Expect(err).To(Equal(shell.ErrTimeout))
	})

	It("says so when it cannot kill, and invites no second run", func(ctx SpecContext) {
		l.output("true")
		l.refuse.Store(true)
		_, err := l.Run(ctx, shell.Command{Script: "until [[ -e stop ]]; do sleep 0.05; done; rm stop", Timeout: 50 * time.Millisecond})

		Expect(os.WriteFile(l.home+"/stop", nil, 0o600)).To(Succeed())
		Eventually(l.home + "/stop").ShouldNot(BeAnExistingFile())
		Expect(err).To(And(MatchError(shell.ErrTimeout), MatchError(shell.ErrNotKilled), MatchError(ContainSubstring("no room"))))
		Expect(errors.As(err, new(*shell.StartError))).To(BeFalse())
	})

	It("runs a command though the bash that waited for it was killed", func() {
		siblings := strings.Fields(l.output(`until set -- $(</proc/$PPID/task/$PPID/children); (($# > 2)); do :; done; echo $*`))
		waiting, err := strconv.Atoi(siblings[len(siblings)-1])
		Expect(err).NotTo(HaveOccurred())
		_ = syscall.Kill(waiting, syscall.SIGKILL)
		Eventually(fmt.Sprint).WithArguments("/proc/", waiting).ShouldNot(BeAnExistingFile())
		Expect(l.output("echo once >>log; cat log")).To(Equal("once\n"))
	})

	It("adds nothing of the kept shell's to a command's stderr", func(ctx SpecContext) {
		stderr := gbytes.NewBuffer()
		for range 10 {
			Expect(l.Run(ctx, shell.Command{Script: "kill -KILL $$", Stderr: stderr})).To(Equal(137))
		}
		l.output("true")
		Expect(l.Run(ctx, shell.Command{Script: "sleep 300", Stderr: stderr, Timeout: 50 * time.Millisecond})).Error().To(MatchError(shell.ErrTimeout))
		Expect(string(stderr.Contents())).To(BeEmpty())
	})

	It("ends a command whose reader has gone", func(ctx SpecContext) {
		reader, writer := io.Pipe()
		Expect(reader.Close()).To(Succeed())
		Expect(l.Run(ctx, shell.Command{Script: "yes", Stdout: writer})).Error().To(MatchError(io.ErrClosedPipe))
	})

	It("passes a signal on", func(ctx SpecContext) {
		out, signals := gbytes.NewBuffer(), make(chan os.Signal)
		go func() {
			defer GinkgoRecover()
			Eventually(out).Should(gbytes.Say("set"))
			signals <- syscall.SIGINT
		}()
		script := "trap 'exit 9' INT; echo set; while :; do sleep 0.02; done"
		Expect(l.Run(ctx, shell.Command{Script: script, Stdout: out, Signals: signals})).To(Equal(9))
	})

	It("replaces a shell that died while idle", func() {
		l.Warm()
		Eventually(l.driver.Load).ShouldNot(BeZero())
		pid := int(l.driver.Load())
		Expect(syscall.Kill(pid, syscall.SIGKILL)).To(Succeed())
		Eventually(alive).WithArguments(pid).Should(BeFalse())
		Expect(l.output("echo once >>log; cat log")).To(Equal("once\n"))
	})

	DescribeTable("makes sure of another user's process", func(missed int, survives bool) {
		pool := shell.New(shell.Options{
			Dir: l.home, Home: l.home, Silent: func(context.Context) {},
			Start: func(ctx context.Context, user string, argv []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
				switch script := argv[len(argv)-1]; {
				case !strings.Contains(script, "kill -STOP"):
				case user == "":
					// As the container's root, which can only name the user.
					argv = shell.Bare("kill() { return 1; }; trap 'echo 1:1' EXIT\n" + script)
				case user != "1:1":
					return 0, nil
				case missed > 0:
					missed--
					return 0, nil
				}
				return l.start(ctx, user, argv, stdin, stdout, stderr)
			},
		})
		defer pool.Close()

		_, err := pool.Run(context.Background(), shell.Command{Script: "exec sleep 20", Timeout: time.Second})

		Expect(err).To(MatchError(shell.ErrTimeout))
		Expect(errors.Is(err, shell.ErrNotKilled)).To(Equal(survives))
		Expect(missed).To(BeZero())
	},
		Entry("by another try, where an exec did nothing", 1, false),
		Entry("and says so if it cannot", 3, true),
	)

	It("reports a silent shell, and carries on when it wakes", func() {
		resume := make(chan struct{})
		pool := shell.New(shell.Options{
			Dir: l.home, Home: l.home, Silent: func(context.Context) { close(resume) },
			Start: func(ctx context.Context, user string, argv []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
				<-resume
				return l.start(ctx, user, argv, stdin, stdout, stderr)
			},
		})
		defer pool.Close()
		Expect(pool.Run(context.Background(), shell.Command{Script: "exit 5"})).To(Equal(5))
	})
})

var _ = DescribeTable("a shell that does not start", func(ctx SpecContext, said string, failure error, message string) {
	starts := 0
	pool := shell.New(shell.Options{
		Silent: func(context.Context) {},
		Start: func(_ context.Context, _ string, _ []string, _ io.Reader, _, stderr io.Writer) (int, error) {
			starts++
			fmt.Fprint(stderr, said)
			return 0, failure
		},
	})
	defer pool.Close()

	_, err := pool.Run(ctx, shell.Command{Script: "true"})

	Expect(err).To(BeAssignableToTypeOf(&shell.StartError{}))
	Expect(err).To(MatchError("starting bash: " + message))
	Expect(starts).To(Equal(1))
},
	Entry("with the client's words", "no such container\n", nil, "no such container"),
	Entry("with the client's error", "", errors.New("no CLI"), "no CLI"),
	Entry("with neither", "", nil, "it ended without a word"),
)
