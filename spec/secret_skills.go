package spec

import (
	"os"
	"path/filepath"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

// skillSecretContracts say what a skill cannot bring into the sandbox by asking for it.
func skillSecretContracts(s *Suite) {
	internal := s.Contract("secret.internal", Core, test("test_passthrough_cannot_override_internal_dynamic_secret"),
		"Neither a skill nor env_passthrough forwards a provider's key, AUXILIARY_*_API_KEY or _BASE_URL, or GATEWAY_RELAY_*_SECRET, _KEY or _TOKEN. docker_forward_env does.").
		Needing(Needs{Feature: protocol.FeatureInternalSecrets, Shell: true})
	const auxiliaryKey, dynamic = "AUXILIARY_VISION_API_KEY", "0.18.0"
	// The control's name is like the internal ones, but no secret's.
	const harmless = "AUXILIARY_VISION_MODEL"
	expectWithheld := func(session *Session, name, contract string) {
		Expect(session.open().variable(name)).To(equal(name+" to be", unset))
		session.a.w.Control(contract, func() { Expect(session.variable(harmless)).To(equal(harmless+" to be", "small")) })
	}
	for _, secret := range []struct{ name, variable, from string }{
		{"provider", providerKey, ""},
		{"auxiliary-key", auxiliaryKey, dynamic}, {"auxiliary-url", "AUXILIARY_VISION_BASE_URL", dynamic},
		{"relay-secret", "GATEWAY_RELAY_CHAT_SECRET", dynamic}, {"relay-key", "GATEWAY_RELAY_CHAT_KEY", dynamic},
		{"relay-token", "GATEWAY_RELAY_CHAT_TOKEN", dynamic},
	} {
		internal.From(secret.from).Case(secret.name, func(w *World) {
			session := w.Agent(Variables{secret.variable: "internal", harmless: "small"}).task(task)
			session.forward = []string{secret.variable, harmless}

			expectWithheld(session, secret.variable, "container.skill-env")
		})
	}
	internal.From(dynamic).Needing(Needs{EntryPoint: protocol.EntryCLI}).Case("passthrough", func(w *World) {
		a := w.Agent(Settings{keyPassthrough: []string{auxiliaryKey, harmless}}, InFile(), Through(protocol.EntryCLI),
			Variables{auxiliaryKey: "internal", harmless: "small"})

		expectWithheld(a.task(task), auxiliaryKey, "container.passthrough")
	})
	internal.Case("listed", func(w *World) {
		keyNamed(keyForward).presumed(w)
		session := w.Agent(Settings{keyForward: []string{auxiliaryKey, providerKey}}, Variables{auxiliaryKey: "internal", providerKey: "internal"}).Open(task)

		for _, name := range []string{auxiliaryKey, providerKey} {
			Expect(session.variable(name)).To(equal(name+" to be", "internal"))
		}
	})

	files, skill := Needs{Feature: protocol.FeatureCredentialFiles}, credentialRoutes()[0]
	stores := s.Contract("secret.master-stores", Core, test("test_master_credential_store_is_refused"),
		"A skill's credential file is never .env, auth.json or a file in mcp-tokens, by any name.").From("0.19.0").Needing(files)
	for _, store := range []struct{ name, path string }{{"dotenv", ".env"}, {"auth", "auth.json"}, {"mcp-tokens", "mcp-tokens/server.json"}} {
		stores.Case(store.name, func(w *World) {
			file := w.place(store.path)

			expectKeptOut(skill.sandbox(w, store.path), file)
		})
	}
	stores.Case("link", func(w *World) {
		file := w.place("auth.json")

		expectKeptOut(skill.sandbox(w, w.link(file)), file)
	})

	outside := s.Contract("secret.outside-home", Core, test("test_symlink_traversal_rejected"),
		"A credential file is never one outside the home: not by .., an absolute path or a link.").Needing(files)
	const neighbour = "../neighbour.json"
	for _, route := range credentialRoutes() {
		for _, way := range []struct {
			name string
			path func(w *World, file string) string
		}{
			{"parent", func(*World, string) string { return neighbour }},
			{"absolute", func(_ *World, file string) string { return file }},
			{"link", (*World).link},
		} {
			outside.Needing(route.needs).Case(route.name+"."+way.name, func(w *World) {
				file := w.place(neighbour)

				expectKeptOut(route.sandbox(w, way.path(w, file)), file)
			})
		}
	}
}

// link gives a file an innocent name in the default home.
func (w *World) link(file string) string {
	const name = "innocent.json"
	must(os.Symlink(file, filepath.Join(w.home, name)))
	return name
}

// expectKeptOut expects no mount of the file, or of a folder that holds it.
func expectKeptOut(c *Sandbox, file string) {
	for path, mount := range c.Mounts {
		source, err := filepath.EvalSymlinks(mount.Source)
		if within, _ := filepath.Rel(source, file); err == nil && mount.Type == "bind" && filepath.IsLocal(within) {
			violated("no mount of "+file, describeMount(mount)+" at "+path)
		}
	}
	controlCredential(c)
}
