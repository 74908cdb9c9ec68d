package spec

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/joho/godotenv"
	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

func configSetContracts(s *Suite) {
	set := s.Contract("config.set", Core, manual("Managing Configuration"), "After config set, a new process uses the value.").
		Needing(Needs{EntryPoint: protocol.EntryCLI})
	for _, k := range keys() {
		set.about(k).Case(k.name, func(w *World) {
			k.presumed(w)
			w.presumes("config.bridge", func(w *World) { expectBridged(w, k, protocol.EntryCLI, protocol.ToolTerminal) })
			writeOtherKeys(w, k)

			Expect(w.configSet(k.name, k.value)).To(succeed("config set succeeds"))

			k.expectEffect(w.configured(Through(protocol.EntryCLI), asSaved()))
		})
	}

	keepsOthers := s.Contract("config.set-keeps-others", Core, manual("Managing Configuration"),
		"config set leaves the other keys of config.yaml unchanged.")
	for _, name := range []string{keyImage, keyEnv, keyVolumes, keyMemory, keyPersist} {
		keepsOthers.Case(name, func(w *World) {
			path := writeOtherKeys(w, keyNamed(name))
			before, text := otherKeys(path, name), read(path)

			err := w.configSet(name, keyNamed(name).value)

			Expect(otherKeys(path, name)).To(equal("the rest of config.yaml to be", before))
			w.Control("config.set", func() {
				Expect(err).To(succeed("config set succeeds"))
				Expect(read(path)).To(Be("a config.yaml with the new value", Not(Equal(text))))
			})
		})
	}

	mirror := s.Contract("config.set-mirror", Core, test("test_save_config_set_supports_critical_bridged_keys"),
		"config set also writes the variable to .env: for the two lifecycle switches, docker_env, docker_run_as_host_user and docker_mount_cwd_to_workspace, and in later editions for every key but cwd.")
	for _, k := range keys() {
		dated := mirror.From(k.from)
		switch k.name {
		case keyCwd:
			continue
		case keyPersist, keyReaper, keyEnv, keyHostUser, keyMountCwd:
		case keyVolumes, keyForward:
			dated = dated.From("0.16.0")
		default:
			dated = dated.From("0.17.0")
		}
		dated.Case(k.name, func(w *World) {
			k.followed(w)
			w.Given("config.set", func() { Expect(w.configSet(k.name, k.value)).To(succeed("config set succeeds")) })

			saved, err := godotenv.Unmarshal(read(filepath.Join(w.home, ".env")))
			Expect(err).To(succeed("a .env that parses"))
			name := variableOf(k.name)
			Expect(canonical(saved[name])).To(equal(name+" in .env to mean", textOf(w.resolve(k.value))))
		})
	}

	s.Contract("config.set-keeps-file", Hardened, observed,
		"config set on a config.yaml that does not parse fails, and leaves the file as it was.").
		Check(func(w *World) {
			const broken = "model: kept\nterminal:\n  docker_volumes: [unclosed\n"
			path := w.write("config.yaml", broken)

			err := w.configSet(keyMemory, 768)

			Expect(read(path)).To(equal("config.yaml still to hold", broken))
			Expect(err).To(beRefusal("config set fails"))
			w.Control("config.set", func() {
				w.write("config.yaml", strings.Replace(broken, "unclosed", "]", 1))
				Expect(w.configSet(keyMemory, 768)).To(succeed("config set succeeds once the file is mended"))
				Expect(read(path)).To(Be("the new value in config.yaml", ContainSubstring("768")))
			})
		})
}

func writeOtherKeys(w *World, k key) string {
	terminal := w.baseSettings()
	for name, value := range k.beside {
		terminal[name] = w.resolve(value)
	}
	return w.writeConfig(map[string]any{"terminal": terminal, "unrelated": map[string]any{"list": []int{1, 2}}})
}

// otherKeys returns config.yaml without one key, in a form that ignores layout.
func otherKeys(path, key string) string {
	var document map[string]any
	Expect(yaml.Unmarshal([]byte(read(path)), &document)).To(succeed("a config.yaml that parses"))
	if terminal, ok := document["terminal"].(map[string]any); ok {
		delete(terminal, key)
	}
	return textOf(document)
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
