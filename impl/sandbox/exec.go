package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
	"github.com/hermes-conformance/hermes-conformance/impl/internal/shell"
)

// timeoutStatus is the status that timeout(1) gives.
const timeoutStatus = 124

// Command is a bash script to run in a sandbox.
type Command struct {
	Script string
	// Stdin is the command's input. Nil means none. A Read that is blocked when
	// the command ends is not waited for, and its data is dropped.
	Stdin io.Reader
	// Stdout gets the output as it comes. Nil discards it.
	Stdout io.Writer
	// Stderr is written from a goroutine of its own. Nil merges the command's
	// stderr into Stdout, in order.
	Stderr io.Writer
	// Timeout of zero means the timeout setting. A negative one means none.
	Timeout time.Duration
	// Signals are passed on to the command's process group. It may be nil.
	Signals <-chan os.Signal
	// Session names a chat that has a working directory of its own while the sandbox
	// is open, at first the configured one. Empty means the sandbox's directory.
	Session string
}

// Result is how a command ended.
type Result struct {
	// Status is the exit status, which is 124 after a timeout.
	Status   int
	TimedOut bool
}

// Exec runs a command. A status other than 0 is no error. The working directory
// and the exported variables carry over to the next command, unless this one
// ends its shell with exit.
//
// When the time is up, ctx ends, or Stdin or Stdout fails, every process of the
// command is killed. The background jobs of earlier commands live on. If the
// killing fails, the error says so, also after a timeout.
func (s *Sandbox) Exec(ctx context.Context, cmd Command) (Result, error) {
	ctx, done, err := s.work(ctx)
	if err != nil {
		return Result{}, err
	}
	defer done()
	cmd.Timeout = cmp.Or(cmd.Timeout, s.plan.cfg.Timeout)

	var notRun *shell.StartError
	status, err := s.shells.Run(ctx, shell.Command(cmd))
	if errors.As(err, &notRun) {
		if err = s.mend(ctx); err == nil {
			status, err = s.shells.Run(ctx, shell.Command(cmd))
		}
	}
	if errors.As(err, &notRun) {
		err = cmp.Or(diagnose(notRun.Output), err)
	}
	switch {
	case errors.Is(err, shell.ErrTimeout) && !errors.Is(err, shell.ErrNotKilled):
		return Result{Status: timeoutStatus, TimedOut: true}, nil
	case err != nil:
		return Result{}, fmt.Errorf("running a command in container %s: %w", short(s.ContainerID()), err)
	}
	return Result{Status: status}, nil
}

// startShell starts in /, because the container's own directory may have gone.
func (s *Sandbox) startShell(ctx context.Context, user string, argv []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	args := []string{"exec", "--interactive", "--workdir", "/"}
	if user != "" {
		args = append(args, "--user", user)
	}
	return s.manager.engine.Run(ctx, slices.Concat(args, []string{s.ContainerID()}, argv), nil, stdin, stdout, stderr)
}

// Shell runs an interactive bash on a terminal, with the working directory and
// the variables that a command would have, and returns its exit status. It has
// no timeout, and what it changes does not carry over to commands.
func (s *Sandbox) Shell(ctx context.Context, terminal *os.File, stdout, stderr io.Writer) (int, error) {
	// A first command mends the container and finds a directory that exists.
	if _, err := s.Exec(ctx, Command{Script: ":"}); err != nil {
		return 0, err
	}
	ctx, done, err := s.work(ctx)
	if err != nil {
		return 0, err
	}
	defer done()

	// Values go through the CLI's environment, to stay out of its arguments.
	const carrier = "HERMES_SANDBOX_SETUP"
	args := []string{"exec", "--interactive", "--tty", "--workdir", "/", "--env", carrier, s.ContainerID()}
	args = append(args, shell.Bare(`eval "$`+carrier+`"; unset `+carrier+`; exec "$BASH"`)...)
	return s.manager.engine.Run(ctx, args, []string{carrier + "=" + s.shells.Setup()}, terminal, stdout, stderr)
}

// forwarded returns the variables that commands get: docker_env, and over it
// the listed names that have a value.
func forwarded(cfg config.Config, extra []string) (map[string]string, error) {
	variables := map[string]string{}
	maps.Copy(variables, cfg.Env)
	for _, name := range slices.Concat(cfg.ForwardEnv, extra) {
		if value, ok := cfg.LookupEnv(name); ok {
			variables[name] = value
		}
	}
	for name, value := range variables {
		if name == "" || '0' <= name[0] && name[0] <= '9' || strings.ContainsFunc(name, func(r rune) bool { return !isWord(r) }) {
			return nil, fmt.Errorf("cannot pass %q to commands: a variable's name has only letters, digits and _", name)
		}
		if strings.Contains(value, "\x00") {
			return nil, fmt.Errorf("cannot pass %s to commands: its value has a NUL byte", name)
		}
	}
	return variables, nil
}

// forward hands variables to the shells through their stdin, and nowhere else.
// An open counts as a use of the sandbox.
func (s *Sandbox) forward(variables map[string]string) {
	s.shells.Export(variables)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastUsed = time.Now()
}
