package sandbox_test

import (
	"context"
	"flag"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/hermes-conformance/hermes-conformance/fakes/engine"
	"github.com/hermes-conformance/hermes-conformance/impl/sandbox"
)

// TestModel drives several agents through random steps, with faults, and after
// each step compares the engine with what the rules allow. To search further:
//
//	go test ./impl/sandbox -run TestModel -rapid.seed 0 -rapid.checks 2000
func TestModel(t *testing.T) {
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "25", "rapid.nofailfile": "true"} {
		if !given[name] {
			gomega.NewWithT(t).Expect(flag.Set(name, value)).To(gomega.Succeed())
		}
	}
	gomega.RegisterTestingT(t)
	rapid.Check(t, func(rt *rapid.T) {
		m := newModel(t.TempDir())
		defer m.end()
		rt.Repeat(map[string]func(*rapid.T){
			"open": m.open, "open again": m.open, "close": m.close, "force": m.force, "exit": m.exit,
			"kill": m.kill, "outside": m.outside, "sweep": m.sweep, "fault": m.setFault, "": m.check,
		})
	})
}

// owner is whose a container is. agent is nil unless the container is opt-out.
type owner struct {
	home, task string
	agent      *agent
}

type agent struct {
	*sandbox.Manager
	home   string
	optOut bool
	// holds has the container of each task that is open.
	holds map[string]string
}

func (a *agent) owner(task string) owner {
	if a.optOut {
		return owner{a.home, task, a}
	}
	return owner{a.home, task, nil}
}

type model struct {
	*world
	agents, dead []*agent
	// want is the state that each container must have, and owners has all but
	// the foreign ones.
	want   map[string]string
	owners map[string]owner
	// hidden has the owners whose containers a fault has kept from an open.
	hidden map[owner]bool
	// last has the container that each owner in persist mode opened last.
	last map[owner]string
	// fault is the CLI command that fails just now.
	fault string
}

func newModel(home string) *model {
	m := &model{world: makeWorld(home, engine.Options{Quota: true}), owners: map[string]owner{}, hidden: map[owner]bool{}, last: map[owner]string{}}
	m.cfg.OrphanReaper, m.cfg.ContainerPersistent = false, false
	for _, state := range []string{"running", "exited"} {
		m.plant("a_b", state, "hermes-agent=0")
		m.plant("a_b", state, "hermes-profile=other")
	}
	m.want = m.states()
	// Two agents share a home, one has another home of the same profile, and one opts out.
	m.agents = []*agent{m.start(m.cfg.Home, false), m.start(m.cfg.Home, false), m.start(home+"/other", false), m.start(m.cfg.Home, true)}
	return m
}

func (m *model) start(home string, optOut bool) *agent {
	cfg := m.cfg
	cfg.Home, cfg.PersistAcrossProcesses = home, !optOut
	return &agent{m.newManager(cfg), home, optOut, map[string]string{}}
}

func (m *model) end() {
	for _, a := range append(m.agents, m.dead...) {
		a.Shutdown()
	}
	m.engine.Close()
	_ = os.RemoveAll(m.cfg.Home)
}

// draw picks an agent and a task. The tasks have one label.
func (m *model) draw(t *rapid.T) (*agent, string) {
	return m.agents[rapid.IntRange(0, len(m.agents)-1).Draw(t, "agent")], rapid.SampledFrom([]string{"a/b", "a_b"}).Draw(t, "task")
}

// owned returns an owner's containers, in the given states or in any.
func (m *model) owned(o owner, states ...string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.want)), func(id string) bool {
		return m.owners[id] != o || len(states) > 0 && !slices.Contains(states, m.want[id])
	})
}

func (m *model) open(t *rapid.T) {
	a, task := m.draw(t)
	o := a.owner(task)
	var best []string
	if !a.optOut && m.want[m.last[o]] == "running" && m.fault != "inspect" {
		best = []string{m.last[o]}
	}
	for _, state := range []string{"running", "paused", "exited"} {
		if len(best) == 0 && !a.optOut && m.fault != "ps" {
			best = m.owned(o, state)
		}
	}
	if len(best) > 0 && m.fault == "start" && m.want[best[0]] == "exited" {
		best = nil
	}

	s, err := a.Open(context.Background(), sandbox.Task{ID: task})

	switch held := a.holds[task]; {
	case held == "" && len(best) == 0 && (m.fault == "create" || m.fault == "start"):
		if err == nil {
			t.Fatalf("the open succeeded although %s fails", m.fault)
		}
		return
	case err != nil:
		t.Fatalf("the open failed: %v", err)
	case held != "":
		if s.ContainerID() != held {
			t.Fatalf("an open sandbox changed its container")
		}
		return
	case len(best) > 0 && !slices.Contains(best, s.ContainerID()):
		t.Fatalf("got %s, not one of %v", s.ContainerID(), best)
	case len(best) == 0 && m.want[s.ContainerID()] != "":
		t.Fatalf("adopted %s, which is not the task's", s.ContainerID())
	case m.fault == "ps" && len(best) == 0:
		m.hidden[o] = true
	}
	m.last[o] = s.ContainerID()
	a.holds[task], m.owners[s.ContainerID()], m.want[s.ContainerID()] = s.ContainerID(), o, "running"
}

