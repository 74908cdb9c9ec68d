package spec

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// The three labels by which every implementation finds a sandbox.
const (
	markerLabel  = "hermes-agent"
	taskLabel    = "hermes-task-id"
	profileLabel = "hermes-profile"
)

// egressLabel is off where Hermes' egress proxy is not in use. A lookup may require it.
const egressLabel = "hermes-egress"

// task is the id that a check opens unless the id itself matters.
const task = "t1"

// world is the vocabulary of a check. Its methods fail the spec where a step
// goes wrong, so they are called from the spec's own goroutine.
type world struct {
	Facts
	ctx     context.Context
	harness Harness
	// profile is random, so that a check never meets a live agent's containers.
	profile string
	home    string
	agents  []*agent
	planted bool
	// standing are the "must not" expectations, judged again at the end.
	standing []func()
	// kept are the containers that must stay as they are until the agents exit.
	kept []*container
}

func newWorld(ctx context.Context, h Harness) *world {
	w := &world{Facts: h.Facts(), ctx: ctx, harness: h, profile: "hc-" + randomWord()}
	w.home = w.folder("hermes", "profiles", w.profile)
	return w
}

func randomWord() string { return strings.ToLower(rand.Text()[:10]) }

// must stops the check at a fault of the suite's own. The panic is what tells
// it from a verdict on the implementation.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func (w *world) scaled(d time.Duration) time.Duration {
	return time.Duration(float64(d) * w.TimeoutScale)
}

// folder makes a folder inside the check's own.
func (w *world) folder(parts ...string) string {
	path := filepath.Join(w.Dir, filepath.Join(parts...))
	must(os.MkdirAll(path, 0o755))
	return path
}

// write saves a file in the default home, and returns its path.
func (w *world) write(name, text string) string {
	path := filepath.Join(w.home, name)
	must(os.WriteFile(path, []byte(text), 0o600))
	return path
}

// read returns a file's text, or "" if it cannot be read.
func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

// secret returns a fresh value that no report will show.
func (w *world) secret() string {
	value := "secret-" + randomWord()
	w.harness.Conceal(value)
	return value
}

// eventually polls for the end of background work.
func (w *world) eventually(actual any) AsyncAssertion {
	return Eventually(actual).WithContext(w.ctx).WithTimeout(w.scaled(backgroundWait)).WithPolling(enginePoll)
}

// await waits until done holds, for at most limit, and says whether it did.
func (w *world) await(limit time.Duration, done func() bool) bool {
	deadline := time.Now().Add(limit)
	for !done() {
		if time.Now().After(deadline) {
			return false
		}
		select {
		case <-w.ctx.Done():
			Fail("the check was interrupted")
		case <-time.After(localPoll):
		}
	}
	return true
}

// quiet waits until no engine call is in flight.
func (w *world) quiet() {
	w.await(w.scaled(backgroundWait), func() bool {
		return !slices.ContainsFunc(w.harness.Journal(), func(c Call) bool { return c.Ended.IsZero() })
	})
}

// spares expects the containers to stay as they are: now, and when every agent
// and its children have ended.
func (w *world) spares(containers ...*container) {
	expect := func() {
		for _, c := range containers {
			Expect(c).To(beUntouched())
		}
	}
	expect()
	w.standing = append(w.standing, expect)
}

// keeps is spares for a container that an agent uses. What an exit does to that
// is another contract's business.
func (w *world) keeps(c *container) {
	Expect(c).To(beUntouched())
	w.kept = append(w.kept, c)
}

// finish judges the standing expectations once nothing can act any more. A
// check calls it itself when a control is about to undo them.
func (w *world) finish() {
	standing, kept := w.standing, w.kept
	w.standing, w.kept = nil, nil
	if len(standing)+len(kept) == 0 {
		return
	}
	w.quiet()
	for _, c := range kept {
		Expect(c).To(beUntouched())
	}
	for _, a := range w.agents {
		a.process.CloseInput()
	}
	for _, a := range w.agents {
		a.end()
	}
	for _, expect := range standing {
		expect()
	}
	for _, c := range kept {
		if len(c.changes()) > 0 && !w.exitHarms(c) {
			Expect(c).To(beUntouched())
		}
	}
}

// exitHarms says whether a mere exit changes a sandbox of the same kind as c.
// If not, what happened to c is a late effect of the step under test.
func (w *world) exitHarms(c *container) bool {
	if c.user == nil {
		return false
	}
	s := w.agent(c.user.a.options...).session("exit-" + randomWord())
	s.Plain = c.user.Plain
	sandbox := s.open().container()
	s.a.end()
	return len(sandbox.changes()) > 0
}

// calls returns the journal's calls of the given verbs, from an index on.
func (w *world) calls(from int, verbs ...Verb) []Call {
	return slices.DeleteFunc(w.harness.Journal()[from:], func(c Call) bool { return !slices.Contains(verbs, c.Verb) })
}

// now is the index that the next call will get.
func (w *world) now() int { return len(w.harness.Journal()) }

func succeeded(c Call) bool { return c.Status >= 200 && c.Status < 300 }

// expectCreated expects the implementation to have made n sandbox containers
// so far. A probe does not count.
func (w *world) expectCreated(n int) []*container {
	made := slices.DeleteFunc(w.calls(0, Create), func(c Call) bool { return !succeeded(c) || c.Probe })
	for _, surplus := range made[min(n, len(made)):] {
		w.harness.Blame(surplus)
	}
	Expect(len(made)).To(be(fmt.Sprintf("the number of sandbox containers created to be %d", n), Equal(n)))
	var containers []*container
	for _, call := range made {
		containers = append(containers, w.container(call.Container))
	}
	return containers
}

const injected = "injected by the conformance suite"

// fail makes calls fail: those on one container, or with nil all but a probe's.
func (w *world) fail(verb Verb, c *container) Trap {
	return w.harness.Inject(Fault{Verb: verb, Container: c.id(), Sandboxes: true, Fail: injected})
}

// hold keeps calls waiting until the trap is released.
func (w *world) hold(verb Verb, c *container) Trap {
	return w.harness.Inject(Fault{Verb: verb, Container: c.id(), Sandboxes: true, Hold: true})
}

func (w *world) delay(verb Verb, c *container, d time.Duration) {
	w.harness.Inject(Fault{Verb: verb, Container: c.id(), Delay: d})
}

// expectArrival waits for a call that the contract obliges the agent to make.
func (w *world) expectArrival(t Trap, what string) {
	if !w.await(w.scaled(backgroundWait), func() bool { return t.Arrivals() > 0 }) {
		violated(what, "none")
	}
}
