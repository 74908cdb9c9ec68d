package sandbox

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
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
	variables map[string]string
	running   int
	lastUsed  time.Time
	closed    bool
}

func newSandbox(m *Manager, p plan, container string) *Sandbox {
	s := &Sandbox{manager: m, plan: p, untether: func() {}, variables: map[string]string{}}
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

// Warnings say how a reused container differs from the settings, or why one was replaced.
func (s *Sandbox) Warnings() []string { return slices.Clone(s.warnings) }

// examine notes the warnings about a reused container, and returns its state,
// or "" if the engine does not tell.
func (s *Sandbox) examine(ctx context.Context) string {
	found, err := s.manager.engine.inspect(ctx, examineLimit, s.ContainerID())
	if err != nil {
		s.manager.log.DebugContext(ctx, "could not inspect a container to reuse", "error", err)
		return ""
	}
	if differences := s.plan.drift(found[0]); len(differences) > 0 {
		s.warnings = append(s.warnings, fmt.Sprintf("container %s differs from the settings: %s. Remove it to apply them.",
			short(s.ContainerID()), strings.Join(differences, "; ")))
	}
	return parseState(found[0].State.Status)
}

// startShell starts in /, because the container's own directory may have gone.
func (s *Sandbox) startShell(ctx context.Context, argv []string, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	args := append([]string{"exec", "--interactive", "--workdir", "/", s.ContainerID()}, argv...)
	return s.manager.engine.Run(ctx, args, nil, stdin, stdout, stderr)
}

func (s *Sandbox) rememberDir(dir string) {
	if err := s.plan.saveDir(s.ContainerID(), dir); err != nil {
		s.manager.log.Debug("could not save the working directory", "error", err)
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
