package spec

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/gomega"
)

const (
	prefixHeader = "X-Forwarded-Prefix"
	foreignHost  = "elsewhere.example.test"
)

func hardenedDashboardContracts(c *catalogue) {
	c.web("dashboard.no-host-details", Hardened, observed, "Under OAuth the anonymous /api/status shows no host path and no pid.").
		check(func(w *world) {
			r := w.behind(oauthGate()).get("/api/status")

			Expect(r).To(haveStatus(http.StatusOK))
			fields := r.object()
			for _, name := range slices.Sorted(maps.Keys(fields)) {
				field := textOf(map[string]any{name: fields[name]})
				Expect(field).To(be("no host path", Not(ContainSubstring(w.Dir))))
				Expect(field).To(be("no pid", Not(MatchRegexp(`(?i)["_]pid":"?\d`))))
			}
		})

	boundary := c.web("dashboard.segment-boundary", Hardened, observed,
		"A path that only begins with the letters of a public one is not public.")
	for _, path := range []string{"/login", "/api/auth/providers"} {
		boundary.when(caseOf(path), func(w *world) {
			d := w.behind(oauthGate())

			Expect(d.get(path + "x")).To(beGated())
			Expect(d.get(path)).To(bePublic())
		})
	}

	oddRequestsContract(c)

	c.web("dashboard.host-header", Hardened, observed, "A loopback dashboard refuses a foreign Host, which DNS rebinding would send.").
		check(func(w *world) {
			d := w.behind(tokenGate())
			token := d.credential(tokenGate())

			for _, host := range []string{foreignHost, "localhost." + foreignHost, loopbackHost + "." + foreignHost} {
				for _, path := range []string{"/", sessionsPath} {
					Expect(d.get(path, token, headers{"Host": host})).To(
						beReply("a 4xx status for the Host "+host, func(r reply) bool { return r.status/100 == 4 }))
				}
			}
			d.expectUnlocked(token)
		})

	loginSafetyContract(c)
	proxyPrefixContract(c)
}

type oddRequest struct {
	method, target string
	headers        headers
}

func oddRequests(kind string, d *dashboard) []oddRequest {
	var requests []oddRequest
	for _, target := range map[string][]string{
		"dot-segments": {
			"/api/status/../sessions", "/api/./sessions", "/assets/../api/sessions", "/login/../api/sessions", "/../api/sessions",
		},
		"doubled-slashes": {"//api/sessions", "/api//sessions", "/api/sessions/", "//api/status/..//sessions"},
		"percent-encoding": {
			"/api/%73essions", "/%61pi/sessions", "/api%2fsessions", "/api/status/%2e%2e/sessions",
			"/assets/..%2fapi/sessions", "/api/sessions%3f/api/status", "/api/sessions?/api/status",
		},
	}[kind] {
		requests = append(requests, oddRequest{http.MethodGet, target, nil})
	}
	switch kind {
	case "methods":
		for _, method := range []string{"POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "get"} {
			requests = append(requests, oddRequest{method, sessionsPath, headers{"X-HTTP-Method-Override": "GET"}})
		}
	case "host":
		for _, suffix := range []string{"/api/status?", "/api/status#", "/assets/", "/login?", "@" + d.host} {
			requests = append(requests, oddRequest{http.MethodGet, sessionsPath, headers{"Host": d.host + suffix}})
		}
	}
	return requests
}

func oddRequestsContract(c *catalogue) {
	odd := c.web("dashboard.odd-requests", Hardened, observed,
		"Dot segments, doubled slashes, percent-encoding, other methods and a malformed Host never yield gated data.")
	for _, kind := range []string{"dot-segments", "doubled-slashes", "percent-encoding", "methods", "host"} {
		for _, g := range gates() {
			odd.when(kind+"."+g.name, func(w *world) {
				d := w.behind(g)

				for _, request := range oddRequests(kind, d) {
					// Hanging up is as good a refusal as any.
					r, _ := d.trySend(request.method, request.target, request.headers)
					Expect(r).To(beReply("no gated data", func(r reply) bool { return !strings.Contains(r.body, d.marker) }))
				}
				d.expectUnlocked(d.credential(g))
			})
		}
	}
}

