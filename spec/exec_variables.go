package spec

import (
	"fmt"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// variableContracts are about the variables that name the agent and its session.
func variableContracts(s *Suite) {
	needs := Needs{Shell: true, Feature: protocol.FeatureAgentVariables}

	marker := s.Contract("exec.agent-marker", Core, manual("Environment Variables"),
		"Commands see AI_AGENT=hermes-agent and HERMES_AGENT=true, unless the container sets them.").From("0.20.1").Needing(needs)
	for _, c := range []struct{ name, variable, value string }{{"ai-agent", "AI_AGENT", "hermes-agent"}, {"hermes-agent", "HERMES_AGENT", "true"}} {
		expectValue := func(session *Session, value string) {
			Expect(session.exported(c.variable)).To(equal(c.variable+" to be", value))
		}
		marker.Case(c.name, func(w *World) { expectValue(w.Agent().Open(task), c.value) })
		marker.Case(c.name+"-given", func(w *World) {
			expectValue(w.Agent(w.imageWith(Image{Env: []string{c.variable + "=outer"}})).Open(task), "outer")

			w.Control("exec.agent-marker", func() { expectValue(w.Agent().Open("control"), c.value) })
		})
	}

	exempt := s.Contract("exec.state-exempt", Core, test("test_shared_snapshot_no_cross_session_leak"),
		"Exports of HERMES_SESSION_*, HERMES_UI_SESSION_ID, HERMES_CRON_AUTO_DELIVER_*, AI_AGENT and HERMES_AGENT do not carry over to the next command.").
		Needing(needs)
	for _, c := range []struct{ name, variable, from string }{
		{"session", "HERMES_SESSION_CHAT_NAME", "0.19.1"},
		{"ui-session", "HERMES_UI_SESSION_ID", "0.19.1"},
		{"cron", "HERMES_CRON_AUTO_DELIVER_CHAT_ID", "0.19.1"},
		{"ai-agent", "AI_AGENT", "0.20.1"},
		{"hermes-agent", "HERMES_AGENT", "0.20.1"},
	} {
		exempt.From(c.from).Case(c.name, func(w *World) {
			session := w.Agent().Open(task)
			before := session.exported(c.variable)

			session.Run(fmt.Sprintf("export %s=stale KEPT=before", c.variable))

			Expect(session.exported(c.variable)).To(equal(c.variable+" to be", before))
			w.Control("exec.state", func() { Expect(session.exported("KEPT")).To(equal("KEPT to be", "before")) })
		})
	}
}
