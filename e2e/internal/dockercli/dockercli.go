// Package dockercli gives the soak and the benchmark their own view of a
// daemon, through the docker command and independent of what they judge.
package dockercli

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/hermes-conformance/hermes-conformance/fakes/hostimage"
)

// ImageVariable holds the image's tag in every container made from Import's
// image, so a command can show that it did not run on the host.
const ImageVariable = "HC_IMAGE"

const callLimit = 3 * time.Minute

// Client calls one daemon.
type Client struct {
	// Host is the daemon, in the form of DOCKER_HOST.
	Host string
	// Home is an empty folder, which keeps the user's own settings out.
	Home string
}

// Environ is the whole environment of a program that should reach the daemon.
func (c Client) Environ() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.Home, "DOCKER_HOST=" + c.Host}
}

// AgentEnviron adds the settings of an agent whose containers have no network.
// Without TERMINAL_ENV Hermes runs commands on the host, and with a disk limit
// it may pull an image to try that limit on.
func (c Client) AgentEnviron(hermesHome, image string) []string {
	return append(c.Environ(), "HERMES_HOME="+hermesHome, "TERMINAL_ENV=docker", "TERMINAL_DOCKER_IMAGE="+image,
		`TERMINAL_DOCKER_EXTRA_ARGS=["--network","none"]`, "TERMINAL_CONTAINER_DISK=0", "TERMINAL_CWD=/root")
}

// Run calls docker and returns its trimmed output. A call that has begun is not
// cancelled, by ctx or by Ctrl-C, as its container could appear after cleanup.
func (c Client) Run(ctx context.Context, args ...string) (string, error) {
	return c.run(ctx, nil, args...)
}

func (c Client) run(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callLimit)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "docker", args...)
	cmd.Env, cmd.Stdin, cmd.Stderr = c.Environ(), stdin, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("docker %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(bytes.TrimSpace(out)), nil
}

// IDs lists the containers, in any state, that pass every filter.
func (c Client) IDs(ctx context.Context, filters ...string) ([]string, error) {
	args := []string{"ps", "--all", "--quiet"}
	for _, filter := range filters {
		args = append(args, "--filter", filter)
	}
	out, err := c.Run(ctx, args...)
	return strings.Fields(out), err
}

// Import makes an image from the host's tools and returns its random tag. The
// image has an id of its own, so the ancestor filter finds only its containers.
func (c Client) Import(ctx context.Context, repository string) (string, error) {
	var root bytes.Buffer
	if err := hostimage.Write(&root); err != nil {
		return "", err
	}
	tag := repository + ":" + Random()
	_, err := c.run(ctx, &root, "import", "--change", "ENV "+ImageVariable+"="+tag, "-", tag)
	return tag, err
}

// Labels returns the flags that mark a container as a task's sandbox.
func Labels(profile, task string) []string {
	return []string{"--label=hermes-agent=1", "--label=hermes-profile=" + profile, "--label=hermes-task-id=" + task}
}

// Random returns a word that suits a tag or a profile's name.
func Random() string { return strings.ToLower(rand.Text()[:12]) }
