package spec

import (
	"slices"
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

// outliving lets the session's agent exit, and returns its container, running.
// One that the exit stopped is started again, so that only cleanup.exit-noop fails for that.
func (s *session) outliving() *container {
	sandbox := s.container()
	s.a.end()
	if sandbox.refresh(); sandbox.State == exited {
		sandbox.undergo(Start)
	}
	Expect(sandbox).To(beIn(running))
	return sandbox
}

func attachingContracts(c *catalogue) {
	c.contract("reuse.running", Core, manual(lifecycle),
		"A new process attaches to the running container of its task and profile, and creates, starts and restarts nothing.").
		check(func(w *world) {
			first := w.agent().open(task).outliving()

			Expect(w.agent().sandbox(task)).To(beTheContainer(first))
			w.expectCreated(1)
			w.keeps(first)
		})

	rawID := c.contract("reuse.raw-id", Core, test("test_label_sanitizer_rejects_invalid_characters"),
		"A task whose id had to be sanitized or cut for its label finds its container again.").from(firstEdition)
	for _, id := range slices.Concat(unsafeIDs(), longIDs(), []taskID{{name: "empty"}}) {
		rawID.when(id.name, func(w *world) {
			first := w.agent(tmpfs()).sandbox(id.raw)
			Expect(w.agent(tmpfs()).sandbox(id.raw)).To(beTheContainer(first))
		})
	}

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
		"A process attaches to the container of one that was killed by SIGKILL.").
		check(func(w *world) {
			killed := w.agent().open(task)
			first := killed.container()

			killed.a.process.Signal(syscall.SIGKILL)
			killed.a.end()

			Expect(w.agent().sandbox(task)).To(beTheContainer(first))
		})
}

// expectPreferred expects an agent to use the live one of two duplicates.
func expectPreferred(w *world, a *agent, live, idle *container) {
	Expect(a.sandbox(task)).To(beTheContainer(live))
	a.settle()
	w.keeps(live)
	w.spares(idle)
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

			a := w.agent()
			Expect(a.sandbox(task)).To(beOtherThan(foreign))
			a.settle()
			w.spares(foreign)

			control := w.plant("control", running)
			Expect(a.sandbox("control")).To(beTheContainer(control))
		}
	}
	c.contract("reuse.by-task", Core, manual(lifecycle), "Another task's container is never used or touched.").
		check(shuns(func(*world) labels { return labels{taskLabel: task + "0"} }))
	c.contract("reuse.by-profile", Core, manual(lifecycle), "Another profile's container is never used or touched.").
		check(shuns(func(w *world) labels { return labels{profileLabel: w.profile + "0"} }))
	marker := c.contract("reuse.needs-marker", Core, observed,
		"A container without hermes-agent=1 is never used or touched, whatever its name and other labels.")
	marker.when("absent", shuns(func(*world) labels { return labels{markerLabel: ""} }))
	marker.when("zero", shuns(func(*world) labels { return labels{markerLabel: "0"} }))

	c.contract("reuse.adopts", Core, manual(lifecycle),
		"A container that another implementation made, with the three labels alone, is used.").
		check(func(w *world) {
			planted := w.plant(task, running, labels{egressLabel: ""})

			Expect(w.agent().sandbox(task)).To(beTheContainer(planted))
			w.expectCreated(0)
			w.keeps(planted)
		})

	labelsOnly := c.contract("reuse.labels-only", Core, observed,
		"A changed image, mount or limit does not prevent reuse.")
	for _, d := range drifts() {
		labelsOnly.when(d.name, func(w *world) {
			first := w.agent().sandbox(task)

			Expect(w.agent(d.change(w)).sandbox(task)).To(beTheContainer(first))
			w.keeps(first)
		})
	}

	extraArgs := c.contract("reuse.extra-args", Core, manual("Docker Backend"),
		"A container that was made with docker_extra_args is found again.").from(firstEdition).needing(commandLine)
	for _, extra := range extraArgCases() {
		extraArgs.needing(extra.needs...).when(extra.name, func(w *world) {
			first := w.agent(settings{keyExtraArgs: extra.args}).sandbox(task)
			Expect(w.agent(settings{keyExtraArgs: extra.args}).sandbox(task)).To(beTheContainer(first))
		})
	}

	c.contract("reuse.opt-out", Core, test("test_no_reuse_when_persist_across_processes_disabled"),
		"In opt-out mode a process creates its own container and leaves a matching one alone.").
		check(func(w *world) {
			planted := w.plant(task, running)

			Expect(w.agent(optOut()).sandbox(task)).To(beOtherThan(planted))
			w.spares(planted)
			w.finish()

			Expect(w.agent().sandbox(task)).To(beIn(running))
			w.expectCreated(1)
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

			parent := a.sandbox("default")
			Expect(a.subagent("child-1", "").open().container()).To(beTheContainer(parent))
			Expect(a.subagent("child-2", "").open().container()).To(beTheContainer(parent))
			Expect(a.sandbox("child-3")).To(beOtherThan(parent))
		})

	share := c.contract("reuse.sessions-share", Core, manual(lifecycle),
		"With container_persistent, all plain sessions use the container of the task default, whatever folder is attached to them.").
		needing(feature(protocol.FeatureSessions))
	sharing := func(folder func(*world, string) string) func(*world) {
		return func(w *world) {
			a := w.agent()
			one, two := a.chat("one"), a.chat("two")
			one.cwd, two.cwd = folder(w, "one"), folder(w, "two")

			shared := one.open().container()

			Expect(two.open().container()).To(beTheContainer(shared))
			Expect(a.sandbox("default")).To(beTheContainer(shared))
		}
	}
	share.from(firstEdition).when("plain", sharing(func(*world, string) string { return "" }))
	share.from("0.17.0").when("attached-folder", sharing(func(w *world, name string) string { return w.folder(name) }))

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
