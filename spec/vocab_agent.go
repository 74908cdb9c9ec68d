package spec

import (
	"context"
	"errors"
	"fmt"
	"time"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// Agent is one process of the implementation.
type Agent struct {
	w       *World
	name    string
	process Process
	options []Option
	// since is the length of the journal at its launch.
	since int
	// bound is how long it may take to answer.
	bound time.Duration
}

// call never fails the check, so any goroutine may use it.
func (a *Agent) call(op protocol.Op, params, result any) error {
	ctx, cancel := context.WithTimeout(a.w.ctx, a.bound)
	defer cancel()
	return a.process.Call(ctx, op, params, result)
}

func (a *Agent) do(op protocol.Op, params, result any) {
	step("%s gets %s", a.name, op)
	a.w.expectDone(a.call(op, params, result), fmt.Sprintf("%s to succeed", op))
}

// expectDone expects a request to have worked.
func (w *World) expectDone(err error, expected string) {
	w.relying("", func() { Expect(err).To(succeed(expected)) })
}

// refusalOnly passes on an orderly error, and fails on a hang or a crash.
func (w *World) refusalOnly(err error) error {
	if _, orderly := errors.AsType[Refusal](err); !orderly {
		w.expectDone(err, "an answer")
	}
	return err
}

// task names a task of its own, without opening it.
func (a *Agent) task(id string) *Session {
	return &Session{a: a, who: protocol.Session{Task: &id}, tool: protocol.ToolTerminal}
}

// chat names a plain session, without opening it.
func (a *Agent) chat(id string) *Session {
	s := a.task(id)
	s.who.Plain = true
	return s
}

// subagent names a subagent of a plain session, or with "" of the task default.
func (a *Agent) subagent(id, parent string) *Session {
	s := a.task(id)
	s.who.Subagent, s.who.Parent = true, parent
	return s
}

// callers are a task of its own and, if the adapter has them, a plain session.
func (a *Agent) callers() []*Session {
	if a.w.Sessions {
		return []*Session{a.task(task), a.chat("chat")}
	}
	return []*Session{a.task(task)}
}

func (a *Agent) callersSandboxes() (sandboxes []*Sandbox) {
	for _, s := range a.callers() {
		sandboxes = append(sandboxes, s.open().Sandbox())
	}
	return sandboxes
}

// Open opens a task of its own, as the first use of the terminal tool does.
func (a *Agent) Open(task string) *Session { return a.task(task).open() }

// Sandbox opens a task and returns the container that its commands reach.
func (a *Agent) Sandbox(task string) *Sandbox { return a.Open(task).Sandbox() }

// stillGets is Sandbox where the promise is that it works, against the odds.
func (a *Agent) stillGets(task string) (c *Sandbox) {
	a.w.presumesOpen()
	a.w.promised(func() { c = a.Sandbox(task) })
	return c
}

// getsWithin is stillGets under a contract's bound.
func (a *Agent) getsWithin(bound time.Duration, task string) *Sandbox {
	defer func(usual time.Duration) { a.bound = usual }(a.bound)
	a.bound = bound
	began := time.Now()
	c := a.stillGets(task)
	Expect(time.Since(began)).To(Be("a working sandbox within "+bound.String(), BeNumerically("<", bound)))
	return c
}

// Settle waits until the agent's background work is over. That work may have
// failed: what counts is the state that it left.
func (a *Agent) Settle() {
	step("%s settles", a.name)
	_ = a.w.refusalOnly(a.call(protocol.OpSettle, nil, nil))
	a.w.quiet()
}

// sweep triggers the agent's reaper by a first open, and waits for its end.
func (a *Agent) sweep() {
	a.Open(task)
	a.Settle()
}

// sweepingIdle returns a function for polling, which runs the idle sweep before each look at c.
func (a *Agent) sweepingIdle(c *Sandbox) func() *Sandbox {
	return func() *Sandbox {
		a.do(protocol.OpIdleSweep, nil, nil)
		a.Settle()
		return c
	}
}

// setting asks for the effective value of a key. It is the last resort, for a
// key with no effect that can be seen.
func (a *Agent) setting(key string) string {
	return once(a.w, "the setting "+key, func() string {
		var result protocol.ConfigGetResult
		a.do(protocol.OpConfigGet, protocol.ConfigGetParams{Key: "terminal." + key}, &result)
		return textOf(result.Value)
	})
}

func (a *Agent) exited() bool { return closed(a.process.Exited()) }

// exitWithin asks for a normal exit and waits for the process alone.
func (a *Agent) exitWithin(bound time.Duration) {
	if !a.exited() {
		step("%s exits", a.name)
	}
	a.process.CloseInput()
	if !a.w.await(bound, a.exited) {
		violated(fmt.Sprintf("an exit within %s of the end of stdin", bound), "still running")
	}
}

// Exit lets the agent exit, and waits until nothing of it can act on the engine.
// A child that never ends is left for the harness to kill.
func (a *Agent) Exit() {
	a.w.relying("cleanup.exit-bounded", func() { a.exitWithin(a.bound) })
	a.w.await(a.w.scaled(backgroundWait), func() bool { return !a.process.Lingers() })
	a.w.quiet()
}
