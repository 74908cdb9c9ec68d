package spec

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// task is the id that a check opens unless the id itself matters.
const task = "t1"

// World is where a check begins: it starts agents and dashboards, and plants
// containers. Its methods, and those of what they return, fail the check where a
// step goes wrong, so they are called from the check's own goroutine.
//
// Such a failure is one of setup. A failed Expect in the check's own lines
// breaks the promise, unless it stands in [World.Given] or [World.Control].
type World struct {
	Facts
	ctx     context.Context
	harness Harness
	trial   *trial
	// profile is random, so that a check never meets a live agent's containers.
	profile string
	home    string
	// origin is the length of the journal when the world began.
	origin   int
	agents   []*Agent
	planted  bool
	standing []standing
	// presumed and groundwork are looked at if the promise fails.
	presumed   []func()
	groundwork func()
	// scene is set where several checks share the world.
	scene *scene
}

func newWorld(ctx context.Context, h Harness, t *trial) *World {
	w := &World{Facts: h.Facts(), ctx: ctx, harness: h, trial: t, profile: "hc-" + randomWord(), origin: len(h.Journal())}
	w.home = w.Folder("hermes", "profiles", w.profile)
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

func (w *World) scaled(d time.Duration) time.Duration {
	return time.Duration(float64(d) * w.TimeoutScale)
}

// Folder makes a folder inside the check's own, where it can be mounted.
func (w *World) Folder(parts ...string) string {
	path := filepath.Join(w.Dir, filepath.Join(parts...))
	must(os.MkdirAll(path, 0o755))
	return path
}

// write saves a file in the default home, and returns its path.
func (w *World) write(name, text string) string {
	w.changes("wrote " + name)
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
func (w *World) secret() string {
	value := "secret-" + randomWord()
	w.harness.Conceal(value)
	return value
}

// Eventually polls for the end of background work.
func (w *World) Eventually(actual any) AsyncAssertion {
	return Eventually(actual).WithContext(w.ctx).WithTimeout(w.scaled(backgroundWait)).WithPolling(enginePoll)
}

// await waits until done holds, for at most limit, and says whether it did.
func (w *World) await(limit time.Duration, done func() bool) bool {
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

// standing is a "must not", which is judged again at the end.
type standing struct {
	*Sandbox
	// inUse excuses what an agent's exit does to the container.
	inUse bool
	line  string
}

// Spares expects containers to stay as they are: now, and when every agent and
// its children have ended.
func (w *World) Spares(containers ...*Sandbox) {
	for _, c := range containers {
		Expect(c).To(BeUntouched())
		w.standing = append(w.standing, standing{c, false, contractLine()})
	}
}

// Keeps is Spares for a container that an agent uses. What the agent's exit does
// to that is another contract's business.
func (w *World) Keeps(c *Sandbox) {
	Expect(c).To(BeUntouched())
	w.standing = append(w.standing, standing{c, true, contractLine()})
}

func (s standing) judge() {
	if failure := attempt(func() { Expect(s.Sandbox).To(BeUntouched()) }); failure != nil {
		failure.Location = s.line
		panic(failure)
	}
}

// finish judges the standing expectations once nothing can act any more. A
// check calls it itself when a control is about to undo them.
func (w *World) finish() {
	all := w.standing
	if w.standing = nil; len(all) == 0 {
		return
	}
	w.quiet()
	for _, s := range all {
		s.judge()
	}
	for _, a := range w.agents {
		a.process.CloseInput()
	}
	for _, a := range w.agents {
		a.Exit()
	}
	for _, s := range all {
		if !s.inUse || len(s.changes()) == 0 || !s.harmedByExit() {
			s.judge()
		}
	}
}

// harmedByExit says whether a mere exit changes a sandbox of the same kind. If
// not, what happened to this one is a late effect of the step under test.
func (c *Sandbox) harmedByExit() bool {
	if c.user == nil {
		return false
	}
	s := c.w.Agent(c.user.a.options...).task("exit-" + randomWord())
	s.who.Plain = c.user.who.Plain
	other := s.open().Sandbox()
	s.a.Exit()
	return len(other.changes()) > 0
}
