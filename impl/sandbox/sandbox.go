package sandbox

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hermes-conformance/hermes-conformance/impl/internal/shell"
)

// examineLimit bounds an inspection that an open can do without.
const examineLimit = 5 * time.Second

// Sandbox is an open handle on a task's container. If the container is paused,
// stopped or removed, the next command resumes, restarts or replaces it.
type Sandbox struct {
	manager  *Manager
	plan     plan
	shells   *shell.Pool
	warnings []string
	// nudging is held while the engine is asked about a silent shell.
	nudging sync.Mutex

	mu        sync.Mutex
	container string
	untether  func()
	running   int
	lastUsed  time.Time
	closed    bool
}

func newSandbox(m *Manager, p plan, container string) *Sandbox {
	s := &Sandbox{manager: m, plan: p, untether: func() {}}
	s.shells = shell.New(shell.Options{
		Start:  s.startShell,
		Silent: s.resume,
		Dir:    p.loadDir(container),
		Home:   p.dir,
		Moved:  s.rememberDir,
		Logger: m.log,
	})
	s.use(container)
	s.shells.Warm()
	return s
}

// ContainerID returns the id of the container that the sandbox now uses.
func (s *Sandbox) ContainerID() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.container
}

// Warnings name each setting that is not in force, and why.
func (s *Sandbox) Warnings() []string {
	warnings := differences(slices.Concat(s.plan.warnings, s.warnings))
	now, err := s.manager.planFor(s.manager.config(), s.plan.owner, s.plan.opener)
	warnings.note(err == nil && now.digest() != s.plan.digest(), "the settings have changed, but an open sandbox keeps its own")
	return warnings
}

func (s *Sandbox) warn(warning string) { s.warnings = append(s.warnings, warning) }

// examine warns of how the container differs from the plan, and returns its
// state, or "" if the engine does not tell.
func (s *Sandbox) examine(ctx context.Context, warn func(string)) string {
	c, image, err := s.manager.engine.examine(ctx, s.ContainerID(), s.plan.cfg.Image)
	if err != nil {
		warn(fmt.Sprintf("container %s could not be compared with the settings: %v", short(s.ContainerID()), err))
		return ""
	}
	for _, warning := range s.plan.review(c, image) {
		warn(warning)
	}
	return parseState(c.State.Status)
}

func (s *Sandbox) rememberDir(dir string) {
	if err := s.plan.saveDir(s.ContainerID(), dir); err != nil {
		s.manager.log.Warn("the working directory will not carry over to the next process", "error", err)
	}
}

// use points the sandbox at a container that has just been found or started.
func (s *Sandbox) use(container string) {
	s.mu.Lock()
	s.container = container
	previous := s.untether
	s.mu.Unlock()
	previous()
	if s.plan.optOut {
		untether := s.tether()
		s.mu.Lock()
		s.untether = untether
		s.mu.Unlock()
	}
}

// work marks the sandbox as in use until done is called.
func (s *Sandbox) work(ctx context.Context) (_ context.Context, done func(), _ error) {
	ctx, end, err := s.manager.begin(ctx)
	if err != nil {
		return nil, nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		end()
		return nil, nil, ErrClosed
	}
	s.running++
	return ctx, func() {
		s.mu.Lock()
		s.running, s.lastUsed = s.running-1, time.Now()
		s.mu.Unlock()
		end()
	}, nil
}

func (s *Sandbox) idleFor() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running > 0 {
		return -1
	}
	return time.Since(s.lastUsed)
}

func (s *Sandbox) disconnect() {
	s.mu.Lock()
	s.closed = true
	untether := s.untether
	s.mu.Unlock()
	s.shells.Close()
	untether()
}
