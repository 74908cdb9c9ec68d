package spec

import (
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

func hardenedConfigContracts(c *catalogue) {
	badValue := c.contract("config.bad-value", Hardened, observed,
		"A mistyped boolean is an error that names the key and the value. on, off and padding are understood.")
	for _, key := range []string{keyPersist, keyReaper, keyPersistent} {
		badValue.when(key, func(w *world) {
			const typo = "ture"
			err := w.agent(settings{key: typo}).session(task).tryOpen()

			Expect(err).To(beRefusal("an error that names "+key+" and "+typo, key, typo))
			w.expectCreated(0)
		})
	}
	badValue.when("on", means("on", true))
	badValue.when("off", means("off", false))
	badValue.when("padded", means(" true ", true))

	partial := c.contract("config.partial-section", Hardened, observed,
		"A key that config.yaml lacks does not override its variable.")
	for _, entry := range entryPoints() {
		partial.needing(entryPoint(entry)).when(entry, func(w *world) {
			w.writeConfig(map[string]any{"terminal": settings{keyCPU: 0.5}})

			s := w.configured(entry, settings{keyMemory: 768})

			limitsMemory(768)(w, s)
			limitsCPU(0.5)(w, s)
		})
	}

	yamlWins := c.contract("config.yaml-wins", Hardened, manual("Configuration Precedence"),
		"A key in config.yaml beats a stale .env, also after the gateway's per-turn reload.")
	withStaleDotenv := func(w *world, entry string) *session {
		w.write(".env", variableOf(keyMemory)+"=256\n")
		return w.configured(entry, settings{keyMemory: 768}, inFile())
	}
	for _, entry := range entryPoints() {
		yamlWins.needing(entryPoint(entry)).when(entry, func(w *world) { limitsMemory(768)(w, withStaleDotenv(w, entry)) })
	}
	yamlWins.needing(entryPoint(protocol.EntryGateway)).when("gateway-turn", func(w *world) {
		s := withStaleDotenv(w, protocol.EntryGateway)
		s.a.do(protocol.OpTurn, nil, nil)
		limitsMemory(768)(w, s)
	})

	c.contract("config.set-keeps-file", Hardened, observed,
		"config set on a config.yaml that does not parse fails, and leaves the file as it was.").
		check(func(w *world) {
			const broken = "model: kept\nterminal:\n  docker_volumes: [unclosed\n"
			path := w.write("config.yaml", broken)

			err := w.configSet(keyMemory, 768)

			Expect(read(path)).To(equal("config.yaml still to hold", broken))
			Expect(err).To(beRefusal("config set fails"))

			w.write("config.yaml", strings.Replace(broken, "unclosed", "]", 1))
			Expect(w.configSet(keyMemory, 768)).To(succeed("config set succeeds once the file is mended"))
			Expect(read(path)).To(be("the new value in config.yaml", ContainSubstring("768")))
		})
}

func noLauncherContract(c *catalogue) {
	noLauncher := c.contract("config.no-launcher", Core, test("test_terminal_env_bridge"),
		"A process that passes through no entry point still obeys config.yaml. A key there beats its variable, and one that is absent leaves its variable alone.")
	noLauncher.from("0.19.0").when("file", func(w *world) {
		limitsMemory(768)(w, w.agent(settings{keyMemory: 768}, inFile()).session(task))
	})
	noLauncher.from("0.20.0").when("beats-variable", func(w *world) {
		stale := variables{variableOf("backend"): "docker", variableOf(keyMemory): "256"}
		limitsMemory(768)(w, w.agent(settings{keyMemory: 768}, inFile(), stale).session(task))
	})
	noLauncher.from("0.20.0").when("keeps-variable", func(w *world) {
		limitsMemory(768)(w, w.agent(inFile(), variables{variableOf(keyMemory): "768"}).session(task))
	})
}
