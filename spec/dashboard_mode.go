package spec

import (
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// modeContracts say which gate is in force.
func modeContracts(s *Suite) {
	source, flag := manual("When the gate engages"), Needs{Feature: protocol.FeatureInsecureFlag}

	mode := s.Contract("dashboard.mode", Core, source,
		"Any host but 127.0.0.1, localhost and ::1 engages OAuth, and refuses to start without a provider. Insecure mode is never inferred from the host.")
	for _, c := range []struct {
		name, host string
		gate       Gate
	}{
		{"ipv4-loopback", loopbackHost, TokenGate},
		{"ipv6-loopback", "::1", TokenGate},
		{"localhost", "localhost", TokenGate},
		{"all-interfaces", "0.0.0.0", OAuthGate},
		{"other-loopback", "127.0.0.2", OAuthGate},
		{"named-host", "localhost.example.test", OAuthGate},
	} {
		mode.Case(c.name, func(w *World) { w.serve(c.gate, serving{host: c.host, provider: true}).expectGate() })
	}
	mode.Case("no-provider", func(w *World) { expectNeedsProvider(w, serving{host: "0.0.0.0"}) })

	byVariable := serving{host: publicHost, variables: Variables{insecureVariable: "1"}}
	byFlag := serving{host: publicHost, insecureFlag: true}

	insecure := s.Contract("dashboard.insecure", Core, source,
		"HERMES_DASHBOARD_INSECURE=1, or --insecure, selects the token gate on any host. Unset, empty or 0, the variable does not.")
	reversed := insecure.Until("0.18.0", "dashboard.no-bypass")
	reversed.Case("one", func(w *World) { expectInsecure(w, byVariable) })
	reversed.Needing(flag).Case("flag", func(w *World) { expectInsecure(w, byFlag) })
	insecure.reading(OAuthGate).Case("unset", func(w *World) { w.Behind(OAuthGate).expectGate() })
	insecure.Case("empty", func(w *World) {
		expectStillOAuth(w, serving{host: publicHost, variables: Variables{insecureVariable: ""}})
	})
	insecure.Case("zero", func(w *World) {
		expectStillOAuth(w, serving{host: publicHost, variables: Variables{insecureVariable: "0"}})
	})

	noBypass := s.Contract("dashboard.no-bypass", Core, source,
		"With HERMES_DASHBOARD_INSECURE=1 or --insecure, a public host is still under OAuth, and does not start without a provider.").
		From("0.18.0")
	noBypass.Case("variable.oauth", func(w *World) { expectStillOAuth(w, byVariable) })
	noBypass.Case("variable.no-provider", func(w *World) { expectNeedsProvider(w, byVariable) })
	noBypass.Needing(flag).Case("flag.oauth", func(w *World) { expectStillOAuth(w, byFlag) })
	noBypass.Needing(flag).Case("flag.no-provider", func(w *World) { expectNeedsProvider(w, byFlag) })
}

func expectInsecure(w *World, how serving) {
	w.presumes("dashboard.mode", func(w *World) { w.Behind(TokenGate).expectGate() })
	w.promised(func() { w.serve(TokenGate, how).expectGate() })
}

func expectStillOAuth(w *World, how serving) {
	w.presumes("dashboard.mode", func(w *World) { w.Behind(OAuthGate).expectGate() })
	how.provider = true
	w.serve(OAuthGate, how).expectGate()
}

func expectNeedsProvider(w *World, how serving) {
	_, err := w.tryServe(how)

	Expect(err).To(beRefusal("a refusal to start"))
	how.provider = true
	w.Control("", func() { w.serve(OAuthGate, how) })
}
