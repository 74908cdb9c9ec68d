package spec

import (
	"encoding/binary"
	"fmt"
	"unicode/utf16"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// configFileContracts say how config.yaml and .env are read.
func configFileContracts(s *Suite) {
	byCLI, shell := Needs{EntryPoint: protocol.EntryCLI}, Needs{Shell: true}
	limit := variableOf(keyMemory) + "=768\n"

	dotenv := s.Contract("config.dotenv", Core, manual("Configuration Precedence"),
		"With no terminal section in config.yaml, a TERMINAL_ variable in .env takes effect through each entry point.")
	for _, entry := range append(entryPoints(), protocol.EntryTUI) {
		dotenv.through(entry, "0.17.0").Case(entry, func(w *World) {
			keyNamed(keyMemory).presumed(w)
			expectFromDotenv(w, entry)
		})
	}

	syntax := s.Contract("config.dotenv-syntax", Core, test("test_env_loader"),
		".env is read with export, with a UTF-8 byte-order mark, in UTF-16, and with NAME= inside a value, which is neither split nor rewritten.")
	syntax.From("0.18.0").Needing(shell).Case("export", func(w *World) { expectDotenvForwards(w, "export LISTED=kept\n", "kept") })
	syntax.From("0.20.1").Needing(byCLI).Case("byte-order-mark", func(w *World) { expectDotenvLimits(w, "\uFEFF"+limit) })
	syntax.From("0.19.0").Needing(byCLI).Case("utf-16", func(w *World) { expectDotenvLimits(w, inUTF16("\uFEFF"+limit)) })
	syntax.From("0.19.1").Needing(shell).Case("name-in-value", func(w *World) {
		expectDotenvForwards(w, "LISTED=a&OPENAI_API_KEY=b\n", "a&OPENAI_API_KEY=b")
	})
	// Both names are among those that Hermes knows, and the value looks like no URL.
	const opaqueName, opaque = "OPENAI_API_KEY", "aOPENROUTER_API_KEY=b"
	syntax.From("0.19.1").Needing(byCLI).Case("opaque", func(w *World) {
		expect := func(w *World, value string) {
			w.write(".env", opaqueName+"="+value+"\n")
			expectFolderMeans(w, "${"+opaqueName+"}", value)
		}
		w.presumes("config.references", func(w *World) { expect(w, "plain") })

		expect(w, opaque)
	})
	syntax.From("0.19.1").Needing(byCLI).Case("opaque-kept", func(w *World) {
		w.write(".env", opaqueName+"="+opaque+"\n"+limit)

		session := w.configured(Through(protocol.EntryCLI)).open()

		Expect(w.savedVariables()[opaqueName]).To(equal(opaqueName+" in .env still to be", opaque))
		w.Control("config.dotenv", func() { expectMemory(session, 768) })
	})

	values := s.Contract("config.dotenv-values", Hardened, observed,
		"In .env a quoted value may end in a backslash, ${NAME} means the file's own value before an exported one, and a stray byte in a comment does no harm.")
	values.Needing(shell).Case("last-backslash", func(w *World) { expectDotenvForwards(w, `LISTED='C:\dir\'`+"\n", `C:\dir\`) })
	values.Needing(byCLI).Case("reference", func(w *World) {
		expectDotenvLimits(w, "LIMIT=768\n"+variableOf(keyMemory)+"=${LIMIT}\n", Variables{"LIMIT": "256"})
	})
	values.Needing(byCLI).Case("stray-byte", func(w *World) { expectDotenvLimits(w, "# caf\xe9\n"+limit) })

	yamlSyntax := s.Contract("config.yaml-syntax", Hardened, observed,
		`The settings hold although another section of config.yaml has JSON's \/ or a surrogate pair, a comment right after a quote, or a lone dash in brackets.`).
		Needing(byCLI)
	for _, c := range [][2]string{
		{"escaped-slash", `"a\/b"`}, {"surrogate-pair", `"\ud83d\ude00"`}, {"close-comment", `"a"#b`}, {"lone-dash", "[cat, -]"},
	} {
		yamlSyntax.Case(c[0], func(w *World) { expectYAMLLimits(w, keyMemory+": 768\nnotes:\n  text: "+c[1]) })
	}

	substitution := s.Contract("config.references", Core, manual("Environment Variable Substitution"),
		"In config.yaml each ${NAME} means that variable, and in later editions so does ${env:NAME}. Another prefix, a name that is not set and a bare $NAME stay as written.")
	substitution.Needing(byCLI).Case("several", func(w *World) {
		w.presumes("config.bridge", func(w *World) { expectFolderMeans(w, "one-two", "one-two") })

		expectFolderMeans(w, "${FIRST}-${SECOND}", "one-two", Variables{"FIRST": "one", "SECOND": "two"})
	})
	for _, c := range [][2]string{{"unset", "${SECOND}"}, {"bare", "$FIRST"}} {
		substitution.Needing(byCLI).Case(c[0], func(w *World) {
			w.presumes("config.references", func(w *World) { expectFolderMeans(w, "${FIRST}", "one", Variables{"FIRST": "one"}) })

			expectFolderMeans(w, "${FIRST}-"+c[1], "one-"+c[1], Variables{"FIRST": "one"})
		})
	}
	substitution.Needing(Needs{EntryPoint: protocol.EntryGateway}).Case("gateway", func(w *World) {
		w.presumesBridge(protocol.EntryGateway)

		w.promised(func() {
			expectMemory(w.configured(Through(protocol.EntryGateway), Settings{keyMemory: "${LIMIT}"}, InFile(), Variables{"LIMIT": "768"}), 768)
		})
	})
	references := substitution.From("0.19.1").Needing(byCLI)
	references.Case("plain", func(w *World) { expectYAMLLimits(w, keyMemory+": ${LIMIT}", Variables{"LIMIT": "768"}) })
	references.Case("env", func(w *World) { expectYAMLLimits(w, keyMemory+": ${env:LIMIT}", Variables{"LIMIT": "768"}) })
	references.Needing(shell).Case("other-prefix", func(w *World) {
		env := Settings{keyEnv: map[string]string{"OTHER": "${vault:NAME}", "PLAIN": "${NAME}"}}

		session := w.Agent(Through(protocol.EntryCLI), env, InFile(), Variables{"NAME": "value"}).Open(task)

		w.Control("config.references", func() { Expect(session.variable("PLAIN")).To(equal("PLAIN to be", "value")) })
		Expect(session.variable("OTHER")).To(equal("OTHER to be", "${vault:NAME}"))
	})

	empty := s.Contract("config.empty-section", Core, test("test_null_section_keeps_defaults_in_load_config"),
		"A terminal: with nothing below it means the defaults.").From("0.19.0")
	for _, entry := range entryPoints() {
		empty.Needing(Needs{EntryPoint: entry}).Case(entry, func(w *World) {
			// No sandbox is opened, since the default backend need not be Docker.
			expectDefault := func(w *World) {
				Expect(w.Agent(Through(entry)).setting("timeout")).To(equal("a timeout of", textOf(keyNamed("timeout").byDefault)))
			}
			w.presumes("config.defaults", expectDefault)
			w.write("config.yaml", "terminal:\n")

			w.promised(func() { expectDefault(w) })
		})
	}

	unknown := s.Contract("config.unknown-key", Hardened, observed,
		"A docker_ setting that the implementation does not know draws a warning or an error that names it, since it may ask for isolation.").Needing(byCLI)
	unknown.Case("file", func(w *World) { expectUnknownKeyNamed(w, InFile()) })
	unknown.Case("variable", func(w *World) { expectUnknownKeyNamed(w) })
}

func inUTF16(text string) string {
	encoded, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(text)))
	must(err)
	return string(encoded)
}

func expectFromDotenv(w *World, entry string) {
	w.write(".env", variableOf(keyMemory)+"=768\n")
	expectMemory(w.configured(Through(entry)), 768)
}

// expectFolderMeans expects a name in config.yaml to be read as another. It is
// that of the sandbox_dir, so that no shell is needed to see it.
func expectFolderMeans(w *World, written, meant string, options ...Option) {
	root := w.Folder("elsewhere") + "/"
	session := w.configured(append(options, Through(protocol.EntryCLI), Settings{keySandboxDir: root + written}, InFile())...)
	Expect(session.open().Sandbox().hostFolder("/workspace")).To(beInside(root + meant))
}

// expectDotenvLimits expects a .env to set the memory limit to 768.
func expectDotenvLimits(w *World, text string, options ...Option) {
	expect := func(w *World, text string) {
		w.write(".env", text)
		expectMemory(w.configured(append(options, Through(protocol.EntryCLI))...), 768)
	}
	w.presumes("config.env", func(w *World) { expect(w, variableOf(keyMemory)+"=768\n") })

	w.promised(func() { expect(w, text) })
}

// expectYAMLLimits expects the same of a config.yaml whose terminal section goes on with rest.
func expectYAMLLimits(w *World, rest string, options ...Option) {
	expect := func(w *World, rest string) {
		w.write("config.yaml", fmt.Sprintf("terminal:\n  backend: docker\n  %s: %q\n  %s\n", keyImage, w.Image, rest))
		// The variables keep one that drops the file from running commands on the host.
		expectMemory(w.configured(append(options, Through(protocol.EntryCLI))...), 768)
	}
	w.presumes("config.bridge", func(w *World) { expect(w, keyMemory+": 768") })

	w.promised(func() { expect(w, rest) })
}

// expectDotenvForwards expects a .env to give the forwarded name LISTED a value.
func expectDotenvForwards(w *World, text, value string, options ...Option) {
	expect := func(w *World, text, value string, options ...Option) {
		w.write(".env", text)
		session := w.Agent(append(options, Settings{keyForward: []string{"LISTED"}})...).Open(task)
		Expect(session.variable("LISTED")).To(equal("LISTED to be", value))
	}
	w.presumes("container.forward-env", func(w *World) { expect(w, "LISTED=plain\n", "plain") })

	expect(w, text, value, options...)
}

func expectUnknownKeyNamed(w *World, options ...Option) {
	const name = "docker_no_such_isolation"
	w.presumes("", func(w *World) { w.Agent(append(options, Through(protocol.EntryCLI))...).Sandbox(task) })
	session := w.Agent(append(options, Settings{name: true})...).task(task)

	err := w.refusalOnly(session.a.call(protocol.OpStart, protocol.StartParams{EntryPoint: protocol.EntryCLI}, nil))
	if err == nil {
		err = session.tryOpen()
	}

	said := session.warnings
	if err != nil {
		said = append(said, err.Error())
	}
	Expect(said).To(Be("a warning or an error that names "+name, ContainElement(MatchRegexp("(?i)"+name))))
}