func loginSafetyContract(c *catalogue) {
	safety := c.web("dashboard.login-safety", Hardened, manual("Cookies set"),
		"A login with a wrong state or no PKCE cookie fails. An off-site next lands on /. Cookies are HttpOnly and SameSite, and Secure over HTTPS. A provider outage is 503.")
	expectNoSession := func(d *dashboard, r reply) {
		Expect(r).To(beReply("a callback that sets no session", func(r reply) bool { return r.cookies()[accessCookie].value == "" }))
		d.login("")
	}
	safety.when("wrong-state", func(w *world) {
		a := w.behind(oauthGate()).beginLogin("")
		query := a.callback.Query()
		query.Set("state", "forged")
		a.callback.RawQuery = query.Encode()

		expectNoSession(a.d, a.finish(a.began.cookies()))
	})
	safety.when("no-pkce-cookie", func(w *world) {
		a := w.behind(oauthGate()).beginLogin("")
		expectNoSession(a.d, a.finish(jar{}))
	})

	landsHome := func(next string) func(*world) {
		return func(w *world) {
			d := w.behind(oauthGate())
			Expect(d.login(next).location()).To(be("a redirect to /", BeElementOf("/", "http://"+d.host+"/")))
			Expect(d.login("/sessions").location()).To(be("a redirect to /sessions", BeElementOf("/sessions", "http://"+d.host+"/sessions")))
		}
	}
	safety.when("absolute-next", landsHome("https://"+foreignHost+"/"))
	safety.when("scheme-relative-next", landsHome("//"+foreignHost+"/"))

	flagged := func(proxy headers, attributes ...string) func(*world) {
		return func(w *world) {
			d := w.behind(oauthGate())
			d.proxy = proxy
			for _, set := range d.loginCookies() {
				for _, attribute := range attributes {
					Expect(set).To(be("a cookie with "+attribute, Satisfy(func(c cookie) bool { return c.has(attribute) })))
				}
				Expect(strings.ToLower(set.attributes["samesite"])).To(be("SameSite Lax or Strict", BeElementOf("lax", "strict")))
			}
		}
	}
	safety.when("cookies", flagged(nil, "httponly"))
	safety.when("cookies-over-https", flagged(headers{"X-Forwarded-Proto": "https"}, "httponly", "secure"))

	safety.when("outage", func(w *world) {
		a := w.behind(oauthGate()).beginLogin("")
		a.d.setDown(true)

		Expect(a.finish(a.began.cookies())).To(haveStatus(http.StatusServiceUnavailable))
	})
}

// loginCookies returns every cookie that a login sets on its way.
func (d *dashboard) loginCookies() []cookie {
	a := d.beginLogin("")
	return slices.AppendSeq(slices.Collect(maps.Values(a.began.cookies())), maps.Values(a.complete().cookies()))
}

func proxyPrefixContract(c *catalogue) {
	const prefix = "/agents/one"
	prefixed := c.web("dashboard.proxy-prefix", Hardened, test("test_dashboard_auth_prefix"),
		"With X-Forwarded-Prefix, login links, redirects and cookie paths stay under the prefix.")
	when := func(name string, urls func(*dashboard) []string) {
		prefixed.when(name, func(w *world) {
			d := w.behind(oauthGate())
			d.proxy = headers{prefixHeader: prefix}

			found := urls(d)

			Expect(found).To(be("at least one "+name, Not(BeEmpty())))
			for _, target := range found {
				Expect(target).To(be("a path under "+prefix, MatchRegexp(`^(https?://[^/]+)?`+prefix+`($|[/?])`)))
			}
		})
	}
	when("login-url", func(d *dashboard) []string { return []string{textOf(d.get(sessionsPath).object()["login_url"])} })
	when("page-redirect", func(d *dashboard) []string { return []string{d.get("/").location()} })
	when("login-link", func(d *dashboard) []string {
		var links []string
		for _, match := range regexp.MustCompile(`(?:href|action)="([^"]*auth/login[^"]*)"`).FindAllStringSubmatch(d.get("/login").body, -1) {
			link := match[1]
			if !strings.HasPrefix(link, "/") && !strings.Contains(link, "://") {
				link = prefix + "/" + link
			}
			links = append(links, link)
		}
		return links
	})
	when("callback", func(d *dashboard) []string { return []string{d.beginLogin("").callback.Path} })
	when("landing", func(d *dashboard) []string { return []string{d.login("").location()} })
	when("cookie-path", func(d *dashboard) []string {
		var paths []string
		for _, set := range d.loginCookies() {
			paths = append(paths, set.attributes["path"])
		}
		return paths
	})
}
