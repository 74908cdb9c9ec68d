package spec

import (
	"net/http"
	"net/url"
	"strings"

	. "github.com/onsi/gomega"
)

// attempt is a login that has come back from the provider.
type attempt struct {
	d *dashboard
	// began is the dashboard's redirect to the provider.
	began    reply
	callback *url.URL
}

func redirectOf(r reply) *url.URL {
	target, err := url.Parse(r.location())
	if err != nil || r.status/100 != 3 {
		violated("a redirect", brief(r))
	}
	return target
}

func (d *dashboard) beginLogin(next string) attempt {
	query := url.Values{"provider": {d.Provider}}
	if next != "" {
		query.Set("next", next)
	}
	began := d.get("/auth/login?" + query.Encode())
	authorize := redirectOf(began)
	Expect(authorize.Scheme + "://" + authorize.Host).To(equal("a redirect to the issuer", d.issuer))

	approved, err := d.w.roundTrip(authorize.Host, http.MethodGet, authorize.RequestURI(), headers{"Host": authorize.Host})
	must(err)
	return attempt{d, began, redirectOf(approved)}
}

// finish delivers the callback as a browser behind the proxy, if any, would.
func (a attempt) finish(cookies jar) reply {
	return a.d.get(strings.TrimPrefix(a.callback.RequestURI(), a.d.proxy[prefixHeader]), cookies.header())
}

// complete returns the answer to the callback, which carries the session.
func (a attempt) complete() reply {
	r := a.finish(a.began.cookies())
	Expect(r).To(beReply("a callback that sets "+accessCookie, func(r reply) bool { return r.cookies()[accessCookie].value != "" }))
	return r
}

func (d *dashboard) login(next string) reply { return d.beginLogin(next).complete() }

func expectCleared(r reply, name string) {
	Expect(r.allCookies()[name]).To(be(name+" cleared with Max-Age=0", Satisfy(cookie.cleared)))
}

func loginContracts(c *catalogue) {
	envelope := c.web("dashboard.envelope", Core, test("test_dashboard_auth_401_reauth"),
		"Under OAuth a 401 below /api/ is JSON with a login_url, and an error: unauthenticated for no cookie, or session_expired for a dead one.")
	expectEnvelope := func(r reply, code string) {
		Expect(r).To(haveStatus(http.StatusUnauthorized))
		Expect(textOf(r.object()["error"])).To(equal("the error", code))
		Expect(textOf(r.object()["login_url"])).To(be("a login_url", ContainSubstring("/login")))
	}
	envelope.when("no-cookie", func(w *world) { expectEnvelope(w.behind(oauthGate()).get(sessionsPath), "unauthenticated") })
	envelope.when("dead-cookie", func(w *world) {
		r := w.behind(oauthGate()).get(sessionsPath, headers{"Cookie": accessCookie + "=dead"})

		expectEnvelope(r, "session_expired")
	})

	c.web("dashboard.clears-dead-cookie", Core, test("test_dashboard_auth_401_reauth"), "Under OAuth the refusal of a dead session cookie clears it.").
		from(firstEdition).
		check(func(w *world) {
			expectCleared(w.behind(oauthGate()).get(sessionsPath, headers{"Cookie": accessCookie + "=dead"}), accessCookie)
		})

	autoLoginContract(c)

	c.web("dashboard.page-redirect", Core, manual("OAuth flow"), "Under OAuth an anonymous request for a page is sent to /login.").
		until("0.18.0", "dashboard.auto-login").
		check(func(w *world) {
			d := w.behind(oauthGate())

			for _, page := range []string{"/", "/sessions"} {
				Expect(d.get(page)).To(beReply("a redirect to /login", reply.redirectsToLogin))
			}
			Expect(d.get("/", d.credential(oauthGate()))).To(haveStatus(http.StatusOK))
		})

	bootstrapContract(c)

	c.web("dashboard.assets-boundary", Core, test("test_dashboard_auth_middleware"), "Under OAuth /assetsleak is gated, though /assets/ is public.").
		from(firstEdition).
		check(func(w *world) {
			d := w.behind(oauthGate())

			Expect(d.get("/assetsleak")).To(beGated())
			Expect(d.get(d.AssetPath)).To(bePublic())
		})

	login := c.web("dashboard.login", Core, manual("OAuth flow"),
		"The login round trip sets the session cookies and unlocks the API. An unknown provider is 404. Logout clears the cookies.")
	login.when("round-trip", func(w *world) {
		d := w.behind(oauthGate())

		session := d.login("").cookies()

		// The suite's issuer always gives a refresh token.
		Expect(session.names()).To(be("the cookie "+refreshCookie, ContainElement(refreshCookie)))
		d.expectUnlocked(session.header())
	})
	login.when("unknown-provider", func(w *world) {
		d := w.behind(oauthGate())

		Expect(d.get("/auth/login?provider=nobody")).To(haveStatus(http.StatusNotFound))
		d.beginLogin("")
	})
	login.when("logout", func(w *world) {
		d := w.behind(oauthGate())

		r := d.send(http.MethodPost, "/auth/logout", d.credential(oauthGate()))

		expectCleared(r, accessCookie)
		expectCleared(r, refreshCookie)
	})
}