// tearDown is what a stop and a forced removal leave, given the fault.
func (m *model) tearDown(id string) {
	if m.want[id] != "" && m.fault == "rm" {
		m.want[id] = "exited"
	} else {
		delete(m.want, id)
	}
}

func (m *model) release(a *agent, task string) {
	if a.optOut {
		m.tearDown(a.holds[task])
	}
	delete(a.holds, task)
}

func (m *model) close(t *rapid.T) {
	a, task := m.draw(t)
	if err := a.Close(context.Background(), sandbox.Task{ID: task}); err != nil {
		t.Fatalf("the close failed: %v", err)
	}
	m.release(a, task)
}

func (m *model) force(t *rapid.T) {
	a, task := m.draw(t)
	if _, err := a.Remove(context.Background(), sandbox.Task{ID: task}); err != nil && m.fault != "ps" && m.fault != "rm" {
		t.Fatalf("the forced close failed: %v", err)
	}
	m.tearDown(a.holds[task])
	delete(a.holds, task)
	if !a.optOut && m.fault != "ps" {
		for _, id := range m.owned(a.owner(task)) {
			m.tearDown(id)
		}
	}
}

func (m *model) exit(t *rapid.T) {
	a, _ := m.draw(t)
	a.Shutdown()
	for task := range a.holds {
		m.release(a, task)
	}
	m.agents[slices.Index(m.agents, a)] = m.start(a.home, a.optOut)
}

// kill replaces an agent that never takes its exit path.
func (m *model) kill(t *rapid.T) {
	a, _ := m.draw(t)
	m.dead = append(m.dead, a)
	m.agents[slices.Index(m.agents, a)] = m.start(a.home, a.optOut)
}

// outside is a user who stops, pauses or removes a sandbox container.
func (m *model) outside(t *rapid.T) {
	a, task := m.draw(t)
	running := m.owned(a.owner(task), "running")
	if len(running) != 1 {
		t.Skip("ids are random, so a choice among several could not be replayed")
	}
	switch id := running[0]; rapid.SampledFrom([]string{"stop", "pause", "rm"}).Draw(t, "verb") {
	case "stop":
		m.docker("stop", id)
		m.want[id] = "exited"
	case "pause":
		m.docker("pause", id)
		m.want[id] = "paused"
	default:
		m.docker("rm", "--force", id)
		delete(m.want, id)
	}
}

func (m *model) sweep(t *rapid.T) {
	a, _ := m.draw(t)
	_, _ = a.Reap(context.Background(), sandbox.ReapOptions{OlderThan: time.Nanosecond})
	maps.DeleteFunc(m.want, func(id, state string) bool {
		o := m.owners[id]
		wanted := !a.optOut && o.agent == nil && a.holds[o.task] != ""
		return state == "exited" && o.home == a.home && !wanted && !slices.Contains([]string{"ps", "inspect", "rm"}, m.fault)
	})
}

func (m *model) setFault(t *rapid.T) {
	m.fault = rapid.SampledFrom([]string{"none", "ps", "inspect", "create", "start", "stop", "rm"}).Draw(t, "fault")
	m.setHook(failing("injected", m.fault))
}

// check holds after every step. Equal states mean that nothing foreign was
// touched, and that a running container went only by force or with its owner.
func (m *model) check(t *rapid.T) {
	if got := m.states(); !maps.Equal(got, m.want) {
		t.Fatalf("the engine has %v, the model %v", got, m.want)
	}
	for _, o := range m.owners {
		if live := m.owned(o, "running", "paused"); len(live) > 1 && !m.hidden[o] {
			t.Fatalf("task %s has several live containers: %v", o.task, live)
		}
	}
}
