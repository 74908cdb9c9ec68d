package spec

import (
	"net/http"
	"net/url"
	"strings"

	. "github.com/onsi/gomega"
)

// addressContracts say where the links and redirects of a login lead.
func addressContracts(s *Suite) {
	next := s.Contract("dashboard.next-not-api", Core, test("test_dashboard_auth_401_reauth"),
		"A next of /api or below lands on /, and no login_url carries one.").From("0.16.0")
	next.Case("landing", func(w *World) {
		d := w.Behind(OAuthGate)

		expectLandsHome(d, sessionsPath)
		expectLandsHome(d, "/api")
	})
	next.reading(OAuthGate).Case("login-url", func(w *World) {
		loginURL, err := url.Parse(w.Behind(OAuthGate).refusal(nil).field("login_url"))

		w.Given("dashboard.envelope", func() { Expect(err == nil && loginURL.Path == "/login").To(Be("a login_url of /login", BeTrue())) })
		Expect(loginURL.Query().Get("next")).To(Be("no next below /api", Not(HavePrefix("/api"))))
	})

	longest := "/" + strings.Repeat("p", 255)
	prefix := s.Contract("dashboard.long-prefix", Core, test("test_dashboard_auth_prefix"),
		"An X-Forwarded-Prefix of up to 256 characters is honoured. A longer one, or one with .., //, a quote, an angle bracket or a space, is ignored, or refused with 400.").
		From("0.18.1").reading(OAuthGate)
	loginURL := func(d *Dashboard, prefix string) string {
		return d.refusal(Headers{prefixHeader: prefix}).field("login_url")
	}
	prefix.Case("longest", func(w *World) {
		d := w.Behind(OAuthGate)
		w.Given("dashboard.proxy-prefix", func() { Expect(loginURL(d, proxyPrefix)).To(beUnderPrefix()) })

		w.promised(func() {
			Expect(loginURL(d, longest)).To(Be("a login_url under the prefix", ContainSubstring(longest+"/login")))
		})
	})
	for _, c := range []struct {
		name     string
		prefixes []string
	}{
		{"too-long", []string{longest + "p"}},
		{"dot-segments", []string{"/a/../b"}},
		{"doubled-slash", []string{"//" + foreignHost, "/a//b"}},
		{"markup", []string{`/a"b`, "/a'b", "/a<b", "/a>b", "/a b"}},
	} {
		prefix.Case(c.name, func(w *World) {
			d := w.Behind(OAuthGate)
			w.Control("dashboard.proxy-prefix", func() { Expect(loginURL(d, proxyPrefix)).To(beUnderPrefix()) })
			plain := loginURL(d, "")

			for _, prefix := range c.prefixes {
				if r := d.Get(sessionsPath, Headers{prefixHeader: prefix}); r.Status != http.StatusBadRequest {
					Expect(r.field("login_url")).To(equal("the login_url", plain))
				}
			}
		})
	}

	publicURLContract(s)
}

func publicURLContract(s *Suite) {
	const variable, declared = "HERMES_DASHBOARD_PUBLIC_URL", "https://public.example.test/hermes"
	public := s.Contract("dashboard.public-url", Core, manual("Public URL override"),
		"HERMES_DASHBOARD_PUBLIC_URL, or dashboard.public_url where that is empty, is the whole base of the login's redirect address. "+
			"With none, or a malformed one, that comes from the request and its X-Forwarded-Host, -Proto and -Prefix.").
		Needing(dashboardExtras())
	inFile := func(w *World, value string) { w.writeConfig(dashboardSection(map[string]any{"public_url": value})) }

	public.Case("variable", func(w *World) { expectCallbackAt(w.Behind(OAuthGate, Variables{variable: declared}), declared) })
	public.Case("file", func(w *World) {
		inFile(w, declared)
		expectCallbackAt(w.Behind(OAuthGate, Variables{variable: ""}), declared)
	})
	public.Case("variable-wins", func(w *World) {
		inFile(w, "https://"+foreignHost)
		expectCallbackAt(w.Behind(OAuthGate, Variables{variable: declared}), declared)
	})
	public.Case("no-second-prefix", func(w *World) {
		d := w.Behind(OAuthGate, Variables{variable: declared})
		w.Given("dashboard.public-url", func() { expectCallbackAt(d, declared) })

		d.proxy = Headers{prefixHeader: proxyPrefix}

		expectCallbackAt(d, declared)
	})
	public.Case("malformed", func(w *World) {
		// Each must be passed over for the request to decide.
		inFile(w, "public.example.test/hermes")
		d := w.Behind(OAuthGate, Variables{variable: declared + `"><b`})
		d.proxy = Headers{protoHeader: "https"}

		w.promised(func() { expectCallbackAt(d, "https://"+d.host) })
	})
	public.Case("forwarded-host", func(w *World) {
		d := w.Behind(OAuthGate)

		d.proxy = Headers{"X-Forwarded-Host": "public.example.test", protoHeader: "https", prefixHeader: "/hermes"}

		expectCallbackAt(d, declared)
	})
}

func expectCallbackAt(d *Dashboard, base string) {
	Expect(d.beginLogin("").began.redirect().Query().Get("redirect_uri")).To(equal("the redirect address", base+"/auth/callback"))
}
