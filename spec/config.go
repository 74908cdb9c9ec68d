package spec

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const overrides = "Environment variable overrides"

// configured starts an agent for the judges of keys. It is launched from its
// HOME, the folder that the mount-cwd key is tried with, so that this key's
// verdict does not hang on the bridge of cwd.
func (w *world) configured(entry string, options ...option) *session {
	return w.agent(append(options, through(entry), launchedFrom(w.folder("user")), variables{probeVariable: hostValue})...).
		session(task)
}

func configContracts(c *catalogue) {
	defaults := c.contract("config.defaults", Core, manual("Docker Backend"),
		"A key that is not set has its documented default.")
	for _, k := range keys() {
		for _, entry := range entryPoints() {
			k.dated(defaults).needing(k.engine...).needing(entryPoint(entry)).when(k.name+"."+entry, func(w *world) {
				k.byDefault(w, w.configured(entry, k.context(w), settings{k.name: nil}))
			})
		}
	}

	env := c.contract("config.env", Core, manual(overrides),
		"With no terminal section in config.yaml, each TERMINAL_ variable takes effect. Lists and maps are JSON. The CLI may ignore TERMINAL_CWD.")
	for _, k := range keys() {
		for _, entry := range entryPoints() {
			k.of(env).needing(entryPoint(entry)).when(k.name+"."+entry, func(w *world) {
				if k.name == "cwd" && entry == protocol.EntryCLI {
					expectCwdObeyedOrIgnored(w, k)
				} else {
					k.effective(w, w.configured(entry, k.chosen(w)))
				}
			})
		}
	}

	bridge := c.contract("config.bridge", Core, test("test_cli_and_gateway_env_maps_agree"),
		"Each key in config.yaml takes effect through each entry point, whichever tool opens the sandbox.")
	for _, k := range keys() {
		for _, entry := range entryPoints() {
			bridged := func(tool string) func(*world) {
				return func(w *world) { k.effective(w, w.configured(entry, k.chosen(w), inFile()).with(tool)) }
			}
			byEntry := k.of(bridge).needing(entryPoint(entry))
			byEntry.when(k.name+"."+entry, bridged(protocol.ToolTerminal))
			byEntry.needing(tool(protocol.ToolFile)).when(k.name+"."+entry+".file", bridged(protocol.ToolFile))
		}
	}

	configSetContracts(c)
	switchContracts(c)
}

// of returns a contract with what it takes to see the key's effect.
func (k key) of(c contract) contract { return k.dated(c).needing(k.needs...).needing(k.engine...) }

func (k key) dated(c contract) contract {
	if k.from == "" {
		return c
	}
	return c.from(k.from)
}

// expectCwdObeyedOrIgnored accepts both, since Hermes' manual says both.
func expectCwdObeyedOrIgnored(w *world, k key) {
	got := w.configured(protocol.EntryCLI, k.chosen(w)).open().startingDirectory()
	if got == k.value(w) {
		return
	}
	usual := w.configured(protocol.EntryCLI).a.open("control").startingDirectory()
	Expect(got).To(be(fmt.Sprintf("commands to start in %s, or in %s as without the variable", k.value(w), usual), Equal(usual)))
}

// configSet runs "config set" in a process of its own, and returns its refusal.
func (w *world) configSet(key string, value any) error {
	a := w.agent(asSaved())
	err := refusalOnly(a.call(protocol.OpConfigSet, protocol.ConfigSetParams{Key: "terminal." + key, Value: textOf(value)}, nil))
	a.end()
	return err
}

