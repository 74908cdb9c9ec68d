package dashboard

import (
	"log/slog"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

func unusedProvider() *OIDC {
	return &OIDC{Issuer: "https://id.example.test", ClientID: "id", ClientSecret: "secret", Allow: []string{"a@example.test"}}
}

var _ = Describe("choosing a gate", func() {
	DescribeTable("goes by the host and the opt-in alone", func(host string, insecure, oauth bool) {
		log := gbytes.NewBuffer()
		s := newServer(Options{Host: host, Insecure: insecure, OIDC: unusedProvider(), Logger: slog.New(slog.NewTextHandler(log, nil))})
		c := visitor(s)
		c.host = "localhost"
		Expect(c.get("/api/status").JSON()).To(HaveKeyWithValue("auth_required", oauth))
		Expect(c.get("/").Status).To(Equal(map[bool]int{true: http.StatusFound, false: http.StatusOK}[oauth]))
		Expect(strings.Contains(string(log.Contents()), "insecure mode")).To(Equal(insecure))
	},
		EntryDescription("host %q, insecure %t: OAuth %t"),
		Entry(nil, "127.0.0.1", false, false), Entry(nil, "localhost", false, false), Entry(nil, "::1", false, false),
		Entry(nil, "0.0.0.0", false, true), Entry(nil, "", false, true), Entry(nil, "127.0.0.2", false, true),
		Entry(nil, "localhost.example.test", false, true), Entry(nil, "0.0.0.0", true, false),
	)

	It("refuses a remote host without a provider", func() {
		Expect(New(Options{Host: "0.0.0.0", Sandboxes: listing()})).Error().To(MatchError(ErrNoProvider))
	})

	It("only warns of insecure mode from 0.18.0", func() {
		log := gbytes.NewBuffer()
		options := Options{Host: "0.0.0.0", Insecure: true, Edition: "0.17.0", Sandboxes: listing(), Logger: slog.New(slog.NewTextHandler(log, nil))}
		Expect(newServer(options).Token()).NotTo(BeEmpty())
		options.Edition = "0.18.0"
		Expect(New(options)).Error().To(MatchError(ErrNoProvider))
		Expect(log).To(gbytes.Say("no effect"))
		options.OIDC = unusedProvider()
		Expect(visitor(newServer(options)).get("/api/sessions")).To(HaveField("Body", ContainSubstring("login_url")))
	})

	DescribeTable("refuses a provider", func(spoil func(*OIDC), why string) {
		provider := unusedProvider()
		spoil(provider)
		Expect(New(Options{Host: remoteHost, OIDC: provider, Sandboxes: listing()})).Error().To(MatchError(ContainSubstring(why)))
	},
		Entry("that lets no one in", func(o *OIDC) { o.Allow = nil }, "who may enter is empty"),
		Entry("with a wildcard", func(o *OIDC) { o.Allow = []string{"*@example.test"} }, `"*@example.test"`),
		Entry("with a bare name", func(o *OIDC) { o.Allow = []string{"alice"} }, "sub:SUBJECT"),
		Entry("with an empty subject", func(o *OIDC) { o.Allow = []string{"sub:"} }, "cannot allow"),
		Entry("on plain HTTP", func(o *OIDC) { o.Issuer = "http://id.example.test" }, "must use https"),
		Entry("that is no URL", func(o *OIDC) { o.Issuer = "id.example.test" }, "must be a URL"),
		Entry("without a client id", func(o *OIDC) { o.ClientID = "" }, "client id"),
		Entry("without a secret", func(o *OIDC) { o.ClientSecret = "" }, "client secret"),
	)

	DescribeTable("reads HERMES_DASHBOARD_INSECURE", func(value string, want bool) {
		env := map[string]string{"HERMES_DASHBOARD_INSECURE": value}
		Expect(InsecureFromEnv(func(name string) string { return env[name] })).To(Equal(want))
	},
		EntryDescription("%q as %t"),
		Entry(nil, "1", true), Entry(nil, " True\r", true), Entry(nil, "", false), Entry(nil, "0", false), Entry(nil, "no", false),
	)

	It("does not guess at a typo there", func() {
		Expect(InsecureFromEnv(func(string) string { return "ture" })).Error().To(MatchError(ContainSubstring(`"ture"`)))
	})
})

var _ = DescribeTableSubtree("without a credential", func(host string) {
	var c *client
	BeforeEach(func() { c = visitor(newServer(Options{Host: host, OIDC: unusedProvider()})) })

	DescribeTable("anyone may read", func(path string) {
		Expect(c.get(path)).To(And(haveStatus(http.StatusOK), Not(showMarker())))
		Expect(c.do(http.MethodHead, path)).To(haveStatus(http.StatusOK))
		Expect(c.do(http.MethodPost, path)).To(haveStatus(http.StatusMethodNotAllowed))
	},
		EntryDescription("%s"),
		Entry(nil, "/api/status"), Entry(nil, "/api/config/defaults"), Entry(nil, "/api/config/schema"),
		Entry(nil, "/api/model/info"), Entry(nil, "/api/dashboard/themes"), Entry(nil, "/api/dashboard/plugins"),
		Entry(nil, "/assets/app.js"), Entry(nil, "/assets/app.css"), Entry(nil, "/assets/icon.svg"),
	)

	It("tells its health, and nothing more, from 0.19.1", func() {
		Expect(c.get("/api/health")).To(haveStatus(http.StatusNotFound))
		c = visitor(newServer(Options{Host: host, OIDC: unusedProvider(), Version: "1.2", Edition: "0.19.1"}))
		Expect(c.get("/api/health").JSON()).To(Equal(object{"ok": true, "version": "1.2", "auth_required": host == remoteHost}))
	})

	DescribeTable("the gate stands before", func(path string) {
		Expect(c.get(path)).To(Or(haveStatus(http.StatusUnauthorized), redirectTo(HavePrefix("/login?"))))
	},
		EntryDescription("%s"),
		Entry(nil, "/api/sessions"), Entry(nil, "/api/auth/me"), Entry(nil, "/api/status/"), Entry(nil, "/api/status/x"),
		Entry(nil, "/api/auth/providersx"), Entry(nil, "/loginx"), Entry(nil, "/assetsleak"), Entry(nil, "/unknown"),
	)

	It("finds no other file by way of the assets", func() {
		Expect(c.get("/assets/../pages.html")).To(haveStatus(http.StatusNotFound))
	})
},
	Entry("under the token gate", "localhost"),
	Entry("under the OAuth gate", remoteHost),
)

var _ = Describe("the token gate", func() {
	var (
		s *Server
		c *client
	)
	BeforeEach(func() {
		s = newServer(Options{Host: "127.0.0.1"})
		c = visitor(s)
	})

	It("puts a token of its own in a page that is neither stored nor framed", func() {
		page := c.get("/")
		Expect(page.Body).To(ContainSubstring(`window.__HERMES_SESSION_TOKEN__="%s"`, s.Token()))
		Expect(page.Header.Get("Cache-Control")).To(Equal("no-store"))
		Expect(page.Header.Get("Content-Security-Policy")).To(And(ContainSubstring("frame-ancestors 'none'"), Not(ContainSubstring("unsafe"))))
		Expect(newServer(Options{Host: "127.0.0.1"}).Token()).NotTo(Equal(s.Token()))
	})

	DescribeTable("takes the whole token, and only that", func(header, before string) {
		for _, wrong := range []string{"", s.Token()[1:], s.Token() + "x", strings.ToLower(s.Token())} {
			c.header.Set(header, before+wrong)
			Expect(c.get("/api/sessions")).To(And(haveStatus(http.StatusUnauthorized), HaveField("Body", MatchJSON(`{"detail":"Unauthorized"}`))))
		}
		c.header.Set(header, before+s.Token())
		Expect(c.get("/api/auth/me")).To(haveStatus(http.StatusUnauthorized))
		Expect(c.get("/api/sessions")).To(showMarker())
	},
		Entry("in its header", TokenHeader, ""),
		Entry("as a bearer token", "Authorization", "Bearer "),
	)

	DescribeTable("checks Host on loopback", func(host string, status int) {
		c.host = host
		Expect(c.get("/")).To(haveStatus(status))
	},
		EntryDescription("%q: %d"),
		Entry(nil, "localhost:8000", 200), Entry(nil, "LOCALHOST", 200), Entry(nil, "[::1]:9119", 200), Entry(nil, "[::1]", 200),
		Entry(nil, "other.test", 400), Entry(nil, "localhost.other.test", 400), Entry(nil, "localhost:80@other.test", 400), Entry(nil, "", 400),
	)
})

var _ = Describe("the automatic login of 0.18.0", func() {
	var c *client
	BeforeEach(func() {
		_, provider := startIssuer()
		c = visitor(newServer(Options{Host: remoteHost, OIDC: provider, Edition: "0.18.0"}))
	})

	It("sends a page to the provider once, and then to the login page", func() {
		first := c.get("/?a=b")
		Expect(first).To(redirectTo("/auth/login?next=%2F%3Fa%3Db&provider=oidc"))
		Expect(first.Cookies).To(ConsistOf(And(HaveField("Name", attemptCookie), HaveField("MaxAge", 60))))
		Expect(c.get("/")).To(redirectTo("/login?next=%2F"))
		Expect(c.cookies).To(BeEmpty())
	})

	It("ends where it began, without its marker", func() {
		Expect(c.get(c.approve(c.get(c.get("/?a=b").Location()).Location()))).To(redirectTo("/?a=b"))
		Expect(c.get("/api/sessions")).To(showMarker())
		Expect(c.cookies).NotTo(HaveKey(attemptCookie))
	})

	It("leaves the API at 401", func() {
		Expect(c.get("/api/sessions")).To(And(haveStatus(http.StatusUnauthorized), HaveField("Cookies", BeEmpty())))
	})
})
