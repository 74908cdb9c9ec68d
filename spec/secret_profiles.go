package spec

import (
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

func profileSecretContracts(s *Suite) {
	perProfile := s.Contract("secret.per-profile", Core, test("test_runtime_exec_tracks_scope_and_clears_missing_value"),
		"When one gateway serves several profiles, a command sees its own profile's forwarded value, or none if that has none, and never another's.").
		From("0.20.0").Needing(Needs{Shell: true, EntryPoint: protocol.EntryGateway, Feature: protocol.FeatureProfiles}).
		Needing(Needs{Feature: protocol.FeatureSessions})
	sees := func(session *Session, value string) {
		Expect(session.exported(secretVariable)).To(equal("in the "+*session.who.Task+" profile "+secretVariable+" to be", value))
	}
	for _, key := range []string{keyForward, "env_passthrough"} {
		for _, c := range []struct{ name, dotenv, value string }{{"own", secretVariable + "=of-the-second\n", "of-the-second"}, {"none", "", unset}} {
			perProfile.Case(key+"."+c.name, func(w *World) {
				other := newWorld(w.ctx, w.harness, w.trial)
				w.setUpServedProfile(key, secretVariable+"=of-the-first\n")
				other.setUpServedProfile(key, c.dotenv)
				gateway := w.Agent(asSaved(), Through(protocol.EntryGateway))
				first, second := gateway.chat("first"), gateway.chat("second")
				first.who.ProfileHome, second.who.ProfileHome = w.home, other.home
				w.Control("container.forward-env", func() { sees(first.open(), "of-the-first") })

				sees(second.open(), c.value)
				sees(first, "of-the-first")
			})
		}
	}
}

// setUpServedProfile writes a home that forwards the secret's variable by the given key.
func (w *World) setUpServedProfile(key, dotenv string) {
	terminal := w.baseSettings()
	terminal[key] = []string{secretVariable}
	w.writeConfig(map[string]any{"terminal": terminal, "gateway": map[string]any{"multiplex_profiles": true}})
	w.write(".env", dotenv)
}
