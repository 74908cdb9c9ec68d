package spec

import (
	"net/http"
	"strings"

	. "github.com/onsi/gomega"
)

// oidcContracts say how the dashboard deals with an OpenID Connect issuer.
func oidcContracts(s *Suite) {
	oidc := s.Contract("dashboard.oidc", Core, manual("Self-hosted OIDC provider"),
		"HERMES_DASHBOARD_OIDC_ISSUER, _CLIENT_ID, _CLIENT_SECRET and _SCOPES, or dashboard.oauth.self_hosted where they are empty, give the provider self-hosted. "+
			"An ID token with another issuer, audience or key, with no signature or out of date opens nothing. Its claims name the user. Logout revokes the login at the issuer.").
		From("0.16.0")
	oidcSettingCases(oidc.Needing(bundledProviders()))
	for _, flaw := range []string{"wrong-issuer", "wrong-audience", "wrong-key", "unsigned", "expired"} {
		oidc.Case(flaw, func(w *World) {
			d := w.Behind(OAuthGate)
			var session jar
			w.Control("dashboard.login", func() {
				session = d.login("").cookies().without(refreshCookie)
				d.expectUnlocked(session.header())
			})

			d.quirk = flaw
			a := d.beginLogin("")

			Expect(a.finish(a.began.cookies())).To(Be("no session from this ID token", Not(setCookie(accessCookie))))
			d.expectLocked(session.with(accessCookie, d.idToken(flaw)).header())
		})
	}
	oidc.reading(OAuthGate).Case("identity", func(w *World) {
		d := w.Behind(OAuthGate)

		r := d.Get("/api/auth/me", d.Credential())

		Expect(r).To(HaveStatus(http.StatusOK))
		Expect(r.field("user_id")).To(equal("user_id to be the subject", "user-1"))
		Expect(r.field("email")).To(equal("the email", d.issuer.User))
		Expect(r.field("display_name")).To(equal("display_name to be the name", "Test User"))
	})
	oidc.Case("revocation", func(w *World) {
		d := w.Behind(OAuthGate)
		w.Control("dashboard.refresh", func() { d.expectUnlocked(expiredLogin(d)) })
		session := d.login("").cookies()

		d.send(http.MethodPost, "/auth/logout", session.header())

		w.Eventually(func() []string { return w.userAgents(d.issuer, "/revoke") }).Should(Be("a call of the revocation endpoint", Not(BeEmpty())))
		d.expectLocked(session.without(accessCookie).header())
	})

	discoveryContract(s)

	plain := s.Contract("dashboard.plain-http", Core, test("test_self_hosted_provider"), "A login begins on a plain-http host other than localhost.")
	plain.From("0.18.0").Case("oidc", func(w *World) { expectPlainLogin(w.Behind(OAuthGate)) })
	plain.From("0.16.0").Needing(bundledProviders()).Case("nous", func(w *World) {
		portal := w.startIssuer()
		expectPlainLogin(w.configuredFor(portalProvider, portal, portal.asPortal()))
	})
}

func oidcSettingCases(oidc Contract) {
	inFile := func(w *World, i issuer) {
		w.writeConfig(dashboardSection(map[string]any{"oauth": map[string]any{
			"provider": oidcProvider, "self_hosted": map[string]any{"issuer": i.Issuer, "client_id": i.PublicClientID},
		}}))
	}
	expectLogin := func(w *World, i issuer, options ...Option) {
		w.promised(func() {
			d := w.configuredFor(oidcProvider, i, options...)
			d.expectUnlocked(d.Credential())
		})
	}
	oidc.Case("variables", func(w *World) {
		i := w.startIssuer()
		expectLogin(w, i, i.asOIDC())
	})
	oidc.From("0.18.0").Case("client-secret", func(w *World) {
		i := w.startIssuer()
		expectLogin(w, i, i.asOIDC(), Variables{"HERMES_DASHBOARD_OIDC_CLIENT_ID": i.ClientID, "HERMES_DASHBOARD_OIDC_CLIENT_SECRET": i.ClientSecret})
	})
	oidc.Case("file", func(w *World) {
		i := w.startIssuer()
		inFile(w, i)
		expectLogin(w, i, issuer{}.asOIDC())
	})
	oidc.Case("variable-wins", func(w *World) {
		i := w.startIssuer()
		inFile(w, w.startIssuer())
		expectLogin(w, i, i.asOIDC())
	})
	oidc.Case("scopes", func(w *World) {
		const scopes = "openid groups"
		i := w.startIssuer()

		began := w.configuredFor(oidcProvider, i, i.asOIDC(), Variables{"HERMES_DASHBOARD_OIDC_SCOPES": scopes}).beginLogin("").began

		Expect(began.redirect().Query().Get("scope")).To(equal("the scopes", scopes))
	})
}

func discoveryContract(s *Suite) {
	const agent = "HermesAgent/1.0"
	discovery := s.Contract("dashboard.oidc-discovery", Core, test("test_self_hosted_provider"),
		"A redirect of the discovery document is followed. One that names another issuer, or a plain-http endpoint off loopback, starts no login. Keys are fetched with User-Agent: "+agent+".").
		From("0.16.0")
	// A dashboard may read the document as it starts, so the quirk comes first.
	behind := func(w *World, quirk string) *Dashboard {
		i := w.startIssuer()
		w.askIssuer(i, http.MethodPost, "/test/discovery?quirk="+quirk)
		return w.serve(OAuthGate, serving{host: publicHost, provider: true, issuer: &i})
	}
	logsIn := func(w *World) { w.Behind(OAuthGate).login("") }
	discovery.From("0.18.0").Case("redirect", func(w *World) {
		w.presumes("dashboard.login", logsIn)
		w.promised(func() { behind(w, "moved").login("") })
	})

	own := discovery.Needing(bundledProviders())
	for _, quirk := range []string{"wrong-issuer", "plain-http"} {
		own.Case(quirk, func(w *World) {
			d := behind(w, quirk)

			Expect(d.askToLogIn("")).To(beRefused())
			w.askIssuer(d.issuer, http.MethodPost, "/test/discovery")
			w.Control("dashboard.login", func() { d.beginLogin("") })
		})
	}
	expectAgent := func(d *Dashboard, keys string) {
		agents := d.w.userAgents(d.issuer, keys)
		d.w.Given("dashboard.oidc", func() { Expect(agents).To(Be("a request for "+keys, Not(BeEmpty()))) })
		Expect(agents).To(Be("the User-Agent "+agent, HaveEach(agent)))
	}
	own.From("0.20.0").Case("user-agent.oidc", func(w *World) {
		d := w.Behind(OAuthGate)

		d.login("")

		expectAgent(d, "/jwks")
	})
	own.From("0.20.0").Case("user-agent.nous", func(w *World) {
		portal := w.startIssuer()
		d := w.configuredFor(portalProvider, portal, portal.asPortal())

		d.Get(sessionsPath, d.deadCookie())

		expectAgent(d, "/.well-known/jwks.json")
	})
}

func expectPlainLogin(d *Dashboard) {
	target := "/auth/login?provider=" + d.served.Provider
	toIssuer := beReply("a redirect to the provider", func(r Reply) bool { return strings.HasPrefix(r.location(), d.issuer.Issuer+"/") })
	d.w.presumes("dashboard.login", func(*World) { Expect(d.Get(target, Headers{protoHeader: "https"})).To(toIssuer) })

	Expect(d.Get(target)).To(toIssuer)
}
