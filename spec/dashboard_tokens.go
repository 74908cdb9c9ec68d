package spec

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const givenToken = "token-that-the-launcher-gave"

func withGivenToken() Variables { return Variables{"HERMES_DASHBOARD_SESSION_TOKEN": givenToken} }

// dashboardTokenContracts say which tokens, other than a login's, open what.
func dashboardTokenContracts(s *Suite) {
	given := s.Contract("dashboard.given-token", Core, test("test_web_server"),
		"HERMES_DASHBOARD_SESSION_TOKEN is the token of the token gate. Under OAuth it opens nothing, and no page shows it.").
		From("0.16.0").Needing(dashboardExtras())
	given.Case("token", func(w *World) {
		d := w.Behind(TokenGate, withGivenToken())
		d.presumesGated()

		d.expectUnlocked(Headers{d.served.TokenHeader: givenToken})
		d.controlGated(sessionsPath)
	})
	given.Case("oauth", func(w *World) {
		d := w.Behind(OAuthGate, withGivenToken())

		d.expectLocked(Headers{"X-Hermes-Session-Token": givenToken})
		d.expectLocked(bearer(givenToken))
		Expect(d.Get("/", d.Credential()).Body).To(Be("a page without the token", Not(ContainSubstring(givenToken))))
		d.controlUnlocks()
	})

	queryTokenContract(s)
	serviceTokenContract(s)

	own := s.Contract("dashboard.self-authenticating", Core, test("test_cron_fire_dashboard"),
		"Both gates pass POST /api/cron/fire, which answers 401 invalid fire token without its own token, and /api/mcp/oauth/callback/NAME, which is 404 with no flow.").
		Needing(Needs{Feature: protocol.FeatureServiceTokens})
	for _, g := range gates() {
		own.From("0.17.0").Case("cron-fire."+string(g), func(w *World) {
			r := w.Behind(g).post("/api/cron/fire", map[string]string{})

			Expect(r).To(HaveStatus(http.StatusUnauthorized))
			Expect(r.Body).To(Be("the route's own refusal, invalid fire token", ContainSubstring("invalid fire token")))
		})
		own.From("0.19.0").reading(g).Case("mcp-callback."+string(g), func(w *World) {
			d := w.Behind(g)

			Expect(d.Get("/api/mcp/oauth/callback/nobody?code=c&state=s")).To(HaveStatus(http.StatusNotFound))
			d.controlGated("/api/mcp/oauth/callbacks")
		})
	}
}

func queryTokenContract(s *Suite) {
	query := s.Contract("dashboard.query-token", Core, test("test_web_server_files"),
		"Under the token gate ?token= is accepted for /api/files/download, and for no other HTTP path. Under OAuth it opens nothing.").
		From("0.17.0").Needing(dashboardExtras())
	const content = "the content of a download"
	download := func(w *World) string {
		path := filepath.Join(w.Folder("user"), "download.txt")
		must(os.WriteFile(path, []byte(content), 0o600))
		return "/api/files/download?path=" + url.QueryEscape(path) + "&token="
	}
	theFile := beReply("the file", func(r Reply) bool { return r.Status == http.StatusOK && r.Body == content })

	query.Case("download", func(w *World) {
		d := w.Behind(TokenGate)

		Expect(d.Get(download(w) + url.QueryEscape(d.served.Token))).To(theFile)
		Expect(d.Get(download(w) + "wrong")).To(BeGated())
		Expect(d.Get(download(w))).To(BeGated())
	})
	query.Case("elsewhere", func(w *World) {
		d := w.Behind(TokenGate)
		token := url.QueryEscape(d.served.Token)

		for _, path := range []string{sessionsPath, "/api/files", "/api/files/read", "/api/files/download/more"} {
			Expect(d.Get(path + "?token=" + token)).To(BeGated())
		}
		w.Control("dashboard.query-token", func() { Expect(d.Get(download(w) + token)).To(theFile) })
	})
	query.Case("oauth", func(w *World) {
		d := w.Behind(OAuthGate, withGivenToken())

		Expect(d.Get(download(w) + givenToken)).To(BeGated())
		w.Control("", func() { Expect(d.Get(download(w), d.Credential())).To(theFile) })
	})
}

func serviceTokenContract(s *Suite) {
	const variable, strong = "HERMES_DASHBOARD_DRAIN_SECRET", "0123456789abcdefghijklmnopqrstuvwxyzABCDEFG"
	service := s.Contract("dashboard.service-token", Core, manual("Non-interactive (bearer-token) auth"),
		"With a HERMES_DASHBOARD_DRAIN_SECRET of 43 varied characters or more, /api/gateway/drain takes that bearer token and nothing else. "+
			"The token opens no other route, and its provider is not offered for login. A weaker secret opens nothing.").
		From("0.18.0").Needing(Needs{Feature: protocol.FeatureServiceTokens})
	// To cancel a drain that never began does nothing.
	drain := func(d *Dashboard, credential Headers) Reply {
		return d.post("/api/gateway/drain", map[string]string{"action": "cancel"}, credential)
	}
	control := func(d *Dashboard) {
		d.w.Control("dashboard.service-token", func() { Expect(drain(d, bearer(strong))).To(HaveStatus(http.StatusOK)) })
	}

	for _, g := range gates() {
		service.Case("only-key."+string(g), func(w *World) {
			d := w.Behind(g, Variables{variable: strong})

			Expect(drain(d, bearer(strong))).To(HaveStatus(http.StatusOK))
			for _, other := range []Headers{nil, bearer(strong + "x"), bearer(strong[:42]), d.Credential()} {
				Expect(drain(d, other)).To(HaveStatus(http.StatusUnauthorized))
			}
		})
		service.Case("no-other-route."+string(g), func(w *World) {
			d := w.Behind(g, Variables{variable: strong})

			d.expectLocked(bearer(strong))
			d.expectLocked(Headers{"Cookie": accessCookie + "=" + strong})
			control(d)
		})
	}
	service.Case("not-offered", func(w *World) {
		const name = "drain-secret"
		d := w.Behind(OAuthGate, Variables{variable: strong})
		control(d)

		Expect(d.offered()).To(Be("only the provider "+d.served.Provider, And(HaveLen(1), HaveKey(d.served.Provider))))
		Expect(d.Get("/login").Body).To(Be("a login page without "+name, Not(ContainSubstring(name))))
		Expect(d.Get("/auth/login?provider=" + name)).To(HaveStatus(http.StatusNotFound))
	})
	for _, weak := range []struct{ name, secret string }{{"short", strong[:42]}, {"repetitive", "abababababababababababababababababababababababab"}} {
		service.Case(weak.name, func(w *World) {
			d := w.Behind(TokenGate, Variables{variable: weak.secret})

			Expect(drain(d, bearer(weak.secret))).To(HaveStatus(http.StatusUnauthorized))
			// With no service token, the route is one of the gate's like any other.
			w.Control("", func() { Expect(drain(d, d.Credential())).To(HaveStatus(http.StatusOK)) })
		})
	}
}
