package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const overrides = "Environment variable overrides"

// configContracts say that each key takes effect, by each route.
func configContracts(s *Suite) {
	defaults := s.Contract("config.defaults", Core, manual("Docker Backend"), "A key that is not set has its documented default.")
	for _, k := range keys() {
		for _, entry := range entryPoints() {
			ofKey := defaults.From(k.from).Needing(Needs{EntryPoint: entry, Quota: k.needs.Quota, Feature: k.needs.Feature})
			// These set something, or act on the agent or the engine, to see the default.
			if k.beside == nil && !slices.Contains([]string{keyImage, keyPersist, keyReaper, keyLifetime, keyDegraded}, k.name) {
				ofKey = ofKey.sharing("the defaults through " + entry)
			}
			ofKey.Case(k.name+"."+entry, func(w *World) {
				if k.contract != "" {
					w.presumes(k.contract, func(w *World) { k.expectByVariable(w, k.byDefault) })
				}
				k.expect(w.configured(Through(entry), k.with(nil)), k.byDefault)
			})
		}
	}

	env := s.Contract("config.env", Core, manual(overrides),
		"With no terminal section in config.yaml, each TERMINAL_ variable takes effect. Lists and maps are JSON. The CLI may ignore TERMINAL_CWD.")
	for _, k := range keys() {
		for _, entry := range entryPoints() {
			env.about(k).Needing(Needs{EntryPoint: entry}).Case(k.name+"."+entry, func(w *World) {
				if k.name == keyPersist {
					w.followsOptOut()
				}
				session := w.configured(Through(entry), k.with(k.value))

				if k.name == keyCwd && entry == protocol.EntryCLI {
					expectCwdObeyedOrIgnored(session, k.value)
				} else {
					k.expectEffect(session)
				}
			})
		}
	}

	bridge := s.Contract("config.bridge", Core, test("test_cli_and_gateway_env_maps_agree"),
		"Each key in config.yaml takes effect through each entry point, whichever tool opens the sandbox.")
	for _, k := range keys() {
		for _, entry := range entryPoints() {
			byEntry := bridge.about(k).Needing(Needs{EntryPoint: entry})
			byEntry.Case(k.name+"."+entry, func(w *World) { expectBridged(w, k, entry, protocol.ToolTerminal) })
			if !k.terminalOnly {
				byEntry.Needing(Needs{Tool: protocol.ToolFile}).
					Case(k.name+"."+entry+".file", func(w *World) { expectBridged(w, k, entry, protocol.ToolFile) })
			}
		}
		if !k.terminalOnly {
			bridge.about(k).Needing(Needs{EntryPoint: protocol.EntryCLI, Tool: protocol.ToolCode}).
				Case(k.name+".cli.code", func(w *World) { expectBridged(w, k, protocol.EntryCLI, protocol.ToolCode) })
		}
		bridge.about(k).through(protocol.EntryTUI, "0.17.0").
			Case(k.name+".tui", func(w *World) { expectBridged(w, k, protocol.EntryTUI, protocol.ToolTerminal) })
	}

	noLauncher := s.Contract("config.no-launcher", Core, test("test_terminal_env_bridge"),
		"A process that passes through no entry point still obeys config.yaml. A key there beats its variable, and one that is absent leaves its variable alone.")
	noLauncher.From("0.19.0").Case("file", func(w *World) {
		keyNamed(keyMemory).presumed(w)
		session := w.Agent(Settings{keyMemory: 768}, InFile()).task(task)

		// One that ignores the file does not even choose Docker.
		w.promised(func() { expectMemory(session, 768) })
	})
	noLauncher.From("0.20.0").Case("beats-variable", func(w *World) {
		keyNamed(keyMemory).presumed(w)
		stale := Variables{variableOf("backend"): "docker", variableOf(keyMemory): "256"}

		expectMemory(w.Agent(Settings{keyMemory: 768}, InFile(), stale).task(task), 768)
	})
	noLauncher.From("0.20.0").Case("keeps-variable", func(w *World) {
		keyNamed(keyMemory).presumed(w)

		expectMemory(w.Agent(InFile(), Variables{variableOf(keyMemory): "768"}).task(task), 768)
	})

	booleans := s.Contract("config.booleans", Core, manual(overrides),
		"true, 1 and yes mean on, and false, 0 and no mean off, in any letter case.")
	for _, text := range []string{"true", "1", "yes", "TRUE", "Yes", "false", "0", "no", "False", "NO"} {
		name := strings.ToLower(text)
		if name != text {
			name += "-in-capitals"
		}
		booleans.Case(name, func(w *World) { expectMeans(w, text, canonical(text) == "true") })
	}

	independent := s.Contract("config.independent", Core, manual(overrides),
		"container_persistent, docker_persist_across_processes and docker_orphan_reaper do not affect each other.")
	for _, storage := range storages() {
		for _, mode := range modes() {
			for _, reaper := range []string{"reaper", "no-reaper"} {
				dated, chosen := independent, switches{storage.name == "bound", mode.name == "persist", reaper == "reaper"}
				if chosen.persist {
					dated = dated.untilSessions(storage, "session.lifetime")
				}
				dated.Case(storage.name+"."+mode.name+"."+reaper, chosen.expectIndependent)
			}
		}
	}
}

