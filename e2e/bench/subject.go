package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/e2e/internal/adapter"
	"github.com/hermes-conformance/hermes-conformance/e2e/internal/dockercli"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// The columns that goals refer to.
const (
	reference   = "reference"
	plainDocker = "docker"
	hermes      = "Hermes"
)

const (
	task         = "bench"
	sessionLimit = 5 * time.Minute
	exitLimit    = 30 * time.Second
	noReaper     = "TERMINAL_DOCKER_ORPHAN_REAPER=false"
)

// subject is a column: an adapter's command line, or none for plain docker.
type subject struct {
	name    string
	adapter []string
}

// session is one agent process, or the docker commands that do the same work.
type session interface {
	// load does what can be done before the engine is needed.
	load(ctx context.Context) error
	open(ctx context.Context) error
	exec(ctx context.Context, command string) (string, error)
	// sweep returns when the orphans have gone. It follows open.
	sweep(ctx context.Context) error
}

// profile is a random profile's name.
type profile string

func newProfile() profile { return profile("hc-" + dockercli.Random()) }

func (p profile) filter() string { return "label=hermes-profile=" + string(p) }

func (b *bench) home(p profile) string { return filepath.Join(b.dir, "profiles", string(p)) }

func (b *bench) environ(p profile, settings ...string) ([]string, error) {
	home := b.home(p)
	// With no bound folder, no container leaves files that only root can remove.
	return slices.Concat(b.docker.AgentEnviron(home, b.image), []string{
		"TERMINAL_CONTAINER_PERSISTENT=false", "TMPDIR=" + b.dir,
		"HERMES_CONFORMANCE_CACHE=" + b.dir, "PYTHONPYCACHEPREFIX=" + filepath.Join(b.dir, "pycache"),
	}, settings), os.MkdirAll(home, 0o755)
}

// with starts a session, calls use, and waits for the session's exit.
func (b *bench) with(ctx context.Context, s subject, p profile, use func(context.Context, session) error, settings ...string) error {
	ctx, cancel := context.WithTimeout(ctx, sessionLimit)
	defer cancel()
	if s.adapter == nil {
		return use(ctx, &dockerSession{bench: b, profile: p})
	}
	env, err := b.environ(p, settings...)
	if err != nil {
		return err
	}
	var log bytes.Buffer
	cmd := exec.Command(s.adapter[0], s.adapter[1:]...)
	cmd.Env, cmd.Stderr = env, &log
	process, err := adapter.Start(cmd)
	if err != nil {
		return err
	}
	var greeting protocol.Handshake
	if err = process.Call(ctx, protocol.OpHandshake, protocol.HandshakeParams{Protocol: protocol.Version}, &greeting); err == nil {
		err = use(ctx, adapterSession{process, slices.Contains(greeting.Features, protocol.FeatureRaw)})
	}
	exit, cancelExit := context.WithTimeout(context.WithoutCancel(ctx), exitLimit)
	defer cancelExit()
	if err = errors.Join(err, process.Exit(exit)); err != nil && log.Len() > 0 {
		return fmt.Errorf("%w\n%s", err, log.Bytes()[max(0, log.Len()-2000):])
	}
	return err
}

// echo runs a small command, which must have run now and in our image.
func echo(ctx context.Context, s session, image string) error {
	word := dockercli.Random()
	output, err := s.exec(ctx, "echo "+word+" $"+dockercli.ImageVariable)
	if want := word + " " + image; err == nil && strings.TrimSpace(output) != want {
		return fmt.Errorf("a command printed %q, not %q", output, want)
	}
	return err
}

type adapterSession struct {
	*adapter.Process
	// raw sends commands below the agent's tool, whose guards the reference has no match for.
	raw bool
}

// load makes Hermes import its terminal tool, which it otherwise does in the open.
func (s adapterSession) load(ctx context.Context) error {
	err := s.Call(ctx, protocol.OpConfigGet, protocol.ConfigGetParams{Key: "terminal.timeout"}, nil)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

func (s adapterSession) open(ctx context.Context) error { return s.Open(ctx, task) }

func (s adapterSession) exec(ctx context.Context, command string) (string, error) {
	result, err := s.Exec(ctx, task, protocol.ExecParams{Command: command, Raw: s.raw})
	if err == nil && result.Status != 0 {
		err = fmt.Errorf("a command ended with status %d: %s", result.Status, result.Output)
	}
	return string(result.Output), err
}

// sweep only waits: an agent's first open is what starts one.
func (s adapterSession) sweep(ctx context.Context) error {
	if err := s.Call(ctx, protocol.OpSettle, nil, nil); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// dockerSession makes the fewest docker calls that can do the work.
type dockerSession struct {
	*bench
	profile   profile
	container string
}

func (*dockerSession) load(context.Context) error { return nil }

func (s *dockerSession) open(ctx context.Context) error {
	ids, err := s.docker.IDs(ctx, s.profile.filter(), "label=hermes-task-id="+task)
	if len(ids) > 0 {
		s.container = ids[0]
	} else if err == nil {
		s.container, err = s.docker.Run(ctx, slices.Concat([]string{"run", "--detach", "--init", "--network=none"},
			dockercli.Labels(string(s.profile), task), []string{s.image, "sleep", "infinity"})...)
	}
	return err
}

func (s *dockerSession) exec(ctx context.Context, command string) (string, error) {
	return s.docker.Run(ctx, "exec", s.container, "bash", "-c", command)
}

func (s *dockerSession) sweep(ctx context.Context) error {
	ids, err := s.docker.IDs(ctx, s.profile.filter(), "status=exited")
	if err != nil || len(ids) == 0 {
		return err
	}
	if _, err = s.docker.Run(ctx, append([]string{"inspect", "--format", "{{.State.FinishedAt}}"}, ids...)...); err == nil {
		_, err = s.docker.Run(ctx, append([]string{"rm"}, ids...)...)
	}
	return err
}
