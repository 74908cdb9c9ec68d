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

	It("reports a silent shell, and carries on when it wakes", func() {
		resume := make(chan struct{})
		pool := shell.New(shell.Options{
			Dir: l.home, Home: l.home, Silent: func(context.Context) { close(resume) },
			Start: func(ctx context.Context, argv []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
				<-resume
				return l.start(ctx, argv, stdin, stdout, stderr)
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
		Start: func(_ context.Context, _ []string, _ io.Reader, _, stderr io.Writer) (int, error) {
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