// about returns the contract with what it takes to see a key's effect.
func (c Contract) about(k key) Contract { return c.From(k.from).Needing(k.needs) }

// through returns the contract for an entry point. The TUI keeps it from a later edition than the others.
func (c Contract) through(entry, tuiFrom string) Contract {
	if entry == protocol.EntryTUI {
		c = c.From(tuiFrom)
	}
	return c.Needing(Needs{EntryPoint: entry})
}

func (w *World) presumesBridge(entry string) { keyNamed(keyMemory).presumedThrough(w, entry) }

// presumedThrough says that the check presumes the key in config.yaml to have its effect through an entry point.
func (k key) presumedThrough(w *World, entry string) {
	w.presumes("config.bridge", func(w *World) { expectBridged(w, k, entry, protocol.ToolTerminal) })
}

// presumed says that the check presumes the key's variable to have its effect, where the engine can show that.
func (k key) presumed(w *World) {
	if w.Shell || !k.needs.Shell {
		w.presumes("config.env", func(w *World) { k.expectByVariable(w, k.value) })
	}
}

// presumesEffect says that the check presumes each of the settings' keys to have an effect at all.
func (w *World) presumesEffect(settings Settings) {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		keyNamed(name).presumed(w)
	}
}

// followed says that the promise is built on the key having any effect at all.
func (k key) followed(w *World) {
	if !k.needs.Shell && !k.needs.Quota {
		w.follows("config.env", func(w *World) { k.expectEffect(w.configured(k.with(k.value))) })
	}
}

func expectBridged(w *World, k key, entry, tool string) {
	k.presumed(w)
	session := w.configured(Through(entry), k.with(k.value), InFile()).with(tool)

	// One that ignores the file does not even choose Docker.
	w.promised(func() { k.expectEffect(session) })
}

// expectCwdObeyedOrIgnored accepts both, since Hermes' manual says both.
func expectCwdObeyedOrIgnored(session *Session, dir any) {
	if got := session.open().startingDirectory(); got != dir {
		usual := session.a.w.configured(Through(protocol.EntryCLI)).a.Open("control").startingDirectory()
		Expect(got).To(Be(fmt.Sprintf("commands to start in %s, or in %s as without the variable", dir, usual), Equal(usual)))
	}
}

// expectMeans tries a spelling on a key whose default is the opposite, so that an ignored value shows.
func expectMeans(w *World, text string, value bool) {
	k := keyNamed(keyPersistent)
	if value {
		k = keyNamed(keyHostUser)
	}
	if text != textOf(value) {
		k.presumed(w)
	}
	session := w.Agent(Settings{k.name: text}).task(task)

	w.promised(func() { k.expectEffect(session) })
}

// switches are container_persistent, docker_persist_across_processes and docker_orphan_reaper.
type switches struct{ bound, persist, reaper bool }

func (s switches) settings() Settings {
	return Settings{keyPersistent: s.bound, keyPersist: s.persist, keyReaper: s.reaper}
}

func (s switches) expectIndependent(w *World) {
	orphan := w.oldOrphan()
	a := w.Agent(s.settings())

	sandboxes := a.callersSandboxes()
	a.Settle()
	a.Exit()

	// A switch that also misbehaves with the other two turned is broken by itself.
	alone := func(name, contract string, on bool, expect func()) {
		if failure := attempt(expect); failure != nil {
			w.presumes(contract, func(w *World) {
				turned := switches{!s.bound, !s.persist, !s.reaper}.settings()
				keyNamed(name).expect(w.configured(turned, Settings{name: on}), on)
			})
			panic(failure)
		}
	}
	for _, sandbox := range sandboxes {
		alone(keyPersistent, "container.workspace", s.bound, func() { expectStorage(sandbox, s.bound) })
		alone(keyPersist, map[bool]string{true: "cleanup.exit-noop", false: "cleanup.opt-out"}[s.persist], s.persist,
			func() { Expect(sandbox).To(beKept(s.persist)) })
	}
	alone(keyReaper, map[bool]string{true: "reaper.removes-old", false: "reaper.disabled"}[s.reaper], s.reaper,
		func() { Expect(orphan).To(beKept(!s.reaper)) })
}
