//go:build e2e

// Package sandbox_test runs the reference sandbox and its command on a real
// daemon. The witness is dockertest, which shares no code with either.
package sandbox_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	"github.com/ory/dockertest/v3"
	"github.com/ory/dockertest/v3/docker"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/testenv"
)

func TestSandbox(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
	RunSpecs(t, "e2e/sandbox")
}

// world is a profile of its own on the daemon.
type world struct {
	pool                 *dockertest.Pool
	program, image, home string
}

var _ = Describe("on a real daemon", Ordered, ContinueOnFailure, func() {
	w := &world{}
	BeforeAll(func() {
		var err error
		w.pool, err = dockertest.NewPool(testenv.Docker())
		Expect(err).NotTo(HaveOccurred())
		w.program, w.image = testenv.Build("impl/cmd/hermes-sandbox"), testenv.Image()
	})
	BeforeEach(func() {
		w.home = testenv.Home()
		DeferCleanup(w.removeContainers)
	})

	Describe("the library", func() { librarySpecs(w) })
	Describe("images and users", func() { imageSpecs(w) })
	Describe("exec", func() { execSpecs(w) })
	Describe("beside docker exec", func() { differentialSpecs(w) })
	Describe("the other commands", func() { commandSpecs(w) })
})

func (w *world) profile() string { return filepath.Base(w.home) }

// environ is the process's environment, with our settings in place of the developer's.
func (w *world) environ(more ...string) []string {
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "TERMINAL_") || strings.HasPrefix(entry, "HERMES_")
	})
	return slices.Concat(inherited, []string{"HERMES_HOME=" + w.home, "TERMINAL_DOCKER_IMAGE=" + w.image}, more)
}

func (w *world) command(args ...string) *exec.Cmd {
	cmd := exec.Command(w.program, args...)
	cmd.Env = w.environ()
	return cmd
}

func start(cmd *exec.Cmd) *gexec.Session {
	GinkgoHelper()
	session, err := gexec.Start(cmd, nil, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { session.Kill().Wait() })
	return session
}

// output runs the command, expects it to succeed, and returns its stdout.
func (w *world) output(args ...string) string {
	GinkgoHelper()
	session := start(w.command(args...)).Wait()
	Expect(session).To(gexec.Exit(0))
	return string(session.Out.Contents())
}

// containers returns the ids of the profile's containers, in any state.
func (w *world) containers() []string {
	GinkgoHelper()
	found, err := w.pool.Client.ListContainers(docker.ListContainersOptions{
		All: true, Filters: map[string][]string{"label": {"hermes-profile=" + w.profile()}},
	})
	Expect(err).NotTo(HaveOccurred())
	var ids []string
	for _, c := range found {
		ids = append(ids, c.ID)
	}
	return ids
}

func (w *world) removeContainers() {
	for _, id := range w.containers() {
		Expect(w.pool.Client.RemoveContainer(docker.RemoveContainerOptions{ID: id, Force: true})).To(Succeed())
	}
}

func (w *world) inspect(id string) *docker.Container {
	GinkgoHelper()
	c, err := w.pool.Client.InspectContainer(id)
	Expect(err).NotTo(HaveOccurred())
	return c
}

// only returns the profile's one container.
func (w *world) only() *docker.Container {
	GinkgoHelper()
	ids := w.containers()
	Expect(ids).To(HaveLen(1))
	return w.inspect(ids[0])
}

// processes returns the command lines in the profile's one container.
func (w *world) processes() string {
	GinkgoHelper()
	top, err := w.pool.Client.TopContainer(w.only().ID, "")
	Expect(err).NotTo(HaveOccurred())
	return strings.Join(slices.Concat(top.Processes...), " ")
}

// plant starts a container as another implementation would, with just the three labels.
func (w *world) plant(task string, command ...string) string {
	GinkgoHelper()
	c, err := w.pool.Client.CreateContainer(docker.CreateContainerOptions{
		Config: &docker.Config{Image: w.image, Cmd: command, Labels: map[string]string{
			"hermes-agent": "1", "hermes-profile": w.profile(), "hermes-task-id": task,
		}},
		HostConfig: &docker.HostConfig{NetworkMode: "none"},
	})
	Expect(err).NotTo(HaveOccurred())
	Expect(w.pool.Client.StartContainer(c.ID, nil)).To(Succeed())
	return c.ID
}

func (w *world) plantRunning(task string) string { return w.plant(task, "sleep", "infinity") }

func (w *world) plantExited(task string) string {
	GinkgoHelper()
	id := w.plant(task, "true")
	Expect(w.pool.Client.WaitContainer(id)).To(BeZero())
	return id
}
