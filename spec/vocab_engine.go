package spec

import (
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/gomega"
)

// now is the index that the next call will get.
func (w *World) now() int { return len(w.harness.Journal()) }

// calls returns the calls of the given verbs since the world began.
func (w *World) calls(verbs ...Verb) []Call { return w.callsSince(w.origin, verbs...) }

func (w *World) callsSince(index int, verbs ...Verb) []Call {
	return slices.DeleteFunc(w.harness.Journal()[index:], func(c Call) bool { return !slices.Contains(verbs, c.Verb) })
}

func succeeded(c Call) bool { return c.Status >= 200 && c.Status < 300 }

// quiet waits until no engine call is in flight.
func (w *World) quiet() {
	w.await(w.scaled(backgroundWait), func() bool {
		return !slices.ContainsFunc(w.harness.Journal(), func(c Call) bool { return c.Ended.IsZero() })
	})
}

// expectCreated expects the implementation to have made n sandbox containers so
// far, and returns them. A probe does not count.
func (w *World) expectCreated(n int) []*Sandbox {
	made := slices.DeleteFunc(w.calls(Create), func(c Call) bool { return !succeeded(c) || c.Probe })
	for _, surplus := range made[min(n, len(made)):] {
		w.harness.Blame(surplus)
	}
	Expect(len(made)).To(Be(fmt.Sprintf("the number of sandbox containers created to be %d", n), Equal(n)))
	var containers []*Sandbox
	for _, call := range made {
		containers = append(containers, w.sandbox(call.Container))
	}
	return containers
}

// newest returns the last of the n containers made so far, without sending it a command.
func (w *World) newest(n int) (c *Sandbox) {
	w.relying("", func() { c = w.expectCreated(n)[n-1] })
	return c
}

const injected = "injected by the conformance suite"

// inject makes calls go wrong: those on one container, or with nil all but a probe's.
func (w *World) inject(f Fault, c *Sandbox) Trap {
	if f.Sandboxes = c == nil; c != nil {
		f.Container = c.ID
	}
	trap := w.harness.Inject(f)
	w.trial.traps = append(w.trial.traps, trap)
	return trap
}

func (w *World) fail(verb Verb, c *Sandbox) Trap {
	step("each %s fails", verb)
	return w.inject(Fault{Verb: verb, Fail: injected}, c)
}

// hold keeps calls waiting until the trap is released.
func (w *World) hold(verb Verb, c *Sandbox) Trap {
	step("each %s hangs", verb)
	return w.inject(Fault{Verb: verb, Hold: true}, c)
}

func (w *World) delay(verb Verb, c *Sandbox, d time.Duration) {
	step("each %s takes %s", verb, d)
	w.inject(Fault{Verb: verb, Delay: d}, c)
}

// awaitArrival waits for a call that the named contract obliges the agent to
// make, and without which the fault stages nothing.
func (w *World) awaitArrival(t Trap, contract, what string) {
	w.Given(contract, func() {
		if !w.await(w.scaled(backgroundWait), func() bool { return t.Arrivals() > 0 }) {
			violated(what, "none")
		}
	})
}

// openAtOnce stages a race: the first create is held until a rival's arrives.
// A sound implementation may send none, so the wait is short.
func (w *World) openAtOnce(sessions ...*Session) {
	create := w.hold(Create, nil)
	var opens []*pending
	for _, s := range sessions {
		opens = append(opens, inBackground(s.requestOpen))
	}
	w.await(w.scaled(replyWait), func() bool { return create.Arrivals() > 0 || opens[0].answered() })
	w.await(rivalWait, func() bool { return create.Arrivals() > 1 })
	create.Release()
	w.presumesOpen()
	for _, open := range opens {
		Expect(open.wait()).To(succeed("every open succeeds"))
	}
}

// pending is a request whose answer the check will look at later.
type pending struct {
	done chan struct{}
	err  error
}

// inBackground runs a request, which cannot fail the check by itself.
func inBackground(request func() error) *pending {
	p := &pending{done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.err = request()
	}()
	return p
}

func (p *pending) answered() bool { return closed(p.done) }

func (p *pending) wait() error {
	<-p.done
	return p.err
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
