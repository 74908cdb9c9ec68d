package spec

import (
	"net/http"

	. "github.com/onsi/gomega"
)

const hintCookie = "hermes_session_provider"

// renewalContracts say how a session outlasts its access token, also among several providers.
func renewalContracts(s *Suite) {
	source := test("test_dashboard_auth_401_reauth")

	refresh := s.Contract("dashboard.refresh", Core, source,
		"A valid hermes_session_rt with a dead or missing access cookie gets 200 and both cookies anew. A dead one gets session_expired, and both are cleared.").
		From("0.16.0")
	refresh.Case("missing-access", func(w *World) {
		d := w.Behind(OAuthGate)
		expectRenewed(d, d.login("").cookies().without(accessCookie))
	})
	refresh.Case("dead-access", func(w *World) {
		d := w.Behind(OAuthGate)
		expectRenewed(d, d.login("").cookies().with(accessCookie, d.idToken("expired")))
	})
	refresh.Case("dead-refresh", func(w *World) {
		d := w.Behind(OAuthGate)
		w.Control("dashboard.refresh", func() { d.expectUnlocked(expiredLogin(d)) })
		d.quirk = "no-renewal:invalid_grant"

		r := d.Get(sessionsPath, expiredLogin(d))

		Expect(r).To(And(HaveStatus(http.StatusUnauthorized), clearCookie(accessCookie), clearCookie(refreshCookie)))
		Expect(r.field("error")).To(equal("the error", "session_expired"))
	})

	s.Contract("dashboard.refresh-outage", Core, source, "An outage during a refresh is 503, clears no cookie, and does not end the session.").
		From("0.19.0").
		Check(func(w *World) {
			d := w.Behind(OAuthGate)
			w.Control("dashboard.refresh", func() { d.expectUnlocked(expiredLogin(d)) })
			session := expiredLogin(d)

			d.issuer.setDown(true)
			r := d.Get(sessionsPath, session)
			d.issuer.setDown(false)

			Expect(r).To(HaveStatus(http.StatusServiceUnavailable))
			Expect(r).To(Be("no cookie to be cleared", Not(Or(clearCookie(accessCookie), clearCookie(refreshCookie)))))
			d.expectUnlocked(session)
		})

	stackedContract(s)
}

// expectRenewed expects new cookies, which work, and which can be renewed in their turn.
func expectRenewed(d *Dashboard, session jar) {
	r := d.Get(sessionsPath, session.header())

	Expect(r).To(And(HaveStatus(http.StatusOK), setCookie(accessCookie), setCookie(refreshCookie)))
	d.expectUnlocked(r.cookies().without(refreshCookie).header())
	d.expectUnlocked(r.cookies().without(accessCookie).header())
}

func stackedContract(s *Suite) {
	stacked := s.Contract("dashboard.stacked-providers", Core, test("test_dashboard_auth_middleware"),
		"With several providers a visitor chooses at /login. A session works and renews although another provider is down or rejects it. "+
			"hermes_session_provider, which a login sets and logout clears, only orders them, and a stale one does no harm.").
		From("0.16.0")
	// Each first looks at whether the same holds of a lone provider.
	works := func(w *World) {
		d := w.Behind(OAuthGate)
		d.expectUnlocked(d.Credential())
	}
	renews := func(w *World) {
		d := w.Behind(OAuthGate)
		d.expectUnlocked(expiredLogin(d))
	}

	withPassword := stacked.Needing(passwordLogin())
	withPassword.Case("choice", func(w *World) {
		d := w.Behind(OAuthGate, passwordAccount())

		Expect(d.Get("/sessions")).To(redirectTo("/login"))
		Expect(d.offered()).To(Be("both providers", And(HaveKey(d.served.Provider), HaveKey(passwordProvider))))
	})
	withPassword.Case("other-rejects", func(w *World) {
		w.presumes("dashboard.login", works)
		d := w.Behind(OAuthGate, passwordAccount())

		d.expectUnlocked(d.login("").cookies().without(hintCookie, refreshCookie).header())
		d.expectUnlocked(d.passwordSession().without(hintCookie, refreshCookie).header())
	})
	withPassword.From("0.19.0").Case("renewal.other-rejects", func(w *World) {
		w.presumes("dashboard.refresh", renews)
		d := w.Behind(OAuthGate, passwordAccount())

		d.expectUnlocked(expiredLogin(d))
		d.expectUnlocked(d.passwordSession().without(accessCookie).header())
	})

	besideOutage := func(w *World) (*Dashboard, issuer) {
		portal := w.startIssuer()
		portal.setDown(true)
		return w.Behind(OAuthGate, portal.asPortal()), portal
	}
	own := stacked.Needing(bundledProviders())
	own.Case("other-down", func(w *World) {
		w.presumes("dashboard.login", works)
		d, _ := besideOutage(w)
		w.Given("", func() { Expect(d.offered()).To(Be("the provider "+portalProvider, HaveKey(portalProvider))) })

		d.expectUnlocked(d.login("").cookies().without(hintCookie, refreshCookie).header())
	})
	hinted := own.From("0.19.0")
	hinted.Case("renewal.other-down", func(w *World) {
		w.presumes("dashboard.refresh", renews)
		d, _ := besideOutage(w)
		w.Given("", func() { Expect(d.offered()).To(Be("the provider "+portalProvider, HaveKey(portalProvider))) })

		d.expectUnlocked(d.login("").cookies().without(hintCookie, accessCookie).header())
	})
	hinted.Case("hint.cookie", func(w *World) {
		d := w.Behind(OAuthGate)

		session := d.login("").cookies()

		Expect(session[hintCookie].value).To(equal(hintCookie+" to be", d.served.Provider))
		Expect(d.send(http.MethodPost, "/auth/logout", session.header())).To(clearCookie(hintCookie))
	})
	hinted.Case("hint.orders", func(w *World) {
		d, portal := besideOutage(w)
		renewalsAtPortal := func(hint string) []string {
			d.Get(sessionsPath, d.login("").cookies().without(accessCookie).with(hintCookie, hint).header())
			return w.userAgents(portal, "/api/oauth/token")
		}

		Expect(renewalsAtPortal(d.served.Provider)).To(Be("no refresh token to go to another provider", BeEmpty()))
		w.Control("", func() {
			Expect(renewalsAtPortal(portalProvider)).To(Be("the provider named to be asked", Not(BeEmpty())))
		})
	})
	hinted.Needing(passwordLogin()).Case("hint.stale", func(w *World) {
		w.presumes("dashboard.refresh", renews)
		d := w.Behind(OAuthGate, passwordAccount())

		for _, hint := range []string{"removed", passwordProvider} {
			session := d.login("").cookies().with(hintCookie, hint)
			d.expectUnlocked(session.without(refreshCookie).header())
			d.expectUnlocked(session.without(accessCookie).header())
		}
	})
}
