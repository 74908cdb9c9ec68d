package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/private"
)

// system is a release of Debian, with the packages of an engine.
type system struct {
	suite    string
	packages []string
}

// engine is one that the suite is tried on.
type engine struct {
	name string
	// system is zero for the machine's own package.
	system  system
	prepare func(dir string) (*private.Engine, error)
}

func engines() []engine {
	// No stable release has Docker 28, and testing moves on: doctor prints the version.
	testing := system{"testing", []string{"docker.io"}}
	docker := func(flags ...string) func(string) (*private.Engine, error) {
		return func(dir string) (*private.Engine, error) {
			// Docker 29 has this floor by default.
			return private.Docker(dir, []string{"DOCKER_MIN_API_VERSION=1.44"}, append(flags, "--ip6tables=false")...)
		}
	}
	return []engine{
		{"docker-overlay2", testing, docker("--feature", "containerd-snapshotter=false", "--storage-driver", "overlay2")},
		{"docker-containerd", testing, docker("--feature", "containerd-snapshotter=true")},
		{"podman-5", system{"trixie", []string{"podman", "runc", "catatonit", "netavark"}}, private.Podman},
		{"podman-host", system{}, private.Podman},
	}
}

// install returns the system's folder in dir, which it makes unless an earlier run did.
func (s system) install(ctx context.Context, dir, mirror string) (string, error) {
	if s.suite == "" {
		return "", nil
	}
	root := filepath.Join(dir, s.suite)
	ready := filepath.Join(root, "ready")
	if _, err := os.Stat(ready); err == nil {
		return root, nil
	}
	fmt.Printf("Installing Debian %s in %s, which takes some minutes.\n", s.suite, root)
	quietly := func(words ...string) error {
		cmd := exec.CommandContext(ctx, words[0], words[1:]...)
		cmd.Env = append(os.Environ(), "DEBIAN_FRONTEND=noninteractive")
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", cmd, err, out[max(0, len(out)-2000):])
		}
		return nil
	}
	bootstrap := []string{"debootstrap", "--variant=minbase", s.suite, root}
	if mirror != "" {
		bootstrap = append(bootstrap, mirror)
	}
	if err := quietly(bootstrap...); err != nil {
		return "", errors.Join(err, fmt.Errorf("remove %s before the next try", root))
	}
	// This keeps the packages from starting their services.
	if err := os.WriteFile(filepath.Join(root, "usr/sbin/policy-rc.d"), []byte("#!/bin/sh\nexit 101\n"), 0o755); err != nil {
		return "", err
	}
	if err := quietly(append([]string{"chroot", root, "sh", "-c",
		`apt-get update && apt-get install -y --no-install-recommends "$@"`, "sh"}, s.packages...)...); err != nil {
		return "", err
	}
	return root, os.WriteFile(ready, nil, 0o644)
}
