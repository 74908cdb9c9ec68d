//go:build e2e

package podman_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/testenv"
)

func (m *machine) socket() string { return filepath.Join(filepath.Dir(m.podmanPath), "podman.sock") }

// serve starts the private Podman's Docker API, and points DOCKER_HOST at it.
func (m *machine) serve() {
	GinkgoHelper()
	socket := m.socket()
	cmd := exec.Command(m.podmanPath, "system", "service", "--time", "0", "unix://"+socket)
	cmd.Env = m.env
	service, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { service.Terminate().Wait(time.Minute) })
	Eventually(socket, time.Minute).Should(BeAnExistingFile())
	m.env = append(m.env, "DOCKER_HOST=unix://"+socket)
}

// withoutMemoryLimits returns the address of an engine that acts as if it lacked that cgroup controller.
func withoutMemoryLimits(socket string) string {
	server := httptest.NewServer(&httputil.ReverseProxy{
		Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", socket) }},
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", "podman"
			if strings.HasSuffix(r.In.URL.Path, "/containers/create") {
				body, _ := io.ReadAll(r.In.Body)
				r.Out.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte(`"Memory"`), []byte(`"Unread"`))))
			}
		},
		FlushInterval: -1,
	})
	DeferCleanup(server.Close)
	return "tcp://" + server.Listener.Addr().String()
}

// carelessCLI returns a docker command that adds flags to each create, after the reference's CPU limit.
func carelessCLI(flags string) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "careless")
	script := `#!/bin/bash
for word; do [ "$1 $word" != "create --memory" ] || words+=(` + flags + `); words+=("$word"); done
exec docker "${words[@]}"`
	Expect(os.WriteFile(path, []byte(script), 0o755)).To(Succeed())
	return path
}

// Each of these meets something that Podman says in its own terms. "make e2e-engines" runs all the checks.
var sample = []string{
	"--only", "container.hardening", "--only", "container.extra-args-replace.capability",
	"--only", "config.env.docker_image.cli", "--only", "reuse.stopped",
}

var _ = Describe("the suite on Podman's Docker API", Ordered, ContinueOnFailure, func() {
	m := &machine{}
	BeforeAll(func() {
		m.startPodman()
		m.serve()
		m.program = testenv.Build("conformance/cmd/hermes-conformance")
	})
	AfterEach(func() {
		Expect(m.containers()).To(BeEmpty())
		Expect(m.podman("images", "--all", "--format", "{{.Repository}}:{{.Tag}}")).To(Equal(image))
	})

	It("doctor names it, and the reference passes a check of each area", func() {
		out, err := m.run(nil, m.program, "doctor")
		Expect(out, err).To(And(MatchRegexp(`^ok +daemon +Podman \d`), ContainSubstring("(exec.result.output: pass)"), Not(ContainSubstring(": fail)"))))
	})

	It("the reference passes where docker is Podman under another name", func() {
		bin := GinkgoT().TempDir()
		Expect(os.WriteFile(filepath.Join(bin, "docker"), []byte("#!/bin/sh\nexec "+m.podmanPath+` "$@"`), 0o755)).To(Succeed())

		out, err := m.run(nil, "env", slices.Concat(
			[]string{"PATH=" + bin + ":" + os.Getenv("PATH"), m.program, "run", "--engine", "docker", "--jobs", "2", "--only", "exec.result"}, sample)...)
		Expect(err).NotTo(HaveOccurred(), out)
		Expect(out).To(And(MatchRegexp(`\nengine +Podman \d`), ContainSubstring(" 0 skipped")))
	})

	It("a limit that the engine discards is not applicable, and hides no other", func() {
		host := "DOCKER_HOST=" + withoutMemoryLimits(m.socket())

		out, err := m.run(nil, "env", host, m.program, "run", "--engine", "docker", "--jobs", "2", "--only", "container.limits.memory",
			"--only", "container.limits.cpu", "--env", "HERMES_DOCKER_BINARY="+carelessCLI("--cpus 0"))
		Expect(err).To(MatchError(HavePrefix("exit status 1")))
		Expect(out).To(And(ContainSubstring("FAIL container.limits.cpu"), ContainSubstring("skipped 1: the engine cannot apply a memory limit")))
	})

	It("an implementation that keeps a capability fails", func() {
		out, err := m.run(nil, m.program, "run", "--engine", "docker", "--only", "container.hardening", "--env", "HERMES_DOCKER_BINARY="+carelessCLI("--cap-add KILL"))
		Expect(err).To(MatchError(HavePrefix("exit status 1")))
		Expect(out).To(MatchRegexp(`got +"?KILL`))
	})
})
