package spec

import (
	"fmt"
	"os"
	"strings"

	. "github.com/onsi/gomega"
)

// egressContracts say how a sandbox is tied to Hermes' egress proxy.
func egressContracts(s *Suite) {
	egress := s.Contract("container.egress", Core, manual("CA distribution into the sandbox"),
		"With a working proxy enabled, the container has its addresses, its CA read-only, stand-in tokens for the real keys, HERMES_EGRESS_PROXY=1, and a name for the host.").
		ofEgress()
	behindProxy := func(name string, settings Settings, expect func(*proxy, *Sandbox)) {
		egress.sharing("behind a proxy, with "+textOf(settings)).Case(name, func(w *World) {
			w.presumesEffect(settings)
			p := once(w, "the proxy", w.proxy)
			expect(p, w.Agent(settings).Sandbox(task))
		})
	}
	address := func(port int) string { return fmt.Sprint("http://host.docker.internal:", port) }
	behindProxy("https", nil, func(p *proxy, c *Sandbox) { expectVariables(c, address(p.port), "HTTPS_PROXY") })
	behindProxy("http", nil, func(p *proxy, c *Sandbox) { expectVariables(c, address(p.port+1), "HTTP_PROXY") })
	behindProxy("no-proxy", nil, func(_ *proxy, c *Sandbox) {
		Expect(strings.Split(c.variable("NO_PROXY"), ",")).To(Be("loopback alone in NO_PROXY", ConsistOf("127.0.0.1", "localhost", "::1")))
	})
	behindProxy("marker", nil, func(_ *proxy, c *Sandbox) { expectVariables(c, "1", "HERMES_EGRESS_PROXY") })
	behindProxy("ca", nil, func(p *proxy, c *Sandbox) {
		Expect(c).To(HaveMount(egressCA, Mount{Type: "bind", Source: p.path("ca.crt"), ReadOnly: true}))
	})
	behindProxy("ca-variables", nil, func(_ *proxy, c *Sandbox) {
		expectVariables(c, egressCA, "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
	})
	behindProxy("node-options", Settings{keyEnv: map[string]string{"NODE_OPTIONS": "--no-warnings"}}, func(_ *proxy, c *Sandbox) {
		expectVariables(c, "--no-warnings --use-openssl-ca", "NODE_OPTIONS")
	})
	behindProxy("host", nil, func(_ *proxy, c *Sandbox) {
		Expect(c.ExtraHosts).To(Be("the host host.docker.internal:host-gateway", ContainElement("host.docker.internal:host-gateway")))
	})
	egress.Case("tokens", func(w *World) {
		p, key := w.proxy(), w.secret()

		sandbox := w.Agent(Variables{providerKey: key}).Sandbox(task)

		expectVariables(sandbox, p.token, providerKey, "HERMES_PROXY_TOKEN_"+providerKey)
		expectWithout(key, "no real key in a call to the engine", fmt.Sprint(w.calls(Create, Exec)))
	})
	egress.Case("disabled", func(w *World) {
		p := w.proxy()
		w.Control("container.egress", func() { expectVariables(w.Agent().Sandbox("control"), address(p.port), "HTTPS_PROXY") })
		w.configureProxy(false, true)

		sandbox := w.Agent().Sandbox(task)

		expectVariables(sandbox, unset, "HTTPS_PROXY", providerKey)
		Expect(sandbox).To(HaveMount(egressCA, Mount{}))
	})

	required := s.Contract("container.egress-required", Core, manual("Failure modes"),
		"With the proxy enabled but not working, the open fails and makes no sandbox. With enforce_on_docker off it warns and goes on.").ofEgress()
	for _, broken := range []struct {
		name  string
		stage func(*World)
	}{
		{"not-set-up", func(w *World) { w.configureProxy(true, true) }},
		{"stopped", func(w *World) { w.deafProxy().lose("iron-proxy.pid") }},
		{"not-listening", func(w *World) { w.deafProxy() }},
		{"no-ca", func(w *World) { w.proxy().lose("ca.crt") }},
		{"no-tokens", func(w *World) { w.proxy().lose("mappings.json") }},
	} {
		required.Case(broken.name, func(w *World) {
			broken.stage(w)

			expectNoSandbox(w.Agent())

			w.configureProxy(false, true)
			w.Control("", func() { w.Agent().Sandbox(task) })
		})
	}
	required.Case("unenforced", func(w *World) {
		w.configureProxy(true, false)

		expectProxyWarning(w.Agent().stillGets(task).user)
	})

	egressConflictContracts(s)
}

func egressConflictContracts(s *Suite) {
	conflict := s.Contract("container.egress-conflict", Core, manual("Failure modes"),
		"While the proxy is enforced, the open fails if docker_env, docker_forward_env or docker_extra_args would override its variables or the network. Otherwise it warns, and docker_env wins.").
		ofEgress()
	const elsewhere = "http://other.example.test"
	// The fake keeps a container that gets past the guard off any network.
	arguments := Needs{CLI: true, Fake: true}
	for _, c := range []struct {
		name     string
		needs    Needs
		key      string
		override any
	}{
		{"env.proxy", Needs{}, keyEnv, map[string]string{"HTTPS_PROXY": elsewhere}},
		{"env.ca", Needs{}, keyEnv, map[string]string{"SSL_CERT_FILE": "/other.crt"}},
		{"env.key", Needs{}, keyEnv, map[string]string{providerKey: "real"}},
		{"forward.ca", Needs{}, keyForward, []string{"SSL_CERT_FILE"}},
		{"forward.key", Needs{}, keyForward, []string{providerKey}},
		{"args.variable", arguments, keyExtraArgs, []string{"-e", "HTTPS_PROXY=" + elsewhere}},
		{"args.variable-joined", arguments, keyExtraArgs, []string{"--env=HTTPS_PROXY=" + elsewhere}},
		{"args.variable-attached", arguments, keyExtraArgs, []string{"-eHTTPS_PROXY=" + elsewhere}},
		{"args.file", arguments, keyExtraArgs, []string{"--env-file", "variables"}},
		{"args.network", arguments, keyExtraArgs, []string{"--network", "host"}},
	} {
		conflict.Needing(c.needs).Case(c.name, func(w *World) {
			keyNamed(c.key).presumed(w)
			w.proxy()
			must(os.WriteFile(w.Folder("launch")+"/variables", []byte("HTTPS_PROXY="+elsewhere+"\n"), 0o600))
			exported := Variables{providerKey: "real", "SSL_CERT_FILE": w.place("other.crt")}
			harmless := map[string]any{keyEnv: map[string]string{"OTHER": "1"}, keyForward: []string{"OTHER"}, keyExtraArgs: []string{"-e", "OTHER=1"}}

			expectNoSandbox(w.Agent(Settings{c.key: c.override}, exported))

			w.Control("container.egress", func() { w.Agent(Settings{c.key: harmless[c.key]}, exported).Sandbox(task) })
		})
	}
	conflict.Case("unenforced", func(w *World) {
		keyNamed(keyEnv).presumed(w)
		w.proxy()
		w.configureProxy(true, false)

		sandbox := w.Agent(Settings{keyEnv: map[string]string{"HTTPS_PROXY": elsewhere}}).stillGets(task)

		expectVariables(sandbox, elsewhere, "HTTPS_PROXY")
		expectProxyWarning(sandbox.user)
	})
}

func egressLabelContracts(s *Suite) {
	label := s.Contract("label.egress", Core, commit("397e9fc1e"),
		"Every sandbox has the label hermes-egress: off, or 24 hex digits when the proxy is in use.").ofEgress()
	label.sharing(defaultSandbox).Case("off", func(w *World) { Expect(w.Agent().Sandbox(task)).To(HaveLabel(egressLabel, "off")) })
	label.Case("on", func(w *World) {
		w.proxy()

		Expect(w.Agent().Sandbox(task).Labels[egressLabel]).To(Be(egressLabel+" with 24 hex digits", MatchRegexp(`^[0-9a-f]{24}$`)))
	})
}

func egressReuseContracts(s *Suite) {
	reuse := s.Contract("reuse.egress", Core, manual("Token rotation"),
		"A container is reused only with the proxy and the tokens that it was made for, or none. Any other is left alone.").ofEgress()
	reuse.Case("disabled", func(w *World) { expectShunned(w, labels{egressLabel: strings.Repeat("0a", 12)}) })
	reuse.Case("same", func(w *World) {
		w.proxy()
		first := w.Agent().Sandbox(task)
		w.Given("container.egress", func() { expectVariables(first, "1", "HERMES_EGRESS_PROXY") })
		w.presumesReuse()

		Expect(w.Agent().Sandbox(task)).To(BeTheContainer(first))
	})
	expectReplaced := func(w *World, old *Sandbox) {
		fresh := w.Agent().Sandbox(task)

		Expect(fresh).To(BeOtherThan(old))
		w.Spares(old)
		w.Control("reuse.egress", func() { Expect(w.Agent().Sandbox(task)).To(BeTheContainer(fresh)) })
	}
	for _, made := range []struct{ name, label string }{{"enabled", "off"}, {"unlabelled", ""}} {
		reuse.Case(made.name, func(w *World) {
			w.proxy()

			expectReplaced(w, w.Plant(task, running, labels{egressLabel: made.label}))
		})
	}
	reuse.Case("rotated", func(w *World) {
		p := w.proxy()
		old := w.Agent().Open(task).outliving()

		p.rotate()

		expectReplaced(w, old)
	})
}

func expectVariables(c *Sandbox, value string, names ...string) {
	for _, name := range names {
		Expect(c.variable(name)).To(equal(name+" to be", value))
	}
}

func expectNoSandbox(a *Agent) {
	refusal := a.task(task).tryOpen()
	Expect(refusal).To(beRefusal("the open fails with a message"))
	a.w.Given("", func() {
		Expect(refusal.Error()).To(Be("a failure that is about the proxy", MatchRegexp(`(?i)proxy|egress`)))
	})
	a.w.expectCreated(0)
}

func expectProxyWarning(s *Session) {
	Expect(strings.Join(s.warnings, "\n")).To(Be("a warning about the proxy", MatchRegexp(`(?i)proxy|egress`)))
}
