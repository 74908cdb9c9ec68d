package sandbox

import (
	"context"
	"errors"
)

// state asks the engine. A container that can never run again has gone.
func (s *Sandbox) state(ctx context.Context) (string, error) {
	found, err := s.manager.engine.inspect(ctx, callLimit, s.ContainerID())
	if err != nil {
		return "", err
	}
	state := parseState(found[0].State.Status)
	if state == "removing" || state == "dead" {
		return "", errGone
	}
	return state, nil
}

// resume unpauses the container, in which a kept shell would hang for ever.
func (s *Sandbox) resume(ctx context.Context) {
	if !s.nudging.TryLock() {
		return
	}
	defer s.nudging.Unlock()
	if state, _ := s.state(ctx); state == statePaused {
		_ = s.manager.engine.wake(ctx, callLimit, s.ContainerID(), state) // The shell's silence reports a failure.
	}
}

// mend makes the container run again, and replaces it only if the engine says
// that it has gone.
func (s *Sandbox) mend(ctx context.Context) error {
	m := s.manager
	release, err := m.claim(ctx, s.plan.owner)
	if err != nil {
		return err
	}
	defer release()
	if m.held(s.plan.owner) != s {
		return ErrClosed
	}
	unlock, err := m.lock(ctx, s.plan.identity)
	if err != nil {
		return err
	}
	defer unlock()

	container := s.ContainerID()
	warn := func(warning string) { m.log.WarnContext(ctx, warning) }
	state, err := s.state(ctx)
	switch {
	case errors.Is(err, errGone):
		m.log.WarnContext(ctx, "replacing a container that has gone", "container", short(container))
		container, err = m.acquire(ctx, s.plan, warn)
	case err != nil:
	case state == stateRunning || state == statePaused: // Its processes live, and so does its tether.
		return m.engine.wake(ctx, patientLimit, container, state)
	default:
		err = m.start(ctx, s.plan, patientLimit, container, state, warn)
	}
	if err == nil {
		s.use(container)
		s.examine(ctx, warn)
	}
	return err
}
