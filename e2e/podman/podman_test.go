//go:build e2e

// Package podman_test takes the reference through a sandbox's life on a real Podman,
// and runs the suite on its Docker API. It has storage and settings of its own for the test.
package podman_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/testenv"
	"github.com/hermes-conformance/hermes-conformance/fakes/hostimage"
)

func TestPodman(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "e2e/podman")
}

const (
	image = "localhost/hermes-conformance-e2e:1"
	// These let Podman run inside another container: crun refuses hybrid cgroups
	// there, systemd is absent, and the default limits are too high to be set.
	containersConf = `[containers]
netns = "none"
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]

[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
`
	wrapper = `#!/bin/sh
dir=$(dirname "$0")
CONTAINERS_CONF=$dir/containers.conf exec podman --root "$dir/root" --runroot "$dir/run" --tmpdir "$dir/tmp" --storage-driver vfs "$@"
`
)

// machine runs programs against the private Podman.
type machine struct {
	podmanPath, program string
	env                 []string
}

// run returns the program's stdout. Its error carries the stderr.
func (m *machine) run(stdin []byte, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stdin, cmd.Stderr = m.env, bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	GinkgoWriter.Print(stderr.String())
	if err != nil {
		err = fmt.Errorf("%w: %s", err, &stderr)
	}
	return strings.TrimSpace(string(out)), err
}

func (m *machine) podman(args ...string) (string, error) { return m.run(nil, m.podmanPath, args...) }

func (m *machine) sandbox(args ...string) (string, error) { return m.run(nil, m.program, args...) }

func (m *machine) containers() ([]string, error) {
	ids, err := m.podman("ps", "--all", "--quiet", "--no-trunc")
	return strings.Fields(ids), err
}

// open runs a command in the task's sandbox, and returns its container's id.
func (m *machine) open(task string) string {
	GinkgoHelper()
	Expect(m.sandbox("--task", task, "exec", "echo", "ran")).To(Equal("ran"))
	id, err := m.podman("ps", "--quiet", "--no-trunc", "--filter", "label=hermes-task-id="+task)
	Expect(id, err).To(MatchRegexp(`^[0-9a-f]{64}$`))
	return id
}

func (m *machine) startPodman() {
	GinkgoHelper()
	need := func(err error) { testenv.Need("REQUIRE_PODMAN", "Podman", err) }
	_, err := exec.LookPath("podman")
	need(err)
	var root bytes.Buffer
	need(hostimage.Write(&root))

	// Podman refuses a run root of more than 50 characters.
	dir, err := os.MkdirTemp("/tmp", "hc-podman-")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(os.RemoveAll, dir)
	m.podmanPath = filepath.Join(dir, "podman")
	Expect(os.WriteFile(m.podmanPath, []byte(wrapper), 0o755)).To(Succeed())
	Expect(os.WriteFile(filepath.Join(dir, "containers.conf"), []byte(containersConf), 0o644)).To(Succeed())

	// CONTAINER_HOST would lead to a Podman that is not ours.
	m.env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "TERMINAL_") || strings.HasPrefix(entry, "HERMES_") || strings.HasPrefix(entry, "CONTAINER_")
	})
	m.env = append(m.env, "HERMES_HOME="+testenv.Home(), "HERMES_DOCKER_BINARY="+m.podmanPath, "TERMINAL_DOCKER_IMAGE="+image)
	_, err = m.run(root.Bytes(), m.podmanPath, "import", "-", image)
	need(err)
	DeferCleanup(func() { Expect(m.podman("rmi", "--force", image)).Error().NotTo(HaveOccurred()) })
	_, err = m.podman("run", "--rm", "--init", image, "true")
	need(err)
}

var _ = Describe("the reference on Podman", Ordered, ContinueOnFailure, func() {
	m := &machine{}
	BeforeAll(func() {
		m.startPodman()
		m.program = testenv.Build("impl/cmd/hermes-sandbox")
	})
	AfterEach(func() {
		if m.program != "" {
			Expect(m.podman("rm", "--all", "--force", "--time", "0")).Error().NotTo(HaveOccurred())
		}
	})

	It("runs commands, with their input and status", func() {
		out, err := m.run([]byte("piped"), m.program, "exec", "bash", "-c", "cat; exit 7")
		Expect(out).To(Equal("piped"))
		Expect(err).To(MatchError("exit status 7: "))
		Expect(m.sandbox("ls")).To(MatchRegexp(`default +hc-\w+ +running`))
	})

	It("reuses a container, whether it runs or has stopped, and sees no drift", func() {
		id := m.open("one")
		Expect(m.sandbox("--task", "one", "exec", "touch", "/in-the-image-layer")).To(BeEmpty())
		Expect(m.podman("stop", id)).Error().NotTo(HaveOccurred())

		out, err := m.run(nil, "sh", "-c", `"$0" --task one exec ls /in-the-image-layer 2>&1`, m.program)
		Expect(out, err).To(Equal("/in-the-image-layer"))
		Expect(m.containers()).To(ConsistOf(id))
	})

	It("makes a missing working directory, and serves a user other than root", func() {
		out, err := m.run(nil, "env", "TERMINAL_CWD=~/a/b", `TERMINAL_DOCKER_EXTRA_ARGS=["--user=4321"]`, "sh", "-c",
			`"$0" --task user exec bash -c 'touch f ../f ~/f /workspace/f /tmp/f && pwd' 2>&1`, m.program)
		Expect(out, err).To(Equal("/root/a/b"))
	})

	It("reaps what has exited, once it is old enough", func() {
		running, orphan := m.open("running"), m.open("orphan")
		Expect(m.podman("stop", orphan)).Error().NotTo(HaveOccurred())

		Expect(m.sandbox("reap")).To(Equal("Removed 0 containers."))
		Expect(m.sandbox("reap", "--older-than", "1ms")).To(HaveSuffix("Removed 1 container."))
		Expect(m.containers()).To(ConsistOf(running))
	})

	It("removes one task's container", func() {
		m.open("doomed")
		other := m.open("other")

		Expect(m.sandbox("rm", "doomed")).To(HavePrefix("Removed 1 container"))
		Expect(m.containers()).To(ConsistOf(other))
	})
})
