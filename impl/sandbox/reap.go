package sandbox

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/hermes-conformance/hermes-conformance/impl/config"
)

// minLifetime keeps a short lifetime_seconds from making the sweep hasty.
const minLifetime = 60 * time.Second

// ReapOptions choose what Reap removes.
type ReapOptions struct {
	// OlderThan is how long ago a container must have exited. Zero means twice
	// lifetime_seconds, and at least two minutes.
	OlderThan time.Duration
	// AllProfiles includes the containers of every profile and home.
	AllProfiles bool
	// DryRun removes nothing, and returns what would be removed.
	DryRun bool
}

// Reap removes the profile's sandbox containers that exited long ago, with the
// opt-out ones whose owner died before it started them, and returns them.
// It never touches one that runs or is paused, one of unknown
// age, or one of a task that this manager has open. A container that fails does
// not end the sweep: the error names it, beside those that were removed.
func (m *Manager) Reap(ctx context.Context, options ReapOptions) ([]Container, error) {
	return m.reap(ctx, m.config(), options, m.inUse())
}

func (m *Manager) reap(ctx context.Context, cfg config.Config, options ReapOptions, tasks []Task) ([]Container, error) {
	threshold := options.OlderThan
	if threshold < 0 {
		return nil, errors.New("the age of containers to reap cannot be negative")
	} else if threshold == 0 {
		threshold = 2 * max(cfg.Lifetime, minLifetime)
	}
	found, err := m.survey(ctx, cfg, options.AllProfiles, "status="+stateExited, "status="+stateCreated)
	if err != nil {
		return nil, err
	}
	tasks = append(tasks, m.inUse()...)
	// The next open starts a persist-mode container that was only created. Nobody starts an opt-out one.
	found = slices.DeleteFunc(found, func(c listed) bool { return c.state == stateCreated && c.labels[labelOptOut] == "" })
	found = slices.DeleteFunc(found, func(c listed) bool { return wanted(cfg, tasks, c) })
	orphans, inspectErr := m.describe(ctx, found)
	orphans = slices.DeleteFunc(orphans, func(c Container) bool { return !expired(c, threshold) })
	if options.DryRun {
		return orphans, inspectErr
	}
	removed, err := m.removeExited(ctx, orphans)
	return removed, errors.Join(inspectErr, err)
}

func expired(c Container, threshold time.Duration) bool {
	if c.State == stateCreated {
		c.State, c.Finished = stateExited, c.Created
	}
	return c.State == stateExited && !c.Finished.IsZero() && time.Since(c.Finished) > threshold
}

// wanted reports whether one of the tasks may be about to restart the container.
func wanted(cfg config.Config, tasks []Task, c listed) bool {
	return slices.ContainsFunc(tasks, func(task Task) bool {
		id := identify(cfg, task)
		return !id.optOut && c.labels[labelTask] == task.Label() && id.adopts(c.labels)
	})
}

// removeExited uses no force, so the engine refuses a container that another
// process has started since it was listed.
func (m *Manager) removeExited(ctx context.Context, orphans []Container) ([]Container, error) {
	var ids []string
	byID := map[string]Container{}
	for _, c := range orphans {
		ids, byID[c.ID] = append(ids, c.ID), c
	}
	return inBatches(ids, func(limit time.Duration, ids []string) (map[string]Container, error) {
		out, err := m.engine.call(ctx, limit, append([]string{"rm"}, ids...)...)
		removed := map[string]Container{}
		for _, id := range strings.Fields(out) {
			removed[id] = byID[id]
		}
		return removed, err
	})
}

// sweep is the one Reap that a process makes by itself.
type sweep struct {
	cancel context.CancelFunc
	done   chan struct{}
}

func (m *Manager) sweepOnce(cfg config.Config) {
	tasks := m.inUse()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sweep != nil || !cfg.OrphanReaper || m.life.Err() != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	m.sweep = &sweep{cancel, done}
	go func() {
		defer close(done)
		defer cancel()
		removed, err := m.reap(ctx, cfg, ReapOptions{}, tasks)
		m.log.DebugContext(ctx, "swept for orphans", "removed", len(removed), "error", err)
	}()
}

// Settle waits for the sweep that the first Open started, if there is one.
func (m *Manager) Settle(ctx context.Context) error {
	m.mu.Lock()
	sweep := m.sweep
	m.mu.Unlock()
	if sweep == nil {
		return nil
	}
	select {
	case <-sweep.done:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
