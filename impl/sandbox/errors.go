package sandbox

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hermes-conformance/hermes-conformance/impl/internal/shell"
)

// The failures that a caller can tell apart with [errors.Is]. The message of
// the error that wraps one adds the next step and the engine's own words.
var (
	ErrNoCLI      = errors.New("no docker or podman command was found")
	ErrNoDaemon   = errors.New("the container engine is not reachable")
	ErrPermission = errors.New("no permission to use the container engine")
	ErrNoImage    = errors.New("the image is not available")
	ErrNoBash     = errors.New("the image has no bash")
	ErrDiskFull   = errors.New("the disk is full")
	// ErrClosed is for a sandbox that is not open, or a manager that has shut down.
	ErrClosed = errors.New("the sandbox is not open")
	// ErrInterrupted is for a command whose outcome is unknown, because the
	// connection to its container ended. The command is not run again.
	ErrInterrupted = shell.ErrLost
)

var (
	errGone       = errors.New("the container has gone")
	errNameTaken  = errors.New("the container's name is taken")
	errEntrypoint = errors.New("the container's entrypoint ended at once: it has to run the command that it is given")
	errNoAnswer   = errors.New("the container engine did not answer")
)

// diagnose names the cause of a failure from what the CLI printed, or returns
// nil. The first match wins.
func diagnose(said string) error {
	lower := strings.ToLower(said)
	has := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(lower, p) })
	}
	explain := func(cause error, step string) error { return fmt.Errorf("%w: %s (%s)", cause, step, said) }
	switch {
	case has("no space left on device", "disk quota exceeded"):
		return explain(ErrDiskFull, `free some space; "docker system df" shows what the engine uses`)
	case has("permission denied") && has("while trying to connect", "dial unix"):
		return explain(ErrPermission, "join the group that owns its socket, usually docker, or use a rootless engine")
	case has("cannot connect to", "unable to connect to podman", "failed to connect to the docker", "error during connect"):
		return explain(ErrNoDaemon, "start Docker or Podman, or correct DOCKER_HOST")
	case has("no such container", "no such object"):
		return fmt.Errorf("%w (%s)", errGone, said)
	case has("is already in use"):
		return explain(errNameTaken, "remove that container, or take --name out of terminal.docker_extra_args")
	case has(`"bash"`, "`bash`", " bash: ") && has("executable file", "no such file"):
		return explain(ErrNoBash, "set terminal.docker_image to one that has, and remove this sandbox")
	case has("no such image", "pull access denied", "manifest unknown", "image not known", "invalid reference format",
		"short-name", "initializing source"),
		has("unable to find image") && !has("downloaded newer image", "image is up to date"):
		return explain(ErrNoImage, "check terminal.docker_image, and pull it or log in to its registry")
	}
	return nil
}
