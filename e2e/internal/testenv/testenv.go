//go:build e2e

// Package testenv gives end-to-end specs a daemon, an image, a home and our
// commands, and removes them afterwards. Call its functions from a Ginkgo
// setup node or spec: what they make lives as long as that node's scope.
package testenv

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/dockercli"
)

const (
	module        = "github.com/hermes-conformance/hermes-conformance"
	dockerTimeout = 2 * time.Minute
)

// Need skips the spec if err says that something is missing, or fails it when
// the variable switchName, such as REQUIRE_DOCKER, is 1.
func Need(switchName, what string, err error) {
	GinkgoHelper()
	if err == nil {
		return
	}
	if os.Getenv(switchName) == "1" {
		Fail(fmt.Sprintf("%s=1, but %s is not available: %v", switchName, what, err))
	}
	Skip(fmt.Sprintf("%s is not available: %v", what, err))
}

// Docker skips or fails the spec unless the docker command reaches a daemon.
// It returns that daemon's address, in the form of DOCKER_HOST.
func Docker() string {
	GinkgoHelper()
	_, err := docker(nil, "version")
	Need("REQUIRE_DOCKER", "Docker", err)
	host, err := docker(nil, "context", "inspect", "--format", "{{.Endpoints.docker.Host}}")
	Expect(err).NotTo(HaveOccurred())
	return host
}

// Home makes an empty home for a random profile, <tmp>/profiles/hc-<random>,
// so that a spec neither adopts nor reaps anyone else's containers.
func Home() string {
	GinkgoHelper()
	root, err := os.MkdirTemp("", "hc-e2e-")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() {
		// Only root can remove what a container's root wrote in a bound folder.
		if err := os.RemoveAll(root); err != nil {
			AddReportEntry("a test home was left behind", err.Error())
		}
	})
	home := filepath.Join(root, "profiles", "hc-"+dockercli.Random())
	Expect(os.MkdirAll(home, 0o755)).To(Succeed())
	return home
}

// Build compiles one of our commands without cgo and returns the program's
// path. pkg is an import path, or a folder below the module's root such as
// "impl/cmd/hermes-sandbox".
func Build(pkg string) string {
	GinkgoHelper()
	pkg = path.Join(module, strings.TrimPrefix(pkg, module))
	program := filepath.Join(GinkgoT().TempDir(), path.Base(pkg))
	cmd := exec.Command("go", "build", "-o", program, pkg)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	out, err := cmd.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "building %s:\n%s", pkg, out)
	return program
}

func docker(stdin []byte, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), dockerTimeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "docker", args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("docker %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(bytes.TrimSpace(out)), nil
}
