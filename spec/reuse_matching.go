package spec

import (
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// reuseMatchingContracts say which containers are the task's own.
func reuseMatchingContracts(s *Suite) {
	s.Contract("reuse.by-task", Core, manual(lifecycle), "Another task's container is never used or touched.").
		Check(func(w *World) { expectShunned(w, labels{taskLabel: task + "0"}) })

	s.Contract("reuse.by-profile", Core, manual(lifecycle), "Another profile's container is never used or touched.").
		Check(func(w *World) { expectShunned(w, labels{profileLabel: w.profile + "0"}) })

	marker := s.Contract("reuse.needs-marker", Core, observed,
		"A container without hermes-agent=1 is never used or touched, whatever its name and other labels.")
	marker.Case("absent", func(w *World) { expectShunned(w, labels{markerLabel: ""}) })
	marker.Case("zero", func(w *World) { expectShunned(w, labels{markerLabel: "0"}) })

	s.Contract("reuse.adopts", Core, manual(lifecycle),
		"A container that another implementation made, with the three labels alone, is used.").
		Check(func(w *World) {
			w.presumesReuse()
			planted := w.Plant(task, running, labels{egressLabel: ""})

			Expect(w.Agent().Sandbox(task)).To(BeTheContainer(planted))
			w.expectCreated(0)
			w.Keeps(planted)
		})

	labelsOnly := s.Contract("reuse.labels-only", Core, observed, "A changed image, mount or limit does not prevent reuse.")
	for _, change := range drifts() {
		labelsOnly.Case(change.name, func(w *World) {
			w.presumesReuse()
			first := w.Agent().Sandbox(task)

			Expect(w.Agent(change.settings).Sandbox(task)).To(BeTheContainer(first))
			w.Keeps(first)
		})
	}

	extraArgs := s.Contract("reuse.extra-args", Core, manual("Docker Backend"),
		"A container that was made with docker_extra_args is found again.").Needing(Needs{CLI: true})
	for _, extra := range extraArguments() {
		extraArgs.Needing(extra.needs).Case(extra.name, func(w *World) {
			w.presumesReuse()
			first := w.Agent(Settings{keyExtraArgs: extra.args}).Sandbox(task)
			w.Given("container.extra-args", func() { extra.expectShown(first) })

			Expect(w.Agent(Settings{keyExtraArgs: extra.args}).stillGets(task)).To(BeTheContainer(first))
		})
	}

	s.Contract("reuse.opt-out", Core, test("test_no_reuse_when_persist_across_processes_disabled"),
		"In opt-out mode a process creates its own container and leaves a matching one alone.").
		Check(func(w *World) {
			planted := w.Plant(task, running)

			Expect(w.Agent(optOut()).Sandbox(task)).To(BeOtherThan(planted))
			w.Spares(planted)
			w.finish()

			w.Control("reuse.adopts", func() {
				w.Agent().Sandbox(task)
				w.expectCreated(1)
			})
		})

	lockdown := s.Contract("reuse.network-lockdown", Core, manual("Docker Backend"),
		"With docker_network off, a matching container that has a network, or cannot be inspected, is removed and replaced, with a warning.").
		From("0.18.1")
	expectReplaced := func(w *World, networked *Sandbox, tool string) {
		sandbox := w.Agent(airGapped()).task(task).with(tool).open().Sandbox()

		Expect(sandbox).To(BeOtherThan(networked))
		w.Given("container.network", func() { Expect(sandbox.Network).To(equal("the network", "none")) })
	}
	lockdown.Case("replaced", func(w *World) { expectReplaced(w, w.Agent().Open(task).outliving(), protocol.ToolTerminal) })
	lockdown.Case("stopped", func(w *World) {
		expectReplaced(w, w.Agent().Open(task).outliving().Undergo(Kill), protocol.ToolTerminal)
	})
	for _, tool := range []string{protocol.ToolFile, protocol.ToolCode} {
		lockdown.Needing(Needs{Tool: tool}).Case(tool, func(w *World) { expectReplaced(w, w.Agent().Open(task).outliving(), tool) })
	}
	lockdown.Case("removed", func(w *World) {
		networked := w.Agent().Open(task).outliving()

		w.Agent(airGapped()).sweep()

		w.Eventually(networked).Should(BeRemoved())
	})
	lockdown.Case("uninspectable", func(w *World) {
		networked := w.Agent().Open(task).outliving()
		w.fail(Inspect, networked)

		Expect(w.Agent(airGapped()).stillGets(task)).To(BeOtherThan(networked))
	})
	lockdown.Case("warning", func(w *World) {
		maker := w.Agent().Open(task)
		maker.outliving()

		session := w.Agent(airGapped()).Open(task)

		Expect(session.warningsBeyond(maker.warnings)).To(Be("a warning about the replaced container", Not(BeEmpty())))
	})

	oneWay := s.Contract("reuse.network-one-way", Hardened, commit("3167dbaee"),
		"A matching container with no network is reused, whether docker_network is on or off.").From("0.18.1")
	for _, next := range []variant{{"on", Settings{}}, {"off", airGapped()}} {
		oneWay.Case(next.name, func(w *World) {
			w.presumesReuse()
			first := w.Agent(airGapped()).Sandbox(task)
			w.Given("container.network", func() { Expect(first.Network).To(equal("the network", "none")) })

			Expect(w.Agent(next.settings).Sandbox(task)).To(BeTheContainer(first))
		})
	}
}

// expectShunned plants a near match for the task, and as a control a full match for another.
func expectShunned(w *World, difference labels) {
	foreign := w.Plant(task, running, difference)

	a := w.Agent()
	own := a.Sandbox(task)
	Expect(own).To(BeOtherThan(foreign))
	a.Settle()
	w.Spares(foreign)

	control := w.Plant("control", running)
	used := a.Sandbox("control")
	if difference[taskLabel] != "" {
		Expect(used).To(BeOtherThan(own)) // That is another task's container too.
	}
	w.Control("reuse.adopts", func() { Expect(used).To(BeTheContainer(control)) })
}

// drifts are changes of the settings after a container was made.
func drifts() []variant {
	return []variant{
		{"image", Settings{keyImage: otherImage}},
		{"mount", Settings{keyVolumes: []string{inCheck + "/data:/data"}}},
		{"limit", Settings{keyMemory: 768}},
	}
}
