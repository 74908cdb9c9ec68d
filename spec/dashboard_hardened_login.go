package spec

import (
	"net/http"
	"regexp"
	"strings"

	. "github.com/onsi/gomega"
)

func hardenedLoginContracts(s *Suite) {
	safety := s.Contract("dashboard.login-safety", Hardened, manual("Cookies set"),
		"A login with a wrong state or no PKCE cookie fails. An off-site next lands on /. Cookies are HttpOnly and SameSite, and Secure over HTTPS. A provider outage is 503.")
	safety.Case("wrong-state", func(w *World) {
		a := w.Behind(OAuthGate).beginLogin("")
		query := a.callback.Query()
		query.Set("state", "forged")
		a.callback.RawQuery = query.Encode()

		expectNoSession(a, a.began.cookies())
	})
	safety.Case("no-pkce-cookie", func(w *World) { expectNoSession(w.Behind(OAuthGate).beginLogin(""), jar{}) })
	safety.Case("absolute-next", func(w *World) { expectLandsHome(w.Behind(OAuthGate), "https://"+foreignHost+"/") })
	safety.Case("scheme-relative-next", func(w *World) { expectLandsHome(w.Behind(OAuthGate), "//"+foreignHost+"/") })
	safety.Case("cookies", func(w *World) { expectSafeCookies(w.Behind(OAuthGate), "httponly") })
	safety.Case("cookies-over-https", func(w *World) {
		d := w.Behind(OAuthGate)
		d.proxy = Headers{protoHeader: "https"}

		expectSafeCookies(d, "httponly", "secure")
	})
	safety.Case("outage", func(w *World) {
		a := w.Behind(OAuthGate).beginLogin("")

		a.d.issuer.setDown(true)

		Expect(a.finish(a.began.cookies())).To(HaveStatus(http.StatusServiceUnavailable))
		w.Control("dashboard.login", func() { w.afresh(func(w *World) { w.Behind(OAuthGate).login("") }) })
	})

	prefixed := s.Contract("dashboard.proxy-prefix", Hardened, test("test_dashboard_auth_prefix"),
		"With X-Forwarded-Prefix, login links, redirects and cookie paths stay under the prefix.")
	prefixed.reading(OAuthGate).Case("login-url", func(w *World) {
		loginURL := behindProxy(w).refusal(nil).object()["login_url"]

		w.Given("dashboard.envelope", func() { Expect(loginURL).To(Be("a login_url", Not(BeNil()))) })
		Expect(textOf(loginURL)).To(beUnderPrefix())
	})
	prefixed.reading(OAuthGate).Case("page-redirect", func(w *World) {
		r := behindProxy(w).Get("/")

		w.Given("dashboard.gated", func() { r.redirect() })
		Expect(r.location()).To(beUnderPrefix())
	})
	prefixed.reading(OAuthGate).Case("login-link", func(w *World) {
		links := regexp.MustCompile(`(?:href|action)="([^"]*auth/login[^"]*)"`).FindAllStringSubmatch(behindProxy(w).Get("/login").Body, -1)

		w.Given("dashboard.bootstrap", func() { Expect(links).To(Be("a login page with a link to auth/login", Not(BeEmpty()))) })
		for _, link := range links {
			// A relative link stays under the prefix by itself.
			if strings.HasPrefix(link[1], "/") || strings.Contains(link[1], "://") {
				Expect(link[1]).To(beUnderPrefix())
			}
		}
	})
	prefixed.Case("callback", func(w *World) { Expect(behindProxy(w).beginLogin("").callback.Path).To(beUnderPrefix()) })
	prefixed.Case("landing", func(w *World) { Expect(behindProxy(w).login("").location()).To(beUnderPrefix()) })
	prefixed.Case("cookie-path", func(w *World) {
		for _, set := range behindProxy(w).loginCookies() {
			Expect(set.attributes["path"]).To(beUnderPrefix())
		}
	})
}

func expectNoSession(a loginAttempt, cookies jar) {
	Expect(a.finish(cookies)).NotTo(setCookie(accessCookie))
	a.d.w.Control("dashboard.login", func() { a.d.login("") })
}

func expectLandsHome(d *Dashboard, next string) {
	landOn := func(path string) OmegaMatcher {
		return Be("a redirect to "+path, BeElementOf(path, "http://"+d.host+path, "https://"+d.host+path))
	}

	Expect(d.login(next).location()).To(landOn("/"))
	d.w.Control("", func() { Expect(d.login("/sessions").location()).To(landOn("/sessions")) })
}

func expectSafeCookies(d *Dashboard, attributes ...string) {
	for _, set := range d.loginCookies() {
		for _, attribute := range attributes {
			Expect(set).To(Be("a cookie with "+attribute, Satisfy(func(c cookie) bool { return c.has(attribute) })))
		}
		Expect(strings.ToLower(set.attributes["samesite"])).To(Be("SameSite Lax or Strict", BeElementOf("lax", "strict")))
	}
}

const proxyPrefix = "/agents/one"

func behindProxy(w *World) *Dashboard {
	d := w.Behind(OAuthGate)
	d.proxy = Headers{prefixHeader: proxyPrefix}
	return d
}

func beUnderPrefix() OmegaMatcher {
	return Be("a path under "+proxyPrefix, MatchRegexp(`^(https?://[^/]+)?`+proxyPrefix+`($|[/?])`))
}
