package spec

import (
	"encoding/json"
	"os"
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
		"config set also writes the variable to .env: for the two lifecycle switches, docker_env, docker_run_as_host_user and docker_mount_cwd_to_workspace, and in later editions for every key but cwd. "+
			"A value with #, quotes or spaces is read back whole, and in later editions a shell takes one with spaces for one word.")
	for _, k := range keys() {
		dated := mirror.From(k.from).Needing(Needs{Feature: k.needs.Feature})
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

			name := variableOf(k.name)
			Expect(canonical(w.savedVariables()[name])).To(equal(name+" in .env to mean", textOf(w.resolve(k.value))))
		})
	}

	quoting := mirror.From("0.18.0").Needing(Needs{EntryPoint: protocol.EntryCLI})
	quoting.Case("quoting", func(w *World) { expectReadBack(w, "a #b") })
	quoting.Case("quoting-quotes", func(w *World) { expectReadBack(w, `a'b"c"`) })
	quoting.From("0.19.0").Case("quoting-spaces", func(w *World) {
		expectReadBack(w, "a b")

		// People also source the file.
		oneWord := `(?m)^(export )?` + variableOf(keySandboxDir) + `=('[^']*'|"[^"]*"|\\.|[^\s'"\\])+\s*$`
		Expect(read(filepath.Join(w.home, ".env"))).To(Be("a value in .env that a shell takes for one word", MatchRegexp(oneWord)))
	})

	structured := s.Contract("config.set-structured", Core, test("test_config_set_list_values"),
		"config set stores a list or map as one in config.yaml, and not as text.").From("0.20.3")
	for _, c := range []struct {
		name, key string
		kind      any
	}{{"list", keyForward, []any{}}, {"map", keyEnv, map[string]any{}}} {
		structured.Case(c.name, func(w *World) {
			value := keyNamed(c.key).value
			w.Given("config.set", func() { Expect(w.configSet(c.key, value)).To(succeed("config set succeeds")) })

			saved := w.savedSection()[c.key]

			Expect(saved).To(Be("a "+c.name+" in config.yaml, and no text", BeAssignableToTypeOf(c.kind)))
			Expect(textOf(saved)).To(equal(c.key+" to be", textOf(value)))
		})
	}

	s.Contract("config.set-keeps-section", Core, test("test_non_model_mapping_is_refused"),
		"config set terminal VALUE fails, and leaves the section.").From("0.20.0").
		Check(func(w *World) {
			path := writeOtherKeys(w, keyNamed(keyMemory))
			before := otherKeys(path, "")

			err := w.configSet("", "docker")

			Expect(otherKeys(path, "")).To(equal("config.yaml still to hold", before))
			Expect(err).To(beRefusal("config set fails"))
			w.Control("config.set", func() {
				Expect(w.configSet(keyMemory, 768)).To(succeed("config set succeeds for a key in the section"))
			})
		})

	keepsFileContract(s)
}

func keepsFileContract(s *Suite) {
	const sound, broken = "model: kept\nterminal:\n  timeout: 9\n  docker_volumes: []\n", "model: kept\nterminal:\n  docker_volumes: [unclosed\n"
	controlSets := func(w *World, options ...Option) {
		w.Control("config.set", func() {
			path := w.write("config.yaml", sound)
			Expect(w.configSet(keyMemory, 768, options...)).To(succeed("config set succeeds once the file is mended"))
			Expect(read(path)).To(Be("the new value in config.yaml", ContainSubstring("768")))
		})
	}

	keepsFile := s.Contract("config.set-keeps-file", Hardened, observed,
		"config set or unset on a config.yaml that does not parse, or config set on one that cannot be read, fails, and leaves the file as it was.")
	keepsFile.Check(func(w *World) {
		path := w.write("config.yaml", broken)

		err := w.configSet(keyMemory, 768)

		Expect(read(path)).To(equal("config.yaml still to hold", broken))
		Expect(err).To(beRefusal("config set fails"))
		controlSets(w)
	})
	keepsFile.From("0.18.1").Case("unreadable", func(w *World) {
		path := w.write("config.yaml", sound)
		must(os.Chmod(path, 0o200))

		err := w.configSet(keyMemory, 768, boundByModes())

		_ = os.Chmod(path, 0o600) // A file that has gone fails the next line.
		Expect(read(path)).To(equal("config.yaml still to hold", sound))
		Expect(err).To(beRefusal("config set fails"))
		controlSets(w, boundByModes())
	})
	keepsFile.From("0.20.0").Needing(Needs{Feature: protocol.FeatureConfigCommands}).Case("unset", func(w *World) {
		path := w.write("config.yaml", broken)
		w.write(".env", variableOf("timeout")+"=9\n")

		ran := w.Agent(asSaved()).config("unset", "timeout", "")

		Expect(read(path)).To(equal("config.yaml still to hold", broken))
		Expect(ran.err).To(beRefusal("config unset fails"))
		w.Control("config.unset", func() {
			w.write("config.yaml", sound)
			expectUnset(w, "timeout")
		})
	})
}

// expectReadBack expects the mirror alone to carry a folder's name.
func expectReadBack(w *World, name string) {
	folder := w.Folder(name)
	expectUsed := func(session *Session) { Expect(session.open().Sandbox().hostFolder("/workspace")).To(beInside(folder)) }
	w.presumes("config.env", func(w *World) { expectUsed(w.configured(Settings{keySandboxDir: folder})) })
	w.presumes("config.dotenv", func(w *World) { expectFromDotenv(w, protocol.EntryCLI) })
	w.Given("config.set", func() { Expect(w.configSet(keySandboxDir, folder)).To(succeed("config set succeeds")) })
	must(os.RemoveAll(filepath.Join(w.home, "config.yaml")))

	w.promised(func() { expectUsed(w.configured(Through(protocol.EntryCLI))) })
}

// savedSection returns the terminal section of config.yaml.
func (w *World) savedSection() map[string]any {
	var document struct{ Terminal map[string]any }
	Expect(yaml.Unmarshal([]byte(read(filepath.Join(w.home, "config.yaml"))), &document)).To(succeed("a config.yaml that parses"))
	return document.Terminal
}

func (w *World) savedVariables() map[string]string {
	saved, err := godotenv.Unmarshal(read(filepath.Join(w.home, ".env")))
	Expect(err).To(succeed("a .env that parses"))
	return saved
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
