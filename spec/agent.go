package spec

import (
	"context"
	"errors"
	"fmt"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// agent is one process of the implementation.
type agent struct {
	w       *world
	name    string
	process Process
	options []option
	// since is the length of the journal at its launch.
	since int
	// bound is how long it may take to answer.
	bound time.Duration
}

// call never fails the spec, so any goroutine may use it.
func (a *agent) call(op protocol.Op, params, result any) error {
	ctx, cancel := context.WithTimeout(a.w.ctx, a.bound)
	defer cancel()
	return a.process.Call(ctx, op, params, result)
}

func (a *agent) do(op protocol.Op, params, result any) {
	Expect(a.call(op, params, result)).To(succeed(fmt.Sprintf("%s to succeed in %s", op, a.name)))
}

// refusalOnly passes on an orderly error, and fails on a hang or a crash.
func refusalOnly(err error) error {
	if _, orderly := errors.AsType[Refusal](err); !orderly {
		Expect(err).To(succeed("an answer"))
	}
	return err
}

// session names a task of its own, without opening it.
func (a *agent) session(task string) *session {
	return &session{a: a, Session: protocol.Session{Task: &task}, tool: protocol.ToolTerminal}
}

// chat names a plain session, without opening it.
func (a *agent) chat(id string) *session {
	s := a.session(id)
	s.Plain = true
	return s
}

// subagent names a subagent of a plain session, or with "" of the task default.
func (a *agent) subagent(id, parent string) *session {
	s := a.session(id)
	s.Subagent, s.Parent = true, parent
	return s
}

// callers are a task of its own and, if the adapter has them, a plain session.
func (a *agent) callers() []*session {
	if a.w.Sessions {
		return []*session{a.session(task), a.chat("chat")}
	}
	return []*session{a.session(task)}
}

func (a *agent) open(task string) *session { return a.session(task).open() }

// sandbox opens a task and returns the container that its commands reach.
func (a *agent) sandbox(task string) *container { return a.open(task).container() }

// sandboxWithin is sandbox under a contract's bound.
func (a *agent) sandboxWithin(bound time.Duration, task string) *container {
	usual := a.bound
	a.bound = bound
	began := time.Now()
	c := a.sandbox(task)
	a.bound = usual
	Expect(time.Since(began)).To(be("a working sandbox within "+bound.String(), BeNumerically("<", bound)))
	return c
}

// settle waits until the agent's background work is over. That work may have
// failed: what counts is the state that it left.
func (a *agent) settle() {
	_ = refusalOnly(a.call(protocol.OpSettle, nil, nil))
	a.w.quiet()
}

func (a *agent) sweepIdle() {
	a.do(protocol.OpIdleSweep, nil, nil)
	a.settle()
}

// setting asks for the effective value of a key. It is the last resort, for a
// key with no effect that can be seen.
func (a *agent) setting(key string) string {
	var result protocol.ConfigGetResult
	a.do(protocol.OpConfigGet, protocol.ConfigGetParams{Key: "terminal." + key}, &result)
	return textOf(result.Value)
}

func (a *agent) exited() bool {
	select {
	case <-a.process.Exited():
		return true
	default:
		return false
	}
}

// exitWithin asks for a normal exit and waits for the process alone.
func (a *agent) exitWithin(bound time.Duration) {
	a.process.CloseInput()
	if !a.w.await(bound, a.exited) {
		violated(fmt.Sprintf("%s exits within %s of the end of its stdin", a.name, bound), "still running")
	}
}

// end lets the agent exit, and waits until nothing of it can act on the engine.
// A child that never ends is left for the harness to kill.
func (a *agent) end() {
	a.exitWithin(a.bound)
	a.w.await(a.w.scaled(backgroundWait), func() bool { return !a.process.Lingers() })
	a.w.quiet()
}

// pending is a request whose answer the check will look at later.
type pending struct {
	done chan struct{}
	err  error
}

// inBackground runs a step that cannot fail the spec by itself.
func inBackground(step func() error) *pending {
	p := &pending{done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.err = step()
	}()
	return p
}

func (p *pending) answered() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *pending) wait() error {
	<-p.done
	return p.err
}
