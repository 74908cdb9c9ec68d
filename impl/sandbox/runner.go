package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"
)

// Runner runs the docker or podman CLI.
type Runner interface {
	// Run runs the CLI with args until it or ctx ends, and returns its exit
	// status. The entries of env are added to its environment, and stdin may be
	// nil. The error is for a CLI that could not run, or a ctx that ended.
	Run(ctx context.Context, args, env []string, stdin io.Reader, stdout, stderr io.Writer) (status int, err error)
}

// binaryVariable names the CLI, as a path or as a name on PATH.
const binaryVariable = "HERMES_DOCKER_BINARY"

// findCLI picks the CLI. A choice that does not exist is an error, because
// another CLI may well talk to another daemon.
func findCLI(lookupEnv func(string) (string, bool), lookPath func(string) (string, error)) (string, error) {
	if chosen, _ := lookupEnv(binaryVariable); chosen != "" {
		path, err := lookPath(chosen)
		if err != nil {
			return "", fmt.Errorf("%w: correct or unset %s: %w", ErrNoCLI, binaryVariable, err)
		}
		return path, nil
	}
	// Programs started from the macOS desktop do not have these on their PATH.
	candidates := []string{"docker", "podman", "/usr/local/bin/docker", "/opt/homebrew/bin/docker",
		"/Applications/Docker.app/Contents/Resources/bin/docker"}
	if home, _ := lookupEnv("HOME"); home != "" {
		candidates = append(candidates, filepath.Join(home, ".docker/bin/docker"))
	}
	for _, candidate := range candidates {
		if path, err := lookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w: install Docker or Podman, or set %s to its path", ErrNoCLI, binaryVariable)
}

// processRunner runs the CLI as a child process.
type processRunner struct {
	path func() (string, error)
}

func newProcessRunner(lookupEnv func(string) (string, bool)) processRunner {
	return processRunner{sync.OnceValues(func() (string, error) { return findCLI(lookupEnv, exec.LookPath) })}
}

func (r processRunner) Run(ctx context.Context, args, env []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	path, err := r.path()
	if err != nil {
		return 0, err
	}
	cmd := exec.CommandContext(ctx, path, args...)
	// Docker Desktop's CLI looks on PATH for the credential helper that lies beside it.
	target, _ := filepath.EvalSymlinks(path)
	search := "PATH=" + strings.TrimPrefix(os.Getenv("PATH")+":", ":") + filepath.Dir(path) + ":" + filepath.Dir(cmp.Or(target, path))
	cmd.Env = slices.Concat(os.Environ(), []string{search}, env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	cmd.WaitDelay = time.Second
	// In a group of its own the CLI is safe from a Ctrl-C that is meant for the
	// command, and ends together with any wrapper script around it. One that
	// reads a terminal has to stay in the foreground group.
	if f, ok := stdin.(*os.File); !ok || !term.IsTerminal(int(f.Fd())) {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	}
	err = cmd.Run()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return 0, nil
	case ctx.Err() != nil:
		return 0, ctx.Err()
	case cmd.ProcessState != nil && cmd.ProcessState.Exited():
		return cmd.ProcessState.ExitCode(), nil
	}
	return 0, fmt.Errorf("running %s: %w", path, err)
}
