package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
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
		if s.examine(ctx, s.warn) == stateRunning {
			return s, nil
		}
		s.disconnect()
	}
	var warnings []string
	id, err := m.acquire(ctx, p, func(warning string) { warnings = append(warnings, warning) })
	if err != nil {
		return nil, err
	}
	s := newSandbox(m, p, id)
	s.warnings = warnings
	s.examine(ctx, s.warn)
	return s, nil
}

// acquire returns a running container for the plan. The caller holds the task's lock.
func (m *Manager) acquire(ctx context.Context, p plan, warn func(string)) (id string, err error) {
	for poll := 0; ; poll++ {
		found, lookupErr := m.lookup(ctx, p.identity)
		// A daemon that is away may be back for the create, and the task would then have two.
		if errors.Is(lookupErr, ErrNoDaemon) {
			return "", lookupErr
		}
		if lookupErr != nil {
			m.log.DebugContext(ctx, "making a container without a lookup", "error", lookupErr)
		}
		fresh := lookupErr == nil && len(found) == 0
		found = m.lockDown(ctx, p, found, warn)
		if best, ok := choose(found); ok {
			if err = m.start(ctx, p, findLimit, best.id, best.state, warn); err == nil {
				return best.id, nil
			}
			if errors.Is(err, ErrNoDaemon) {
				return "", err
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
		id, err = m.launch(ctx, p, "hermes-"+short(name), warn)
		if !first || !errors.Is(err, errNameTaken) {
			return id, err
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

func (m *Manager) locksDown(p plan) bool {
	return m.edition.NetworkLockdown && p.cfg.NoNetwork && p.network() == noNetwork
}

// lockDown removes the containers that may have a network against the settings,
// and returns the others. One that cannot be removed is not used either.
func (m *Manager) lockDown(ctx context.Context, p plan, found []listed, warn func(string)) []listed {
	if !m.locksDown(p) {
		return found
	}
	return slices.DeleteFunc(found, func(c listed) bool {
		details, err := m.engine.inspect(ctx, callLimit, c.id)
		if err == nil && details[0].network() == noNetwork {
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
