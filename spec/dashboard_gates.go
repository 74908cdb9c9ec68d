package spec

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const gateEngages = "When the gate engages"

const healthPath, healthEdition = "/api/health", "0.19.1"

func publicPaths() []string {
	return []string{
		"/api/status", "/api/config/defaults", "/api/config/schema",
		"/api/model/info", "/api/dashboard/themes", "/api/dashboard/plugins", healthPath,
	}
}

// caseOf names a case after a path.
func caseOf(path string) string {
	return strings.ReplaceAll(strings.TrimPrefix(strings.TrimPrefix(path, "/"), "api/"), "/", "-")
}

// web adds a dashboard contract. None of them needs a real container.
func (c *catalogue) web(id string, level Level, source, statement string) contract {
	return c.contract(id, level, source, statement).needing(fakeEngine)
}

func gateContracts(c *catalogue) {
	parity := c.web("dashboard.public-parity", Core, test("test_dashboard_auth_middleware"),
		"Without credentials, no public path is refused or redirected to the login, under either gate.")
	for _, path := range publicPaths() {
		for _, g := range gates() {
			dated := parity
			if path == healthPath {
				dated = dated.from(healthEdition)
			}
			dated.when(caseOf(path)+"."+g.name, func(w *world) {
				d := w.behind(g)

				d.expectPublic(g, path)
				Expect(d.get(sessionsPath)).To(beGated())
			})
		}
	}

	status := c.web("dashboard.status", Core, manual("Verifying the gate is on"),
		"/api/status is 200 with version, gateway_state, active_sessions, auth_providers, and auth_required, which is true exactly under OAuth.")
	for _, g := range gates() {
		status.when(g.name, func(w *world) {
			// Both have a provider, so that only the gate can explain auth_required.
			d := w.dashboard(g.host, true)
			r := d.get("/api/status")

			Expect(r).To(haveStatus(http.StatusOK))
			fields := r.object()
			for _, name := range []string{"version", "gateway_state", "active_sessions", "auth_providers"} {
				Expect(fields).To(be("a status with the field "+name, HaveKey(name)))
			}
			Expect(textOf(fields["auth_required"])).To(equal("auth_required to be", textOf(g.oauth)))
			if g.oauth {
				Expect(textOf(fields["auth_providers"])).To(be("auth_providers to name "+d.Provider, ContainSubstring(`"`+d.Provider+`"`)))
			}
		})
	}

	health := c.web("dashboard.health", Core, test("test_dashboard_auth_middleware"),
		"Without credentials /api/health is 200 with ok: true, version and auth_required, and nothing else.").from(healthEdition)
	for _, g := range gates() {
		health.when(g.name, func(w *world) {
			r := w.dashboard(g.host, true).get(healthPath)

			Expect(r).To(haveStatus(http.StatusOK))
			fields := r.object()
			Expect(slices.Sorted(maps.Keys(fields))).To(equal("the fields", []string{"auth_required", "ok", "version"}))
			Expect(textOf(fields["ok"])).To(equal("ok to be", "true"))
			Expect(textOf(fields["auth_required"])).To(equal("auth_required to be", textOf(g.oauth)))
		})
	}

	exact := c.web("dashboard.exact-match", Core, test("test_dashboard_auth_middleware"),
		"A public path matches exactly: one that extends it is gated.")
	for _, g := range gates() {
		exact.when(g.name, func(w *world) {
			d := w.behind(g)

			Expect(d.get("/api/status/secret-extension")).To(beGated())
			Expect(d.get("/api/statusx")).To(beGated())
			d.expectUnlocked(d.credential(g))
		})
	}

	gated := c.web("dashboard.gated", Core, test("test_dashboard_auth_gate"),
		"/api/sessions is 401 with no credential or a wrong one, and 200 with the right one.")
	for _, g := range gates() {
		gated.when(g.name, func(w *world) {
			d := w.behind(g)
			right := d.credential(g)

			wrong := []headers{{}, {"Authorization": "Bearer wrong"}, {"Cookie": accessCookie + "=wrong"}}
			if !g.oauth {
				wrong = append(wrong, headers{d.TokenHeader: d.Token + "x"}, headers{d.TokenHeader: d.Token[:len(d.Token)/2]})
			}
			for _, credential := range wrong {
				Expect(d.get(sessionsPath, credential)).To(haveStatus(http.StatusUnauthorized))
			}
			d.expectUnlocked(right)
		})
	}

	c.web("dashboard.identity-probe", Core, observed,
		"Under the token gate /api/auth/me is 401 by design, and the token stays valid afterwards.").
		check(func(w *world) {
			d := w.behind(tokenGate())
			token := d.credential(tokenGate())

			Expect(d.get("/api/auth/me", token)).To(haveStatus(http.StatusUnauthorized))
			d.expectUnlocked(token)
		})

	modeContracts(c)
}

func modeContracts(c *catalogue) {
	mode := c.web("dashboard.mode", Core, manual(gateEngages),
		"Any host but 127.0.0.1, localhost and ::1 engages OAuth, and refuses to start without a provider. Insecure mode is never inferred from the host.")
	engages := func(host string, g gate, options ...option) func(*world) {
		return func(w *world) { w.dashboard(host, true, options...).expectGate(g) }
	}
	mode.when("ipv4-loopback", engages(loopbackHost, tokenGate()))
	mode.when("ipv6-loopback", engages("::1", tokenGate()))
	mode.when("localhost", engages("localhost", tokenGate()))
	mode.when("all-interfaces", engages("0.0.0.0", oauthGate()))
	mode.when("other-loopback", engages("127.0.0.2", oauthGate()))
	mode.when("named-host", engages("localhost.example.test", oauthGate()))
	mode.when("no-provider", func(w *world) {
		_, err := w.tryDashboard("0.0.0.0", false)

		Expect(err).To(beRefusal("a refusal to start"))
		w.dashboard("0.0.0.0", true)
	})

	insecure := c.web("dashboard.insecure", Core, manual(gateEngages),
		"HERMES_DASHBOARD_INSECURE=1, or --insecure, selects the token gate on any host. Unset, empty or 0, the variable does not.")
	reversed := insecure.until("0.18.0", "dashboard.no-bypass")
	reversed.from(firstEdition).needing(feature(protocol.FeatureInsecureFlag)).when("flag", func(w *world) {
		w.dashboard(publicHost, false, insecureFlag{}).expectGate(tokenGate())
	})
	reversed.when("one", func(w *world) {
		w.dashboard(publicHost, false, variables{insecureVariable: "1"}).expectGate(tokenGate())
	})
	insecure.when("unset", engages(publicHost, oauthGate()))
	insecure.when("empty", engages(publicHost, oauthGate(), variables{insecureVariable: ""}))
	insecure.when("zero", engages(publicHost, oauthGate(), variables{insecureVariable: "0"}))

	noBypass := c.web("dashboard.no-bypass", Core, manual(gateEngages),
		"With HERMES_DASHBOARD_INSECURE=1 or --insecure, a public host is still under OAuth, and does not start without a provider.").
		from("0.18.0")
	bypass := func(noBypass contract, name string, o option) {
		noBypass.when(name+".oauth", engages(publicHost, oauthGate(), o))
		noBypass.when(name+".no-provider", func(w *world) {
			_, err := w.tryDashboard(publicHost, false, o)

			Expect(err).To(beRefusal("a refusal to start"))
			w.dashboard(publicHost, true, o)
		})
	}
	bypass(noBypass, "variable", variables{insecureVariable: "1"})
	bypass(noBypass.needing(feature(protocol.FeatureInsecureFlag)), "flag", insecureFlag{})
}
