package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// stopGrace is the seconds that a container's processes get to end.
	stopGrace = "10"
	// A teardown, and with it a shutdown, takes at most stopLimit + removeLimit.
	stopLimit   = 12500 * time.Millisecond
	removeLimit = 6 * time.Second
)

// Close ends this process's use of the task's sandbox. The container keeps
// running for the next process, unless docker_persist_across_processes is off:
// then it is stopped and removed. A task that is not open is no error.
//
// A session's own container is removed in either mode. A session that shares
// one, and any session's subagent, leaves it to the others.
//
// A container that cannot be removed is logged, and left to a later sweep.
func (m *Manager) Close(ctx context.Context, task Task) error {
	owner := m.owner(m.config(), task)
	if task.Session != "" && (task.Subagent || owner.name() != task.Session) {
		return nil
	}
	return m.closeIf(ctx, owner, func(*Sandbox) bool { return true })
}

// CloseIdle closes the sandboxes that have not been used for lifetime_seconds.
// A long-running program calls it now and then.
func (m *Manager) CloseIdle(ctx context.Context) error {
	idle := func(s *Sandbox) bool { return s.idleFor() >= m.config().Lifetime }
	return inParallel(m.sandboxes(), func(s *Sandbox) error { return m.closeIf(ctx, s.plan.owner, idle) })
}

func (m *Manager) closeIf(ctx context.Context, task Task, due func(*Sandbox) bool) error {
	ctx, leave, err := m.enter(ctx, task)
	if errors.Is(err, ErrClosed) {
		return nil // Shutdown closes everything.
	} else if err != nil {
		return err
	}
	defer leave()
	if s := m.held(task); s != nil && due(s) {
		m.close(ctx, s)
	}
	return nil
}

// close is the default end of a sandbox. The caller has claimed its task.
func (m *Manager) close(ctx context.Context, s *Sandbox) {
	defer m.drop(s)
	if s.plan.optOut {
		if err := m.teardown(ctx, s.ContainerID()); err != nil {
			m.log.WarnContext(ctx, "a container was left behind", "error", err)
		}
	}
}

// drop forgets a sandbox and ends the CLI processes that it kept.
func (m *Manager) drop(s *Sandbox) {
	m.mu.Lock()
	delete(m.open, s.plan.owner)
	m.mu.Unlock()
	s.disconnect()
}

// Remove is a forced close: it stops and removes the task's container, open or
// not, with every other that an Open could have adopted. It returns how many it
// removed. The task's folders on the host stay.
func (m *Manager) Remove(ctx context.Context, task Task) (int, error) {
	cfg := m.config()
	task = m.owner(cfg, task)
	ctx, leave, err := m.enter(ctx, task)
	if err != nil {
		return 0, err
	}
	defer leave()
	id := identify(cfg, task)
	unlock, err := m.lock(ctx, id)
	if err != nil {
		return 0, err
	}
	defer unlock()

	var doomed []string
	if s := m.held(task); s != nil {
		defer m.drop(s)
		doomed = append(doomed, s.ContainerID())
	}
	found, lookupErr := m.lookup(ctx, id)
	for _, c := range found {
		if !slices.Contains(doomed, c.id) {
			doomed = append(doomed, c.id)
		}
	}
	var removed atomic.Int64
	err = inParallel(doomed, func(container string) error {
		err := m.teardown(ctx, container)
		if err == nil {
			removed.Add(1)
		}
		return err
	})
	return int(removed.Load()), errors.Join(lookupErr, err)
}

// teardown stops a container and removes it. Once begun it is not cancelled.
func (m *Manager) teardown(ctx context.Context, id string) error {
	ctx = context.WithoutCancel(ctx)
	if _, err := m.engine.call(ctx, stopLimit, "stop", "-t", stopGrace, id); err != nil {
		m.log.DebugContext(ctx, "removing a container that did not stop", "container", short(id), "error", err)
	}
	return m.discard(ctx, id)
}

// discard removes a container in any state.
func (m *Manager) discard(ctx context.Context, id string) error {
	if _, err := m.engine.call(ctx, removeLimit, "rm", "--force", id); err != nil && !errors.Is(err, errGone) {
		return fmt.Errorf("removing container %s: %w", short(id), err)
	}
	return nil
}

// Shutdown is the exit path. It cancels the calls in flight, which kills their
// commands, closes every sandbox, and lets the sweep finish. It returns within
// 20 seconds even if the engine hangs. Afterwards nothing can be opened.
func (m *Manager) Shutdown() {
	m.mu.Lock()
	m.end(ErrClosed)
	sweep := m.sweep
	m.mu.Unlock()
	if sweep != nil {
		defer time.AfterFunc(stopLimit+removeLimit, sweep.cancel).Stop()
	}

	ctx := context.Background()
	_ = inParallel(m.inUse(), func(task Task) error {
		release, _ := m.claim(ctx, task) // This context cannot end.
		defer release()
		if s := m.held(task); s != nil {
			m.close(ctx, s)
		}
		return nil
	})
	m.calls.Wait()
	_ = m.Settle(ctx)
}

// inParallel calls f for every item at once, and joins the errors.
func inParallel[T any](items []T, f func(T) error) error {
	errs := make([]error, len(items))
	var running sync.WaitGroup
	for i, item := range items {
		running.Go(func() { errs[i] = f(item) })
	}
	running.Wait()
	return errors.Join(errs...)
}
