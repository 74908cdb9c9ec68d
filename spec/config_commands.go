package spec

import (
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// configCommandContracts are about what the user's config commands do and print.
func configCommandContracts(s *Suite) {
	commands, hints := Needs{Feature: protocol.FeatureConfigCommands}, Needs{Feature: protocol.FeatureConfigHints}
	memory, cpu := variableOf(keyMemory), variableOf(keyCPU)
	limits := map[string]any{"terminal": Settings{keyMemory: 768, keyCPU: 0.5}, "unrelated": map[string]any{"list": []int{1, 2}}}
	mirrored := memory + "=768\n" + cpu + "=0.5\n"

	get := s.Contract("config.get", Core, manual("Managing Configuration"),
		"config get prints a key's value in config.yaml, or else its default, and fails for an unknown key.").From("0.19.0").Needing(commands)
	get.Case("file", func(w *World) {
		w.writeConfig(limits)
		expectPrints(w.Agent(asSaved()), keyMemory, 768)
	})
	get.Case("default", func(w *World) { expectPrints(w.Agent(asSaved()), keyMemory, keyNamed(keyMemory).byDefault) })
	get.Case("unknown", func(w *World) {
		a := w.Agent(asSaved())

		Expect(a.config("get", strangeKey, "").err).To(beRefusal("config get fails"))

		w.Control("config.get", func() { Expect(a.config("get", keyMemory, "").err).To(succeed("config get succeeds for a known key")) })
	})

	unset := s.Contract("config.unset", Core, test("test_config_unset_removes_yaml_key_and_synced_env"),
		"config unset removes the key from config.yaml and its variable from .env, leaves the others, and fails if neither file has it.").
		From("0.19.0").Needing(commands)
	unset.Case("file", func(w *World) {
		w.writeConfig(limits)

		expectUnset(w, keyMemory)

		Expect(w.savedSection()).To(Be("a terminal section without "+keyMemory, Not(HaveKey(keyMemory))))
	})
	for _, name := range []string{"mirror", "mirror-alone"} {
		unset.Case(name, func(w *World) {
			if w.write(".env", mirrored); name == "mirror" {
				w.writeConfig(limits)
			}

			expectUnset(w, keyMemory)

			Expect(w.savedVariables()).To(Be("a .env without "+memory, Not(HaveKey(memory))))
		})
	}
	unset.Case("keeps-others", func(w *World) {
		w.write(".env", mirrored)
		path := w.writeConfig(limits)
		before := otherKeys(path, keyMemory)

		ran := w.Agent(asSaved()).config("unset", keyMemory, "")

		Expect(otherKeys(path, keyMemory)).To(equal("the rest of config.yaml to be", before))
		Expect(w.savedVariables()[cpu]).To(equal(cpu+" in .env still to be", "0.5"))
		w.Control("config.unset", func() {
			Expect(ran.err).To(succeed("config unset succeeds"))
			Expect(w.savedSection()).To(Be("a terminal section without "+keyMemory, Not(HaveKey(keyMemory))))
		})
	})
	unset.Needing(hints).Case("absent", func(w *World) {
		w.writeConfig(limits)

		Expect(w.Agent(asSaved()).config("unset", keyDisk, "").err).To(beRefusal("config unset fails"))

		w.Control("config.unset", func() { expectUnset(w, keyMemory) })
	})

	unknown := s.Contract("config.set-unknown", Core, test("test_unknown_keys_with_suggestion"),
		"config set saves a key that it does not know, warns, and suggests the nearest.").From("0.19.0").Needing(commands).Needing(hints)
	unknown.Case("saved", func(w *World) {
		Expect(w.Agent(asSaved()).config("set", strangeKey, "kept").err).To(succeed("config set succeeds"))

		Expect(w.savedSection()).To(Be(strangeKey+" in the terminal section", HaveKeyWithValue(strangeKey, "kept")))
	})
	unknown.Case("warns", func(w *World) {
		a := w.Agent(asSaved())
		usual := a.config("set", keyMemory, "768")
		w.Given("config.set", func() { Expect(usual.err).To(succeed("config set succeeds")) })

		said := strings.Fields(a.config("set", strangeKey, "768").said())

		Expect(said).To(Be("more words than for a known key", Satisfy(func(words []string) bool {
			return len(words) > len(strings.Fields(usual.output))
		})))
	})
	unknown.Case("suggests", func(w *World) {
		ran := w.Agent(asSaved()).config("set", "container_memroy", "768")

		Expect(ran.said()).To(Be("a hint at "+keyMemory, ContainSubstring(keyMemory)))
	})
}

// strangeKey is near no key.
const strangeKey = "zzqx"

// configRun is the outcome of a config command.
type configRun struct {
	output string
	err    error
}

// said is what the user reads, whether or not the command failed.
func (r configRun) said() string {
	if r.err != nil {
		return r.err.Error()
	}
	return r.output
}

// config runs a config command on a key of the terminal section.
func (a *Agent) config(verb, key, value string) configRun {
	step("%s runs config %s %s", a.name, verb, key)
	var result protocol.ConfigCommandResult
	err := a.call(protocol.OpConfigCommand, protocol.ConfigCommandParams{Verb: verb, Key: "terminal." + key, Value: value}, &result)
	return configRun{result.Output, a.w.refusalOnly(err)}
}

func expectPrints(a *Agent, key string, value any) {
	ran := a.config("get", key, "")
	Expect(ran.err).To(succeed("config get succeeds"))
	Expect(ran.output).To(Be("the line "+textOf(value), MatchRegexp(`(?m)^`+textOf(value)+`\s*$`)))
}

func expectUnset(w *World, key string) {
	Expect(w.Agent(asSaved()).config("unset", key, "").err).To(succeed("config unset succeeds"))
}
