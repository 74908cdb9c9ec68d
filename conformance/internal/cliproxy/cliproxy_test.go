package cliproxy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/cliproxy"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/cliproxy/relay"
	"github.com/hermes-conformance/hermes-conformance/conformance/internal/proctree"
)

// TestMain lets this binary stand in for docker, as the suite's does.
func TestMain(m *testing.M) {
	relay.Main(os.Args)
	os.Exit(m.Run())
}

func TestCLIProxy(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "cliproxy")
}

type result struct {
	Status         int
	Stdout, Stderr string
}

var _ = Describe("The stand-in command", func() {
	var env []string
	listen := func(docker string) *cliproxy.Server {
		// A socket's path must be short.
		dir, err := os.MkdirTemp("/tmp", "hc-")
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(os.RemoveAll, dir)
		server, err := cliproxy.Listen(dir, docker, func([]string, int, string) {})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(server.Close)
		host := "unix://" + filepath.Join(dir, "engine.sock")
		env = []string{"DOCKER_HOST=" + host, "CONTAINER_HOST=" + host, proctree.Variable + "=test"}
		return server
	}
	run := func(args ...string) result {
		self, err := os.Executable()
		Expect(err).NotTo(HaveOccurred())
		var stdout, stderr strings.Builder
		cmd := &exec.Cmd{Path: self, Args: args, Env: env, Stdout: &stdout, Stderr: &stderr}
		_ = cmd.Run() // The status tells.
		return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	}

	It("has the check run the fake CLI on its streams, and exits with that status", func() {
		server := listen("")

		Expect(run("/bin/podman", "--version")).To(Equal(result{Stdout: "podman version 4.3.1\n"}))
		Expect(run("docker", "run", "--odd", "", "a b")).To(And(HaveField("Status", 125), HaveField("Stderr", ContainSubstring("--odd"))))
		Expect(server.Invocations()).To(Equal([][]string{{"podman", "--version"}, {"docker", "run", "--odd", "", "a b"}}))
		Expect(server.Unmodelled()).To(ConsistOf("docker run --odd"))
	})

	It("becomes the real command where there is one", func() {
		listen("/bin/echo")
		Expect(run("docker", "ps", "-a")).To(Equal(result{Stdout: "ps -a\n"}))
	})

	It("refuses to run without the suite's address", func() {
		listen("/bin/echo")
		env = env[1:]
		Expect(run("docker", "ps")).To(And(HaveField("Status", 1), HaveField("Stdout", ""), HaveField("Stderr", ContainSubstring("pass DOCKER_HOST on"))))
	})

	It("exits before the rest of the binary is initialized, if it runs under the suite", func() {
		if runtime.GOOS != "linux" {
			Skip("only Linux shows the arguments that early")
		}
		listen("")
		// This one imports nothing, so Go puts it before any package that needs syscall.
		leaf := strings.NewReplacer("init github.com/klauspost/compress/internal/cpuinfo ", "")
		late := WithTransform(leaf.Replace, MatchRegexp(`(?m)^init (os|net/http|github\.com/\S+) `))
		env = append([]string{"GODEBUG=inittrace=1"}, env...)
		Expect(run("docker", "--version")).To(And(HaveField("Stdout", HavePrefix("Docker version")), HaveField("Stderr", Not(late))))

		env = env[:len(env)-1]
		Expect(run("docker", "--version")).To(And(HaveField("Stdout", HavePrefix("Docker version")), HaveField("Stderr", late)))
	})
})