func configSetContracts(c *catalogue) {
	set := c.contract("config.set", Core, manual("Managing Configuration"),
		"After config set, a new process uses the value.").
		needing(entryPoint(protocol.EntryCLI))
	for _, k := range keys() {
		k.of(set).when(k.name, func(w *world) {
			writeOtherKeys(w, k)

			Expect(w.configSet(k.name, k.value(w))).To(succeed("config set succeeds"))

			k.effective(w, w.configured(protocol.EntryCLI, asSaved()))
		})
	}

	keepsOthers := c.contract("config.set-keeps-others", Core, manual("Managing Configuration"),
		"config set leaves the other keys of config.yaml unchanged.").from(firstEdition)
	for _, k := range keys() {
		if !slices.Contains([]string{keyImage, keyPersist, keyMemory, keyVolumes, keyEnv}, k.name) {
			continue
		}
		keepsOthers.when(k.name, func(w *world) {
			path := writeOtherKeys(w, k)
			before, text := otherKeys(path, k.name), read(path)

			Expect(w.configSet(k.name, k.value(w))).To(succeed("config set succeeds"))

			Expect(otherKeys(path, k.name)).To(equal("the rest of config.yaml to be", before))
			Expect(read(path)).To(be("a config.yaml with the new value", Not(Equal(text))))
		})
	}

	mirror := c.contract("config.set-mirror", Core, test("test_save_config_set_supports_critical_bridged_keys"),
		"config set also writes the variable to .env: for the two lifecycle switches, docker_env, docker_run_as_host_user and docker_mount_cwd_to_workspace, and in later editions for every key but cwd.")
	for _, k := range keys() {
		dated := k.dated(mirror)
		switch k.name {
		case "cwd":
			continue
		case keyPersist, keyReaper, keyEnv, keyHostUser, keyMountCwd:
		case keyVolumes, keyForward:
			dated = dated.from("0.16.0")
		default:
			dated = dated.from("0.17.0")
		}
		dated.when(k.name, func(w *world) {
			Expect(w.configSet(k.name, k.value(w))).To(succeed("config set succeeds"))

			saved, err := godotenv.Unmarshal(read(filepath.Join(w.home, ".env")))
			Expect(err).To(succeed("a .env that parses"))
			name := variableOf(k.name)
			Expect(canonical(saved[name])).To(equal(name+" in .env to mean", textOf(k.value(w))))
		})
	}
}

func writeOtherKeys(w *world, k key) string {
	terminal := w.baseSettings()
	maps.Copy(terminal, k.context(w))
	return w.writeConfig(map[string]any{"terminal": terminal, "unrelated": map[string]any{"list": []int{1, 2}}})
}

// otherKeys returns config.yaml without one key, in a form that ignores layout.
func otherKeys(path, key string) string {
	var document map[string]any
	Expect(yaml.Unmarshal([]byte(read(path)), &document)).To(succeed("a config.yaml that parses"))
	if terminal, ok := document["terminal"].(map[string]any); ok {
		delete(terminal, key)
	}
	return fmt.Sprint(document)
}

// canonical rewrites a boolean or JSON text in the form of textOf.
func canonical(text string) string {
	switch strings.ToLower(text) {
	case "true", "1", "yes":
		return "true"
	case "false", "0", "no":
		return "false"
	}
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	return textOf(value)
}

// means judges a spelling on a key whose default is the opposite, so that an
// ignored value shows.
func means(text string, value bool) func(*world) {
	return func(w *world) {
		if value {
			runsAsHostUser(true)(w, w.agent(settings{keyHostUser: text}).session(task))
		} else {
			bindsWorkspace(false)(w, w.agent(settings{keyPersistent: text}).session(task))
		}
	}
}

func switchContracts(c *catalogue) {
	booleans := c.contract("config.booleans", Core, manual(overrides),
		"true, 1 and yes mean on, and false, 0 and no mean off, in any letter case.")
	for _, text := range []string{"true", "1", "yes", "TRUE", "Yes", "false", "0", "no", "False", "NO"} {
		name := strings.ToLower(text)
		if name != text {
			name += "-in-capitals"
		}
		booleans.when(name, means(text, canonical(text) == "true"))
	}

	independent := c.contract("config.independent", Core, manual(overrides),
		"container_persistent, docker_persist_across_processes and docker_orphan_reaper do not affect each other.")
	for _, storage := range storages() {
		for _, mode := range modes() {
			for _, reaper := range []variant{{"reaper", settings{}}, {"no-reaper", settings{keyReaper: false}}} {
				dated := independent
				if mode.name == "persist" {
					dated = storage.untilSessions(dated, "session.lifetime")
				}
				dated.when(storage.name+"."+mode.name+"."+reaper.name, func(w *world) {
					orphan := w.oldOrphan()
					a := w.agent(storage.settings, mode.settings, reaper.settings)

					var sandboxes []*container
					for _, s := range a.callers() {
						sandboxes = append(sandboxes, s.open().container())
					}
					a.settle()
					a.end()

					for _, sandbox := range sandboxes {
						expectStorage(sandbox, storage.name == "bound")
						expectKept(sandbox, mode.name == "persist")
					}
					expectKept(orphan, reaper.name == "no-reaper")
				})
			}
		}
	}
}
