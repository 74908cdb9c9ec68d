package spec

import (
	"syscall"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

func reuseContracts(c *catalogue) {
	attachingContracts(c)
	lookupFaultContracts(c)
	matchingContracts(c)
	sharingContracts(c)
}

// leftBehind returns the container of an agent that has since exited.
func (w *world) leftBehind(options ...option) *container {
	a := w.agent(options...)
	sandbox := a.sandbox(task)
	a.end()
	return sandbox
}

func attachingContracts(c *catalogue) {
	c.contract("reuse.running", Core, manual(lifecycle),
		"A new process attaches to the running container of its task and profile, and creates, starts and restarts nothing.").
		check(func(w *world) {
			first := w.leftBehind()

			Expect(w.agent().sandbox(task)).To(beTheContainer(first))
			w.expectCreated(1)
			w.spares(first)
		})

	stopped := c.contract("reuse.stopped", Core, test("test_reuse_starts_stopped_container_before_attaching"),
		"A container that exited recently, or was never started, is started and used.")
	for _, state := range []string{exited, created} {
		stopped.when(state, func(w *world) {
			planted := w.plant(task, state)

			Expect(w.agent().sandbox(task)).To(beTheContainer(planted))
			w.expectCreated(0)
		})
	}

	prefers := c.contract("reuse.prefers-running", Core, test("test_find_reusable_container_prefers_running_over_stopped"),
		"Among duplicates a running one is used, wherever it is listed, and the others stay as they are.")
	prefers.when("listed-first", func(w *world) {
		idle, live := w.plant(task, exited), w.plant(task, running)
		expectPreferred(w, w.agent(), live, idle)
	})
	prefers.when("listed-last", func(w *world) {
		live, idle := w.plant(task, running), w.plant(task, exited)
		expectPreferred(w, w.agent(), live, idle)
	})

	c.contract("reuse.one-of-stopped", Core, observed,
		"Of several recently stopped duplicates exactly one is started, and none is created.").
		check(func(w *world) {
			one, other := w.plant(task, exited), w.plant(task, exited)

			a := w.agent()
			used := a.sandbox(task)
			a.settle()

			if used.ID == other.ID {
				one, other = other, one
			}
			Expect(used).To(beTheContainer(one))
			w.expectCreated(0)
			w.spares(other)
		})

	c.contract("reuse.after-kill", Core, manual(lifecycle),
		"SIGKILL of the agent leaves the container running, and a later process attaches to it.").
		check(func(w *world) {
			killed := w.agent()
			first := killed.sandbox(task)

			killed.process.Signal(syscall.SIGKILL)
			killed.end()

			w.spares(first)
			Expect(w.agent().sandbox(task)).To(beTheContainer(first))
		})
}

// expectPreferred expects an agent to use the live one of two duplicates.
func expectPreferred(w *world, a *agent, live, idle *container) {
	Expect(a.sandbox(task)).To(beTheContainer(live))
	a.settle()
	w.spares(live, idle)
}

func lookupFaultContracts(c *catalogue) {
	c.contract("reuse.start-fails", Core, test("test_reuse_falls_back_to_fresh_run_when_start_fails"),
		"When a stopped container will not start, the caller gets a fresh one and no error.").
		check(func(w *world) {
			broken := w.plant(task, exited)
			start := w.fail(Start, broken)

			Expect(w.agent().sandbox(task)).To(beOtherThan(broken))
			w.expectArrival(start, "an attempt to start "+broken.String())
		})

	c.contract("reuse.lookup-fails", Core, observed,
		"When every listing fails, the caller still gets a working sandbox, which may be a duplicate.").
		check(func(w *world) {
			w.plant(task, running)
			w.fail(List, nil)

			Expect(w.agent().sandbox(task)).To(beIn(running))
		})

	bounded := c.contract("reuse.bounded", Core, observed,
		"When every listing hangs, or the start does, the caller has a working sandbox within 45 s.").needing(patience(openBound))
	bounded.when("listing", func(w *world) {
		w.hold(List, nil)
		Expect(w.agent().sandboxWithin(openBound, task)).To(beIn(running))
	})
	bounded.when("start", func(w *world) {
		stuck := w.plant(task, exited)
		start := w.hold(Start, stuck)

		Expect(w.agent().sandboxWithin(openBound, task)).To(beOtherThan(stuck))
		w.expectArrival(start, "an attempt to start "+stuck.String())
	})
}

func matchingContracts(c *catalogue) {
	// shuns plants a near match for the task, and as a control a full match for another.
	shuns := func(difference func(*world) labels) func(*world) {
		return func(w *world) {
			foreign := w.plant(task, running, difference(w))
			control := w.plant("control", running)

			a := w.agent()
			used := a.sandbox(task)
			Expect(used).To(beOtherThan(foreign))
			Expect(used).To(beOtherThan(control))
			Expect(a.sandbox("control")).To(beTheContainer(control))
			a.settle()
			w.spares(foreign)
		}
	}
	c.contract("reuse.by-task", Core, manual(lifecycle), "Another task's container is never used.").
		check(shuns(func(*world) labels { return labels{taskLabel: task + "0"} }))
	c.contract("reuse.by-profile", Core, manual(lifecycle), "Another profile's container is never used.").
		check(shuns(func(w *world) labels { return labels{profileLabel: w.profile + "0"} }))
	marker := c.contract("reuse.needs-marker", Core, observed,
		"A container without hermes-agent=1 is never used, whatever its name and other labels.")
	marker.when("absent", shuns(func(*world) labels { return labels{markerLabel: ""} }))
	marker.when("zero", shuns(func(*world) labels { return labels{markerLabel: "0"} }))

	c.contract("reuse.adopts", Core, manual(lifecycle),
		"A container that another implementation made, with the three labels alone, is used.").
		check(func(w *world) {
			planted := w.plant(task, running)

			Expect(w.agent().sandbox(task)).To(beTheContainer(planted))
			w.expectCreated(0)
			w.spares(planted)
		})

	labelsOnly := c.contract("reuse.labels-only", Core, observed,
		"A changed image, mount or limit does not prevent reuse.")
	for _, d := range drifts() {
		labelsOnly.when(d.name, func(w *world) {
			first := w.leftBehind()

			Expect(w.agent(d.change(w)).sandbox(task)).To(beTheContainer(first))
			w.spares(first)
		})
	}

	c.contract("reuse.opt-out", Core, test("test_no_reuse_when_persist_across_processes_disabled"),
		"In opt-out mode a process creates its own container and leaves a matching one alone.").
		check(func(w *world) {
			planted := w.plant(task, running)

			Expect(w.agent(optOut()).sandbox(task)).To(beOtherThan(planted))
			Expect(w.agent().sandbox(task)).To(beIn(running))
			w.expectCreated(1)
			w.spares(planted)
		})
}

// drift is a change of settings after a container was made.
type drift struct {
	name   string
	change func(*world) settings
}

func drifts() []drift {
	return []drift{
		{"image", func(w *world) settings { return settings{keyImage: w.OtherImage} }},
		{"mount", func(w *world) settings { return settings{keyVolumes: []string{w.folder("data") + ":/data"}} }},
		{"limit", func(*world) settings { return settings{keyMemory: 768} }},
	}
}

func sharingContracts(c *catalogue) {
	c.contract("reuse.subagents", Core, test("test_subagent_task_id_collapses_to_default"),
		"Subagents share their parent's container, that of the task default. A task of its own gets its own.").
		check(func(w *world) {
			a := w.agent()
			subagent := func(id string) *container {
				s := a.session(id)
				s.Subagent = true
				return s.open().container()
			}

			parent := a.sandbox("default")
			Expect(subagent("child-1")).To(beTheContainer(parent))
			Expect(subagent("child-2")).To(beTheContainer(parent))
			Expect(parent).To(haveLabel(taskLabel, "default"))
			Expect(a.sandbox("child-3")).To(beOtherThan(parent))
		})

	allTools := c.contract("reuse.all-tools", Core, manual("Docker Backend"),
		"The terminal tool and the file tool use one container, whichever comes first.").needing(tool(protocol.ToolFile))
	inOrder := func(first, second string) func(*world) {
		return func(w *world) {
			a := w.agent()
			sandbox := a.session(task).with(first).open().container()

			Expect(a.session(task).with(second).open().container()).To(beTheContainer(sandbox))
			w.expectCreated(1)
		}
	}
	allTools.when("terminal-first", inOrder(protocol.ToolTerminal, protocol.ToolFile))
	allTools.when("file-first", inOrder(protocol.ToolFile, protocol.ToolTerminal))

	// Opt-out mode takes the lookup away, which leaves the process's own bookkeeping.
	onePerProcess := c.contract("reuse.one-per-process", Core, observed,
		"Parallel opens of one task in one process give one container.").needing(patience(rivalWait))
	for _, mode := range modes() {
		onePerProcess.when(mode.name, func(w *world) {
			a := w.agent(mode.settings)

			w.openAtOnce(a.session(task), a.session(task), a.session(task), a.session(task))

			Expect(a.session(task).container()).To(beTheContainer(w.expectCreated(1)[0]))
		})
	}
}

// variant is a named choice of settings.
type variant struct {
	name     string
	settings settings
}

func modes() []variant { return []variant{{"persist", settings{}}, {"opt-out", optOut()}} }

func storages() []variant { return []variant{{"bound", settings{}}, {"tmpfs", tmpfs()}} }

// openAtOnce stages a race: the first create is held until a rival's arrives.
// A sound implementation may send none, so the wait is short.
func (w *world) openAtOnce(sessions ...*session) {
	create := w.hold(Create, nil)
	var opens []*pending
	for _, s := range sessions {
		opens = append(opens, inBackground(s.requestOpen))
	}
	w.await(w.scaled(replyWait), func() bool { return create.Arrivals() > 0 || opens[0].answered() })
	w.await(rivalWait, func() bool { return create.Arrivals() > 1 })
	create.Release()
	for _, open := range opens {
		Expect(open.wait()).To(succeed("every open succeeds"))
	}
}
