package spec

import (
	"net/http"

	. "github.com/onsi/gomega"
)

// loginContracts say how a caller gets in under OAuth.
func loginContracts(s *Suite) {
	envelope := s.Contract("dashboard.envelope", Core, test("test_dashboard_auth_401_reauth"),
		"Under OAuth a 401 below /api/ is JSON with a login_url, and an error: unauthenticated for no cookie, or session_expired for a dead one.")
	envelope.reading(OAuthGate).Case("no-cookie", func(w *World) { expectEnvelope(w.Behind(OAuthGate), nil, "unauthenticated") })
	envelope.reading(OAuthGate).Case("dead-cookie", func(w *World) {
		d := w.Behind(OAuthGate)
		expectEnvelope(d, d.deadCookie(), "session_expired")
	})

	s.Contract("dashboard.clears-dead-cookie", Core, test("test_dashboard_auth_401_reauth"),
		"Under OAuth the refusal of a dead session cookie clears it.").
		reading(OAuthGate).
		Check(func(w *World) {
			d := w.Behind(OAuthGate)
			Expect(d.refusal(d.deadCookie())).To(clearCookie(accessCookie))
		})

	s.Contract("dashboard.page-redirect", Core, manual("OAuth flow"), "Under OAuth an anonymous request for a page is sent to /login.").
		Until("0.18.0", "dashboard.auto-login").
		reading(OAuthGate).
		Check(func(w *World) {
			d := w.Behind(OAuthGate)

			Expect(d.Get("/")).To(redirectTo("/login"))
			Expect(d.Get("/sessions")).To(redirectTo("/login"))
			w.Control("dashboard.login", func() { Expect(d.Get("/", d.Credential())).To(HaveStatus(http.StatusOK)) })
		})

	const attemptCookie = "hermes_sso_attempt"
	auto := s.Contract("dashboard.auto-login", Core, test("test_dashboard_auth_401_reauth"),
		"With a lone provider, an anonymous request for a page is sent straight to it, once: with the cookie hermes_sso_attempt it is sent to /login, and that cookie is cleared. Paths below /api/ stay 401.").
		From("0.18.0").reading(OAuthGate)
	auto.Case("first", func(w *World) {
		d := w.Behind(OAuthGate)

		r := d.Get("/sessions")

		Expect(r).To(And(redirectTo("/auth/login"), setCookie(attemptCookie)))
		Expect(r.redirect().Query().Get("provider")).To(equal("the provider", d.served.Provider))
		Expect(r.redirect().Query().Get("next")).To(equal("next to be", "/sessions"))
	})
	auto.Case("again", func(w *World) {
		d := w.Behind(OAuthGate)
		first := d.Get("/sessions")
		w.Given("dashboard.auto-login", func() { Expect(first).To(setCookie(attemptCookie)) })

		Expect(d.Get("/sessions", first.cookies().header())).To(And(redirectTo("/login"), clearCookie(attemptCookie)))
	})
	auto.Case("api", func(w *World) {
		d := w.Behind(OAuthGate)

		Expect(d.Get(sessionsPath)).To(HaveStatus(http.StatusUnauthorized))
		w.Control("dashboard.auto-login", func() { Expect(d.Get("/sessions")).To(redirectTo("/auth/login")) })
	})

	bootstrap := s.Contract("dashboard.bootstrap", Core, test("test_dashboard_auth_middleware"),
		"Under OAuth what a login needs is public: /login, /auth/login, /auth/callback, /assets/ and /api/auth/providers.")
	bootstrap.reading(OAuthGate).Case("login", func(w *World) { expectServed(w.Behind(OAuthGate), "/login", HaveStatus(http.StatusOK)) })
	bootstrap.Case("auth-login", func(w *World) {
		d := w.Behind(OAuthGate)

		Expect(d.askToLogIn("")).To(And(bePublic(), beReply("no error", func(r Reply) bool { return r.Status < 400 })))
		d.controlGated("/")
	})
	bootstrap.Case("auth-callback", func(w *World) {
		expectServed(w.Behind(OAuthGate), "/auth/callback",
			beReply("neither 404 nor a server error", func(r Reply) bool { return r.Status != http.StatusNotFound && r.Status < 500 }))
	})
	bootstrap.reading(OAuthGate).Case("assets", func(w *World) {
		d := w.Behind(OAuthGate)
		expectServed(d, d.asset(), HaveStatus(http.StatusOK))
	})
	bootstrap.reading(OAuthGate).Case("providers", func(w *World) {
		d := w.Behind(OAuthGate)

		r := d.Get("/api/auth/providers")

		Expect(r).To(HaveStatus(http.StatusOK))
		Expect(textOf(r.object()["providers"])).To(Be("providers to name "+d.served.Provider, ContainSubstring(`"name":"`+d.served.Provider+`"`)))
		d.controlGated(sessionsPath)
	})

	s.Contract("dashboard.assets-boundary", Core, test("test_dashboard_auth_middleware"),
		"Under OAuth /assetsleak is gated, though /assets/ is public.").
		reading(OAuthGate).
		Check(func(w *World) {
			d := w.Behind(OAuthGate)
			expectBoundary(d, d.asset(), "/assetsleak")
		})

	login := s.Contract("dashboard.login", Core, manual("OAuth flow"),
		"The login round trip sets the session cookies and unlocks the API. An unknown provider is 404. Logout clears the cookies, and leads to /login.")
	login.Case("round-trip", func(w *World) {
		d := w.Behind(OAuthGate)

		w.promised(func() {
			r := d.login("")

			// The suite's issuer always gives a refresh token.
			Expect(r).To(setCookie(refreshCookie))
			d.expectUnlocked(r.cookies().header())
		})
	})
	login.Case("unknown-provider", func(w *World) {
		d := w.Behind(OAuthGate)

		Expect(d.Get("/auth/login?provider=nobody")).To(HaveStatus(http.StatusNotFound))
		w.Control("dashboard.login", func() { d.beginLogin("") })
	})
	login.Case("logout", func(w *World) {
		d := w.Behind(OAuthGate)

		r := d.send(http.MethodPost, "/auth/logout", d.Credential())

		Expect(r).To(And(clearCookie(accessCookie), clearCookie(refreshCookie)))
	})
	login.Case("after-logout", func(w *World) {
		d := w.Behind(OAuthGate)

		Expect(d.send(http.MethodPost, "/auth/logout", d.Credential())).To(redirectTo("/login"))
	})
}

func expectEnvelope(d *Dashboard, credential Headers, code string) {
	fields := d.refusal(credential).object()

	Expect(textOf(fields["error"])).To(equal("the error", code))
	Expect(textOf(fields["login_url"])).To(Be("a login_url", ContainSubstring("/login")))
}

func expectServed(d *Dashboard, path string, answer OmegaMatcher) {
	Expect(d.Get(path)).To(And(bePublic(), answer))
	d.controlGated("/")
}

// expectBoundary expects a path to be gated, though it begins with the letters of a public one.
func expectBoundary(d *Dashboard, public, longer string) {
	d.presumesGated()
	Expect(d.Get(longer)).To(BeGated())
	d.w.Control("dashboard.bootstrap", func() { Expect(d.Get(public)).To(bePublic()) })
}
