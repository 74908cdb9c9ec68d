// Package sandbox gives each task a long-lived container and runs commands in
// it, through the docker or podman CLI.
//
// A task's container outlives the process, and the next process finds it again
// by its labels. Containers and folders are shared with Hermes Agent on the
// same home. A command never runs on the host, and never runs twice.
//
// Make one [Manager] per process, and call [Manager.Shutdown] before exit. All
// methods are safe for concurrent use.
package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
	"github.com/hermes-conformance/hermes-conformance/impl/internal/edition"
)

// Options are what a Manager needs beside the settings. The zero value works.
type Options struct {
	// Runner is the CLI. Nil means the program that HERMES_DOCKER_BINARY names,
	// or else docker, or else podman.
	Runner Runner
	// Logger hears of failures that stop nothing. Nil means [slog.Default].
	Logger *slog.Logger
	// Progress gets the CLI's output while it pulls an image. It may be nil.
	Progress io.Writer
	// LaunchDir is the host folder that docker_mount_cwd_to_workspace mounts when
	// cwd names none. A server leaves it empty, and then none is mounted.
	LaunchDir string
	// Edition is the Hermes release to behave as: "0.18.1", "0.18" for the newest
	// of that series, or "latest". Empty means 0.15.1. With any other, Open fails.
	Edition string
}

// Manager holds the sandboxes of one process.
type Manager struct {
	options Options
	engine  engine
	log     *slog.Logger
	edition edition.Edition
	// badEdition is kept for Open, because New cannot fail.
	badEdition error
	cfg        atomic.Pointer[config.Config]
	// noQuota is set once the engine has refused a disk limit.
	noQuota atomic.Bool

	// life ends at Shutdown, which then waits for the calls in flight.
	life  context.Context
	end   context.CancelCauseFunc
	calls sync.WaitGroup

	mu   sync.Mutex
	open map[Task]*Sandbox
	// busy has the tasks that are being opened, mended or closed.
	busy map[Task]chan struct{}
	// sweep is nil until the first open.
	sweep *sweep
}

// New returns a manager. It does not contact the engine.
func New(cfg config.Config, options Options) *Manager {
	m := &Manager{
		options: options,
		engine:  engine{options.Runner},
		log:     cmp.Or(options.Logger, slog.Default()),
		open:    map[Task]*Sandbox{},
		busy:    map[Task]chan struct{}{},
	}
	if options.Runner == nil {
		m.engine.Runner = newProcessRunner(cfg.LookupEnv)
	}
	m.edition, m.badEdition = edition.Parse(options.Edition)
	m.life, m.end = context.WithCancelCause(context.Background())
	m.Reconfigure(cfg)
	return m
}

// Reconfigure replaces the settings. A sandbox that is open keeps its own.
func (m *Manager) Reconfigure(cfg config.Config) { m.cfg.Store(&cfg) }

func (m *Manager) config() config.Config { return *m.cfg.Load() }

// Open returns the task's sandbox: the one that is open, or one on the
// container that an earlier process left, or one on a new container. The names
// in forward are passed to its commands like those in docker_forward_env.
//
// The first call also starts a sweep for orphans in the background.
func (m *Manager) Open(ctx context.Context, task Task, forward ...string) (*Sandbox, error) {
	if m.badEdition != nil {
		return nil, m.badEdition
	}
	cfg := m.config()
	owner := m.owner(cfg, task)
	ctx, leave, err := m.enter(ctx, owner)
	if err != nil {
		return nil, err
	}
	defer leave()
	variables, err := forwarded(withoutOverriddenEnv(cfg), slices.Concat(cfg.Passthrough, forward))
	if err != nil {
		return nil, err
	}
	s := m.held(owner)
	if s == nil {
		s, err = m.attach(ctx, cfg, owner, task)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the sandbox of task %q: %w", owner.name(), err)
	}
	s.forward(variables)
	return s, nil
}

// Get returns the task's sandbox if it is open, and ErrClosed otherwise.
func (m *Manager) Get(task Task) (*Sandbox, error) {
	if s := m.held(m.owner(m.config(), task)); s != nil {
		return s, nil
	}
	return nil, ErrClosed
}

// held returns an owner's open sandbox, or nil.
func (m *Manager) held(owner Task) *Sandbox {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.open[owner]
}

func (m *Manager) attach(ctx context.Context, cfg config.Config, owner, task Task) (*Sandbox, error) {
	p, err := m.planFor(cfg, owner, task)
	if err != nil {
		return nil, err
	}
	m.sweepOnce(cfg)
	s, err := m.connect(ctx, p)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.open[owner] = s
	return s, nil
}

func (m *Manager) sandboxes() []*Sandbox {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Values(m.open))
}

// begin registers a call that Shutdown cancels and waits for.
func (m *Manager) begin(ctx context.Context) (_ context.Context, done func(), _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := cmp.Or(context.Cause(m.life), context.Cause(ctx)); err != nil {
		return nil, nil, err
	}
	m.calls.Add(1)
	ctx, cancel := context.WithCancelCause(ctx)
	detach := context.AfterFunc(m.life, func() { cancel(ErrClosed) })
	return ctx, func() { detach(); cancel(nil); m.calls.Done() }, nil
}

// claim waits until no other goroutine is changing the task's sandbox.
func (m *Manager) claim(ctx context.Context, task Task) (release func(), _ error) {
	mine := make(chan struct{})
	for {
		m.mu.Lock()
		theirs, taken := m.busy[task]
		if !taken {
			m.busy[task] = mine
		}
		m.mu.Unlock()
		if !taken {
			return func() {
				m.mu.Lock()
				defer m.mu.Unlock()
				delete(m.busy, task)
				close(mine)
			}, nil
		}
		select {
		case <-theirs:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// enter is begin and claim together.
func (m *Manager) enter(ctx context.Context, task Task) (_ context.Context, leave func(), _ error) {
	ctx, done, err := m.begin(ctx)
	if err != nil {
		return nil, nil, err
	}
	release, err := m.claim(ctx, task)
	if err != nil {
		done()
		return nil, nil, err
	}
	return ctx, func() { release(); done() }, nil
}

// inUse returns the tasks that are open, or being opened or closed.
func (m *Manager) inUse() []Task {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.AppendSeq(slices.Collect(maps.Keys(m.open)), maps.Keys(m.busy))
}
