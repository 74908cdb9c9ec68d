package spec

import (
	"os"
	"path/filepath"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// managedConfigContracts are about the settings that an administrator pins.
func managedConfigContracts(s *Suite) {
	memory := variableOf(keyMemory)
	pinned := "terminal:\n  " + keyMemory + ": 768\n"
	byCLI, byGateway := Needs{EntryPoint: protocol.EntryCLI}, Needs{EntryPoint: protocol.EntryGateway}

	managed := s.Contract("config.managed", Core, manual("Managed Scope"),
		"What config.yaml or .env in HERMES_MANAGED_DIR sets beats the user's files and variables, through each entry point, and config set and unset refuse it. "+
			"Other keys stay the user's, and a file that does not parse is ignored.").
		From("0.17.0").Needing(Needs{Feature: protocol.FeatureManagedSettings})
	for _, entry := range append(entryPoints(), protocol.EntryTUI) {
		managed.Needing(Needs{EntryPoint: entry}).Case(entry, func(w *World) {
			w.presumesBridge(entry)

			expectMemory(w.configured(Through(entry), w.managing("config.yaml", pinned), Settings{keyMemory: 256}, InFile()), 768)
		})
	}
	managed.From("0.19.0").Case("no-launcher", func(w *World) {
		w.presumes("config.no-launcher", func(w *World) { expectMemory(w.configured(Settings{keyMemory: 256}, InFile()), 256) })

		expectMemory(w.configured(w.managing("config.yaml", pinned), Settings{keyMemory: 256}, InFile()), 768)
	})
	managed.From("0.20.0").Needing(byGateway).Case("later-turn", func(w *World) {
		w.follows("config.yaml-wins", expectWinsInLaterTurn)
		w.write(".env", memory+"=256\n")
		session := w.configured(Through(protocol.EntryGateway), w.managing("config.yaml", pinned), Settings{keyMemory: 256}, InFile())
		w.Given("config.managed", func() { expectMemory(session, 768) })

		expectMemory(afterTurn(session), 768)
	})
	for _, entry := range entryPoints() {
		managed.Needing(Needs{EntryPoint: entry}).Case("beats-variable."+entry, func(w *World) {
			keyNamed(keyMemory).presumed(w)
			session := w.configured(Through(entry), w.managing("config.yaml", pinned), Settings{keyMemory: 256})

			expectMemory(session, 768)
		})
	}
	managed.Needing(byCLI).Case("dotenv", func(w *World) {
		keyNamed(keyMemory).presumed(w)
		w.write(".env", memory+"=256\n")

		expectMemory(w.configured(Through(protocol.EntryCLI), w.managing(".env", memory+"=768\n"), Settings{keyMemory: 512}), 768)
	})
	managed.Needing(byCLI).Case("other-keys", func(w *World) {
		w.presumesBridge(protocol.EntryCLI)
		session := w.configured(Through(protocol.EntryCLI), w.managing("config.yaml", pinned), Settings{keyCPU: 0.5}, InFile())

		// The backend is among the other keys.
		w.promised(func() { expectCPU(session, 0.5) })
		w.Control("config.managed", func() { expectMemory(session, 768) })
	})
	managed.Needing(byCLI).Case("malformed", func(w *World) {
		w.presumesBridge(protocol.EntryCLI)
		withFile := func(w *World, text string) *Session {
			return w.configured(Through(protocol.EntryCLI), w.managing("config.yaml", text), Settings{keyMemory: 256}, InFile())
		}

		w.promised(func() { expectMemory(withFile(w, pinned+"notes: [unclosed\n"), 256) })

		w.Control("config.managed", func() { w.afresh(func(w *World) { expectMemory(withFile(w, pinned), 768) }) })
	})

	for _, c := range []struct{ verb, value, from string }{{"set", "2", ""}, {"unset", "", "0.19.0"}} {
		managed.From(c.from).Needing(Needs{Feature: protocol.FeatureConfigCommands}).Case(c.verb, func(w *World) {
			path := w.writeConfig(map[string]any{"terminal": Settings{keyMemory: 256, keyCPU: 0.5}})
			before := read(path)
			a := w.Agent(asSaved(), w.managing("config.yaml", pinned))

			ran := a.config(c.verb, keyMemory, c.value)

			Expect(ran.err).To(beRefusal("an error that names the managed folder", w.Folder("managed")))
			Expect(read(path)).To(equal("config.yaml still to hold", before))
			w.Control("config."+c.verb, func() {
				Expect(a.config(c.verb, keyCPU, c.value).err).To(succeed("config " + c.verb + " succeeds for another key"))
			})
		})
	}
}

// managing writes an administrator's file, and points the agent at it.
func (w *World) managing(name, text string) Option {
	must(os.WriteFile(filepath.Join(w.Folder("managed"), name), []byte(text), 0o600))
	return Variables{"HERMES_MANAGED_DIR": w.Folder("managed")}
}
