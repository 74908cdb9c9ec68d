package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// createGrace lets a cancelled create tell its id, so that it can be removed.
	createGrace = 2 * time.Second
	// A name that is taken belongs to a container that is about to be listed.
	namePolls    = 5
	namePollTime = 100 * time.Millisecond
)

// connect returns a sandbox on a running container for the plan.
func (m *Manager) connect(ctx context.Context, p plan) (*Sandbox, error) {
	unlock, err := m.lock(ctx, p.identity)
	if err != nil {
		return nil, err
	}
	defer unlock()
	// Labels never change and nothing beats a running container, so the last one
	// needs no lookup while it runs. Its shell starts while the engine is asked.
	if last := p.lastContainer(); !m.locksDown(p) && last != "" {
		s := newSandbox(m, p, last)
		if s.examine(ctx) == stateRunning {
			return s, nil
		}
		s.disconnect()
	}
	var warnings []string
	id, reused, err := m.acquire(ctx, p, func(warning string) { warnings = append(warnings, warning) })
	if err != nil {
		return nil, err
	}
	s := newSandbox(m, p, id)
	s.warnings = warnings
	if reused {
		s.examine(ctx)
	}
	return s, nil
}

// acquire returns a running container for the plan, and whether it existed
// before. The caller holds the task's lock.
func (m *Manager) acquire(ctx context.Context, p plan, warn func(string)) (id string, reused bool, err error) {
	for poll := 0; ; poll++ {
		found, lookupErr := m.lookup(ctx, p.identity)
		// A daemon that is away may be back for the create, and the task would then have two.
		if errors.Is(lookupErr, ErrNoDaemon) {
			return "", false, lookupErr
		}
		if lookupErr != nil {
			m.log.DebugContext(ctx, "making a container without a lookup", "error", lookupErr)
		}
		fresh := lookupErr == nil && len(found) == 0
		found = m.lockDown(ctx, p, found, warn)
		if best, ok := choose(found); ok {
			if err = m.engine.wake(ctx, findLimit, best.id, best.state); err == nil {
				return best.id, true, nil
			}
			if errors.Is(err, ErrNoDaemon) {
				return "", false, err
			}
			m.log.WarnContext(ctx, "making a container in place of one that does not run", "error", err)
		}
		// The lock dies with its process, but a create that was under way does
		// not. A task's first container has a fixed name, so that the two collide.
		first := !p.optOut && fresh && poll < namePolls
		name := digest(p.home, p.profile, p.task)
		if !first {
			name = digest(rand.Text())
		}
		id, err = m.launch(ctx, p, "hermes-"+short(name))
		if !first || !errors.Is(err, errNameTaken) {
			return id, false, err
		}
		time.Sleep(namePollTime)
	}
}

// lookup returns every container that the task may adopt.
func (m *Manager) lookup(ctx context.Context, id identity) ([]listed, error) {
	if id.optOut {
		return nil, nil
	}
	found, err := m.engine.list(ctx, markerFilter, profileFilter(id.profile), taskFilter(id.task))
	return slices.DeleteFunc(found, func(c listed) bool { return !id.adopts(c.labels) }), err
}

func (m *Manager) locksDown(p plan) bool { return m.edition.NetworkLockdown && p.offline() }

// lockDown removes the containers that may have a network against the settings,
// and returns the others. One that cannot be removed is not used either.
func (m *Manager) lockDown(ctx context.Context, p plan, found []listed, warn func(string)) []listed {
	if !m.locksDown(p) {
		return found
	}
	return slices.DeleteFunc(found, func(c listed) bool {
		details, err := m.engine.inspect(ctx, callLimit, c.id)
		if err == nil && details[0].HostConfig.NetworkMode == noNetwork {
			return false
		}
		fate := "was removed"
		if err := m.discard(ctx, c.id); err != nil {
			fate = fmt.Sprintf("is not used (%v)", err)
		}
		warn(fmt.Sprintf("docker_network is off, so container %s, which may have a network, %s", short(c.id), fate))
		return true
	})
}

// usableStates are those from which a container can run, best first.
func usableStates() []string {
	return []string{stateRunning, statePaused, stateRestarting, stateExited, stateCreated}
}

// choose picks the container that has the most to lose, and the first listed of equals.
func choose(found []listed) (listed, bool) {
	for _, state := range usableStates() {
		if i := slices.IndexFunc(found, func(c listed) bool { return c.state == state }); i >= 0 {
			return found[i], true
		}
	}
	return listed{}, false
}

// launch makes and starts a container, and leaves none behind if it cannot.
func (m *Manager) launch(ctx context.Context, p plan, name string) (string, error) {
	for _, folder := range p.folders {
		if err := os.MkdirAll(folder, 0o755); errors.Is(err, syscall.ENOSPC) {
			return "", fmt.Errorf("%w: free some space, or move terminal.sandbox_dir (%w)", ErrDiskFull, err)
		} else if err != nil {
			return "", fmt.Errorf("making the task's folders (see terminal.sandbox_dir): %w", err)
		}
	}
	// Few engines can limit a container's disk, and asking is as slow as trying.
	quota := p.cfg.DiskMB > 0 && !m.noQuota.Load()
	id, err := m.create(ctx, p.createArgs(name, quota))
	if quota && refusesQuota(err) {
		m.log.DebugContext(ctx, "the engine cannot limit the container's disk", "error", err)
		id, err = m.create(ctx, p.createArgs(name, false))
		m.noQuota.Store(err == nil)
	}
	if err != nil {
		return "", fmt.Errorf("making a container: %w", err)
	}
	if err := m.engine.wake(ctx, patientLimit, id, stateCreated); err != nil {
		return "", errors.Join(err, m.discard(context.WithoutCancel(ctx), id))
	}
	return id, nil
}

func refusesQuota(err error) bool {
	return err != nil && slices.ContainsFunc([]string{"storage", "quota", "size"}, func(word string) bool {
		return strings.Contains(strings.ToLower(err.Error()), word)
	})
}

// create shows the progress of a pull, and lets a pull take as long as it takes.
func (m *Manager) create(caller context.Context, args []string) (string, error) {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(caller))
	defer cancel(nil)
	defer context.AfterFunc(caller, func() { time.AfterFunc(createGrace, func() { cancel(context.Cause(caller)) }) })()
	limit := time.AfterFunc(patientLimit, func() { cancel(fmt.Errorf("%w within %s", errNoAnswer, patientLimit)) })
	defer limit.Stop()

	var stdout bytes.Buffer
	stderr := &pullWatcher{limit: limit, progress: cmp.Or(m.options.Progress, io.Discard)}
	status, err := m.engine.Run(ctx, args, nil, nil, &stdout, stderr)
	if err := outcome(ctx, status, err, stderr.said.String()); err != nil {
		return "", err
	}
	words := strings.Fields(stdout.String())
	if len(words) == 0 {
		return "", errors.New("the CLI printed no container id")
	}
	return words[len(words)-1], nil
}

// pullWatcher collects the CLI's stderr, and passes it on during a pull.
type pullWatcher struct {
	said     bytes.Buffer
	limit    *time.Timer
	progress io.Writer
	pulling  bool
}

func (w *pullWatcher) Write(p []byte) (int, error) {
	w.said.Write(p)
	if bytes.Contains(p, []byte("Unable to find image")) || bytes.Contains(p, []byte("Trying to pull")) {
		w.pulling = true
		w.limit.Stop()
	}
	if w.pulling {
		_, _ = w.progress.Write(p)
	}
	return len(p), nil
}
