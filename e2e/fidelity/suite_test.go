//go:build e2e

// Package fidelity_test shows that the fakes tell the truth: the same commands
// go through the fake and the real CLI to the fake and the real engine, and
// what comes back is compared.
package fidelity_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/testenv"
	"github.com/hermes-conformance/hermes-conformance/fakes/cli"
	"github.com/hermes-conformance/hermes-conformance/fakes/engine"
)

const specTimeout = 3 * time.Minute

func TestFidelity(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "e2e/fidelity")
}

var (
	realHost, fakeHost string
	image              string
	// absentImage is in a registry on loopback that has nothing, so that no pull leaves the machine.
	absentImage string
	// folder holds the files that scenarios name, and the real CLI's empty configuration.
	folder string
	// sameWording is set where the real CLI and daemon are the versions whose messages the fakes copy.
	sameWording bool
	// onPodman is set where the real engine is Podman. The fake engine and the scenarios'
	// statuses are Docker's, so there only the two CLIs are compared.
	onPodman bool
)

var _ = BeforeSuite(func(ctx SpecContext) {
	realHost = testenv.Docker()
	image = testenv.BareImage()
	fakeHost = serve(newEngine())
	registry := httptest.NewServer(http.NotFoundHandler())
	DeferCleanup(registry.Close)
	absentImage = registry.Listener.Addr().String() + "/absent/image:1"

	folder = GinkgoT().TempDir()
	for name, content := range map[string]string{
		"env":     "\ufeff# note\n  A=1 \nQUOTED=\"x\"\n\nFROM_CLIENT\nUNSET\nEMPTY=\r\n",
		"bad-env": "A B=1\n",
		"labels":  "filed=1\nbare\n",
	} {
		Expect(os.WriteFile(folder+"/"+name, []byte(content), 0o644)).To(Succeed())
	}

	versions := realCLI(ctx, realHost, nil, "version", "--format", "{{.Client.Version}} {{.Server.Version}}").Stdout
	sameWording = strings.HasPrefix(versions, "28.2.") && strings.Contains(versions, " 20.10.")
	onPodman = strings.HasPrefix(realCLI(ctx, realHost, nil, "version", "--format", "{{(index .Server.Components 0).Name}}").Stdout, "Podman")
	AddReportEntry("client and daemon", strings.TrimSpace(versions))
})

func newEngine() http.Handler {
	e := engine.New(engine.Options{Images: []string{image}, Bare: []string{image}})
	DeferCleanup(e.Close)
	return e
}

// serve returns the address of h, in the form of DOCKER_HOST.
func serve(h http.Handler) string {
	server := httptest.NewServer(h)
	DeferCleanup(server.Close)
	return "tcp://" + server.Listener.Addr().String()
}

type result struct {
	Status         int
	Stdout, Stderr string
}

// A program runs one command against the engine at host.
type program func(ctx context.Context, host string, stdin io.Reader, args ...string) result

func environment(host string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "DOCKER_CONFIG=" + folder, "FROM_CLIENT=a b=c",
		"DOCKER_HOST=" + host, "CONTAINER_HOST=" + host,
	}
}

func realCLI(ctx context.Context, host string, stdin io.Reader, args ...string) result {
	return execute(ctx, "docker", environment(host), stdin, args)
}

func execute(ctx context.Context, name string, env []string, stdin io.Reader, args []string) result {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, stdin, &stdout, &stderr
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, time.Minute
	if err := cmd.Run(); cmd.ProcessState == nil || errors.Is(err, exec.ErrWaitDelay) {
		return result{Status: -1, Stderr: err.Error()}
	}
	return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func fakeCLI(ctx context.Context, host string, stdin io.Reader, args ...string) result {
	return runFake(ctx, cli.Options{Env: environment(host), Stdin: stdin}, args)
}

func fakePodman(ctx context.Context, host string, stdin io.Reader, args ...string) result {
	return runFake(ctx, cli.Options{Env: environment(host), Stdin: stdin, Podman: true}, args)
}

func runFake(ctx context.Context, opts cli.Options, args []string) result {
	var stdout, stderr bytes.Buffer
	opts.Stdout, opts.Stderr = &stdout, &stderr
	// A command that is not modelled fails, and must not pass for one that rightly fails.
	opts.Unmodelled = func(what string) { stdout.WriteString("unmodelled: " + what + "\n") }
	status := cli.Run(ctx, args, opts)
	return result{status, stdout.String(), stderr.String()}
}
