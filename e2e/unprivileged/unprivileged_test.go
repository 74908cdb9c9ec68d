//go:build e2e

// Package unprivileged_test runs the commands of a release archive as a CI runner
// would: in a clean container, as a user other than root.
package unprivileged_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/moby/moby/api/types/container"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	tc "github.com/testcontainers/testcontainers-go"
	tcexec "github.com/testcontainers/testcontainers-go/exec"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/dockercli"
	"github.com/hermes-conformance/hermes-conformance/e2e/internal/testenv"
)

func TestUnprivileged(t *testing.T) {
	// The reaper's image would have to be pulled.
	t.Setenv("TESTCONTAINERS_RYUK_DISABLED", "true")
	RegisterFailHandler(Fail)
	RunSpecs(t, "e2e/unprivileged")
}

const (
	// user is in no /etc/passwd, like that of "docker run --user".
	user     = "1001:1001"
	version  = "v0.0.0-e2e"
	platform = "linux_" + runtime.GOARCH
	archive  = "hermes-conformance_" + version + "_" + platform
)

// runnerImage adds the release archive and Docker's CLI to a test image.
func runnerImage(base string) string {
	GinkgoHelper()
	folder := filepath.Join(GinkgoT().TempDir(), "dist")
	run := func(words ...string) {
		out, err := exec.Command(words[0], words[1:]...).CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s", out)
	}
	run("make", "-C", "../..", "dist", "DIST="+folder, "PLATFORMS=linux/"+runtime.GOARCH, "VERSION="+version)
	cli, err := exec.LookPath("docker")
	Expect(err).NotTo(HaveOccurred())
	run("cp", cli, folder)
	return testenv.BuildImage(folder, "FROM "+base, "ADD "+archive+".tar.gz docker /opt/", "ENV PATH=/opt/"+archive+":/opt:/usr/bin")
}

// job is a container that has the daemon's socket, and one folder that the daemon sees too.
type job struct {
	tc.Container
	folder string
}

// as runs a script, and returns its status and all that it printed.
func (j job) as(ctx context.Context, who, script string) (int, string) {
	GinkgoHelper()
	status, stream, err := j.Exec(ctx, []string{"bash", "-ec", script}, tcexec.WithUser(who), tcexec.Multiplexed())
	Expect(err).NotTo(HaveOccurred())
	out, err := io.ReadAll(stream)
	Expect(err).NotTo(HaveOccurred())
	return status, string(out)
}

func (j job) succeeds(ctx context.Context, script string) string {
	GinkgoHelper()
	status, out := j.as(ctx, user, script)
	Expect(status).To(BeZero(), out)
	return out
}

var _ = Describe("the released commands, for a user other than root", Ordered, ContinueOnFailure, func() {
	var socket, image, runner string
	BeforeAll(func() {
		host := testenv.Docker()
		GinkgoT().Setenv("DOCKER_HOST", host)
		var local bool
		if socket, local = strings.CutPrefix(host, "unix://"); !local {
			Skip("the daemon has no socket to hand to a container")
		}
		image = testenv.Image()
		runner = runnerImage(image)
	})

	start := func(ctx context.Context, inDockerGroup bool) job {
		GinkgoHelper()
		folder, err := filepath.EvalSymlinks(GinkgoT().TempDir())
		Expect(err).NotTo(HaveOccurred())
		Expect(os.Chmod(folder, 0o777)).To(Succeed())
		info, err := os.Stat(socket)
		Expect(err).NotTo(HaveOccurred())
		if !inDockerGroup && info.Mode().Perm()&0o002 != 0 {
			Skip("the daemon's socket is open to every user")
		}
		c, err := tc.Run(ctx, runner, tc.WithCmd("sleep", "infinity"),
			// The profile keeps the sandbox from the containers of any live agent.
			tc.WithEnv(map[string]string{"HOME": folder, "HERMES_HOME": folder + "/profiles/hc-" + dockercli.Random(), "TERMINAL_DOCKER_IMAGE": image}),
			tc.WithConfigModifier(func(c *container.Config) { c.WorkingDir = folder }),
			tc.WithHostConfigModifier(func(host *container.HostConfig) {
				host.Init, host.NetworkMode, host.CapDrop = new(true), "none", []string{"SETUID", "SETGID"}
				host.Binds = []string{socket + ":/var/run/docker.sock", folder + ":" + folder}
				if inDockerGroup {
					host.GroupAdd = []string{fmt.Sprint(info.Sys().(*syscall.Stat_t).Gid)}
				}
			}))
		DeferCleanup(func() error { return tc.TerminateContainer(c, tc.StopTimeout(0)) })
		Expect(err).NotTo(HaveOccurred())
		j := job{c, folder}
		// Whoever runs this test may not be able to remove the user's files.
		DeferCleanup(func(ctx SpecContext) { j.as(ctx, "0", "find . -mindepth 1 -delete") })
		return j
	}

	It("judge on the fake engine without access to Docker, and say how to get that", func(ctx SpecContext) {
		j := start(ctx, false)

		Expect(j.succeeds(ctx, `hermes-conformance run --html report.html --only label.marker --only container.host-user \
			--only config.set.container_cpu --only dashboard.gated.token; test -s report.html`)).To(
			And(ContainSubstring("hermes-sandbox "+version), ContainSubstring("PASS: 4 ran")))

		status, out := j.as(ctx, user, "hermes-conformance run --engine docker")
		Expect(status).To(Equal(2), out)
		Expect(out).To(ContainSubstring("joining the docker group"))
	})

	It("judge on Docker, and remove what the containers' root wrote", func(ctx SpecContext) {
		j := start(ctx, true)

		// The engine makes this working directory as root, and the user cannot empty a folder of root's.
		Expect(j.succeeds(ctx, `hermes-conformance run --engine docker --jobs 2 --image "$TERMINAL_DOCKER_IMAGE" --work-dir work \
			--env TERMINAL_CWD=/workspace/a/b --only container.workspace.bound --only "container.user-writes.*.workspace.bound"`)).To(ContainSubstring("PASS: 3 ran"))

		Expect(j.succeeds(ctx, "find work /tmp -name 'hermes-conformance*'")).To(BeEmpty())
	})

	It("run a sandbox whose files are root's, or else the user's", func(ctx SpecContext) {
		j := start(ctx, true)
		const write = `exec -- bash -c 'mkdir /workspace/d; touch /workspace/d/f ~/f'`

		Expect(j.succeeds(ctx, `hermes-sandbox --task root `+write+`
			TERMINAL_DOCKER_RUN_AS_HOST_USER=true hermes-sandbox --task own `+write+`
			stat -c %u:%g "$HERMES_HOME"/sandboxes/docker/{root,own}/workspace/d/f`)).To(Equal("0:0\n" + user + "\n"))

		Expect(j.succeeds(ctx, "hermes-sandbox rm root; hermes-sandbox rm own")).To(MatchRegexp(`^(Removed 1 container.*\n){2}$`))
	})
})
