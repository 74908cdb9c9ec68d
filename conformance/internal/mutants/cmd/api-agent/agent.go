package main

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// agent keeps the books of one process. It sweeps before its first open and
// tears down in the background: the reference does both the other way round.
type agent struct {
	engine engine
	swept  sync.Once

	// mu is held for all of an open, close or settle.
	mu        sync.Mutex
	sandboxes map[string]*sandbox
	teardowns sync.WaitGroup
}

type sandbox struct {
	id       string
	lastUsed time.Time
}

func taskOf(s protocol.Session) string {
	switch {
	case s.Subagent:
		return "default"
	case s.Task == nil:
		return ""
	}
	return *s.Task
}

func (a *agent) open(ctx context.Context, p protocol.OpenParams) (result protocol.OpenResult, err error) {
	task := taskOf(p.Session)
	a.swept.Do(func() { a.engine.sweep(ctx, task) })
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sandboxes[task] != nil {
		return result, nil
	}
	a.teardowns.Wait() // A dying container must not be adopted.
	id := a.engine.adopt(ctx, task)
	if id != "" {
		result.Warnings = a.engine.drift(ctx, id, task)
	} else if id, err = a.engine.create(ctx, task); err != nil {
		return result, err
	}
	a.sandboxes[task] = &sandbox{id, time.Now()}
	return result, nil
}

func (a *agent) exec(ctx context.Context, p protocol.ExecParams) (protocol.ExecResult, error) {
	if len(p.Stdin) > 0 || p.TimeoutSeconds > 0 {
		return protocol.ExecResult{}, errors.ErrUnsupported
	}
	a.mu.Lock()
	s := a.sandboxes[taskOf(p.Session)]
	if s != nil {
		s.lastUsed = time.Now()
	}
	a.mu.Unlock()
	if s == nil {
		return protocol.ExecResult{}, errors.New("the sandbox is not open")
	}
	output, status, err := a.engine.exec(ctx, s.id, p.Command)
	return protocol.ExecResult{Output: output, Status: status}, err
}

func (a *agent) close(ctx context.Context, p protocol.CloseParams) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.release(ctx, taskOf(p.Session), p.Force)
	return nil
}

// release ends a task's session. The caller holds the lock.
func (a *agent) release(ctx context.Context, task string, force bool) {
	var doomed []string
	if s := a.sandboxes[task]; s != nil && (force || !a.engine.shared) {
		doomed = append(doomed, s.id)
	}
	delete(a.sandboxes, task)
	if force {
		for _, c := range a.engine.candidates(ctx, task) {
			doomed = append(doomed, c.ID)
		}
	}
	slices.Sort(doomed)
	for _, id := range slices.Compact(doomed) {
		a.teardowns.Go(func() {
			if err := a.engine.teardown(ctx, id); err != nil {
				slog.WarnContext(ctx, "a container was left behind", "error", err)
			}
		})
	}
}

func (a *agent) settle(context.Context) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.teardowns.Wait()
	return nil
}

func (a *agent) idleSweep(ctx context.Context) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	for task, s := range a.sandboxes {
		if time.Since(s.lastUsed) >= a.engine.lifetime {
			a.release(ctx, task, false)
		}
	}
	return nil
}

func (a *agent) exit(ctx context.Context) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for task := range a.sandboxes {
		a.release(ctx, task, false)
	}
	a.teardowns.Wait()
}
