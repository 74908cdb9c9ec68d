package spec

import (
	"errors"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// degradedContracts say what the model is told while the daemon is away.
func degradedContracts(s *Suite) {
	degraded := s.Contract("container.degraded", Core, test("test_docker_daemon_down_returns_degraded_result"),
		"With no daemon the tool answers with the status degraded, the exit code -1, a reason and a retry_hint, or under degraded_mode fail with the status error. It works in the same process once the daemon is back.").
		From("0.20.1")
	answers := degraded.Needing(Needs{Feature: protocol.FeatureDegraded})
	withNoDaemon := func(w *World, options ...Option) map[string]any {
		w.harness.Disconnect()
		return w.Agent(options...).task(task).answer()
	}
	answers.Case("status", func(w *World) {
		w.Control("", func() {
			Expect(w.Agent().task("control").answer()["status"]).To(Be("no degraded answer", Not(Equal("degraded"))))
		})

		Expect(withNoDaemon(w)).To(haveAnswer("the status degraded", "status", Equal("degraded")))
	})
	answers.Case("exit-code", func(w *World) {
		Expect(withNoDaemon(w)).To(haveAnswer("the exit code -1", "exit_code", BeEquivalentTo(-1)))
	})
	answers.Case("reason", func(w *World) { Expect(withNoDaemon(w)).To(haveAnswer("a reason", "reason", MatchRegexp(`\w`))) })
	answers.Case("retry-hint", func(w *World) {
		Expect(withNoDaemon(w)).To(haveAnswer("a retry_hint", "retry_hint", MatchRegexp(`\w`)))
	})
	answers.Case("fail", func(w *World) {
		Expect(withNoDaemon(w, Settings{keyDegraded: "fail"})).To(haveAnswer("the status error", "status", Equal("error")))
		w.Control("container.degraded", func() {
			Expect(w.Agent().task(task).answer()).To(haveAnswer("the status degraded", "status", Equal("degraded")))
		})
	})

	degraded.Case("recovers", func(w *World) {
		w.harness.Disconnect()
		a := w.Agent()
		w.Given("container.no-daemon", func() { Expect(a.task(task).tryOpen()).To(beRefusal("the open fails with a message")) })

		w.reconnect()

		Expect(a.stillGets(task)).To(beIn(running))
	})
}

// answer opens the session, and returns all that the tool tells the model, be it a failure.
func (s *Session) answer() map[string]any {
	var result protocol.OpenResult
	s.a.do(protocol.OpOpen, protocol.OpenParams{Session: s.who, Tool: s.tool, Answer: true}, &result)
	return result.Answer
}

func haveAnswer(expected, field string, value OmegaMatcher) OmegaMatcher {
	return Be("an answer with "+expected, HaveKeyWithValue(field, And(Not(BeNil()), value)))
}

func (w *World) reconnect() {
	h, ok := w.harness.(interface{ Reconnect() error })
	if !ok {
		must(errors.New("the harness has no method Reconnect"))
	}
	must(h.Reconnect())
}
