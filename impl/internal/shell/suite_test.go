package shell_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/hermes-conformance/hermes-conformance/impl/internal/shell"
)

func TestShell(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(20 * time.Second)
	RunSpecs(t, "shell")
}

// local is a pool on this host's bash, in a folder of its own.
type local struct {
	*shell.Pool
	home string
	// env is more of the image's environment.
	env    []string
	log    *gbytes.Buffer
	starts atomic.Int64
	// driver is the process of the shell that was started last.
	driver atomic.Int64
	// interject adds a line after each that a shell writes.
	interject bool
	// delay is how long the engine takes to start a shell.
	delay atomic.Int64
	// refuse makes every new shell fail.
	refuse atomic.Bool
	moved  atomic.Pointer[string]
}

func newLocal() *local {
	if exec.Command("bash", "-c", `read -rN 1 <<<x && [[ -r /proc/$BASHPID/stat ]]`).Run() != nil {
		Skip("this needs bash 4.1 and Linux's /proc")
	}
	l := &local{home: GinkgoT().TempDir(), log: gbytes.NewBuffer()}
	l.Pool = shell.New(shell.Options{
		Start: l.start, Dir: l.home, Home: l.home, Logger: slog.New(slog.NewTextHandler(l.log, nil)),
		Moved:  func(dir string) { l.moved.Store(&dir) },
		Silent: func(context.Context) {},
	})
	DeferCleanup(l.Close)
	return l
}

// start gives the shell a session of its own, as a container runtime does.
func (l *local) start(ctx context.Context, _ string, argv []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	if l.refuse.Load() {
		return 0, errors.New("no room")
	}
	time.Sleep(time.Duration(l.delay.Load()))
	l.starts.Add(1)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = append([]string{"PATH=/usr/bin:/bin", "FROM_IMAGE=1", "LANG=C.UTF-8", "HOME=" + l.home}, l.env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	if l.interject {
		cmd.Stdout = interjector{stdout}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	l.driver.Store(int64(cmd.Process.Pid))
	var exit *exec.ExitError
	if err := cmd.Wait(); !errors.As(err, &exit) {
		return 0, err
	}
	if status := exit.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return exit.ExitCode(), nil
}

type interjector struct{ to io.Writer }

func (i interjector) Write(p []byte) (int, error) {
	_, err := i.to.Write(bytes.ReplaceAll(p, []byte("\n"), []byte("\njob\n")))
	return len(p), err
}

// run returns the merged output and the status.
func (l *local) run(script string, stdin io.Reader) (string, int) {
	GinkgoHelper()
	var out bytes.Buffer
	status, err := l.Run(context.Background(), shell.Command{Script: script, Stdin: stdin, Stdout: &out, Timeout: time.Minute})
	Expect(err).NotTo(HaveOccurred())
	return out.String(), status
}

// output returns the output of a script that must succeed.
func (l *local) output(script string) string {
	GinkgoHelper()
	out, status := l.run(script, nil)
	Expect(status).To(BeZero(), out)
	return out
}

// job starts a background job, which ends with the spec.
func (l *local) job(script string) int {
	GinkgoHelper()
	pid, err := strconv.Atoi(strings.TrimSpace(l.output(script + " & echo $!")))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { _ = syscall.Kill(pid, syscall.SIGKILL) })
	return pid
}