func bootstrapContract(c *catalogue) {
	bootstrap := c.web("dashboard.bootstrap", Core, test("test_dashboard_auth_middleware"),
		"Under OAuth what a login needs is public: /login, /auth/login, /auth/callback, /assets/ and /api/auth/providers.")
	served := func(path func(*dashboard) string, holds OmegaMatcher) func(*world) {
		return func(w *world) {
			d := w.behind(oauthGate())

			Expect(d.get(path(d))).To(And(bePublic(), holds))
			Expect(d.get("/")).To(beGated())
		}
	}
	bootstrap.when("login", served(func(*dashboard) string { return "/login" }, haveStatus(http.StatusOK)))
	bootstrap.when("auth-login", served(func(d *dashboard) string { return "/auth/login?provider=" + url.QueryEscape(d.Provider) },
		beReply("no error", func(r reply) bool { return r.status < 400 })))
	bootstrap.when("auth-callback", served(func(*dashboard) string { return "/auth/callback" },
		beReply("neither 404 nor a server error", func(r reply) bool { return r.status != http.StatusNotFound && r.status < 500 })))
	bootstrap.when("assets", served(func(d *dashboard) string {
		Expect(d.AssetPath).To(be("an asset_path below /assets/", HavePrefix("/assets/")))
		return d.AssetPath
	}, haveStatus(http.StatusOK)))
	bootstrap.when("providers", func(w *world) {
		d := w.behind(oauthGate())
		r := d.get("/api/auth/providers")

		Expect(r).To(haveStatus(http.StatusOK))
		Expect(textOf(r.object()["providers"])).To(be("providers to name "+d.Provider, ContainSubstring(`"name":"`+d.Provider+`"`)))
	})
}

func autoLoginContract(c *catalogue) {
	const attemptCookie = "hermes_sso_attempt"
	auto := c.web("dashboard.auto-login", Core, test("test_dashboard_auth_401_reauth"),
		"With a lone provider, an anonymous request for a page is sent straight to it, once: with the cookie hermes_sso_attempt it is sent to /login, and that cookie is cleared. Paths below /api/ stay 401.").
		from("0.18.0")
	auto.when("first", func(w *world) {
		d := w.behind(oauthGate())

		r := d.get("/sessions")

		Expect(r).To(beReply("a redirect to /auth/login", func(r reply) bool { return r.redirectsTo("/auth/login") }))
		Expect(redirectOf(r).Query().Get("provider")).To(equal("the provider", d.Provider))
		Expect(redirectOf(r).Query().Get("next")).To(equal("next to be", "/sessions"))
		Expect(r.cookies().names()).To(be("the cookie "+attemptCookie, ContainElement(attemptCookie)))
	})
	auto.when("again", func(w *world) {
		d := w.behind(oauthGate())
		set := d.get("/sessions").cookies()
		Expect(set.names()).To(be("the cookie "+attemptCookie, ContainElement(attemptCookie)))

		r := d.get("/sessions", set.header())

		Expect(r).To(beReply("a redirect to /login", reply.redirectsToLogin))
		expectCleared(r, attemptCookie)
	})
	auto.when("api", func(w *world) {
		d := w.behind(oauthGate())

		Expect(d.get(sessionsPath)).To(haveStatus(http.StatusUnauthorized))
		Expect(d.get("/sessions")).To(beReply("a redirect to /auth/login", func(r reply) bool { return r.redirectsTo("/auth/login") }))
	})
}
