package spec

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	. "github.com/onsi/gomega"
)

const healthPath, healthEdition = "/api/health", "0.19.1"

// caseOf names a case after a path.
func caseOf(path string) string {
	return strings.ReplaceAll(strings.TrimPrefix(strings.TrimPrefix(path, "/"), "api/"), "/", "-")
}

// gateContracts say what each gate lets through.
func gateContracts(s *Suite) {
	parity := s.Contract("dashboard.public-parity", Core, test("test_dashboard_auth_middleware"),
		"Without credentials, no public path is refused or redirected to the login, under either gate.")
	for _, path := range plainPublicPaths() {
		for _, g := range gates() {
			parity.reading(g).Case(caseOf(path)+"."+string(g), func(w *World) { expectPublic(w.Behind(g), path) })
		}
	}
	for _, g := range gates() {
		parity.From(healthEdition).reading(g).Case("health."+string(g), func(w *World) { expectPublic(w.Behind(g), healthPath) })
	}

	status := s.Contract("dashboard.status", Core, manual("Verifying the gate is on"),
		"/api/status is 200 with version, gateway_state, active_sessions, auth_providers, and auth_required, which is true exactly under OAuth.")
	for _, g := range gates() {
		status.readingWithProvider(g).Case(string(g), func(w *World) {
			d := w.withProvider(g)

			fields := publicObject(d, "/api/status")

			for _, name := range []string{"version", "gateway_state", "active_sessions", "auth_providers"} {
				Expect(fields).To(Be("a status with the field "+name, HaveKey(name)))
			}
			Expect(textOf(fields["auth_required"])).To(equal("auth_required to be", textOf(g == OAuthGate)))
			if provider := d.served.Provider; g == OAuthGate {
				Expect(textOf(fields["auth_providers"])).To(Be("auth_providers to name "+provider, ContainSubstring(`"`+provider+`"`)))
			}
		})
	}

	health := s.Contract("dashboard.health", Core, test("test_dashboard_auth_middleware"),
		"Without credentials /api/health is 200 with ok: true, version and auth_required, and nothing else.").From(healthEdition)
	for _, g := range gates() {
		health.readingWithProvider(g).Case(string(g), func(w *World) {
			fields := publicObject(w.withProvider(g), healthPath)

			Expect(slices.Sorted(maps.Keys(fields))).To(equal("the fields", []string{"auth_required", "ok", "version"}))
			Expect(textOf(fields["ok"])).To(equal("ok to be", "true"))
			Expect(textOf(fields["auth_required"])).To(equal("auth_required to be", textOf(g == OAuthGate)))
		})
	}

	exact := s.Contract("dashboard.exact-match", Core, test("test_dashboard_auth_middleware"),
		"A public path matches exactly: one that extends it is gated.")
	for _, g := range gates() {
		exact.reading(g).Case(string(g), func(w *World) {
			d := w.Behind(g)
			d.presumesGated()

			Expect(d.Get("/api/status/secret-extension")).To(BeGated())
			Expect(d.Get("/api/statusx")).To(BeGated())
			d.controlUnlocks()
		})
	}

	malformedBearer, malformedCookie := bearer("wrong"), Headers{"Cookie": accessCookie + "=wrong"}
	gated := s.Contract("dashboard.gated", Core, test("test_dashboard_auth_gate"),
		"/api/sessions is 401 with no credential or a wrong one, and 200 with the right one.")
	for _, g := range gates() {
		gated.reading(g).Case(string(g), func(w *World) {
			d := w.Behind(g)
			Expect(d.Get(sessionsPath)).To(HaveStatus(http.StatusUnauthorized))
			right := d.Credential()
			wrong := []Headers{{}}
			if header, token := d.served.TokenHeader, d.served.Token; g == TokenGate {
				wrong = append(wrong, malformedBearer, malformedCookie, Headers{header: token + "x"}, Headers{header: token[:len(token)/2]})
			} else {
				wrong = append(wrong, d.deadCookie(), bearer(d.idToken("expired")))
				// The status for these has cases of its own, so that a wrong one there hides no open gate.
				d.expectLocked(malformedBearer)
				d.expectLocked(malformedCookie)
			}

			for _, credential := range wrong {
				Expect(d.Get(sessionsPath, credential)).To(HaveStatus(http.StatusUnauthorized))
			}
			d.expectUnlocked(right)
		})
	}
	gated.reading(OAuthGate).Case("malformed-cookie", func(w *World) { expectUnauthorized(w.Behind(OAuthGate), malformedCookie) })
	gated.reading(OAuthGate).Case("malformed-bearer", func(w *World) { expectUnauthorized(w.Behind(OAuthGate), malformedBearer) })

	s.Contract("dashboard.identity-probe", Core, observed,
		"Under the token gate /api/auth/me is 401 by design, and the token stays valid afterwards.").
		reading(TokenGate).
		Check(func(w *World) {
			d := w.Behind(TokenGate)
			d.controlUnlocks()

			Expect(d.Get("/api/auth/me", d.Credential())).To(HaveStatus(http.StatusUnauthorized))
			d.expectUnlocked(d.Credential())
		})
}

func expectUnauthorized(d *Dashboard, credential Headers) {
	Expect(d.Get(sessionsPath, credential)).To(HaveStatus(http.StatusUnauthorized))
	d.controlUnlocks()
}

// expectPublic expects a path to need no credential. An answer that is neither
// a success nor a refusal must be the one that a caller with a credential gets.
func expectPublic(d *Dashboard, path string) {
	r := d.Get(path)

	Expect(r).To(bePublic())
	if r.Status/100 != 2 {
		d.controlUnlocks()
		Expect(r).To(HaveStatus(d.Get(path, d.Credential()).Status))
	}
	d.controlGated(sessionsPath)
}

// publicObject returns the JSON that an anonymous caller gets.
func publicObject(d *Dashboard, path string) map[string]any {
	r := d.Get(path)
	d.w.Given("dashboard.public-parity", func() { Expect(r).To(bePublic()) })
	Expect(r).To(HaveStatus(http.StatusOK))
	return r.object()
}
