package spec

import (
	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

func hardenedConfigContracts(s *Suite) {
	badValue := s.Contract("config.bad-value", Hardened, observed,
		"A mistyped boolean is an error that names the key and the value. on, off and padding are understood.")
	for _, key := range []string{keyPersist, keyReaper, keyPersistent} {
		badValue.Case(key, func(w *World) {
			const typo = "ture"
			keyNamed(key).followed(w)

			err := w.Agent(Settings{key: typo}).task(task).tryOpen()

			Expect(err).To(beRefusal("an error that names "+key+" and "+typo, key, typo))
			w.expectCreated(0)
		})
	}
	badValue.Case("on", func(w *World) { expectMeans(w, "on", true) })
	badValue.Case("off", func(w *World) { expectMeans(w, "off", false) })
	badValue.Case("padded", func(w *World) { expectMeans(w, " true ", true) })

	partial := s.Contract("config.partial-section", Hardened, observed, "A key that config.yaml lacks does not override its variable.")
	for _, entry := range append(entryPoints(), protocol.EntryTUI) {
		partial.through(entry, "0.20.0").Case(entry, func(w *World) {
			keyNamed(keyMemory).presumed(w)
			w.writeConfig(map[string]any{"terminal": Settings{keyCPU: 0.5}})

			session := w.configured(Through(entry), Settings{keyMemory: 768})

			// The backend is among the keys that the file lacks.
			w.promised(func() { expectMemory(session, 768) })
			w.Control("config.bridge", func() { expectCPU(session, 0.5) })
		})
	}

	yamlWins := s.Contract("config.yaml-wins", Hardened, manual("Configuration Precedence"),
		"A key in config.yaml beats a stale .env, also after the gateway's per-turn reload, before or after the first open.")
	for _, entry := range append(entryPoints(), protocol.EntryTUI) {
		yamlWins.through(entry, "0.20.0").Case(entry, func(w *World) { expectMemory(withStaleDotenv(w, entry), 768) })
	}
	yamlWins.Needing(Needs{EntryPoint: protocol.EntryGateway}).Case("gateway-turn", func(w *World) {
		session := withStaleDotenv(w, protocol.EntryGateway)

		session.a.do(protocol.OpTurn, nil, nil)

		expectMemory(session, 768)
	})
	yamlWins.From("0.20.0").Needing(Needs{EntryPoint: protocol.EntryGateway}).Case("later-turn", expectWinsInLaterTurn)
}

func expectWinsInLaterTurn(w *World) {
	session := withStaleDotenv(w, protocol.EntryGateway)
	w.Given("config.yaml-wins", func() { expectMemory(session, 768) })

	expectMemory(afterTurn(session), 768)
}

// afterTurn names another task of the same gateway, which has since begun a turn.
func afterTurn(s *Session) *Session {
	s.a.do(protocol.OpTurn, nil, nil)
	return s.a.task("later")
}

func withStaleDotenv(w *World, entry string) *Session {
	w.presumesBridge(entry)
	w.write(".env", variableOf(keyMemory)+"=256\n")
	return w.configured(Through(entry), Settings{keyMemory: 768}, InFile())
}
