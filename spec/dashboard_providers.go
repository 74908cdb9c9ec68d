package spec

import (
	"maps"
	"net/http"
	"strings"

	. "github.com/onsi/gomega"
)

// providerContracts say that the dashboard copes with the ways of real identity providers.
func providerContracts(s *Suite) {
	quirks := s.Contract("dashboard.provider-quirks", Hardened, observed,
		"A login works at a provider that gives email_verified in userinfo alone, and at one that lists offline_access and refuses it.")
	for _, quirk := range []string{"verified-in-userinfo", "no-offline-access"} {
		quirks.Case(quirk, func(w *World) {
			d := w.Behind(OAuthGate)
			w.Given("dashboard.login", func() { d.expectUnlocked(d.Credential()) })

			d.quirk = quirk
			r := followLogin(d)

			Expect(r).To(setCookie(accessCookie))
			d.expectUnlocked(r.cookies().header())
		})
	}

	refused := s.Contract("dashboard.refused-renewal", Hardened, observed,
		"A renewal that the provider refuses leads to the login, whatever its error code.").From("0.16.0")
	for _, code := range []string{"invalid_grant", "invalid_request"} {
		refused.Case(code, func(w *World) {
			d := w.Behind(OAuthGate)
			w.Control("", func() { Expect(d.Get(sessionsPath, expiredLogin(d))).To(HaveStatus(http.StatusOK)) })

			d.quirk = "no-renewal:" + code

			Expect(d.Get("/", expiredLogin(d))).To(BeGated())
		})
	}
}

// followLogin follows a login's redirects, which may lead to the provider twice, until there is a session.
func followLogin(d *Dashboard) Reply {
	r := d.beginLogin("").began
	cookies := r.cookies()
	for hops := 0; hops < 5 && r.Status/100 == 3 && cookies[accessCookie].value == ""; hops++ {
		if strings.HasPrefix(r.location(), d.issuer.Issuer) {
			r = d.approve(r).finish(cookies)
		} else {
			r = d.Get(r.redirect().RequestURI(), cookies.header())
		}
		maps.Copy(cookies, r.cookies())
	}
	return r
}

// expiredLogin returns the cookies that are left when a browser has dropped the access cookie.
func expiredLogin(d *Dashboard) Headers {
	return d.login("").cookies().without(accessCookie).header()
}
